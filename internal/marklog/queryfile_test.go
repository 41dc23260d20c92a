package marklog

import (
	"os"
	"path/filepath"
	"testing"
	"unicode/utf8"
)

func FuzzQueryFile(f *testing.F) {
	f.Add("title:sale  -is:starred\r\n\r\nUntil: 2026-07-13 14:05\r\n")
	f.Add("\ufefffox\nuntil 2026-07-13T14:05:09+02:00")
	f.Add("\xff\xfef\x00o\x00x\x00")
	f.Add("\ufeff\ufefffox")
	path := filepath.Join(f.TempDir(), MutesFolder, "m.txt")
	if err := os.Mkdir(filepath.Dir(path), 0o777); err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text string) {
		read := func(text []byte) QueryFile {
			if err := os.WriteFile(path, text, 0o666); err != nil {
				t.Fatal(err)
			}
			return readQueryFiles(filepath.Dir(path))[0]
		}
		got := read([]byte(text))
		if !utf8.ValidString(got.Query+got.Fault) || got.Query != OneLine(got.Query) {
			t.Fatalf("%+v", got)
		}
		if again := read(got.text()); again.Query != got.Query || got.Query != "" && again.Until.Unix() != got.Until.Unix() {
			t.Fatalf("%+v is saved as %+v", got, again)
		}
	})
}
