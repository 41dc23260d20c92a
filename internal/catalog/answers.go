package catalog

import (
	"slices"

	"github.com/rssd-dev/rssd/internal/search"
	"github.com/rssd-dev/rssd/storefs"
)

// maxTerms is how many terms a listing remembers, at a byte for each entry. Then it starts afresh.
const maxTerms = 256

// An answer says whether a revision has a term.
type answer uint8

const (
	unknown answer = iota
	lacks
	has
)

func answerOf(text *search.Text, t *search.Term) answer {
	if found, sure := text.Has(t); found {
		return has
	} else if sure {
		return lacks
	}
	return unknown
}

// Search is like [Feed.Sift], and gives keep what is known of the terms in each revision.
// From the second search of a folder on, that is remembered, along with what [Feed.Note] adds.
func (f *Feed) Search(terms []*search.Term, keep func(*Facts, search.Text) bool) ([]Facts, error) {
	entries, answers := f.recall(terms)
	if answers == nil {
		return f.Sift(len(terms) > 0, func(facts *Facts, s search.Sketch) bool { return keep(facts, search.Text{Sketch: s}) })
	}
	var at int
	text := search.Text{Recall: func(t *search.Term) (found, sure bool) {
		if i := slices.Index(terms, t); i >= 0 {
			return answers[i][at] == has, answers[i][at] != unknown
		}
		return false, false
	}}
	kept := entries[:0]
	for at = range entries {
		if keep(&entries[at], text) {
			kept = append(kept, entries[at])
		}
	}
	return kept, nil
}

// recall returns copies of the entries and of each term's answers, or nil if none are kept.
func (f *Feed) recall(terms []*search.Term) (entries []Facts, answers [][]answer) {
	l := f.memo
	l.mu.Lock()
	isFirst := !l.asked
	l.asked = l.asked || len(terms) > 0
	l.mu.Unlock()
	if isFirst || len(terms) == 0 || len(terms) > maxTerms {
		return nil, nil
	}
	if entries, _ = f.Entries(); len(entries) == 0 {
		return nil, nil
	}

	var fresh []int
	answers = make([][]answer, len(terms))
	l.mu.Lock()
	for i, t := range terms {
		if answers[i] = slices.Clone(l.answers[t.Key]); answers[i] == nil {
			answers[i], fresh = make([]answer, len(entries)), append(fresh, i)
		}
	}
	l.mu.Unlock()
	if fresh == nil {
		return entries, answers
	}
	f.Sift(true, func(facts *Facts, s search.Sketch) bool { // if it fails, the answers stay open
		if at, listed := find(entries, facts.Name); listed {
			for _, i := range fresh {
				answers[i][at] = answerOf(&search.Text{Sketch: s}, terms[i])
			}
		}
		return false
	})

	l.mu.Lock()
	defer l.mu.Unlock()
	if l.answers == nil || len(l.answers)+len(fresh) > maxTerms {
		l.answers = map[string][]answer{}
	}
	for _, i := range fresh {
		l.answers[terms[i].Key] = slices.Clone(answers[i])
	}
	return entries, answers
}

// Note remembers what the file of a revision has shown of the terms of a [Feed.Search].
func (f *Feed) Note(name storefs.Name, terms []*search.Term, text *search.Text) {
	l := f.memo
	l.mu.Lock()
	at, listed := find(l.entries, name)
	l.mu.Unlock()
	if !listed {
		return
	}
	for _, t := range terms {
		if a := answerOf(text, t); a != unknown {
			l.mu.Lock()
			if answers := l.answers[t.Key]; answers != nil {
				answers[at] = a
			}
			l.mu.Unlock()
		}
	}
}
