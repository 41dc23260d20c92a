package rssd

import (
	"context"
	"io/fs"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/article"
)

// addFullText gives each revision that is about to be stored the article from
// its page. Their hashes stay those of the feed's own text, so a page is
// fetched only for an item that is new or edited. The error is that of ctx.
func (p *poll) addFullText(ctx context.Context, revisions []entry.Entry, guarded bool) error {
	for i := range revisions {
		e := &revisions[i]
		if e.Link == "" {
			continue
		}
		body, err := p.fetchArticle(ctx, e.Link, guarded)
		switch {
		case ctx.Err() != nil:
			return ctx.Err() // or the item would be stored without its article for good
		case err == nil:
			e.Body, e.Origin, e.Degraded = body, article.Origin, false
		default:
			p.update.announce(FullTextError, EventData{Link: e.Link, Error: err.Error()})
			p.keepArticle(e)
		}
	}
	return nil
}

func (p *poll) fetchArticle(ctx context.Context, link string, guarded bool) (entry.Body, error) {
	req, err := p.sub.request(link)
	if err != nil {
		return nil, err
	}
	req.Accept, req.MaxSize, req.Guarded = "text/html, application/xhtml+xml, */*;q=0.1", article.MaxSize, guarded
	resp, err := p.engine.client.Get(ctx, req)
	if err != nil {
		return nil, err
	}
	defer resp.Close()
	return article.Extract(resp.Body, resp.Header.Get("Content-Type"), resp.URL)
}

// keepArticle gives an edit the article of the revision before it, if that has one.
func (p *poll) keepArticle(e *entry.Entry) {
	if e.Revision == 1 {
		return
	}
	doc, _ := fs.ReadFile(p.update.store.fsys, e.Path)
	if earlier, err := entry.Parse(doc); err == nil && earlier.Origin.IsFullText() {
		e.Body, e.Origin, e.Degraded = earlier.Body, earlier.Origin, earlier.Degraded
	}
}
