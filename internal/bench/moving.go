package main

import (
	"archive/zip"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// moving measures the import of FreshRSS's export, with its articles in many feeds and in one.
func (b *bench) moving() error {
	articles := b.scaled(100_000)
	printHead(fmt.Sprintf("Importing %d articles", articles), "Feeds", "Time", "CPU", "Peak memory")
	for _, feeds := range []int{min(200, articles), 1} {
		file := filepath.Join(b.scratch, "export.zip")
		if err := writeExport(file, feeds, articles); err != nil {
			return err
		}
		s, err := b.repeat(func() (sample, error) {
			home, err := b.newHome()
			if err != nil {
				return sample{}, err
			}
			defer os.RemoveAll(home)
			s, err := b.measure(home, b.rssd, "import", file)
			if err != nil {
				return s, err
			}
			starred, err := b.output(home, b.rss, "ls", "--starred", "-n", "0")
			if want := (articles + 49) / 50; err == nil && len(starred) != want {
				err = fmt.Errorf("%d entries are starred, not %d", len(starred), want)
			}
			return s, err
		})
		if err != nil {
			return err
		}
		printRow(fmt.Sprint(feeds), duration(s.wall), duration(s.cpu), memory(s.peakKiB))
	}
	return nil
}

// writeExport makes articles of 200 words. All are read, and one in 50 is starred.
func writeExport(file string, feeds, articles int) error {
	f, err := os.Create(file)
	if err != nil {
		return err
	}
	archive, random := zip.NewWriter(f), rand.New(rand.NewPCG(1, 2))
	var outlines strings.Builder
	for feed := range feeds {
		site := fmt.Sprintf("https://site%d.example", feed)
		fmt.Fprintf(&outlines, `<outline text="Feed %d" xmlUrl="%s/feed"/>`, feed, site)
		w, err := archive.Create(fmt.Sprintf("feed_%d.json", feed))
		if err != nil {
			return errors.Join(err, f.Close())
		}
		fmt.Fprint(w, `{"items":[`)
		for n := feed; n < articles; n += feeds {
			var body strings.Builder
			for range 5 {
				body.WriteString("<p>")
				for range 40 {
					fmt.Fprintf(&body, "w%x ", random.IntN(20_000))
				}
				body.WriteString("</p>")
			}
			if n != feed {
				fmt.Fprint(w, ",")
			}
			star := ""
			if n%50 == 0 {
				star = `,"user/-/state/com.google/starred"`
			}
			fmt.Fprintf(w, `{"id":"%d","guid":"post-%[1]d","title":"Post %[1]d","alternate":[{"href":"%[2]s/%[1]d"}],"origin":{"feedUrl":"%[2]s/feed"},`+
				`"published":%[3]d,"content":{"content":%[4]q},"categories":["user/-/state/com.google/read"%[5]s]}`, n, site, 1_500_000_000+n*1000, &body, star)
		}
		fmt.Fprint(w, "]}")
	}
	w, err := archive.Create("feeds.opml.xml")
	if err == nil {
		_, err = fmt.Fprintf(w, "<opml><body>%s</body></opml>", &outlines)
	}
	return errors.Join(err, archive.Close(), f.Close())
}
