package rssd

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/rssd-dev/rssd/entry"
)

const allDefaults = `<defaults><interval>1h</interval><fulltext>true</fulltext><watch>3d</watch>
<skip>Ad</skip><ignore>views</ignore><max-new>5</max-new><max-revisions>2</max-revisions></defaults>`

func TestOwnValuesWinOverDefaults(t *testing.T) {
	const own = "<interval>2h</interval><watch>1d</watch><max-new>7</max-new><max-revisions>9</max-revisions><fulltext>true</fulltext>"
	const rules, limits = "<skip>Ad</skip><ignore>views</ignore>", "<interval>1h</interval><max-new>5</max-new><max-revisions>2</max-revisions>"
	for settings, want := range map[string]string{
		"": rules + limits + "<fulltext>true</fulltext><watch>3d</watch>",
		"<fulltext>no</fulltext><watch>0</watch>":      rules + limits,
		own + "<skip>Job</skip><ignore>likes</ignore>": own + rules + "<skip>Job</skip><ignore>likes</ignore>",
	} {
		w := newWorld(t)
		w.writeFile("defaults.xml", allDefaults)
		w.subscribe("blog", settings)
		subs, _, err := subscriptionsToPoll(w.root)
		w.must(err)
		wanted, err := decodeSubscription([]byte("<subscription><name>blog</name><url>" + urlOf("blog") + "</url>" + want + "</subscription>"))
		w.must(err)
		w.equal(settings, string(subs[0].encode()), string(wanted.encode()))
	}
}

func TestAChangeCopiesNoDefaults(t *testing.T) {
	w := newWorld(t)
	w.writeFile("defaults.xml", allDefaults)
	w.subscribe("blog", "<watch>off</watch>")
	_, err := ChangeSubscription(w.root, "blog", func(s *Subscription) { s.NoFullText = true })
	w.must(err)
	file, err := os.ReadFile(w.path("feeds.d/blog.xml"))
	w.must(err)
	w.equal("file", string(file), "<subscription><watch>off</watch><url>"+urlOf("blog")+"</url><fulltext>false</fulltext></subscription>")
}

func TestInvalidDefaultsStopAPass(t *testing.T) {
	for file, want := range map[string]string{
		"":                                     "needs <defaults>",
		"<subscription/>":                      "not <defaults>",
		"<defaults><skip>":                     "ends before </skip>",
		"<defaults><tag>news</tag></defaults>": "unknown element <tag>",
		"<defaults>\n<max-new>0</max-new></defaults>": "line 2: <max-new> must be",
	} {
		w := newWorld(t)
		w.publish("blog", nth(1))
		w.writeFile("defaults.xml", file)
		_, err := PollRoot(t.Context(), w.root, &Options{Transport: w})
		if fault, ok := errors.AsType[*FileError](err); !ok || fault.Path != "defaults.xml" || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", file, err, want)
		}
		w.equal("requests", w.requested(), []string{})
	}
}

func TestTheDaemonFollowsDefaults(t *testing.T) {
	const skipping = "<defaults><skip>Post 2</skip></defaults>"
	simulate(t, func(w *world) {
		w.writeFile("defaults.xml", skipping)
		w.publish("blog", nth(1))
		w.poll()
		w.publish("blog", posts(3, 2, 1)...)
		w.writeFile("defaults.xml", "<defaults>")
		w.daemon(Options{}, func(b bell) {
			time.Sleep(time.Hour) // with no valid version it waits
			w.wantEntries("blog", "Post 1")
			w.equal("state", w.feed("blog").State, entry.Active)

			w.writeFile("defaults.xml", skipping)
			b.ring(time.Minute)
			w.wantEntries("blog", "Post 1", "Post 3")

			w.remove("defaults.xml") // as an editor saves
			b.ring(time.Second)
			w.writeFile("defaults.xml", "<defaults>")
			w.publish("blog", posts(4, 3, 2, 1)...)
			b.ring(time.Hour)
			w.wantEntries("blog", "Post 1", "Post 3", "Post 4")
			w.wantEvents("subscription.")

			w.remove("defaults.xml")
			b.ring(2 * time.Second)
			w.wantEntries("blog", "Post 1", "Post 2", "Post 3", "Post 4")
		})
		w.wantEvents("defaults.", DefaultsInvalid, DefaultsInvalid)
	})
}
