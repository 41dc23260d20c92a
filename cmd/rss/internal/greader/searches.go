package greader

import (
	"errors"
	"slices"

	"github.com/rssd-dev/rssd"
	"github.com/rssd-dev/rssd/entry"
)

// searchLabels returns one for each saved search. Its name, such as "@go", is also its query.
func (h *Handler) searchLabels() (labels []stream) {
	for _, saved := range h.marks.SavedSearches() {
		labels = append(labels, stream{labelKind, "@" + saved.Name})
	}
	return labels
}

// matchedBy returns those of the labels of saved searches that an entry has.
func (h *Handler) matchedBy(labels []stream, e *entry.Entry) []stream {
	return slices.DeleteFunc(slices.Clone(labels), func(label stream) bool {
		matches, _ := h.reader.Selects(rssd.Query{Text: label.name, Marks: h.marks}, e)
		return !matches
	})
}

// An entrySet holds entries, by feed and stem.
type entrySet map[string]map[string]bool

func (set entrySet) has(s rssd.Stub) bool { return set[s.Feed][string(s.Stem)] }

func (h *Handler) list(q rssd.Query) (entrySet, error) {
	set := entrySet{}
	for stub, err := range h.reader.List(q) {
		if err != nil {
			if h.skipDamaged(err) != nil {
				return nil, err
			}
			continue
		}
		if set[stub.Feed] == nil {
			set[stub.Feed] = map[string]bool{}
		}
		set[stub.Feed][string(stub.Stem)] = true
	}
	return set, nil
}

// matching returns the entries that a search finds. One with a mistake, such as a
// feed that has gone, finds none, since an error would stop the app's whole sync.
func (h *Handler) matching(text string) (entrySet, error) {
	return remembered(h, "search "+text, func(view) (entrySet, error) {
		set, err := h.list(rssd.Query{Text: text, Marks: h.marks})
		if _, invalid := errors.AsType[*rssd.QueryError](err); invalid {
			return nil, nil
		}
		return set, err
	})
}
