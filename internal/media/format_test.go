package media

import "testing"

func TestSniff(t *testing.T) {
	for head, want := range map[string]string{
		"\xff\xd8\xff\xe0":                                 "jpg",
		"RIFF\x10\x00\x00\x00WEBPVP8 ":                     "webp",
		"RIFF\x10\x00\x00\x00WAVEfmt ":                     "wav",
		"\x00\x00\x01\x00\x01\x00":                         "ico",
		"\x00\x00\x00\x18ftypmif1\x00\x00\x00\x00mif1avif": "avif",
		"\x00\x00\x00\x14ftypM4A \x00\x00\x00\x00isom":     "m4a",
		"\x00\x00\x00\x14ftypisom\x00\x00\x00\x00mp41avif": "mp4",
		"\ufeff<?xml version='1.0'?>\n<!-- a - b -->\n<!DOCTYPE svg [<!ENTITY a 'b'>]>\n<svg>": "svg",
		"<!-- logo --><svg xmlns='x'/>":           "svg",
		"\xff\xfb\x90\x64":                        "mp3",
		"\x00\x00\xff\xf3\x40\xc4":                "mp3",
		"\xff\xf1\x50\x80":                        "aac",
		"ID3\x04\x00\x00\x00\x00\x00\x01\x00fLaC": "flac",
		"OggS\x00\x02\x01\x13OpusHead":            "opus",
		"OggS\x00\x02\x01vorbis":                  "ogg",
		"\x1a\x45\xdf\xa3\x42\x82\x84webm":        "webm",

		"": "", "<!DOCTYPE html><svg>": "", "<!-- a --><html><!-- b --><svg>": "", "\xff\xfe<\x00h\x00": "", "BMW sells cars, and more": "", "%PDF-1.7": "",
	} {
		if got, ok := Sniff([]byte(head)); got.Extension != want || ok != (want != "") {
			t.Errorf("Sniff(%q) = %v, %t; want %q", head, got, ok, want)
		}
	}
}
