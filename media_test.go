package rssd

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rssd-dev/rssd/internal/watch"
	"github.com/rssd-dev/rssd/storefs"
)

const (
	somePicture = "\x89PNG\r\n\x1a\n and so on"
	someSound   = "ID3 and so on"
	blogIcon    = "https://blog.example/favicon.ico"
)

func pictured(n int, addresses ...string) post {
	p := nth(n)
	for _, address := range addresses {
		p.body += `<img src="` + address + `">`
	}
	return p
}

func episodeURL(n int) string { return fmt.Sprintf("https://blog.example/%d.mp3", n) }

// broadcast publishes posts that each have an episode.
func (w *world) broadcast(numbers ...int) {
	doc := rss(posts(numbers...)...)
	for _, n := range numbers {
		title := fmt.Sprintf("<title>Post %d</title>", n)
		doc = strings.Replace(doc, title, title+`<enclosure type="audio/mpeg" url="`+episodeURL(n)+`"/>`, 1)
		w.serve(episodeURL(n), document(fmt.Sprint(someSound, n)))
	}
	w.serve(urlOf("blog"), document(doc))
}

// wantMedia checks what the copies hold, and what was asked for besides the feed.
func (w *world) wantMedia(contents []string, requests ...string) {
	w.Helper()
	var got []string
	for _, name := range w.glob("store/*/media/[^.]*") {
		data, err := os.ReadFile(w.path(name))
		w.must(err)
		got = append(got, string(data))
	}
	w.equal("copies", slices.Sorted(slices.Values(got)), contents)
	asked := slices.DeleteFunc(w.requested(), func(address string) bool { return strings.Contains(address, "/feed") })
	w.equal("requests", slices.Sorted(slices.Values(asked)), slices.Sorted(slices.Values(requests)))
}

func TestPicturesAreFetchedOnce(t *testing.T) {
	simulate(t, func(w *world) {
		const good, page, busy, huge = "https://cdn.example/a", "https://cdn.example/b.png", "https://cdn.example/c", "https://cdn.example/d"
		w.writeFile("defaults.xml", "<defaults><keep-images>true</keep-images></defaults>")
		w.serve(good, document(somePicture))
		w.serve(page, document("<html>Log in<svg></svg>", "Content-Type", "image/png"))
		w.serve(busy, answer(503))
		w.serve(huge, document(somePicture+strings.Repeat("x", 20<<20)))
		w.serve(blogIcon, answer(404))
		items := []post{pictured(2, good, page, huge), pictured(1, good, busy)}
		w.publish("blog", items...)
		w.wantPoll("blog succeeded +2")
		w.wantMedia([]string{somePicture}, good, page, busy, huge, blogIcon)
		w.equal("files", w.glob("store/*/media/*"), []string{"store/blog/media/" + storefs.MediaKey(good) + ".png"})
		w.wantEvents("media.", MediaError, MediaError, MediaError)

		w.publish("blog", append(items, pictured(3, good, page))...)
		w.wantPoll("blog succeeded +1")
		w.wantMedia([]string{somePicture})
		w.poll("blog")
		w.wantMedia([]string{somePicture}, busy)

		w.serve(busy, document(somePicture))
		elapse(11 * time.Minute)
		w.engine(Options{}, func(e *Engine) { e.PollDue(w.Context()) })
		w.wantMedia([]string{somePicture, somePicture}, busy)
		w.serve(huge, answer(404)) // or else its start is written again, and deleted
		w.wantSettled()
	})
}

func TestKeepImagesLeavesAnOldArchiveAlone(t *testing.T) {
	simulate(t, func(w *world) {
		w.publish("blog", pictured(1, "https://cdn.example/old"))
		w.poll()
		elapse(4 * 24 * time.Hour)
		w.subscribe("blog", "<keep-images>true</keep-images>")
		w.serve(blogIcon, document(somePicture))
		w.poll()
		w.wantMedia([]string{somePicture}, blogIcon)
	})
}

func TestMediaKeepsSecretsAndGuards(t *testing.T) {
	simulate(t, func(w *world) {
		const key = "Zx81kQp04LmN7vTb52Rc"
		const own, other = "https://blog.example/a?token=" + key, "https://cdn.example/b"
		w.subscribe("blog", `<url>`+urlOf("blog")+`?token=`+key+`</url><keep-images>true</keep-images><header name="X-Pass">s3</header>`)
		w.serve("https://blog.example/a", answer(503))
		w.serve(other, answer(302, "Location", "http://127.0.0.1/c"))
		w.publish("blog", pictured(1, own, other, "http://localhost/d")) // the world is in memory, and dials nothing
		w.poll()
		for _, req := range w.requests {
			w.equal("whether "+req.URL.String()+" got the header", req.Header.Get("X-Pass") != "", req.URL.Host == "blog.example")
		}
		w.wantMedia(nil, own, other, blogIcon)
		for _, name := range []string{"var/events.jsonl", "var/cache"} {
			data, err := os.ReadFile(w.path(name))
			w.must(err)
			w.equal("the key in "+name, strings.Contains(string(data), key), false)
		}
	})
}

func TestEpisodesFollowAndStayDeleted(t *testing.T) {
	simulate(t, func(w *world) {
		w.subscribe("blog", "<keep-episodes>1</keep-episodes>")
		w.broadcast(2, 1)
		w.poll()
		w.wantMedia([]string{someSound + "2"}, episodeURL(2))
		w.broadcast(4, 3, 2, 1)
		w.poll()
		w.wantMedia([]string{someSound + "2", someSound + "3", someSound + "4"}, episodeURL(3), episodeURL(4))
		w.remove("store/blog/media/*.mp3")
		w.remove("var")
		w.poll("blog")
		w.wantMedia(nil)
	})
}

