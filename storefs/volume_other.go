//go:build !linux

package storefs

// Only Linux can sync a volume as a whole and tell whether that worked.
type volume struct{}

func openVolume(string) *volume    { return nil }
func (*volume) sync([]string) bool { return false }
func (*volume) close() error       { return nil }
