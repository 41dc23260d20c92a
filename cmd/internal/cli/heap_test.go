package cli

import (
	"fmt"
	"os"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
)

func TestTheHeapGrowsIntoHugePages(t *testing.T) {
	if _, err := os.Stat("/sys/kernel/mm/transparent_hugepage"); err != nil {
		t.Skip("this system has no transparent huge pages")
	}
	defer debug.SetGCPercent(debug.SetGCPercent(123))
	UseHugePages()
	if got := debug.SetGCPercent(123); got != 123 {
		t.Errorf("the collector is left at %d percent", got)
	}

	next := make([]byte, 16<<20)
	middle := reflect.ValueOf(&next[len(next)/2]).Pointer()
	mappings, err := os.ReadFile("/proc/self/smaps")
	if err != nil {
		t.Fatal(err)
	}
	var from, to uintptr
	var flags []string
	for line := range strings.Lines(string(mappings)) {
		if words := strings.Fields(line); !strings.HasSuffix(words[0], ":") {
			fmt.Sscanf(line, "%x-%x", &from, &to)
		} else if words[0] == "VmFlags:" && from <= middle && middle < to {
			flags = words[1:]
		}
	}
	if !slices.Contains(flags, "hg") {
		t.Errorf("the next allocation has the flags %v, without hg", flags)
	}
}