type roundTripFor func(*http.Request) (*http.Response, error)

func (f roundTripFor) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

// trickling serves episodes a byte every ten seconds, and falls silent after so many.
func (w *world) trickling(bytes int) http.RoundTripper {
	return roundTripFor(func(req *http.Request) (*http.Response, error) {
		resp, err := w.RoundTrip(req)
		if err != nil || path.Ext(req.URL.Path) != ".mp3" {
			return resp, err
		}
		whole := resp.Body
		body, sender := io.Pipe()
		go func() {
			var err error
			for n := 0; err == nil && n < bytes && sleep(req.Context(), 10*time.Second); n++ {
				_, err = io.CopyN(sender, whole, 1)
			}
			if err == nil {
				<-req.Context().Done()
			}
			sender.CloseWithError(req.Context().Err())
		}()
		resp.Body = body
		return resp, nil
	})
}

func TestBrokenDownloadResumes(t *testing.T) {
	const old, changed = someSound + ", first", someSound + ", second"
	serving := func(etag, content string) http.HandlerFunc {
		return func(rw http.ResponseWriter, req *http.Request) {
			rw.Header().Set("ETag", etag)
			http.ServeContent(rw, req, "", time.Time{}, strings.NewReader(content))
		}
	}
	careless := func(next http.HandlerFunc, span string) http.HandlerFunc {
		return func(rw http.ResponseWriter, req *http.Request) {
			if req = req.Clone(req.Context()); req.Header.Get("Range") != "" {
				req.Header = http.Header{"Range": {span}}
			}
			next(rw, req)
		}
	}
	for name, c := range map[string]struct {
		etag   string
		then   http.HandlerFunc
		want   string
		ranges []string
	}{
		"the same file":      {`"1"`, serving(`"1"`, old), old, []string{"bytes=8-"}},
		"another file":       {`"1"`, serving(`"2"`, changed), changed, []string{"bytes=8-"}},
		"If-Range ignored":   {`"1"`, careless(serving(`"2"`, changed), "bytes=8-"), changed, []string{"bytes=8-", ""}},
		"the wrong part":     {`"1"`, careless(serving(`"1"`, old), "bytes=5-"), old, []string{"bytes=8-", ""}},
		"only a weak ETag":   {`W/"1"`, serving(`W/"1"`, old), old, []string{""}},
		"a file that shrank": {`"1"`, serving(`"1"`, "ID3"), "ID3", []string{"bytes=8-", ""}},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(w *world) {
				w.subscribe("blog", "<keep-episodes>1</keep-episodes>")
				w.broadcast(1)
				w.serve(episodeURL(1), serving(c.etag, old))
				w.engine(Options{Transport: w.trickling(8)}, func(e *Engine) { e.Poll(w.Context()) })
				w.wantMedia(nil, episodeURL(1))

				w.remove("var")
				w.serve(episodeURL(1), c.then)
				w.poll()
				var ranges []string
				for _, req := range w.requests[1:] {
					ranges = append(ranges, req.Header.Get("Range"))
				}
				w.equal("ranges", ranges, c.ranges)
				w.wantMedia([]string{c.want}, slices.Repeat([]string{episodeURL(1)}, len(c.ranges))...)
				w.equal("what is left", w.glob("store/blog/media/*.part"), []string(nil))
			})
		})
	}
}

func TestLongDownloadsHoldUpNoPoll(t *testing.T) {
	simulate(t, func(w *world) {
		long := someSound + strings.Repeat(".", 200) // over half an hour
		w.subscribe("blog", "<keep-episodes>2</keep-episodes><interval>5m</interval>")
		publish := func(numbers ...int) {
			w.broadcast(numbers...)
			w.serve(episodeURL(1), document(long))
			w.serve(episodeURL(2), document(long))
		}
		publish(2, 1)
		w.engine(Options{Transport: w.trickling(1000), PollNow: true}, func(e *Engine) {
			e.watch = func(string) (watch.Watcher, error) { return make(bell), nil }
			go e.Run(w.Context())
			elapse(time.Minute)
			publish(3, 2, 1)
			elapse(10 * time.Minute)
			w.equal("entries", len(w.entries("blog")), 3)
			w.wantMedia(nil, episodeURL(2))
			elapse(2 * time.Hour)
			w.wantMedia([]string{long, long, someSound + "3"}, episodeURL(1), episodeURL(3))
		})
	})
}

type nearlyFull struct{ storefs.FS }

func (nearlyFull) Space() (free, total int64) { return 900 << 20, 100 << 30 }

func TestDownloadsLeaveRoomForEntries(t *testing.T) {
	simulate(t, func(w *world) {
		w.subscribe("blog", "<keep-episodes>2</keep-episodes>")
		w.broadcast(2, 1)
		s, err := open(w.root, nearlyFull{storefs.Dir(w.root)})
		w.must(err)
		defer s.Close()
		results, err := NewEngine(s, &Options{Transport: w}).Poll(w.Context())
		w.must(err)
		w.equal("results", summarize(results...), "blog succeeded +2")
		w.wantMedia(nil)
		w.wantEvents("media.", MediaError)
	})
}
