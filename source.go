package rssd

import (
	"github.com/rssd-dev/rssd/internal/feed"
	"github.com/rssd-dev/rssd/internal/fetch"
)

// document turns a response into a document of items, as the subscription's kind of
// source calls for. A source knows nothing of the archive: another kind is one more
// case here, which fills a [feed.Document] with items from [feed.FromItem].
func (s *Subscription) document(resp *fetch.Response) (*feed.Document, error) {
	return feed.Scan(resp.Body, resp.Header.Get("Content-Type"), resp.URL)
}
