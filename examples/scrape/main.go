// Scrape keeps the articles of a web page that has no feed. Run it from cron:
// Put finds out what is new, and stores an edit as the next revision.
//
//	scrape ./scraped notices https://town.example/notices
//
// A scraper is written for its site. This one's is in UTF-8, and lists its
// notices newest first, as <article id="…"> with an <h2> and perhaps a <time>.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"strings"
	"time"

	"golang.org/x/net/html"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/semantic"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 4 {
		log.Fatal("usage: scrape ROOT FEED URL")
	}
	result, err := run(os.Args[1], os.Args[2], os.Args[3])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s: %d new, %d revised\n", result.Feed, result.New, result.Revised)
}

func run(root, feed, url string) (rssd.Result, error) {
	items, err := scrape(url)
	if err != nil {
		return rssd.Result{}, fmt.Errorf("scraping %s: %w", feed, err)
	}
	if err := rssd.Init(root); err != nil {
		return rssd.Result{}, err
	}
	store, err := rssd.Open(root) // ErrLocked if a daemon has this root
	if err != nil {
		return rssd.Result{}, err
	}
	defer store.Close()
	return store.Put(context.Background(), feed, items...)
}

func scrape(url string) (items []entry.Item, err error) {
	resp, err := (&http.Client{Timeout: 30 * time.Second}).Get(url)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("HTTP status %d", resp.StatusCode)
	}
	page, err := html.Parse(http.MaxBytesReader(nil, resp.Body, 5<<20))
	if err != nil {
		return nil, err
	}
	for n := range page.Descendants() {
		if n.Type == html.ElementNode && n.Data == "article" {
			items = append(items, itemOf(n, resp.Request.URL.String()))
		}
	}
	if len(items) == 0 {
		return nil, errors.New("the page has no <article>")
	}
	return items, nil
}

// itemOf leaves the time out of the body, or "2 days ago" would be a daily edit.
func itemOf(article *html.Node, base string) (it entry.Item) {
	it.GUID = attr(article, "id")
	if it.GUID != "" {
		it.Link = semantic.URL("#"+it.GUID, base)
	}
	it.Title = semantic.TitleFromHTML(markup(cut(article, "h2")))
	date := attr(cut(article, "time"), "datetime")
	moment, _ := time.Parse(time.RFC3339, date)
	day, _ := time.Parse(time.DateOnly, date)
	it.Published = cmp.Or(moment, day) // zero means: when it is first seen
	it.Body, it.Degraded = semantic.FromHTML(markup(article), base)
	return it
}

// cut takes the first element of a name out of n. Without one, it returns nothing.
func cut(n *html.Node, name string) *html.Node {
	for child := range n.Descendants() {
		if child.Type == html.ElementNode && child.Data == name {
			child.Parent.RemoveChild(child)
			return child
		}
	}
	return &html.Node{Type: html.DocumentNode}
}

func attr(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

func markup(n *html.Node) string {
	var b strings.Builder
	html.Render(&b, n) // a parsed tree renders, and a Builder cannot fail
	return b.String()
}
