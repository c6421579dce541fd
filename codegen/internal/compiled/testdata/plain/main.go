// Plain is the smallest program that reads and writes JSON, for comparing sizes.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
)

func main() {
	var order struct{ ID string }
	if err := json.Unmarshal([]byte(os.Getenv("ORDER")), &order); err != nil {
		log.Fatal(err)
	}
	fmt.Println(json.Marshal(order))
}
