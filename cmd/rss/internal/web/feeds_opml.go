package web

import (
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/cmd/rss/internal/fault"
)

const (
	maxListSize  = 4 << 20
	maxListFeeds = 5000
)

type importPage struct {
	Added, Known int
	Left         []string // the first of those that were left out, and why
	MoreLeft     int
}

// importFeeds subscribes to the feeds of an uploaded list, and has them polled.
func (m *manager) importFeeds(w http.ResponseWriter, r *http.Request) error {
	r.Body = http.MaxBytesReader(w, r.Body, maxListSize)
	list, err := uploadedList(r)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge || len(list) > maxListFeeds {
		return fault.Refusef(http.StatusRequestEntityTooLarge, "A list may have %d MiB and %d feeds here. Give a longer one to rssd import.", maxListSize>>20, maxListFeeds)
	} else if err != nil {
		return fault.Refusef(http.StatusBadRequest, "Nothing was imported: %v.", err)
	}
	for i := range list {
		list[i].PublicOnly = !m.AllowPrivate
	}
	if list, err = rssd.Import(m.Root, list); err != nil {
		return err
	}

	var p importPage
	for _, f := range list {
		why := errors.Join(f.Err, f.Skipped)
		switch _, known := errors.AsType[*rssd.DuplicateError](why); {
		case why == nil:
			p.Added++
		case known:
			p.Known++
		case len(p.Left) < feedsPerPage:
			p.Left = append(p.Left, fmt.Sprintf("Line %d, %s: %v", f.Line, f.Label(), why))
		default:
			p.MoreLeft++
		}
	}
	if p.Added > 0 {
		m.startRefresh("")
	}
	return m.show(w, r, page{Title: "Import", Template: "feeds-import", Data: p})
}

// uploadedList reads the field list as it arrives, so that no copy goes to the disk.
func uploadedList(r *http.Request) ([]rssd.ListedFeed, error) {
	parts, err := r.MultipartReader()
	if err != nil {
		return nil, err
	}
	for {
		part, err := parts.NextPart()
		switch {
		case err == io.EOF:
			return nil, errors.New("no file was chosen")
		case err != nil:
			return nil, err
		case part.FormName() == "list" && part.FileName() != "":
			return rssd.ReadFeedList(part)
		}
	}
}

// exportFeeds gives OPML in which keys are masked, as everywhere on these pages.
func (m *manager) exportFeeds(w http.ResponseWriter, _ *http.Request) error {
	subs, _, err := rssd.Subscriptions(m.Root)
	if err != nil {
		return err
	}
	infos, err := m.Reader.Feeds()
	if err != nil {
		return err
	}
	for i := range subs {
		subs[i].URL, subs[i].Title = subs[i].PublicURL(), "" // infos have the titles, masked too
	}
	w.Header().Set("Content-Type", "application/xml; charset=utf-8")
	w.Header().Set("Content-Disposition", `attachment; filename="subscriptions.opml"`)
	rssd.WriteOPML(w, subs, infos) // fails if the browser has gone
	return nil
}
