package main

import (
	"bytes"
	"encoding/xml"
	"strings"
	"testing"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/internal/feed"
)

func TestDocumentsHoldTheirPosts(t *testing.T) {
	origins := map[kind]entry.Origin{atomArticles: entry.OriginContent, rssArticles: entry.OriginContent, rssSummaries: entry.OriginSummary}
	for _, s := range mixedSources(3) {
		body := s.document(1, 26)
		if err := xml.Unmarshal(body, new(struct{})); err != nil {
			t.Errorf("%s: %v", s.name(), err)
		}
		if !bytes.Contains(s.document(0, 25), []byte(s.item(24))) || !bytes.Contains(body, []byte(s.item(24))) {
			t.Errorf("%s: a post differs between editions", s.name())
		}
		doc, err := feed.Parse(body, "", s.site())
		if err != nil || len(doc.Items) != 25 {
			t.Fatalf("%s: want 25 items, got %v, %v", s.name(), doc, err)
		}
		for i, item := range doc.Items {
			it, post := item.Map(), 25-i
			if !strings.HasPrefix(it.Title, s.label(post)) || !it.Published.Equal(s.published(post)) ||
				it.Origin != origins[s.kind] || it.Degraded || len(it.Body) == 0 {
				t.Errorf("%s: post %d is %+v", s.name(), post, it)
			}
		}
	}
}

func TestArticlesAreAbout6KB(t *testing.T) {
	total := 0
	for post := range 200 {
		total += len(newWriter(0, post).article())
	}
	if mean := total / 200; mean < 5700 || mean > 6300 {
		t.Errorf("the mean size is %d bytes", mean)
	}
}
