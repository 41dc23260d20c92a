//go:build !unix

package marklog

import "fmt"

func stamp(path string) string { return fmt.Sprint(sizeOf(path)) }

func isMountPoint(string) bool { return false }
