package web

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/rss/internal/fault"
	"github.com/rssd-dev/rssd/cmd/rss/internal/view"
	"github.com/rssd-dev/rssd/entry"
)

const feedsPerPage = 100

// A manager answers at /feeds and below.
type manager struct {
	*Handler
	offers    offers
	refreshes refreshes
}

// A feedReport is a feed with how it is doing. Like all that a Reader gives, it has no key.
type feedReport struct {
	rssd.FeedInfo
	Label, Condition, Trouble string
}

func reportOn(f rssd.FeedInfo) feedReport {
	condition, _ := view.Condition(&f)
	return feedReport{f, view.Title(&f.Feed), condition, wording().Trouble(&f)}
}

// Subscribed reports whether the feed has a file in feeds.d.
func (f feedReport) Subscribed() bool { return f.URL != "" && f.State != entry.Retired }

// rank puts first what needs care, and last what was removed.
func (f feedReport) rank() int {
	switch {
	case f.Trouble != "":
		return 0
	case f.State == entry.Retired:
		return 2
	}
	return 1
}

// has reports whether each word of a filter is in what the list shows of the feed.
func (f feedReport) has(filter string) bool {
	text := strings.ToLower(strings.Join(append([]string{f.Label, f.Name, f.URL, f.Condition}, f.Tags...), " "))
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(filter)), func(word string) bool { return !strings.Contains(text, word) })
}

type feedsPage struct {
	Manage         bool
	Notice, Filter string
	Total, Failing int
	NothingStored  bool
	Feeds          []feedReport
	Invalid        []string // why some files in feeds.d cannot be used
	Tags           []string
	Previous, Next string
}

var feedNotices = map[string]string{
	"saved":   "The change is saved.",
	"removed": "The feed is removed. Its entries stay.",
}

func (m *manager) feeds(w http.ResponseWriter, r *http.Request) error {
	infos, err := m.Reader.Feeds()
	if err != nil {
		return err
	}
	p := feedsPage{Manage: m.Manage, Notice: feedNotices[r.FormValue("done")], Filter: r.FormValue("filter"), Total: len(infos)}
	p.NothingStored = !slices.ContainsFunc(infos, func(f rssd.FeedInfo) bool { return !f.Unpolled })
	subs, invalid, _ := rssd.Subscriptions(m.Root) // a copy may have the store alone
	hasFile, spellings := map[string]bool{}, view.Spellings{}
	for _, sub := range subs {
		hasFile[sub.Name] = true
	}
	for _, info := range infos {
		f := reportOn(info)
		if len(invalid) > 0 && f.Subscribed() && !hasFile[f.Name] { // a Reader cannot tell which
			f.State, f.Condition, f.Trouble = entry.Retired, "removed, or its file cannot be used", ""
		}
		if f.Trouble != "" {
			p.Failing++
		}
		if f.has(p.Filter) {
			p.Feeds = append(p.Feeds, f)
		}
		if f.Subscribed() {
			p.Tags = append(p.Tags, spellings.Tags(&f.Feed)...)
		}
	}
	slices.SortFunc(p.Tags, view.ByLetter)
	p.Tags = slices.Compact(p.Tags)
	slices.SortStableFunc(p.Feeds, func(a, b feedReport) int { return cmp.Or(a.rank()-b.rank(), view.ByLetter(a.Label, b.Label)) })

	start, _ := strconv.Atoi(r.FormValue("from"))
	start = max(0, min(start, len(p.Feeds)-1))
	end := min(start+feedsPerPage, len(p.Feeds))
	from := func(n int) string {
		return "/feeds?" + url.Values{"filter": {p.Filter}, "from": {strconv.Itoa(n)}}.Encode()
	}
	if start > 0 {
		p.Previous = from(max(0, start-feedsPerPage))
	}
	if end < len(p.Feeds) {
		p.Next = from(end)
	}
	p.Feeds = p.Feeds[start:end]

	for _, file := range invalid[:min(len(invalid), feedsPerPage)] {
		p.Invalid = append(p.Invalid, file.Error())
	}
	return m.show(w, r, page{Title: "Feeds", Template: "feeds", Data: p})
}

// orBeginning shows the feeds in place of a page, for as long as none is stored, since
// those say how to begin.
func (m *manager) orBeginning(serve answer) answer {
	return func(w http.ResponseWriter, r *http.Request) error {
		if r.URL.RawQuery == "" && !m.sidePane.hadStoredFeeds() {
			if names, err := m.Reader.FeedNames(); err == nil && len(names) == 0 {
				return m.feeds(w, r)
			}
		}
		return serve(w, r)
	}
}

