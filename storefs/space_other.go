//go:build !linux && !darwin && !freebsd

package storefs

func (*dir) Space() (free, total int64) { return 0, 0 }
