package bookmark

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"
)

func FuzzRead(f *testing.F) {
	f.Add(`{"rssd_follow":1,"since":86400,"feeds":{"blog":12},"entries":{"34":[2,90000],"56":[1,900000]}}`)
	file := filepath.Join(f.TempDir(), "place")
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(file, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		p, err := Read(file)
		if err != nil {
			return
		}
		p.Pass(34, 3, 100_000)
		p.Finish("blog", 78)
		p.Forget(time.Unix(1_000_000, 0))
		if err := p.Save(file); err != nil {
			t.Fatal(err)
		}
		if again, err := Read(file); err != nil || !reflect.DeepEqual(p, again) || !again.HasPassed(34, 3, 100_000) {
			t.Fatalf("%+v is saved as %+v, %v", p, again, err)
		}
	})
}
