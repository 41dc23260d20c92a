package fetch

import "testing"

func TestIsLocalName(t *testing.T) {
	for name, want := range map[string]bool{
		"example.org": false, "1password.example": false, "203.0.113.9": false, "2001:db8::1": false, "xn--e1afmkfd.xn--p1ai": false,
		"printer": true, "nas.local": true, "db.corp.internal": true, "router.home.arpa": true,
		"127.1": true, "2130706433": true, "0x7f.0x1": true, "0177.0.0.1": true, "127.0.0.1.": true,
	} {
		if got := isLocalName(name); got != want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
