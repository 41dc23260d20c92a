package main

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"os"

	"github.com/spf13/pflag"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/internal/settings"
	"github.com/rssd-dev/rssd/cmd/rss/internal/gate"
)

func webCommand() cli.Command {
	return cli.Command{
		Name:    "web",
		Summary: "Read in your browser, with every post's history",
		Details: "It opens a secret link that works on this machine alone, until you press Ctrl-C.\n" +
			"The pages can change your subscriptions, as with rss serve --manage --allow-private.\n" +
			"For a phone, there is rss serve.",
		Examples: []string{"rss web", "rss web --no-browser # only print the link, as over ssh -L"},
		Setup: func(flags *pflag.FlagSet) cli.Action {
			listen := flags.String("listen", "127.0.0.1:8768", "listen at this loopback `host:port`; if the default is taken, at a free port")
			noBrowser := flags.Bool("no-browser", false, "print the link, and open no browser")
			settings.AddFlags(flags, "browser")
			return untilStopped(flags, func(ctx context.Context, s *session, _ []string) error {
				listener, err := listenOnLoopback(*listen, !flags.Changed("listen"))
				if err != nil {
					return err
				}
				defer listener.Close()
				return s.web(ctx, listener, !*noBrowser)
			})
		},
	}
}

func listenOnLoopback(address string, orAnyPort bool) (net.Listener, error) {
	host, _, err := net.SplitHostPort(address)
	if err != nil || !gate.IsLoopback(host) {
		return nil, cli.Usagef("--listen needs a loopback host and a port, such as 127.0.0.1:8768, not %q; for other machines, there is rss serve", address)
	}
	listener, err := net.Listen("tcp", address)
	if err != nil && orAnyPort {
		return net.Listen("tcp", net.JoinHostPort(host, "0"))
	}
	return listener, err
}

func (s *session) web(ctx context.Context, listener net.Listener, openBrowser bool) error {
	// A folder that holds other things is more likely a slip than a new root.
	if files, err := os.ReadDir(s.root); len(files) == 0 && (err == nil || errors.Is(err, fs.ErrNotExist)) {
		if err := rssd.Init(s.root); err != nil {
			return err
		}
		s.env.Warnf("made a new root at %s", s.root)
	}
	if _, err := s.reader.FeedNames(); err != nil {
		return err
	}
	_, _, err := rssd.Subscriptions(s.root) // a copy of a tree has no feeds.d to manage
	door, err := gate.NewLocal(s.pages(err == nil, true))
	if err != nil {
		return err
	}
	site := "http://" + listener.Addr().String()
	s.env.Printf("Serving %s until you press Ctrl-C. Keep this link to yourself:\n\n  %s\n", s.root, site+door.Link())
	if openBrowser {
		go func() {
			if err := s.browse(site+door.Ticket(), s.config.Settings.Browser.InTerminal()); err != nil && ctx.Err() == nil {
				s.env.Warnf("open the link yourself: %v", err)
			}
		}()
	}
	return s.serveUntil(ctx, door, listener)
}
