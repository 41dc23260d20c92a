// Package lazy puts off compiling patterns until they are used. Those for web pages and
// lists of feeds would otherwise double the time of every short command.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp is [regexp.MustCompile], done at the first call of its result.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
