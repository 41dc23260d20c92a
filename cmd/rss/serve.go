package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/rss/internal/compress"
	"github.com/rssd-dev/rssd/cmd/rss/internal/gate"
	"github.com/rssd-dev/rssd/cmd/rss/internal/greader"
	"github.com/rssd-dev/rssd/cmd/rss/internal/login"
	"github.com/rssd-dev/rssd/cmd/rss/internal/web"
	"github.com/rssd-dev/rssd/internal/home"
)

type serveFlags struct {
	listen, cert, key    string
	manage, allowPrivate bool
}

func serveCommand() cli.Command {
	return cli.Command{
		Name:    "serve",
		Summary: "Let a phone or laptop read the tree, in a browser or an app",
		Details: "It has the pages of rss web, and speaks the Google Reader API, as FreshRSS and\n" +
			"Miniflux do. The password is $RSS_PASSWORD, and any user name will do.\n" +
			"It changes nothing but marks, and with --manage the subscriptions.",
		Examples: []string{
			"RSS_PASSWORD=… rss serve # for this machine, or a reverse proxy on it",
			"RSS_PASSWORD=… rss serve --listen :8766 --tls-cert cert.pem --tls-key key.pem",
		},
		Setup: func(flags *pflag.FlagSet) cli.Action {
			var f serveFlags
			flags.StringVar(&f.listen, "listen", "127.0.0.1:8766", "listen at this `host:port`")
			flags.StringVar(&f.cert, "tls-cert", "", "speak HTTPS, with the certificates in this PEM `file`")
			flags.StringVar(&f.key, "tls-key", "", "and the key in this `file`")
			flags.BoolVar(&f.manage, "manage", false, "let apps and the pages add, rename, move and remove feeds")
			flags.BoolVar(&f.allowPrivate, "allow-private", false, "with --manage, let them add feeds on private addresses")
			return untilStopped(flags, func(ctx context.Context, s *session, _ []string) error { return s.serve(ctx, f) })
		},
	}
}

func (s *session) serve(ctx context.Context, f serveFlags) error {
	if _, _, err := net.SplitHostPort(f.listen); err != nil {
		return cli.Usagef("--listen needs a host and a port, such as 127.0.0.1:8766, not %q", f.listen)
	}
	var manage *greader.Manage
	if f.manage {
		manage = &greader.Manage{Root: s.root, AllowPrivate: f.allowPrivate}
		if _, _, err := rssd.Subscriptions(s.root); err != nil {
			return fmt.Errorf("--manage needs the root that is polled, with its feeds.d: %w", err)
		}
	} else if f.allowPrivate {
		return cli.Usagef("--allow-private needs --manage")
	}
	secure, err := loadTLS(f.cert, f.key)
	if err != nil {
		return err
	}
	password := strings.TrimRight(os.Getenv("RSS_PASSWORD"), "\r\n") // a file's line end, which no app can send
	if password == "" {
		return errors.New("there is no password: choose one for your apps, and start with RSS_PASSWORD='…' rss serve")
	}
	secret, err := login.Secret()
	if err != nil {
		s.env.Warnf("warning: apps will have to log in again after a restart: %v", err)
	}
	guard, err := login.New(password, secret)
	if err != nil {
		return err
	}
	api, err := greader.New(greader.Options{Reader: s.reader, Marks: s.marks, Guard: guard, Manage: manage, Warn: s.warn})
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", f.listen)
	if err != nil {
		return fmt.Errorf("%w; name another address with --listen", err)
	}
	s.announce(listener.Addr().(*net.TCPAddr), secure != nil)
	if secure != nil {
		listener = tls.NewListener(listener, secure)
	}
	return s.serveUntil(ctx, api.Beside(gate.New(s.pages(f.manage, f.allowPrivate), guard, s.warn)), listener)
}

// pages returns the web reader, which needs a [gate.Gate] before it.
func (s *session) pages(manage, allowPrivate bool) http.Handler {
	return web.New(web.Options{Root: s.root, Reader: s.reader, Marks: s.marks, Manage: manage, AllowPrivate: allowPrivate, Warn: s.warn})
}

func (s *session) warn(err error) { s.env.Warnf("%s", cli.SafeLine(s.nameRoot(err).Error())) }

// loadTLS returns nil if neither file is named.
func loadTLS(cert, key string) (*tls.Config, error) {
	if cert == "" && key == "" {
		return nil, nil
	}
	if cert == "" || key == "" {
		return nil, cli.Usagef("--tls-cert and --tls-key go together")
	}
	cert, certErr := home.Expand(cert)
	key, keyErr := home.Expand(key)
	if err := errors.Join(certErr, keyErr); err != nil {
		return nil, err
	}
	pair, err := tls.LoadX509KeyPair(cert, key)
	if err != nil {
		return nil, fmt.Errorf("cannot use the certificate %s with the key %s: %w", cert, key, err)
	}
	return &tls.Config{Certificates: []tls.Certificate{pair}}, nil
}

// announce says what to type into a browser or an app.
func (s *session) announce(at *net.TCPAddr, secure bool) {
	scheme, host := "http", at.IP.String()
	if secure {
		scheme = "https"
	} else if !at.IP.IsLoopback() {
		s.env.Warnf("warning: %s is open to the network without TLS, so others on it can read the password: "+
			"give --tls-cert and --tls-key, or listen on 127.0.0.1 behind a reverse proxy", at)
	}
	if name, err := os.Hostname(); err == nil && at.IP.IsUnspecified() {
		host = name
	}
	s.env.Printf("Serving %s. Open the address in a browser, or give it to an app as an account\nof the kind FreshRSS or Google Reader:\n\n"+
		"  Address   %s://%s\n  User      any name\n  Password  the value of RSS_PASSWORD\n",
		s.root, scheme, net.JoinHostPort(host, fmt.Sprint(at.Port)))
}

// serveUntil serves until ctx ends, and then gives requests a moment to finish.
func (s *session) serveUntil(ctx context.Context, handler http.Handler, listener net.Listener) error {
	server := &http.Server{
		Handler:           compress.Text(handler),
		MaxHeaderBytes:    64 << 10,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       30 * time.Second,
		WriteTimeout:      5 * time.Minute,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          log.New(s.env.Stderr, "rss: ", 0),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	if server.Shutdown(grace) != nil {
		server.Close() // a mark is durable before it is confirmed, so none is lost
	}
	return nil
}
