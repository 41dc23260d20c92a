package rssd

import (
	"encoding/base64"
	"testing"
)

func FuzzCursor(f *testing.F) {
	f.Add("arrival,1752400000,store/blog/entries/20260713T000000Z-9f2c1a3b-spring-tides.xml")
	f.Fuzz(func(t *testing.T, text string) {
		o := order{by: ByArrival}
		p, err := o.parseCursor(base64.RawURLEncoding.EncodeToString([]byte(text)))
		if err != nil {
			return
		}
		if again, err := o.parseCursor(o.cursor(p)); err != nil || again.compare(p) != 0 {
			t.Fatalf("%+v is written down as %+v, %v", p, again, err)
		}
	})
}
