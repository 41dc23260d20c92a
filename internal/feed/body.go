package feed

import (
	"strings"

	"github.com/rssd-dev/rssd/entry"
	"github.com/rssd-dev/rssd/semantic"
)

// mapper returns a function that gives the item its body.
func (b *builder) mapper(it entry.Item, contents, summaries []text, base string) func() entry.Item {
	return func() entry.Item {
		it := it
		if it.Body, it.Degraded = firstBody(contents, base); len(it.Body) > 0 {
			it.Origin = entry.OriginContent
		} else if it.Body, it.Degraded = firstBody(summaries, base); len(it.Body) > 0 {
			it.Origin = entry.OriginSummary
		} else {
			it.Origin = entry.OriginNone
		}
		if size := markupSize(it.Body); size <= b.room {
			b.room -= size
		} else if words := semantic.Line(it.Body.PlainText()); words != "" {
			it.Body, it.Degraded = semantic.FromText(words), true
		} else {
			it.Body, it.Degraded, it.Origin = nil, true, entry.OriginNone
		}
		return it
	}
}

// markupSize returns about how much memory a body takes, besides its text.
func markupSize(body entry.Body) (size int) {
	const nodeSize = 100
	for n := range body.All() {
		size += nodeSize + len(n.URL)
	}
	return size
}

// firstBody maps the first text that is not empty. If that is a teaser, as
// podcasts often have, and the next one carries it on, it maps the next.
func firstBody(texts []text, base string) (body entry.Body, degraded bool) {
	for i, t := range texts {
		next, nextDegraded := t.body(base)
		if len(next) == 0 {
			continue
		}
		if len(body) > 0 && !continues(next, body) {
			break
		}
		if body, degraded = next, nextDegraded; i == len(texts)-1 || teaser(body) == "" {
			break
		}
	}
	return body, degraded
}

// teaser returns the words of a body that ends in an ellipsis, or nothing.
func teaser(body entry.Body) string {
	words := body.PlainText()
	if !strings.HasSuffix(words, "...") && !strings.HasSuffix(words, "…") {
		return ""
	}
	return strings.TrimRight(words, ".… ")
}

func continues(long, short entry.Body) bool {
	rest, found := strings.CutPrefix(long.PlainText(), teaser(short))
	return found && strings.Trim(rest, ".… ") != ""
}
