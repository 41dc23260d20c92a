// Package login checks the password of rss serve, and the token that stands for it.
//
// The token is the password's PBKDF2 hash, salted with a secret that stays on this
// machine. It is worked out once, so checking it is one comparison, and waits for
// nothing. Without the secret a token tells nothing of the password, and a guess
// at the password cannot be turned into a token to get round the pauses.
//
// After three wrong passwords, one a second is checked, for all clients together,
// until ten minutes pass without a wrong one.
package login

import (
	"context"
	"crypto/pbkdf2"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"time"
)

// MaxBody is as much as should be read of a request to log in, in bytes.
const MaxBody = 8 << 10

const (
	freeGuesses = 3                // wrong ones, before the pauses begin
	guessPause  = time.Second      // after each further one
	guessMemory = 10 * time.Minute // without a wrong one, after which they are forgotten
	maxWait     = 10 * time.Second // for a turn to guess

	tokenRounds = 100_000 // which slow down one who has stolen both a token and the secret
)

// The errors of [Guard.Login].
var (
	ErrWrong = errors.New("the password is wrong")
	ErrBusy  = errors.New("there were too many wrong passwords")
)

// A Guard checks passwords and tokens. All ways in must share one, or each would
// allow guesses of its own.
type Guard struct {
	password, token string

	turn      chan struct{} // is held during a guess, and guards the rest
	wrong     int
	lastWrong time.Time
}

// New returns a Guard whose token lasts as long as the password and the [Secret].
func New(password, secret string) (*Guard, error) {
	if password == "" {
		return nil, errors.New("the password is empty")
	}
	hash, err := pbkdf2.Key(sha256.New, password, []byte(secret), tokenRounds, sha256.Size)
	if err != nil {
		return nil, err
	}
	return &Guard{password: password, token: hex.EncodeToString(hash), turn: make(chan struct{}, 1)}, nil
}

// Admits reports whether a token is valid.
func (g *Guard) Admits(token string) bool { return equal(token, g.token) }

// Login returns the token for the right password.
//
// It makes one check at a time, for all clients together: behind a proxy they
// have one address. The pause comes before the check, so hanging up gains nothing.
func (g *Guard) Login(ctx context.Context, password string) (token string, _ error) {
	ctx, cancel := context.WithTimeout(ctx, maxWait)
	defer cancel()
	select {
	case g.turn <- struct{}{}:
		defer func() { <-g.turn }()
	case <-ctx.Done():
		return "", ErrBusy
	}

	if time.Since(g.lastWrong) > guessMemory {
		g.wrong = 0
	}
	if g.wrong >= freeGuesses {
		time.Sleep(guessPause - time.Since(g.lastWrong))
	}
	if equal(password, g.password) {
		return g.token, nil
	}
	g.wrong, g.lastWrong = g.wrong+1, time.Now()
	return "", ErrWrong
}

// equal takes the same time wherever two secrets differ, in length too.
func equal(a, b string) bool {
	x, y := sha256.Sum256([]byte(a)), sha256.Sum256([]byte(b))
	return subtle.ConstantTimeCompare(x[:], y[:]) == 1
}
