package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"time"
)

// A turn is what reading one entry took in a browser with no script.
type turn struct{ list, entry, listAfterMark, entryAfterMark time.Duration }

// browse measures the web reader's pages, each whole, compressed, and with its side pane.
func (b *bench) browse(root string) error {
	var first time.Duration
	turns := make([]turn, 10*b.runs)
	cost, err := b.withApp(root, func(a *app, _ *syncCost) error {
		jar, _ := cookiejar.New(nil)
		user := browser{http.Client{Jar: jar, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}, a.address}
		err := errors.Join(user.post("/login", url.Values{"password": {appPassword}}), user.get("/", &first, nil))
		for i := 0; i < len(turns) && err == nil; i++ {
			t, id := &turns[i], ""
			err = user.get("/", &t.list, &id)
			err = errors.Join(err, user.get("/entry/"+id, &t.entry, nil),
				user.post("/mark", url.Values{"id": {id}, "as": {"star"}}), user.get("/entry/"+id, &t.entryAfterMark, nil),
				user.post("/mark", url.Values{"id": {id}, "as": {"read"}}), user.get("/", &t.listAfterMark, nil))
		}
		return err
	})
	if err != nil {
		return err
	}
	printHead("Reading them in a browser", "Page", "Cost", "Right after a mark")
	median := func(figure func(turn) time.Duration) string { return duration(medianOf(turns, figure)) }
	printRow("The first after the start", duration(first), "")
	printRow("The unread entries", median(func(t turn) time.Duration { return t.list }), median(func(t turn) time.Duration { return t.listAfterMark }))
	printRow("An entry", median(func(t turn) time.Duration { return t.entry }), median(func(t turn) time.Duration { return t.entryAfterMark }))
	printRow("Peak memory", memory(cost.peakKiB), "")
	return nil
}

type browser struct {
	http.Client
	address string
}

var entryID = regexp.MustCompile(`data-id="(\w+)"`)

// get times a page that must have an entry, and gives the first one's id unless that is nil.
func (b *browser) get(path string, took *time.Duration, id *string) error {
	start := time.Now()
	response, err := b.Get(b.address + path)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	*took = time.Since(start)
	match := entryID.FindSubmatch(page)
	if match == nil {
		return errors.Join(err, fmt.Errorf("%s: %s, with no entry", path, response.Status))
	} else if id != nil {
		*id = string(match[1])
	}
	return err
}

func (b *browser) post(path string, form url.Values) error {
	response, err := b.PostForm(b.address+path, form)
	if err != nil {
		return err
	}
	response.Body.Close()
	if response.StatusCode != http.StatusSeeOther {
		return fmt.Errorf("%s: %s", path, response.Status)
	}
	return nil
}
