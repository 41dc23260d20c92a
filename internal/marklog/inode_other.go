//go:build !unix

package marklog

func inode(string) uint64 { return 0 }
