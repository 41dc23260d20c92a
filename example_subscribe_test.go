package rssd_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing/fstest"
	"time"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/entry"
)

func ExampleInit() {
	root, _ := os.MkdirTemp("", "rssd")
	defer os.RemoveAll(root)

	if err := rssd.Init(root); err != nil {
		log.Fatal(err)
	}
	folders, _ := os.ReadDir(root)
	fmt.Println(folders)
	// Output: [d feeds.d/ d store/]
}

func ExampleSubscribe() {
	root, _ := os.MkdirTemp("", "rssd")
	defer os.RemoveAll(root)
	rssd.Init(root)

	blog := rssd.Subscription{URL: "https://go.dev/blog/feed.atom", Interval: time.Hour, Tags: []string{"go"}}
	sub, err := rssd.Subscribe(root, blog)
	if err != nil {
		log.Fatal(err)
	}
	file, _ := os.ReadFile(filepath.Join(root, "feeds.d", sub.File))
	fmt.Print(string(file))

	_, err = rssd.Subscribe(root, blog)
	if duplicate, ok := errors.AsType[*rssd.DuplicateError](err); ok {
		fmt.Println("have it as", duplicate.Feed)
	}
	// Output:
	// <subscription>
	//   <url>https://go.dev/blog/feed.atom</url>
	//   <name>go.dev</name>
	//   <interval>1h</interval>
	//   <tag>go</tag>
	// </subscription>
	// have it as go.dev
}

func ExampleSubscriptions() {
	root, _ := os.MkdirTemp("", "rssd")
	defer os.RemoveAll(root)
	rssd.Init(root)
	rssd.Subscribe(root, rssd.Subscription{URL: "https://go.dev/blog/feed.atom", Name: "go-blog"})
	os.WriteFile(filepath.Join(root, "feeds.d", "draft.xml"), []byte("<subscription/>"), 0o666)

	valid, invalid, err := rssd.Subscriptions(root)
	if err != nil {
		log.Fatal(err)
	}
	for _, sub := range valid {
		fmt.Println(sub.Name, sub.PublicURL())
	}
	for _, fault := range invalid {
		fmt.Println(fault)
	}
	// Output:
	// go-blog https://go.dev/blog/feed.atom
	// feeds.d/draft.xml: no <url>: a subscription needs the URL of its feed
}

func ExampleChangeSubscription() {
	root, _ := os.MkdirTemp("", "rssd")
	defer os.RemoveAll(root)
	rssd.Init(root)
	path := filepath.Join(root, "feeds.d", "go-blog.xml")
	os.WriteFile(path, []byte(`<subscription>
  <url>https://go.dev/blog/feed.atom</url> <!-- for work -->
</subscription>`), 0o666)

	_, err := rssd.ChangeSubscription(root, "go-blog", func(s *rssd.Subscription) { s.Tags = append(s.Tags, "go") })
	if err != nil {
		log.Fatal(err)
	}
	file, _ := os.ReadFile(path)
	fmt.Println(string(file))

	_, err = rssd.ChangeSubscription(root, "go-blog", func(s *rssd.Subscription) { s.URL = "go.dev" })
	if fault, ok := errors.AsType[*rssd.SubscriptionError](err); ok {
		fmt.Printf("%s: %v\n", fault.Element, fault)
	}
	// Output:
	// <subscription>
	//   <url>https://go.dev/blog/feed.atom</url> <!-- for work -->
	//   <tag>go</tag>
	// </subscription>
	// url: the URL must start with http:// or https://
}

func ExampleImport() {
	root, _ := os.MkdirTemp("", "rssd")
	defer os.RemoveAll(root)
	rssd.Init(root)

	list, err := rssd.ReadFeedList(strings.NewReader(`https://go.dev/blog/feed.atom tech "~The Go Blog"
ftp://ann:password@example.org/feed
http://go.dev/blog/feed.atom
https://xkcd.com/atom.xml`))
	if err != nil {
		log.Fatal(err)
	}
	list, err = rssd.Import(root, list)
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range list {
		switch {
		case f.Skipped != nil:
			fmt.Printf("skipped %s: %v\n", f.Label(), f.Skipped)
		case f.Err != nil:
			fmt.Printf("line %d, %s: %v\n", f.Line, f.Label(), f.Err)
		default:
			fmt.Println("added", f.Name, f.Tags)
		}
	}
	// Output:
	// added the-go-blog [tech]
	// line 2, ftp://example.org/feed: the URL must start with http:// or https://
	// skipped http://go.dev/blog/feed.atom: already subscribed as the-go-blog
	// added xkcd.com []
}

func ExampleWriteOPML() {
	subs := []rssd.Subscription{{URL: "https://ann:password@example.org/feed", Name: "members"}} // from rssd.Subscriptions
	stored := []rssd.FeedInfo{{Feed: entry.Feed{Name: "members", Title: "News"}}}                // from Reader.Feeds
	if err := rssd.WriteOPML(os.Stdout, subs, stored); err != nil {
		log.Fatal(err)
	}
	// Output:
	// <?xml version="1.0" encoding="UTF-8"?>
	// <opml version="2.0">
	//   <head>
	//     <title>rssd subscriptions</title>
	//   </head>
	//   <body>
	//     <outline type="rss" text="News" title="News" xmlUrl="https://example.org/feed"/>
	//   </body>
	// </opml>
}

func ExampleDiscover() {
	site := httptest.NewServer(http.FileServerFS(fstest.MapFS{
		"index.html": {Data: []byte(`<html><link rel="alternate" type="application/rss+xml" href="news.xml">`)},
		"news.xml":   {Data: []byte(`<rss version="2.0"><channel><title>News</title></channel></rss>`)},
	}))
	defer site.Close()

	found, err := rssd.Discover(context.Background(), site.URL, nil)
	if err != nil {
		log.Fatal(err)
	}
	// Next: rssd.Subscribe(root, rssd.Subscription{URL: found.URL, NameHint: found.Title})
	fmt.Println(found.Title, strings.TrimPrefix(found.URL, site.URL))
	// Output: News /news.xml
}
