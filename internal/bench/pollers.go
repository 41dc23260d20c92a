package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rssd-dev/rssd/storefs"
)

// A poller is a program that polls feeds into a store of its own.
type poller struct {
	settings func(*server, []source) files
	poll     []string
	list     string // a shell command that prints a line for each stored entry
}

// files are texts by their path in a home.
type files map[string]string

func (f files) write(home string) error {
	for path, text := range f {
		path = filepath.Join(home, path)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) rssdPoller() poller {
	return poller{rssdSettings, []string{b.rssd, "once"}, "find store -name '*.r[0-9]*.xml'"}
}

func (b *bench) pollers() map[string]poller {
	// By default sfeed sends no validators. Its README suggests a fetch like this one.
	const fetchWithETags = `fetch() {
	etag="$HOME/.sfeed/etag-$1"
	curl -L --max-redirs 0 -f -s -m 15 --etag-compare "$etag" --etag-save "$etag" "$2" 2>/dev/null
}
`
	return map[string]poller{
		"rssd":       b.rssdPoller(),
		"newsboat":   {newsboatSettings, []string{"newsboat", "-x", "reload"}, "sqlite3 .newsboat/cache.db 'select guid from rss_item'"},
		"sfeed":      sfeedPoller(""),
		"sfeed-etag": sfeedPoller(fetchWithETags),
	}
}

func rssdSettings(srv *server, sources []source) files {
	f := files{}
	for _, s := range sources {
		f[storefs.SubscriptionsDir+"/"+s.name()+".xml"] = "<subscription><url>" + srv.url(s) + "</url></subscription>\n"
	}
	return f
}

func newsboatSettings(srv *server, sources []source) files {
	var urls strings.Builder
	for _, s := range sources {
		fmt.Fprintln(&urls, srv.url(s))
	}
	return files{".newsboat/urls": urls.String(), ".newsboat/config": "reload-threads 16\n"}
}

func sfeedPoller(overrides string) poller {
	settings := func(srv *server, sources []source) files {
		var feeds strings.Builder
		for _, s := range sources {
			fmt.Fprintf(&feeds, "\tfeed %s %s\n", s.name(), srv.url(s))
		}
		return files{".sfeed/sfeedrc": "maxjobs=16\n" + overrides + "feeds() {\n" + feeds.String() + "}\n"}
	}
	return poller{settings, []string{"sfeed_update"}, "cut -f 6 .sfeed/feeds/*"}
}

// install returns a new home in which a poller is subscribed to the sources.
func (b *bench) install(p poller, srv *server, sources []source) (string, error) {
	home, err := b.newHome()
	if err != nil {
		return "", err
	}
	return home, p.settings(srv, sources).write(home)
}

// measurePoll measures one poll, after which the store must hold so many entries.
func (b *bench) measurePoll(p poller, home string, entries int) (sample, error) {
	s, err := b.measure(home, p.poll...)
	if err != nil {
		return s, err
	}
	stored, err := b.output(home, "sh", "-c", p.list)
	if err == nil && len(stored) != entries {
		err = fmt.Errorf("%s has stored %d entries, not %d", p.poll[0], len(stored), entries)
	}
	return s, err
}
