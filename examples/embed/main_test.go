package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/examples/internal/testsite"
)

func TestEmbed(t *testing.T) {
	site, root := testsite.New(t), filepath.Join(t.TempDir(), "news")
	out, err := os.Create(filepath.Join(t.TempDir(), "out"))
	testsite.Must(t, err)
	defer out.Close()
	printed := func() string {
		text, _ := os.ReadFile(out.Name())
		return strings.ReplaceAll(string(text), "127.0.0.1: ", "")
	}
	start := func() (stop func()) {
		ctx, cancel := context.WithCancel(t.Context())
		ended := make(chan error, 1)
		go func() { ended <- run(ctx, out, root, []string{site.URL + "/feed"}) }()
		return func() { cancel(); testsite.Must(t, <-ended) }
	}
	pollNow := func() {
		_, err := rssd.RequestPoll(t.Context(), root, "127.0.0.1")
		testsite.Must(t, err)
	}

	site.Publish("<guid>1</guid><title>Helo</title>")
	stop := start()
	testsite.Await(t, "new: Helo\n", printed)
	stop()

	// A second start has the subscription and the entry already.
	site.Publish("<guid>1</guid><title>Hello</title>")
	defer start()()
	pollNow()
	site.Publish("<guid>1</guid><title>Hello</title><category>minor</category>")
	pollNow()
	site.Handle("/feed", nil)
	pollNow()
	testsite.Await(t, "new: Helo\nedited: Hello\nfailed: 404 Not Found\n", printed)
}

func TestBadURL(t *testing.T) {
	err := run(t.Context(), nil, t.TempDir(), []string{"ftp://files.example/feed"})
	if err == nil || !strings.Contains(err.Error(), "https://") {
		t.Errorf("got %v, want an error that names the schemes that work", err)
	}
}
