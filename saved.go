package rssd

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/rssd-dev/rssd/internal/marklog"
)

// A SavedSearch is a query that others can name as "@Name", in any case.
type SavedSearch struct{ Name, Query string }

// A Mute keeps the entries that match a query out of the lists and counts of unread ones.
type Mute struct {
	Query string
	Until time.Time // zero for good
}

// SavedSearches returns the saved searches, by name. It does not need the marks
// themselves, and is quick however many those are.
func (m *Marks) SavedSearches() []SavedSearch {
	var searches []SavedSearch
	for _, f := range m.log.Queries().Searches {
		if f.Query != "" && !slices.ContainsFunc(searches, func(s SavedSearch) bool { return sameName(s.Name, f.Name) }) {
			searches = append(searches, SavedSearch{f.Name, f.Query})
		}
	}
	slices.SortFunc(searches, func(a, b SavedSearch) int { return cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) })
	return searches
}

// SavedSearch returns the saved search with a name, which may come with its "@".
// If there is none, the error is [ErrNotFound].
func (m *Marks) SavedSearch(name string) (SavedSearch, error) {
	name = strings.TrimPrefix(name, "@")
	for _, search := range m.SavedSearches() {
		if sameName(search.Name, name) {
			return search, nil
		}
	}
	for _, f := range m.log.Queries().Searches {
		if f.Fault != "" && sameName(f.Name, name) {
			return SavedSearch{}, fmt.Errorf("saved search @%s: %s: %s", name, f.Path, f.Fault)
		}
	}
	return SavedSearch{}, fmt.Errorf("saved search %q: %w", "@"+name, ErrNotFound)
}

func sameName(a, b string) bool { return strings.EqualFold(norm.NFC.String(a), norm.NFC.String(b)) }

// SaveSearch saves a query under a name, in place of any that had it. A name has
// up to 60 letters, digits, "-" and "_", and may come with its "@". A mistake in
// either is a [*QueryError].
func (m *Marks) SaveSearch(name, query string) error {
	name, query = norm.NFC.String(strings.TrimPrefix(name, "@")), marklog.OneLine(query)
	if !marklog.IsQueryName(name) {
		return &QueryError{"Name", fmt.Errorf("%q cannot name a search: use up to 60 letters, digits, - and _", name)}
	}
	if query == "" {
		return &QueryError{"Text", errors.New("it is empty")}
	}
	paths := m.pathsOfSearch(name)
	if err := m.checkChange(name, query); err != nil {
		return err
	} else if paths == nil {
		paths = []string{m.log.QueryPath(marklog.SearchesFolder, name)}
	}
	return m.rewrite(paths, marklog.QueryFile{Query: query})
}

// RemoveSearch removes a saved search, unless another or a mute uses it.
func (m *Marks) RemoveSearch(name string) error {
	name = strings.TrimPrefix(name, "@")
	paths := m.pathsOfSearch(name)
	if !slices.ContainsFunc(m.log.Queries().Searches, func(f marklog.QueryFile) bool { return sameName(f.Name, name) && f.Query+f.Fault != "" }) {
		return fmt.Errorf("saved search %q: %w", "@"+name, ErrNotFound)
	} else if err := m.checkChange(name, ""); err != nil {
		return err
	}
	return m.rewrite(paths, marklog.QueryFile{})
}

// pathsOfSearch returns several where two machines chose names that differ in case.
func (m *Marks) pathsOfSearch(name string) (paths []string) {
	m.log.RefreshQueries()
	for _, f := range m.log.Queries().Searches {
		if f.Name != "" && sameName(f.Name, name) {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

// Mutes returns the mutes that are in force, by query. One with a mistake is not.
func (m *Marks) Mutes() []Mute {
	var mutes []Mute
	for _, f := range m.log.Queries().Mutes {
		if f.Query != "" && m.checkQuery(f.Query, true, m.savedQuery) == nil {
			mutes = append(mutes, Mute{f.Query, f.Until})
		}
	}
	slices.SortStableFunc(mutes, func(a, b Mute) int { return cmp.Compare(a.Query, b.Query) })
	return mutes
}

// CountMuted counts the entries that match a mute and have not been read. Its errors
// are those of [Reader.Count].
func (m *Marks) CountMuted(mute Mute) (n int, _ error) {
	var damage []error
	for stub, err := range m.reader.List(Query{Text: mute.Query, Marks: m}) {
		if !isNilOrDamage(err) {
			return 0, err
		} else if err != nil {
			damage = append(damage, err)
		} else if !m.OfStub(stub).Read {
			n++
		}
	}
	return n, errors.Join(damage...)
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// Mute mutes what matches a query until some time, or for good if that is zero.
// If the query is muted already, only its end changes.
func (m *Marks) Mute(query string, until time.Time) error {
	query = marklog.OneLine(query)
	paths := m.pathsOfMute(query)
	if err := m.checkQuery(query, true, m.savedQuery); err != nil {
		return err
	} else if paths == nil {
		// Every machine gives a query the same name, unless that file was edited to hold another.
		words, hash := notInName.ReplaceAllString(strings.ToLower(query), "-"), sha256.Sum256([]byte(muteKey(query)))
		name := strings.TrimLeft(fmt.Sprintf("%s-%x", strings.TrimRight(words[:min(len(words), 30)], "-"), hash[:4]), "-")
		for slices.ContainsFunc(m.log.Queries().Mutes, func(f marklog.QueryFile) bool { return f.Name == name && f.Query+f.Fault != "" }) {
			name += "_"
		}
		paths = []string{m.log.QueryPath(marklog.MutesFolder, name)}
	}
	return m.rewrite(paths, marklog.QueryFile{Query: query, Until: until})
}

// Unmute ends the mute that has this query. If there is none, the error is [ErrNotFound].
func (m *Marks) Unmute(query string) error {
	paths := m.pathsOfMute(query)
	if paths == nil {
		return fmt.Errorf("mute %q: %w", query, ErrNotFound)
	}
	return m.rewrite(paths, marklog.QueryFile{})
}

func (m *Marks) pathsOfMute(query string) (paths []string) {
	m.log.RefreshQueries()
	for _, f := range m.log.Queries().Mutes {
		if f.Query != "" && muteKey(f.Query) == muteKey(query) {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

func (m *Marks) rewrite(paths []string, f marklog.QueryFile) error {
	for _, path := range paths {
		err := m.err
		if err == nil {
			err = m.log.WriteQuery(path, f)
		}
		if err != nil {
			return fmt.Errorf("cannot save to the marks folder: %w", err)
		}
	}
	return nil
}