// toFeeds is for the address of a form's answer, which may be bookmarked or restored.
func toFeeds(w http.ResponseWriter, r *http.Request) error { return goBack(w, r, "/feeds") }

// managing is for a page that changes feeds.d, or leads to that. What the library
// refuses is told to the user in its words, which hold no key.
func (m *manager) managing(serve answer) answer {
	return func(w http.ResponseWriter, r *http.Request) error {
		if !m.Manage {
			return fault.Refusef(http.StatusForbidden, "To manage feeds here, start rss serve with --manage.")
		}
		err := serve(w, r)
		if _, invalid := errors.AsType[*rssd.SubscriptionError](err); invalid {
			return fault.Refusef(http.StatusBadRequest, "Nothing was changed: %v.", err)
		} else if errors.Is(err, rssd.ErrNotFound) {
			return fault.Refusef(http.StatusNotFound, "Nothing was changed: %v.", err)
		}
		return err
	}
}

type feedForm struct {
	feedReport
	OwnTitle, TypedTags string
	Paused              bool
}

// formFor returns the form of a feed, filled in as its file stands.
func (m *manager) formFor(name string) (feedForm, error) {
	subs, _, err := rssd.Subscriptions(m.Root)
	if err != nil {
		return feedForm{}, err
	}
	i := slices.IndexFunc(subs, func(sub rssd.Subscription) bool { return sub.Name == name })
	if i < 0 {
		return feedForm{}, fault.Refusef(http.StatusNotFound, "There is no such subscription.")
	}
	info, err := m.Reader.Feed(name)
	form := feedForm{feedReport: reportOn(info), TypedTags: strings.Join(subs[i].Tags, ", "), Paused: subs[i].Paused}
	if subs[i].Title != "" {
		form.OwnTitle = info.Title // the same, with any key masked
	}
	return form, err
}

func (m *manager) editFeed(w http.ResponseWriter, r *http.Request) error {
	form, err := m.formFor(r.FormValue("feed"))
	if err != nil {
		return err
	}
	return m.show(w, r, page{Title: "Change a feed", Template: "feeds-edit", Data: form})
}

// saveFeed changes only the fields that differ from what the form showed, so that a
// page that has been open for long does not undo a change from elsewhere.
func (m *manager) saveFeed(w http.ResponseWriter, r *http.Request) error {
	changed := func(field string) bool { return r.PostFormValue(field) != r.PostFormValue("old-"+field) }
	_, err := rssd.ChangeSubscription(m.Root, r.PostFormValue("feed"), func(sub *rssd.Subscription) {
		if changed("title") {
			sub.Title = strings.TrimSpace(r.PostFormValue("title"))
		}
		if changed("tags") {
			sub.Tags = typedTags(r.PostFormValue("tags"), sub.Tags)
		}
		if changed("paused") {
			sub.Paused = r.PostFormValue("paused") != ""
		}
	})
	return backToFeeds(w, r, "saved", err)
}

// typedTags parts a text at its commas, but for those within a tag that the feed
// has, as one from an imported list may.
func typedTags(text string, had []string) (tags []string) {
	const ownComma = "\x00"
	for _, tag := range had {
		text = strings.ReplaceAll(text, tag, strings.ReplaceAll(tag, ",", ownComma))
	}
	for tag := range strings.SplitSeq(text, ",") {
		if tag = strings.TrimSpace(tag); tag != "" {
			tags = append(tags, strings.ReplaceAll(tag, ownComma, ","))
		}
	}
	return tags
}

func (m *manager) removeFeed(w http.ResponseWriter, r *http.Request) error {
	return backToFeeds(w, r, "removed", rssd.Unsubscribe(m.Root, r.PostFormValue("feed")))
}

func (m *manager) renameTag(w http.ResponseWriter, r *http.Request) error {
	to := strings.TrimSpace(r.PostFormValue("to"))
	if r.PostForm.Has("remove") {
		to = ""
	} else if to == "" {
		return fault.Refusef(http.StatusBadRequest, "The tag needs a new name.")
	}
	return backToFeeds(w, r, "saved", rssd.RenameTag(m.Root, r.PostFormValue("tag"), to))
}

// backToFeeds ends a change, unless that has failed.
func backToFeeds(w http.ResponseWriter, r *http.Request, notice string, err error) error {
	if err != nil {
		return err
	}
	return goBack(w, r, "/feeds?done="+notice)
}
