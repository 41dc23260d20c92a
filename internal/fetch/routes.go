package fetch

import (
	"errors"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"syscall"
	"time"
)

var errPrivate = errors.New("refused to go from a public address to a private one")

// routes are the ways out. The guard on private addresses applies to the
// address that is dialled, so that a name which resolves to one is caught too.
// Where another dials, a proxy or the caller's transport, only the spelling of
// the host can be judged.
type routes struct {
	foreign http.RoundTripper // the caller's, if any

	// They keep their connections apart, or an idle one would get round the guard.
	open, guarded *http.Transport
}

func newRoutes(foreign http.RoundTripper) *routes {
	return &routes{
		foreign: foreign,
		open:    newTransport(http.ProxyFromEnvironment, &net.Dialer{}),
		guarded: newTransport(nil, &net.Dialer{Control: refusePrivate}),
	}
}

func newTransport(proxy func(*http.Request) (*url.URL, error), dialer *net.Dialer) *http.Transport {
	return &http.Transport{
		Proxy:                  proxy,
		DialContext:            dialer.DialContext,
		ForceAttemptHTTP2:      true,
		MaxIdleConns:           128,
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
	transport := r.foreign
	if transport == nil {
		transport = r.open
		switch proxy, err := r.open.Proxy(req); {
		case err != nil:
			return nil, false, fail("config", "the proxy that the environment names is no valid address")
		case proxy != nil:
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
