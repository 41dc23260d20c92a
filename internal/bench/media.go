package main

import (
	"cmp"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
)

// media measures keeping a feed's pictures and an episode, against curl with two
// requests at once. rssd also makes its files durable, which curl does not.
func (b *bench) media() error {
	const pictureSize, perEntry = 100_000, 10
	pictures, episodeSize := b.scaled(2000), int64(b.scaled(1<<30))
	noise := make([]byte, 1<<20)
	rand.NewChaCha8([32]byte{}).Read(noise)

	var feed, list strings.Builder
	srv := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		start, size := "\xff\xd8\xff", int64(pictureSize)
		switch filepath.Ext(r.URL.Path) {
		case ".xml":
			io.WriteString(w, feed.String())
			return
		case ".ico":
			http.NotFound(w, r)
			return
		case ".mp3":
			start, size = "ID3", episodeSize
		}
		w.Header().Set("ETag", `"1"`)
		w.Header().Set("Content-Length", fmt.Sprint(size))
		n, err := io.WriteString(w, start)
		for size -= int64(n); size > 0 && err == nil; size -= int64(n) {
			n, err = w.Write(noise[:min(size, int64(len(noise)))])
		}
	}))
	defer srv.Close()

	fmt.Fprintf(&feed, `<rss version="2.0"><channel><item><title>Episode</title><enclosure url="%s/0.mp3" type="audio/mpeg"/></item>`, srv.URL)
	fmt.Fprintf(&list, "url = %s/0.mp3\n", srv.URL)
	for first := 0; first < pictures; first += perEntry {
		fmt.Fprintf(&feed, "<item><guid>%d</guid><title>Post %[1]d</title><description><![CDATA[", first)
		for n := first; n < min(first+perEntry, pictures); n++ {
			fmt.Fprintf(&feed, `<img src="%s/%d.jpg">`, srv.URL, n)
			fmt.Fprintf(&list, "url = %s/%d.jpg\n", srv.URL, n)
		}
		feed.WriteString("]]></description></item>")
	}
	feed.WriteString("</channel></rss>")
	settings := files{"list": list.String(), "feeds.d/show.xml": "<subscription><url>" + srv.URL +
		"/feed.xml</url><keep-images>true</keep-images><keep-episodes>1</keep-episodes></subscription>"}

	printHead(fmt.Sprintf("Keeping %d pictures of 100 KB and an episode of %d MiB", pictures, episodeSize>>20), "", "Time", "CPU", "Peak memory")
	curl := "curl -fsS --parallel --parallel-immediate --parallel-max 2 --remote-name-all --create-dirs --output-dir store/show/media -K list"
	for _, program := range [][]string{{"rssd", b.rssd, "once"}, {"curl", "sh", "-c", curl}, {"curl, then sync", "sh", "-c", curl + " && sync -f ."}} {
		s, err := b.repeat(func() (sample, error) {
			home, err := b.newHome()
			defer os.RemoveAll(home)
			if err == nil {
				err = settings.write(home)
			}
			if err != nil {
				return sample{}, err
			}
			s, err := b.measure(home, program[1:]...)
			return s, cmp.Or(err, checkSize(filepath.Join(home, "store/show/media"), episodeSize+int64(pictures)*pictureSize))
		})
		if err != nil {
			return err
		}
		printRow(program[0], duration(s.wall), duration(s.cpu), memory(s.peakKiB))
	}
	return nil
}

// checkSize checks how many bytes the files in a folder have.
func checkSize(folder string, want int64) error {
	all, err := os.ReadDir(folder)
	var got int64
	for _, file := range all {
		if info, err := file.Info(); err == nil {
			got += info.Size()
		}
	}
	if err == nil && got != want {
		err = fmt.Errorf("%s has %d bytes, and not %d", folder, got, want)
	}
	return err
}
