package urlkey

import (
	"strings"
	"testing"
)

func FuzzMasked(f *testing.F) {
	f.Add("https://example.org/Zq81xTn4Lw0pVb7R/feed?key=1&auth=a%2Bb%2Fc12345;u=q8%2BLp%2FZ2tRk7WmB9cYd3s%3D")
	f.Add("https://proxy.example/?url=https%3A%2F%2Fexample.org%2F9c41d7e02ab6f3%3Ftoken%3Dhush&list=PLx7Hq2LmP0aZt9R#top")
	f.Fuzz(func(t *testing.T, address string) {
		keys := Of(address)
		if strings.Contains(address, "KEY") || len(keys) == maxKeys {
			return
		}
		masked := keys.Mask(address)
		for _, left := range Of(masked) {
			for _, k := range keys {
				if left == k {
					t.Fatalf("%s still has the key %q", masked, k.value)
				}
			}
		}
		for _, k := range keys {
			if k.name == "" && strings.Contains(masked, k.value) {
				t.Fatalf("%s still holds %q", masked, k.value)
			}
		}
		if !strings.ContainsAny(address, "%+") && keys.Unmask(masked) != address { // else it may be spelled otherwise
			t.Fatalf("%s is unmasked as %s", masked, keys.Unmask(masked))
		}
	})
}
