//go:build darwin || freebsd || netbsd

package catalog

import "syscall"

func ctimeOf(stat *syscall.Stat_t) int64 { return stat.Ctimespec.Nano() }
