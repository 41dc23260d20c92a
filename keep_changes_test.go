package rssd

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/storefs"
)

func TestAnEditTakesThePlaceOfAKeptArticle(t *testing.T) {
	var whole string
	for i := range 12 {
		whole += fmt.Sprintf("<p>Part %d of the story tells, at some length, how the harbour was dredged in %d.</p>", i, 1900+i)
	}
	for name, c := range map[string]struct {
		before, after string
		times         int
	}{
		"a whole post": {whole, whole + "<p>We were wrong.</p>", 1},
		"blanked":      {"<p>A teaser.</p>", "", 0},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.serve(nth(1).link, document("<html><body><article>"+whole+"</article>", "Content-Type", "text/html"))
			w.publish("blog", nth(1).withBody(c.before))
			w.poll()
			w.wantKeep("blog", keptArticle, nth(1).link)
			w.publish("blog", nth(1).withBody(c.after))
			w.poll()
			e := w.entries("blog")[0]
			w.equal("the last edit", e.LastEdit().Revision, 3)
			w.equal("times told", strings.Count(e.Body.PlainText(), "Part 3 "), c.times)
		})
	}
}

func TestKeepPassesOverDocuments(t *testing.T) {
	const file = "https://cdn.example/paper"
	for mediaType, want := range map[string]string{"application/pdf": keptNothing, "application/octet-stream": keptNothing, "audio/mpeg": keptFailure} {
		w := newWorld(t)
		w.serve(file, document("%PDF-1.7"))
		item := nth(1).asItem()
		item.Link, item.Enclosures = file, []entry.Enclosure{{URL: file, Type: mediaType}}
		w.engine(Options{}, func(e *Engine) {
			_, err := e.store.Put(w.Context(), "notes", item)
			w.must(err)
			results, err := e.Keep(w.Context(), w.newest("notes"))
			w.must(err)
			w.equal(mediaType, summarizeKept(results), want)
		})
	}
}

func TestAnEpisodeFollowsItsAddress(t *testing.T) {
	simulate(t, func(w *world) {
		w.subscribe("blog", "<keep-episodes>1</keep-episodes>")
		publish := func(address string) string {
			w.serve(urlOf("blog"), document(strings.Replace(rss(nth(1)), "</item>", `<enclosure type="audio/mpeg" url="`+address+`"/></item>`, 1)))
			w.poll("blog")
			return w.entries("blog")[0].Enclosures[0].URL
		}
		w.serve(episodeURL(1), document(someSound))
		w.serve(episodeURL(2), document(someSound))
		w.wantMedia([]string{someSound}, publish(episodeURL(1)+"?t=a"))
		publish(episodeURL(1) + "?t=b")
		stored := publish("https://blog.example/c/1.mp3")
		w.equal("address", stored, "https://blog.example/c/1.mp3")
		w.wantMedia([]string{someSound})
		w.equal("files", w.glob("store/blog/media/*.mp3"), []string{"store/blog/media/" + storefs.MediaKey(stored) + ".mp3"})
		w.wantMedia([]string{someSound, someSound}, publish(episodeURL(2)))
	})
}
