package transcode

import "testing"

func TestDecoding(t *testing.T) {
	for _, test := range []struct{ doc, label, text, unrepaired string }{
		{"café", "", "café", "café"},
		{"caf\xe9", "", "caf\uFFFD", "caf\xe9"},
		{"\uFEFFcafé", "", "café", "café"},
		{"caf\xe9", "UTF-8", "caf\uFFFD", "caf\xe9"},
		{"caf\xe9 \x80", "ISO-8859-1", "café €", "café €"},
		{"\uFEFFcafé", "ISO-8859-1", "café", "café"},
		{"\xff\xfe\xe9\x00", "UTF-8", "é", "é"},
	} {
		if got := Text([]byte(test.doc), test.label); got != test.text {
			t.Errorf("Text(%q, %q) = %q, want %q", test.doc, test.label, got, test.text)
		}
		if got := Unrepaired([]byte(test.doc), test.label); got != test.unrepaired {
			t.Errorf("Unrepaired(%q, %q) = %q, want %q", test.doc, test.label, got, test.unrepaired)
		}
	}
}

func TestXMLLabel(t *testing.T) {
	for doc, want := range map[string]string{
		`<?xml version="1.0" encoding='koi8-r'?><rss>`: "koi8-r",
		`<?xml version="1.0" encoding="UTF-16"?><rss>`: "",
		`<?xml version="1.0" encoding="none"?><rss>`:   "",
		`<rss><?xml version="1.0" encoding="koi8-r"?>`: "",
	} {
		if got := XMLLabel([]byte(doc)); got != want {
			t.Errorf("XMLLabel(%q) = %q, want %q", doc, got, want)
		}
	}
}
