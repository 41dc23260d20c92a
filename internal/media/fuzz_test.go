package media

import (
	"net/http"
	"strings"
	"testing"
)

func FuzzSniff(f *testing.F) {
	for _, head := range []string{
		"\x89PNG\r\n\x1a\n", "RIFF\x10\x00\x00\x00WEBPVP8 ", "\x00\x00\x00\x18ftypmif1\x00\x00\x00\x00mif1avif", "\x00\xff\xfb\x90\x64",
		"ID3\x04\x00\x00\x00\x00\x00\x01\x00fLaC", "OggS\x00OpusHead", "<?xml?><!-- a --><!DOCTYPE svg [<!ENTITY a 'b'>]><s:svg>",
	} {
		f.Add([]byte(head))
	}
	f.Fuzz(func(t *testing.T, head []byte) {
		format, ok := Sniff(head)
		if format != FormatOf("copy."+format.Extension) || ok == (format == Format{}) {
			t.Fatalf("%v, %t", format, ok)
		}
		// A browser must not see one kind of picture where rssd saw another, or none.
		if seen := http.DetectContentType(head); strings.Contains("image/png image/gif image/jpeg image/webp", seen) && seen != format.Type {
			t.Fatalf("%v is %s to a browser", format, seen)
		}
	})
}
