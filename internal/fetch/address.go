package fetch

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/rssd-dev/rssd/entry"
)

// Host returns the host and port of an address, the same for every spelling.
func Host(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return hostOf(u)
}

func hostOf(u *url.URL) string {
	port := u.Port()
	switch {
	case port != "":
	case u.Scheme == "https":
		port = "443"
	default:
		port = "80"
	}
	return net.JoinHostPort(nameOf(u), port)
}

func nameOf(u *url.URL) string { return strings.TrimSuffix(strings.ToLower(u.Hostname()), ".") }

// SharesSecrets reports whether the secrets that are meant for home may be sent
// to an address: it is on the same host and port, and no less secure; or it is
// the same host by https where home has http.
func SharesSecrets(home, address *url.URL) bool {
	if home.Scheme == "http" && address.Scheme == "https" {
		return nameOf(home) == nameOf(address)
	}
	return home.Scheme == address.Scheme && hostOf(home) == hostOf(address)
}

func isWeb(u *url.URL) bool {
	return (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != ""
}

// asRequested returns u as it is requested: with no user, password or fragment.
func asRequested(u *url.URL) *url.URL {
	v := *u
	v.User, v.Fragment, v.RawFragment = nil, "", ""
	v.RawQuery = EscapeQuery(v.RawQuery)
	return &v
}

// EscapeQuery percent-encodes what a browser would in the query of an address.
// Package url leaves that as it is written, and strict servers refuse it.
func EscapeQuery(query string) string {
	var escaped []byte
	for _, b := range []byte(query) {
		if b > '~' || strings.IndexByte(` "<>`, b) >= 0 {
			escaped = fmt.Appendf(escaped, "%%%02X", b)
		} else {
			escaped = append(escaped, b)
		}
	}
	return string(escaped)
}

// IsLoopback reports whether a [Host] is this machine, by its spelling alone.
func IsLoopback(host string) bool { return spelledAddress(host).IsLoopback() }

// IsPrivate reports whether a [Host] is not public, by its spelling alone.
func IsPrivate(host string) bool { return isPrivate(spelledAddress(host)) }

// spelledAddress returns the address that a host and port spells out, if any.
func spelledAddress(host string) netip.Addr {
	name, _, _ := net.SplitHostPort(host)
	if name == "localhost" || strings.HasSuffix(name, ".localhost") {
		return netip.IPv6Loopback()
	}
	ip, _ := netip.ParseAddr(name)
	return ip.Unmap().WithZone("")
}

var (
	nat64 = netip.MustParsePrefix("64:ff9b::/96") // ends in an IPv4 address

	// These are not reachable from the internet either, but package netip has no name for them.
	otherPrivate = []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"),
		netip.MustParsePrefix("100.64.0.0/10"), // carriers' NAT, and mesh VPNs
		netip.MustParsePrefix("fec0::/10"),
	}
)

func isPrivate(ip netip.Addr) bool {
	if nat64.Contains(ip) {
		ip = netip.AddrFrom4([4]byte(ip.AsSlice()[12:]))
	}
	return ip.IsValid() && (!ip.IsGlobalUnicast() || ip.IsPrivate() ||
		slices.ContainsFunc(otherPrivate, func(p netip.Prefix) bool { return p.Contains(ip) }))
}

// isLocalName reports whether a host's name cannot be one of the internet: it has one
// label, a local ending, or a number at its end, as in "127.1" and "0x7f.0x1".
func isLocalName(name string) bool {
	if _, err := netip.ParseAddr(name); err == nil {
		return false // see [isPrivate]
	}
	dot := strings.LastIndexByte(name, '.')
	return dot < 0 || localEnding.MatchString(name[dot+1:])
}

var localEnding = regexp.MustCompile(`^(\d.*|local|localdomain|internal|lan|home|arpa|)$`)

func notPublic() error {
	return fail(entry.FailureRedirect, "refused a file or a private address, since this one is public-only")
}

var errPrivate = errors.New("refused to go from a public address to a private one")

// routes are the ways out. The guard on private addresses applies to the
// address that is dialled, so that a name which resolves to one is caught too.
// Where another dials, a proxy or the caller's transport, only the spelling of
// the host can be judged.
type routes struct {
	custom http.RoundTripper // the caller's, if any

	// They keep their connections apart, or an idle one would get round the guard.
	open, guarded *http.Transport
}

func newRoutes(custom http.RoundTripper, timeout time.Duration) *routes {
	return &routes{
		custom:  custom,
		open:    newTransport(proxyFromEnvironment(), &net.Dialer{Timeout: timeout}),
		guarded: newTransport(nil, &net.Dialer{Timeout: timeout, Control: refusePrivate}),
	}
}

// MostAtOnce is how many requests a Client is made for. With many more, net/http may
// close a connection as idle before it has handed over the 304 that came on it.
const MostAtOnce = 192

// newTransport limits dialling and the handshake by the dialer's timeout, since
// both outlive the request that began them. The dialer also shares that time out
// among a host's addresses, and without it would never leave the first.
func newTransport(proxy func(*http.Request) (*url.URL, error), dialer *net.Dialer) *http.Transport {
	return &http.Transport{
		Proxy:                  proxy,
		DialContext:            dialer.DialContext,
		TLSHandshakeTimeout:    dialer.Timeout,
		ForceAttemptHTTP2:      true,
		MaxIdleConns:           2 * MostAtOnce,
		MaxIdleConnsPerHost:    PerHost,
		IdleConnTimeout:        30 * time.Second,
		MaxResponseHeaderBytes: 256 << 10,
		// A connection that went dead while the machine slept must not be used for ever.
		HTTP2: &http.HTTP2Config{SendPingTimeout: 15 * time.Second},
	}
}

func refusePrivate(_, address string, _ syscall.RawConn) error {
	if IsPrivate(address) {
		return errPrivate
	}
	return nil
}

// send makes a request, and reports whether the server is on a public address.
func (r *routes) send(req *http.Request, guarded bool) (resp *http.Response, public bool, err error) {
	public = !IsPrivate(hostOf(req.URL))
	if guarded && !public {
		return nil, false, errPrivate
	}
	transport := r.custom
	if transport == nil {
		transport = r.open
		switch proxy, err := r.open.Proxy(req); {
		case err != nil:
			return nil, false, err
		case proxy != nil:
			defer func() {
				if req.Context().Err() != nil {
					r.open.CloseIdleConnections() // nothing else ends a SOCKS handshake that hangs
				}
			}()
		case guarded:
			transport = r.guarded
		case public:
			req = req.WithContext(httptrace.WithClientTrace(req.Context(), &httptrace.ClientTrace{
				GotConn: func(info httptrace.GotConnInfo) { public = !IsPrivate(info.Conn.RemoteAddr().String()) },
			}))
		}
	}
	resp, err = transport.RoundTrip(req)
	return resp, public, err
}

func (r *routes) closeIdle() {
	r.open.CloseIdleConnections()
	r.guarded.CloseIdleConnections()
}
