package rssd

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rssd-dev/rssd/entry"
)

const firstKey, renewedKey = "Zq81xTn4Lw0pVb7Rk2Hs9dYc", "Hn4vXq8LpZ2tRk7WmB9cYd3s"

func keyedURL(key string) string { return "https://club.example/" + key + "/feed" }

// publishKeyed serves a feed that repeats its key wherever it can.
func (w *world) publishKeyed(key, words string) {
	w.serve(keyedURL(key), document(strings.NewReplacer("$KEY", key, "$WORDS", words).Replace(`<rss><channel><title>Club $KEY</title><link>?page=1</link>
<item><guid>https://club.example/$KEY/1</guid><title>Your key: $KEY</title><pubDate>Mon, 01 Mar 1999 10:00:00 GMT</pubDate>
<description>$WORDS &lt;a href="#note">at $KEY&lt;/a></description></item>
<item><guid>two</guid><title>Episode</title><description>&lt;a href="?page=2">More&lt;/a> &lt;img src="2.png" alt="Two"></description>
<enclosure url="https://cdn.example/$KEY/2.mp3" type="audio/mpeg"/><enclosure url="https://cdn.example/free.ogg" type="audio/ogg"/></item>
</channel></rss>`)))
}

func (w *world) subscribeAt(address, settings string) {
	w.writeFile("feeds.d/club.xml", "<subscription><url>"+address+"</url>"+settings+"</subscription>")
}

// wantPrivate checks that a key is in no name, and in no file but the ones given, which are closed to others.
func (w *world) wantPrivate(key string, holders ...string) {
	w.Helper()
	var got []string
	w.must(filepath.WalkDir(w.root, func(path string, d fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path)
		if d.Type().IsRegular() && strings.Contains(strings.ToLower(path+string(content)), strings.ToLower(key)) {
			got = append(got, d.Name()[strings.LastIndexByte(d.Name(), '-')+1:])
		}
		return err
	}))
	w.equal("the files with the key", got, holders)
	info, err := os.Stat(w.path("store/club"))
	w.must(err)
	w.equal("what others may do in the folder", info.Mode()&0o077, fs.FileMode(0))
}

func (w *world) edits(feed string) (n int) {
	for _, e := range w.entries(feed) {
		if e.LastEdit().Revision > 0 {
			n++
		}
	}
	return n
}

func TestAKeyStaysWhereItIsNeeded(t *testing.T) {
	w := newWorld(t)
	w.subscribeAt(keyedURL(firstKey), "")
	w.publishKeyed(firstKey, "Welcome")
	w.poll()
	w.wantPrivate(firstKey, "club.xml", "episode.r1.xml")
	info, err := os.Stat(w.path("feeds.d/club.xml"))
	w.must(err)
	w.equal("what others may do with the subscription", info.Mode()&0o077, fs.FileMode(0))
	w.wantSettled()

	var files []entry.Enclosure
	for _, e := range w.entries("club") {
		e.Redact()
		w.equal("a key is left for others", strings.Contains(string(e.XML()), firstKey), false)
		files = append(files, e.Enclosures...)
	}
	w.equal("their enclosures", files, []entry.Enclosure{{URL: "https://cdn.example/free.ogg", Type: "audio/ogg"}})

	w.serve(keyedURL(firstKey), document("No such member: "+firstKey))
	w.poll()
	w.wantPrivate(firstKey, "club.xml", "episode.r1.xml")
}

func TestARenewedKeyIsNoEdit(t *testing.T) {
	w := newWorld(t)
	w.subscribeAt(keyedURL(firstKey), "")
	w.publishKeyed(firstKey, "Welcome")
	w.poll()
	w.serve(keyedURL(firstKey), answer(http.StatusGone))
	w.poll()

	w.subscribeAt(keyedURL(renewedKey), "")
	w.touch("feeds.d/club.xml")
	w.publishKeyed(renewedKey, "Welcome")
	w.poll()
	w.equal("entries and edits", []int{len(w.entries("club")), w.edits("club")}, []int{2, 0})
	w.wantPrivate(renewedKey, "club.xml", "episode.r2.xml")
	w.wantSettled()

	w.publishKeyed(renewedKey, "Farewell")
	w.poll()
	w.equal("entries and edits", []int{len(w.entries("club")), w.edits("club")}, []int{2, 1})
}

