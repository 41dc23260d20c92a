package gate

import (
	"crypto/rand"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/rssd-dev/rssd/cmd/rss/internal/login"
)

const ticketLife = 2 * time.Minute // for a browser to start

// links are the ways into a Gate that has no password.
type links struct {
	key     string   // the guard's password
	tickets sync.Map // when each ends; one stands for the key once
}

// NewLocal returns a Gate that answers only to the names of loopback, and lets in
// those who follow its links. A login lasts as long as the Gate.
func NewLocal(pages http.Handler) (*Gate, error) {
	key := rand.Text()
	guard, err := login.New(key, rand.Text())
	return &Gate{pages: pages, guard: guard, links: &links{key: key}}, err
}

// Link returns the path and query that log in to a Gate from [NewLocal].
func (g *Gate) Link() string { return "/login?key=" + g.links.key }

// Ticket returns a link that works once, and not for long. It is for a browser's
// command line, which other users can read for as long as it runs.
func (g *Gate) Ticket() string {
	ticket := rand.Text()
	g.links.tickets.Store(ticket, time.Now().Add(ticketLife))
	return "/login?key=" + ticket
}

// redeem returns the key for a good ticket, and anything else as it is.
func (l *links) redeem(given string) string {
	if ends, ok := l.tickets.LoadAndDelete(given); ok && time.Now().Before(ends.(time.Time)) {
		return l.key
	}
	return given
}

// IsLoopback reports whether a host, without its port, can only be this machine.
func IsLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}
