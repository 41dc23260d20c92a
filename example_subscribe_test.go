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
