package watch

import (
	"errors"
	"os"
	"testing"
	"testing/synctest"
	"time"
)

func TestTheScannerSeesEachKindOfChange(t *testing.T) {
	t.Chdir(t.TempDir())
	write := func(name, content string) error { return os.WriteFile(name, []byte(content), 0o666) }
	synctest.Test(t, func(t *testing.T) {
		s := newScanner("root")
		defer s.Close()
		for _, step := range []struct {
			name    string
			change  func() error
			matters bool
		}{
			{"a new folder", func() error { return os.MkdirAll("root/feeds.d", 0o777) }, true},
			{"a new file", func() error { return write("root/feeds.d/a.xml", "1") }, true},
			{"an edit in place", func() error { return write("root/feeds.d/a.xml", "12") }, true},
			{"a symlink", func() error { return errors.Join(write("b", "1"), os.Symlink("../../b", "root/feeds.d/b.xml")) }, true},
			{"an edit behind it", func() error { return write("b", "12") }, true},
			{"a request", func() error { _, err := Forced.Request("root", "a"); return err }, true},
			{"the daemon's own output", func() error { return errors.Join(write("root/log", "1"), write("root/var/cache", "1")) }, false},
			{"a deletion", func() error { return os.Remove("root/feeds.d/a.xml") }, true},
			{"a move of the root", func() error { return os.Rename("root", "away") }, true},
			{"its return", func() error { return os.Rename("away", "root") }, true},
		} {
			if err := step.change(); err != nil {
				t.Fatal(err)
			}
			time.Sleep(lookEvery)
			synctest.Wait()
			seen := len(s.Changes()) > 0
			if seen {
				<-s.Changes()
			}
			if seen != step.matters {
				t.Errorf("%s: seen is %t", step.name, seen)
			}
		}
	})
}
