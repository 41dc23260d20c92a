package greader

import (
	"context"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"
)

const (
	freeGuesses = 3                // wrong ones, before the pauses begin
	guessPause  = time.Second      // after each further one
	guessMemory = 10 * time.Minute // without a wrong one, after which they are forgotten
	maxWait     = 10 * time.Second // for a turn to guess

	tokenRounds = 100_000 // of PBKDF2, which make a stolen token a slow way to the password
)

var (
	errWrong = refusef(http.StatusUnauthorized, "Error=BadAuthentication")
	errBusy  = refusef(http.StatusTooManyRequests, "There were too many wrong passwords. Try again later.")
)

// A guard checks passwords and tokens.
//
// A token is a random salt and the password's hash with that salt, so nothing has
// to be stored for it to outlive the process. That makes a token a way to guess the
// password, too. So one that the guard has not seen waits its turn like a login,
// and one that it has is never held up by the guesses of others.
type guard struct {
	password string
	token    func() (string, error) // the one that this process gives out
	accepted sync.Map               // by digest, so that the time of a look-up tells nothing

	turn      chan struct{} // is held during a guess, and guards the rest
	wrong     int
	lastWrong time.Time
}

func newGuard(password string) *guard {
	g := &guard{password: password, turn: make(chan struct{}, 1)}
	g.token = sync.OnceValues(func() (string, error) { return g.tokenWith(rand.Text()) })
	return g
}

func (g *guard) tokenWith(salt string) (string, error) {
	hash, err := pbkdf2.Key(sha256.New, g.password, []byte(salt), tokenRounds, sha256.Size)
	return salt + "/" + hex.EncodeToString(hash), err
}

// login returns a token for the right password.
func (g *guard) login(ctx context.Context, password string) (string, error) {
	if err := g.guess(ctx, func() bool { return equal(password, g.password) }); err != nil {
		return "", err
	}
	token, err := g.token()
	if err != nil {
		return "", err
	}
	g.accepted.Store(digest(token), true)
	return token, nil
}

// admit returns nil for a valid token.
func (g *guard) admit(ctx context.Context, token string) error {
	if _, ok := g.accepted.Load(digest(token)); ok {
		return nil
	}
	salt, _, ok := strings.Cut(token, "/")
	if !ok {
		return errWrong
	}
	err := g.guess(ctx, func() bool {
		want, err := g.tokenWith(salt)
		return err == nil && equal(token, want)
	})
	if err == nil {
		g.accepted.Store(digest(token), true)
	}
	return err
}

// guess makes one check at a time, for all clients together: behind a proxy they
// have one address. The pause comes before the check, so hanging up gains nothing.
func (g *guard) guess(ctx context.Context, isRight func() bool) error {
	ctx, cancel := context.WithTimeout(ctx, maxWait)
	defer cancel()
	select {
	case g.turn <- struct{}{}:
		defer func() { <-g.turn }()
	case <-ctx.Done():
		return errBusy
	}

	if time.Since(g.lastWrong) > guessMemory {
		g.wrong = 0
	}
	if g.wrong >= freeGuesses {
		time.Sleep(guessPause - time.Since(g.lastWrong))
	}
	if isRight() {
		return nil
	}
	g.wrong, g.lastWrong = g.wrong+1, time.Now()
	return errWrong
}

func digest(secret string) [sha256.Size]byte { return sha256.Sum256([]byte(secret)) }

// equal takes the same time wherever two secrets differ, in length too.
func equal(a, b string) bool {
	x, y := digest(a), digest(b)
	return subtle.ConstantTimeCompare(x[:], y[:]) == 1
}

func (h *Handler) login(w http.ResponseWriter, r *http.Request) error {
	if err := parseForm(r); err != nil {
		return err
	}
	token, err := h.guard.login(r.Context(), r.Form.Get("Passwd"))
	if errors.Is(err, errWrong) {
		h.warn(fmt.Errorf("a wrong password came from %s", r.RemoteAddr))
	}
	if err != nil {
		return err
	}
	if r.Form.Get("output") == "json" {
		return sendJSON(w, object{"SID": token, "LSID": token, "Auth": token})
	}
	return sendText(w, fmt.Sprintf("SID=%s\nLSID=%[1]s\nAuth=%[1]s\n", token))
}

func (h *Handler) authorize(w http.ResponseWriter, r *http.Request) error {
	token := strings.TrimPrefix(r.Header.Get("Authorization"), "GoogleLogin auth=")
	err := h.guard.admit(r.Context(), token)
	if errors.Is(err, errWrong) {
		w.Header().Set("Google-Bad-Token", "true")          // as FreshRSS says it
		w.Header().Set("X-Reader-Google-Bad-Token", "true") // and Miniflux
		return refusef(http.StatusUnauthorized, "Unauthorized. Log in with an app that speaks the Google Reader API.")
	}
	return err
}

// editToken gives what apps send back as T with each change. It once kept other
// sites from using a browser's cookie. There is no cookie here, and FeedMe and
// RSS Guard send no T, so it is no secret and is never checked.
func (h *Handler) editToken(w http.ResponseWriter, _ *http.Request) error {
	const length = 57 // that of Google's, which some apps insist on
	return sendText(w, strings.Repeat("Z", length))
}

func (h *Handler) userInfo(w http.ResponseWriter, _ *http.Request) error {
	return sendJSON(w, object{"userId": "1", "userProfileId": "1", "userName": "rss", "userEmail": "rss"})
}
