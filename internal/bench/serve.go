package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"
)

const (
	readingList = "user/-/state/com.google/reading-list"
	stateRead   = "user/-/state/com.google/read"
	stateStar   = "user/-/state/com.google/starred"
)

// A syncCost is what one run of rss serve took.
type syncCost struct {
	start, first, byArrival, idle time.Duration
	peakKiB                       int64
}

// sync measures rss serve on a copy of a tree, which has no var/. The newest
// tenth of the entries is unread.
func (b *bench) sync() error {
	const posts, unreadPosts = 200, 20
	sources := mixedSources(b.scaled(500))
	srv := newServer(0)
	defer srv.close()
	root, err := b.newTree(srv, sources, posts)
	if err != nil {
		return err
	}
	if err := os.RemoveAll(root + "/var"); err != nil {
		return err
	}
	firstUnread := sources[0].published(posts - unreadPosts)
	_, err = b.withApp(root, func(a *app, _ *syncCost) error {
		return a.call("mark-all-as-read", url.Values{"s": {readingList}, "ts": {fmt.Sprint(firstUnread.Unix() - 1)}}, nil)
	})
	if err != nil {
		return err
	}
	b.sleep(2 * time.Second) // until then, rss serve does not trust the mtimes

	unread := len(sources) * unreadPosts
	costs := make([]syncCost, b.runs)
	for i := range costs {
		costs[i], err = b.withApp(root, func(a *app, cost *syncCost) error {
			timed := func(took *time.Duration, sync func(unread int) error) error {
				b.sleep(time.Second) // or it would share a look at the store with the last
				start := time.Now()
				err := sync(unread)
				*took = time.Since(start)
				return err
			}
			return errors.Join(timed(&cost.first, a.firstSync), timed(&cost.byArrival, a.idleSync), timed(&cost.idle, a.idleSync))
		})
		if err != nil {
			return err
		}
	}

	printHead(fmt.Sprintf("Serving %d entries in %d feeds, cache warm", len(sources)*posts, len(sources)), "Job", "Cost")
	row := func(job string, figure func(syncCost) time.Duration) {
		printRow(job, duration(medianOf(costs, figure)))
	}
	row("The start", func(c syncCost) time.Duration { return c.start })
	row(fmt.Sprintf("A first sync: a login, %d unread ids, %d bodies", unread, unread/10), func(c syncCost) time.Duration { return c.first })
	row("The first sync that asks by arrival", func(c syncCost) time.Duration { return c.byArrival })
	row("A sync with nothing new", func(c syncCost) time.Duration { return c.idle })
	printRow("Peak memory", memory(medianOf(costs, func(c syncCost) int64 { return c.peakKiB })))
	return b.browse(root)
}

// withApp starts rss serve, and stops it after some work.
func (b *bench) withApp(root string, work func(*app, *syncCost) error) (cost syncCost, err error) {
	cmd := b.command(root, b.rss, "serve", "--listen", "127.0.0.1:0")
	cmd.Env, cmd.Stderr = append(cmd.Env, "RSS_PASSWORD="+appPassword), os.Stderr
	out, err := cmd.StdoutPipe()
	if err != nil {
		return cost, err
	}
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return cost, err
	}
	defer func() { err = errors.Join(err, cmd.Cancel(), cmd.Wait()) }()

	var a app
	for lines := bufio.NewScanner(out); a.address == ""; {
		if !lines.Scan() {
			return cost, errors.New("rss serve gave no address")
		}
		fmt.Sscanf(strings.TrimSpace(lines.Text()), "Address %s", &a.address)
	}
	cost.start = time.Since(start)
	if err := work(&a, &cost); err != nil {
		return cost, err
	}
	err = scanAfter(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid), "VmHWM:", &cost.peakKiB)
	return cost, err
}

// An app is a client of the Google Reader API.
type app struct{ address, token string }

const appPassword = "bench"

// call logs in if need be, and decodes the answer into v unless that is nil.
func (a *app) call(name string, form url.Values, v any) error {
	if a.token == "" {
		var login struct{ Auth string }
		if err := a.post("/accounts/ClientLogin", url.Values{"Passwd": {appPassword}, "output": {"json"}}, &login); err != nil {
			return err
		}
		a.token = login.Auth
	}
	return a.post("/reader/api/0/"+name, form, v)
}

func (a *app) post(path string, form url.Values, v any) error {
	request, err := http.NewRequest(http.MethodPost, a.address+path, strings.NewReader(form.Encode()))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Authorization", "GoogleLogin auth="+a.token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s: %s", path, response.Status, body)
	}
	if err != nil || v == nil {
		return err
	}
	return json.Unmarshal(body, v)
}

// ids asks for up to 10,000 ids, and checks how many come.
func (a *app) ids(form url.Values, want int) (ids []string, _ error) {
	var answer struct{ ItemRefs []struct{ ID string } }
	form.Set("n", fmt.Sprint(max(10_000, want)))
	if err := a.call("stream/items/ids", form, &answer); err != nil {
		return nil, err
	}
	for _, ref := range answer.ItemRefs {
		ids = append(ids, ref.ID)
	}
	if len(ids) != want {
		return nil, fmt.Errorf("%v gave %d ids, not %d", form, len(ids), want)
	}
	return ids, nil
}

// lists asks for what every sync needs, and returns the unread ids.
func (a *app) lists(unread int) ([]string, error) {
	errFeeds := a.call("subscription/list", nil, nil)
	errTags := a.call("tag/list", nil, nil)
	_, errStarred := a.ids(url.Values{"s": {stateStar}}, 0)
	ids, errUnread := a.ids(url.Values{"s": {readingList}, "xt": {stateRead}}, unread)
	return ids, errors.Join(errFeeds, errTags, errStarred, errUnread)
}

func (a *app) firstSync(unread int) error {
	ids, err := a.lists(unread)
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(ids[:unread/10], 100) {
		var answer struct {
			Items []struct{ Summary struct{ Content string } }
		}
		if err := a.call("stream/items/contents", url.Values{"i": batch}, &answer); err != nil {
			return err
		}
		if len(answer.Items) != len(batch) || !strings.Contains(answer.Items[0].Summary.Content, "<p>") {
			return fmt.Errorf("%d ids gave %d items, or one with no body", len(batch), len(answer.Items))
		}
	}
	return nil
}

func (a *app) idleSync(unread int) error {
	_, errLists := a.lists(unread)
	_, errNew := a.ids(url.Values{"s": {readingList}, "ot": {fmt.Sprint(time.Now().Unix())}}, 0)
	return errors.Join(errLists, errNew)
}
