// Command bench runs the benchmark areas in this folder, or the named ones, and prints one Markdown table.
//
//	go run . [AREA...]
//
// It needs Linux or macOS, and python3 for the peers that are written in Python.
package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/dendronc/dendron/bench/internal/measure"
	"github.com/shirou/gopsutil/v4/cpu"
	"github.com/shirou/gopsutil/v4/mem"
)

func main() {
	mains, _ := filepath.Glob("*/main.go")
	var areas []string
	for _, path := range mains {
		areas = append(areas, filepath.Dir(path))
	}
	for _, name := range os.Args[1:] {
		if !slices.Contains(areas, name) {
			fmt.Fprintf(os.Stderr, "usage: go run . [AREA...]\nthe areas are: %s\n", strings.Join(areas, ", "))
			os.Exit(2)
		}
	}
	if len(os.Args) > 1 {
		areas = os.Args[1:]
	}

	fmt.Printf("%s\n\n%s", hardware(), measure.Header)
	status := 0
	for _, area := range areas {
		if err := run(area); err != nil {
			fmt.Printf("| %s | | | | | | | **failed**: %v |\n", area, err)
			status = 1
		}
	}
	os.Exit(status)
}

// run gives each area a process of its own, so that one area's peers and heap cannot slow another.
func run(area string) error {
	cmd := exec.Command("go", "run", "./"+area)
	cmd.Stderr = os.Stderr
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	header := strings.Split(measure.Header, "\n")
	for lines := bufio.NewScanner(out); lines.Scan(); {
		switch line := lines.Text(); {
		case !strings.HasPrefix(line, "| "):
			fmt.Fprintln(os.Stderr, line)
		case !slices.Contains(header, line):
			fmt.Println(line)
		}
	}
	return cmd.Wait()
}

func hardware() string {
	var parts []string
	if cpus, err := cpu.Info(); err == nil && len(cpus) > 0 {
		parts = append(parts, cpus[0].ModelName)
	}
	parts = append(parts, fmt.Sprintf("%d cores", runtime.GOMAXPROCS(0)))
	if memory, err := mem.VirtualMemory(); err == nil {
		parts = append(parts, fmt.Sprintf("%.0f GiB", float64(memory.Total)/(1<<30)))
	}
	return strings.Join(append(parts, runtime.GOOS+"/"+runtime.GOARCH, runtime.Version()), ", ")
}
