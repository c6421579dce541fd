// Timer prints the median seconds for one run of a generated flow: timer chain|fan NODES.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"slices"
	"strconv"
	"time"

	"example.com/app/graphs"
)

type counter struct{}

func (counter) Inc(_ context.Context, in graphs.IncInput) (int64, error) { return in.N + 1, nil }

func main() {
	ctx := context.Background()
	total := func(results []int64, err error) (sum int64, _ error) {
		for _, n := range results {
			sum += n
		}
		return sum, err
	}
	run := map[string]func() (int64, error){
		"chain10":    func() (int64, error) { return graphs.RunChain10(ctx, counter{}, graphs.Chain10Input{}) },
		"chain10000": func() (int64, error) { return graphs.RunChain10000(ctx, counter{}, graphs.Chain10000Input{}) },
		"fan10":      func() (int64, error) { return total(graphs.RunFan10(ctx, counter{}, graphs.Fan10Input{})) },
		"fan10000":   func() (int64, error) { return total(graphs.RunFan10000(ctx, counter{}, graphs.Fan10000Input{})) },
	}[os.Args[1]+os.Args[2]]
	size, _ := strconv.ParseInt(os.Args[2], 10, 64)

	var times []float64
	for began := time.Now(); time.Since(began) < 300*time.Millisecond; {
		start := time.Now()
		if n, err := run(); n != size || err != nil {
			log.Fatalf("the flow gave %d, %v", n, err)
		}
		times = append(times, time.Since(start).Seconds())
	}
	slices.Sort(times)
	fmt.Println(times[len(times)/2])
}
