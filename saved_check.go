package rssd

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rssd-dev/rssd/internal/marklog"
	"github.com/rssd-dev/rssd/internal/query"
)

// CheckSaved joins a [*FileError], with a full path, for each file of a saved search
// or a mute that is of no effect, such as a conflict copy or one with a mistake.
func (m *Marks) CheckSaved() error {
	var faults []error
	check := func(f marklog.QueryFile, isMute bool) {
		var err error
		if f.Fault != "" {
			err = errors.New(f.Fault)
		} else if f.Query == "" {
			return
		} else if used, _ := m.SavedSearch(f.Name); !isMute && used.Query != f.Query {
			err = fmt.Errorf("another file holds @%s: rename or empty one", used.Name)
		} else {
			err = m.checkQuery(f.Query, isMute, m.savedQuery)
		}
		if err != nil {
			faults = append(faults, &FileError{f.Path, err})
		}
	}
	files := m.log.Queries()
	for _, f := range files.Searches {
		check(f, false)
	}
	for _, f := range files.Mutes {
		check(f, true)
	}
	return errors.Join(faults...)
}

// checkQuery asks saved for the searches that text names.
func (m *Marks) checkQuery(text string, isMute bool, saved func(name string) (string, error)) error {
	env := Query{Marks: m}.env()
	env.Mute, env.Saved = isMute, saved
	expr, err := query.Parse(text, env)
	if err == nil && expr == nil {
		err = errors.New("it is empty")
	}
	if err != nil {
		return &QueryError{"Text", err}
	}
	return nil
}

// checkChange refuses to give a search a query, or "" for its removal, that would
// not work or would break another search or a mute.
func (m *Marks) checkChange(name, text string) error {
	changed := func(asked string) (string, error) {
		if !sameName(asked, name) {
			return m.savedQuery(asked)
		} else if text == "" {
			return "", ErrNotFound
		}
		return text, nil
	}
	if text != "" {
		if err := m.checkQuery(text, false, changed); err != nil {
			return err
		}
	}
	var broken []string
	for _, other := range m.SavedSearches() {
		if !sameName(other.Name, name) && m.checkQuery(other.Query, false, m.savedQuery) == nil && m.checkQuery(other.Query, false, changed) != nil {
			broken = append(broken, "@"+other.Name)
		}
	}
	for _, mute := range m.Mutes() {
		if m.checkQuery(mute.Query, true, changed) != nil {
			broken = append(broken, fmt.Sprintf("the mute %q", mute.Query))
		}
	}
	if broken != nil {
		return &QueryError{"Name", fmt.Errorf("@%s is used by %s, which would stop working", name, strings.Join(broken, " and "))}
	}
	return nil
}

// muteKey is the same for two queries that differ only in spaces, or in the case of their terms.
func muteKey(text string) string {
	words := strings.Fields(text)
	for i, word := range words {
		if !slices.Contains([]string{"OR", "AND", "NOT"}, strings.Trim(word, "()")) {
			words[i] = strings.ToLower(word)
		}
	}
	return strings.Join(words, " ")
}
