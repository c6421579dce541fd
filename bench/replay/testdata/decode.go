// Decode reads the JSON values in some files with encoding/json, and drops them.
package main

import (
	"encoding/json"
	"log"
	"os"
)

func main() {
	for _, path := range os.Args[1:] {
		file, err := os.Open(path)
		if err != nil {
			log.Fatal(err)
		}
		for decoder := json.NewDecoder(file); decoder.More(); {
			var value any
			if err := decoder.Decode(&value); err != nil {
				log.Fatal(err)
			}
		}
	}
}
