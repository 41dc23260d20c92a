package rssd

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"
)

const autoSetting = "<interval>auto</interval>"

// postsEvery returns n posts, newest first, of which the newest is age old.
func postsEvery(gap time.Duration, n int, age time.Duration) (all []post) {
	for i := range n {
		p := nth(100 - i)
		p.date = time.Now().Add(-age - time.Duration(i)*gap).Format(time.RFC1123Z)
		all = append(all, p)
	}
	return all
}

// wantWait checks the time from a feed's last poll to its next, which jitter lengthens.
func (w *world) wantWait(feed string, want time.Duration) {
	w.Helper()
	info := w.feed(feed)
	if got := info.Due.Sub(info.Polled); got < want || got > want+want/10 {
		w.Errorf("%s waits %v, want %v and up to a tenth more", feed, got, want)
	}
}

func TestAutoInterval(t *testing.T) {
	const day, usual, longest = 24 * time.Hour, 15 * time.Minute, 12 * time.Hour * 10 / 11
	simulate(t, func(w *world) {
		w.writeFile("defaults.xml", "<defaults><interval> Auto\n</interval></defaults>")
		weekly := postsEvery(7*day, 10, 3*day)
		for feed, items := range map[string][]post{
			"busy": postsEvery(time.Hour, 20, 9*time.Hour), "daily": postsEvery(day, 10, 9*time.Hour),
			"weekly": weekly, "fixed": weekly, "filtered": weekly, "capped": weekly[5:], "empty": nil,
		} {
			w.subscribe(feed, map[string]string{
				"fixed": "<interval>1h</interval>", "filtered": "<only>nothing</only>", "capped": "<max-new>1</max-new>",
			}[feed])
			w.publish(feed, items...)
		}
		w.poll()
		w.publish("capped", weekly...)
		for _, before := range []func(){func() {}, func() {}, func() { w.remove("var/cache") }} {
			before()
			w.poll()
			for feed, want := range map[string]time.Duration{
				"busy": usual, "daily": 2 * time.Hour, "weekly": longest,
				"fixed": time.Hour, "filtered": longest, "capped": usual, "empty": usual,
			} {
				w.wantWait(feed, want)
			}
		}
		elapse(10 * time.Hour)
		if due := w.pollDue(); strings.Contains(due, "weekly") || !strings.Contains(due, "daily") {
			w.Errorf("after ten hours, these are due: %s", due)
		}

		w.serve(urlOf("weekly"), answer(http.StatusInternalServerError))
		elapse(2 * time.Hour)
		w.pollDue()
		if info := w.feed("weekly"); info.Status.LastError == nil || info.Due.Sub(info.Polled) > time.Hour {
			w.Errorf("after %v, the feed waits %v", info.Status.LastError, info.Due.Sub(info.Polled))
		}

		weekly[0].body = "<b>" + weekly[0].body + "</b>"
		w.publish("weekly", weekly...)
		w.poll("weekly")
		w.wantWait("weekly", longest) // a minor revision

		weekly[0].body = "All of this is said in other words."
		w.publish("weekly", weekly...)
		w.poll("weekly")
		w.wantWait("weekly", usual)
		elapse(3 * time.Hour)
		w.wantPoll("weekly unchanged", "weekly")
		w.wantWait("weekly", 3*time.Hour)
	})
}

func TestAutoIntervalOfAShortFeed(t *testing.T) {
	const week = 7 * 24 * time.Hour
	simulate(t, func(w *world) {
		w.writeFile("defaults.xml", "<defaults><interval>1d</interval></defaults>")
		w.subscribe("blog", autoSetting)
		all := postsEvery(week, 6, 0)
		elapse(20 * time.Hour)
		w.publish("blog", all[1:]...)
		w.poll()
		w.wantWait("blog", 40*time.Minute) // it has dropped none yet, but may
		w.publish("blog", all[:5]...)
		w.poll()
		w.wantWait("blog", 40*time.Minute)
	})
}

func TestAutoIntervalOfAPage(t *testing.T) {
	simulate(t, func(w *world) {
		w.subscribe("notice", autoSetting+"<page>whole</page>")
		for i := range 12 {
			text := strings.Repeat(fmt.Sprintf("The %c%[1]c%[1]c road is closed today. ", 'a'+i), 20)
			w.serve(urlOf("notice"), document("<html><title>Roads</title><body><p>"+text, "Content-Type", "text/html", "ETag", fmt.Sprint(i)))
			w.poll()
			w.wantWait("notice", time.Hour)
			elapse(36 * time.Hour)
		}
		w.poll()
		w.wantWait("notice", 3*time.Hour)
	})
}

func TestAutoIntervalInAFile(t *testing.T) {
	w := newWorld(t)
	sub := Subscription{URL: urlOf("blog"), Interval: AutoInterval}
	file := sub.encode()
	read, err := decodeSubscription(file)
	if err != nil || read.Interval != AutoInterval || !strings.Contains(string(file), autoSetting) {
		w.Errorf("%s is read as %v, %v", file, read.Interval, err)
	}
	if _, err := decodeSubscription([]byte(subFile("http://a/", "<watch>auto</watch>"))); err == nil {
		w.Error("<watch> takes auto")
	}
}

func TestAFeedWhoseIntervalHasChangedIsDue(t *testing.T) {
	simulate(t, func(w *world) {
		for _, feed := range []string{"own", "plain"} {
			w.subscribe(feed, map[string]string{"own": "<interval>1d</interval>"}[feed])
			w.publish(feed, nth(1))
		}
		w.poll()
		isDue := func(feed string) bool {
			info, err := w.reader.Feed(feed)
			w.must(err)
			return !info.Due.After(time.Now())
		}
		for feed, change := range map[string]func(){
			"own":   func() { w.subscribe("own", "<interval>2d</interval>") },
			"plain": func() { w.writeFile("defaults.xml", "<defaults>"+autoSetting+"</defaults>") },
		} {
			change()
			for _, name := range []string{"own", "plain"} {
				w.equal(name+" is due", isDue(name), name == feed)
			}
			w.pollDue()
			w.equal(feed+" is still due", isDue(feed), false)
		}
	})
}

func TestAFeedIsNotDueIfItsIntervalIsUnknown(t *testing.T) {
	for name, spoil := range map[string]func(*world){
		"defaults.xml is invalid": func(w *world) { w.writeFile("defaults.xml", "<defaults><interval>1d") },
		"0.2.0 made the cache": func(w *world) {
			journal, err := os.ReadFile(w.path(cacheFile))
			w.must(err)
			w.writeFile(cacheFile, strings.ReplaceAll(string(journal), `"interval":`, `"unknown":`))
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.writeFile("defaults.xml", "<defaults><interval>1d</interval></defaults>")
			w.publish("blog", nth(1))
			w.poll()
			spoil(w)
			w.wantWait("blog", 24*time.Hour)
		})
	}
}
