// Package fault sorts the errors of a server: those that a client is told of, and
// damaged files, which are passed over.
package fault

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/rssd-dev/rssd"
)

// A Refusal is an error that is the client's to hear of, with its HTTP status.
type Refusal struct {
	Status int
	Reason string
}

func (r *Refusal) Error() string { return r.Reason }

// Refusef returns a [*Refusal].
func Refusef(status int, format string, args ...any) error {
	return &Refusal{status, fmt.Sprintf(format, args...)}
}

// Damage remembers what was passed over. Its zero value is ready, also for concurrent use.
type Damage struct {
	told  sync.Map
	skips atomic.Uint64
}

// Skip warns of a damaged file, once, and returns any other error.
func (d *Damage) Skip(err error, warn func(error)) error {
	if !rssd.IsDamage(err) {
		return err
	}
	d.skips.Add(1)
	if _, known := d.told.LoadOrStore(err.Error(), true); !known {
		warn(fmt.Errorf("passing over %w", err))
	}
	return nil
}

// Skips returns how often damage was passed over.
func (d *Damage) Skips() uint64 { return d.skips.Load() }
