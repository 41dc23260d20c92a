package rssd_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"time"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/entry"
)

const blogFeed = `<rss version="2.0"><channel><title>Blog</title>
	<item><guid>2</guid><title>Second post</title><pubDate>02 Mar 2025 09:00 GMT</pubDate></item>
	<item><guid>1</guid><title>First post</title><pubDate>01 Mar 2025 09:00 GMT</pubDate></item>
</channel></rss>`

// openBlogRoot opens a new root that subscribes, as "blog", to a local server.
func openBlogRoot() (root string, store *rssd.Store, cleanUp func()) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		io.WriteString(w, blogFeed)
	}))
	root, store, remove := openEmptyRoot()
	if _, err := rssd.Subscribe(root, rssd.Subscription{URL: site.URL, Name: "blog"}); err != nil {
		log.Fatal(err)
	}
	return root, store, func() { remove(); site.Close() }
}

// From an empty folder to entries that were read back.
func Example() {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		io.WriteString(w, `<rss version="2.0"><channel><item>
			<title>Hello</title><description>It is &lt;b>all&lt;/b> files.</description>
		</item></channel></rss>`)
	}))
	defer site.Close()
	root, _ := os.MkdirTemp("", "rssd")
	defer os.RemoveAll(root)

	if err := rssd.Init(root); err != nil {
		log.Fatal(err)
	}
	if _, err := rssd.Subscribe(root, rssd.Subscription{URL: site.URL, Name: "blog"}); err != nil {
		log.Fatal(err)
	}
	store, err := rssd.Open(root)
	if err != nil {
		log.Fatal(err)
	}
	defer store.Close()
	if _, err := rssd.NewEngine(store, nil).Poll(context.Background()); err != nil {
		log.Fatal(err)
	}

	for e, err := range rssd.NewReader(os.DirFS(root)).Entries(rssd.Query{}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: %s: %s", e.Feed, e.Title, e.Body.Markdown())
	}
	// Output: blog: Hello: It is **all** files.
}

func ExampleNewEngine() {
	_, store, cleanUp := openBlogRoot() // as by Init, Subscribe and Open
	defer cleanUp()

	engine := rssd.NewEngine(store, &rssd.Options{
		Timeout: 10 * time.Second,
		OnEvent: func(ev rssd.Event) {
			if ev.Kind == rssd.EntryNew {
				fmt.Println(ev.Feed, "has", ev.Data.Title)
			}
		},
	})
	if _, err := engine.Poll(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// blog has First post
	// blog has Second post
}

// A feed that fails is a result, not an error.
func ExampleEngine_Poll() {
	root, store, cleanUp := openBlogRoot() // as by Init, Subscribe and Open
	defer cleanUp()
	dead := httptest.NewServer(http.NotFoundHandler())
	defer dead.Close()
	rssd.Subscribe(root, rssd.Subscription{URL: dead.URL, Name: "dead"})

	results, err := rssd.NewEngine(store, nil).Poll(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	for _, r := range results {
		if failure, ok := errors.AsType[*entry.Failure](r.Err); ok {
			fmt.Println(r.Feed, r.Outcome, "with", failure.Kind)
		} else {
			fmt.Println(r.Feed, r.Outcome, "with", r.New, "new")
		}
	}
	// Output:
	// blog succeeded with 2 new
	// dead failed with http-404
}

func ExampleEngine_PollDue() {
	_, store, cleanUp := openBlogRoot() // as by Init, Subscribe and Open
	defer cleanUp()

	engine := rssd.NewEngine(store, nil)
	for range 2 {
		results, err := engine.PollDue(context.Background())
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(len(results), "due")
	}
	// Output:
	// 1 due
	// 0 due
}

func ExampleEngine_Run() {
	_, store, cleanUp := openBlogRoot() // as by Init, Subscribe and Open
	defer cleanUp()

	ctx, stop := context.WithCancel(context.Background()) // or signal.NotifyContext
	defer stop()
	engine := rssd.NewEngine(store, &rssd.Options{
		OnResult: func(r rssd.Result) {
			fmt.Println(r.Feed, r.Outcome, "with", r.New, "new")
			stop()
		},
	})
	fmt.Println("stopped:", engine.Run(ctx))
	// Output:
	// blog succeeded with 2 new
	// stopped: <nil>
}

func ExampleRequestPoll() {
	root, store, cleanUp := openBlogRoot() // as by Init, Subscribe and Open
	defer cleanUp()
	ctx, stop := context.WithCancel(context.Background())

	// The daemon is usually another process.
	daemon, ended := rssd.NewEngine(store, nil), make(chan error)
	daemon.Poll(ctx)
	go func() { ended <- daemon.Run(ctx) }()
	defer func() { stop(); <-ended }()

	result, err := rssd.RequestPoll(ctx, root, "blog")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Feed, result.Outcome)
	// Output: blog unchanged
}

// A consumer that saves each event it has handled can resume after it. One that
// must miss no entry also scans the tree; see examples/follow.
func ExampleReader_Follow() {
	root, store, cleanUp := openBlogRoot() // as by Init, Subscribe and Open
	defer cleanUp()
	ctx := context.Background()
	reader := rssd.NewReader(os.DirFS(root))

	saved, err := reader.LastEvent()
	if err != nil {
		log.Fatal(err)
	}
	rssd.NewEngine(store, nil).Poll(ctx) // meanwhile, or in another process

	for ev, err := range reader.Follow(ctx, saved) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(strings.TrimSpace(fmt.Sprintln(ev.Seq, ev.Kind, ev.Data.Title)))
		if ev.Kind == rssd.DaemonStopping {
			break // or wait for more, until ctx ends
		}
	}
	// Output:
	// 1 daemon.started
	// 2 feed.created
	// 3 entry.new First post
	// 4 entry.new Second post
	// 5 feed.poll-succeeded
	// 6 daemon.stopping
}
