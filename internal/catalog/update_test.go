package catalog

import (
	"testing"
	"time"
)

func TestIsAnotherTick(t *testing.T) {
	const ms, second = int64(time.Millisecond), int64(time.Second)
	for _, c := range []struct {
		name         string
		changed, now int64
		want         bool
	}{
		{"the same tick", 100*second + 4*ms, 100*second + 4*ms, false},
		{"the next tick", 100*second + 4*ms, 100*second + 8*ms, true},
		{"a store that counts whole seconds", 100 * second, 101*second + 8*ms, false},
		{"that store, later", 100 * second, 102 * second, true},
		{"a clock that is a little behind", 100*second + 8*ms, 100*second + 4*ms, false},
		{"a clock that was set back", 100*second + 8*ms, 40 * second, true},
	} {
		if got := isAnotherTick(c.changed, c.now); got != c.want {
			t.Errorf("%s: got %t", c.name, got)
		}
	}
}