func TestARenewedKeyInAnItemThatGoesByItsText(t *testing.T) {
	w := newWorld(t)
	for _, key := range []string{firstKey, renewedKey} {
		w.subscribeAt(keyedURL(key), "")
		w.touch("feeds.d/club.xml")
		w.serve(keyedURL(key), document(strings.ReplaceAll(`<rss><channel><item><title>Welcome</title><description>Your key is $KEY.</description></item>
<item><title>Key $KEY</title><description>Keep it.</description></item></channel></rss>`, "$KEY", key)))
		w.poll()
	}
	w.equal("entries and edits", []int{len(w.entries("club")), w.edits("club")}, []int{2, 0})
	w.wantSettled()
}

func TestAKeyAfterARedirect(t *testing.T) {
	for status, holders := range map[int][]string{http.StatusFound: {"episode.r1.xml"}, http.StatusMovedPermanently: {"episode.r1.xml", "status.xml"}} {
		w := newWorld(t)
		w.subscribeAt(urlOf("club"), "")
		w.serve(urlOf("club"), answer(status, "Location", keyedURL(firstKey)))
		w.publishKeyed(firstKey, "Welcome")
		w.poll()
		w.wantPrivate(firstKey, holders...)
		w.wantSettled()
	}
}

func TestAWatchedPageGetsItsKey(t *testing.T) {
	w := newWorld(t)
	w.subscribeAt(keyedURL(firstKey), "<fulltext>true</fulltext><watch>1d</watch>")
	w.serve(keyedURL(firstKey), document(`<rss><channel><item><title>Tides</title><link>tides</link></item></channel></rss>`))
	for edits, words := range []string{"high", "low"} {
		text := strings.Repeat("<p>"+strings.Repeat("The tides were "+words+" again, and the boats stayed in. ", 8)+firstKey+"</p>", 4)
		w.serve("https://club.example/"+firstKey+"/tides", document("<html><title>Tides</title><article>"+text+"</article></html>", "Content-Type", "text/html"))
		w.poll("club")
		w.poll("club")
		w.equal("revisions and edits", []int{w.entries("club")[0].Revision, w.edits("club")}, []int{edits + 1, edits})
		w.wantPrivate(firstKey, "club.xml")
	}
}

func TestAKeyThatAnEarlierReleaseStored(t *testing.T) {
	w := newWorld(t)
	w.subscribeAt(keyedURL(firstKey), "")
	w.publishKeyed(firstKey, "Welcome")
	w.poll()
	unmask := strings.NewReplacer("HIDDEN-KEY", firstKey, ` rewritten="true"`, "", ` keyed="true"`, "", "<key-hash>"+w.feed("club").KeyHash+"</key-hash>", "")
	for _, path := range append(w.glob("store/club/entries/*.r1.xml"), "store/club/feed.xml") {
		doc, err := os.ReadFile(w.path(path))
		w.must(err)
		w.writeFile(path, unmask.Replace(string(doc)))
	}
	w.must(os.Chmod(w.path("store/club"), 0o755))
	w.damaged = true // a name still has the slug of the masked title

	w.poll()
	w.wantPrivate(firstKey, "club.xml", "key.r1.xml", "episode.r1.xml")
	w.equal("revisions", len(w.glob("store/club/entries/*.r*.xml")), 2)
	for _, e := range w.entries("club") {
		e.Enclosures, e.Body = nil, nil
		w.equal("a reader is given the key", strings.Contains(string(e.XML()), firstKey), false)
	}

	w.subscribeAt(keyedURL(renewedKey), "")
	w.publishKeyed(renewedKey, "Welcome")
	w.poll()
	w.equal("entries and edits", []int{len(w.entries("club")), w.edits("club")}, []int{2, 0})
}

func TestHeadersStayWithTheirHost(t *testing.T) {
	for address, dropped := range map[string]bool{"https://club.example/new": false, "http://club.example/feed": true, "https://other.example/feed": true} {
		sub := Subscription{URL: urlOf("club"), Headers: []Header{{Name: "Cookie", Value: "a=b"}}}
		if sub.MoveTo(address); (sub.Headers == nil) != dropped || sub.URL != address {
			t.Errorf("MoveTo(%s) leaves %+v", address, sub)
		}
	}
}
