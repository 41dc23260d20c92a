package main

import (
	"fmt"
	"strings"
	"time"
)

// printHead starts a Markdown table, whose columns after the first hold figures.
func printHead(title string, columns ...string) {
	fmt.Printf("\n### %s\n\n", title)
	printRow(columns...)
	fmt.Println("|---|" + strings.Repeat("--:|", len(columns)-1))
}

func printRow(cells ...string) {
	fmt.Print("|")
	for _, cell := range cells {
		fmt.Print(" ", strings.ReplaceAll(cell, "|", `\|`), " |")
	}
	fmt.Println()
}

func duration(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%.0f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}

func memory(kib int64) string { return fmt.Sprintf("%.0f MiB", float64(kib)/1024) }

func ratio[T ~int64](a, b T) string { return fmt.Sprintf("%.1f×", float64(a)/float64(b)) }
