package article

import (
	"strings"
	"testing"

	"github.com/rssd-dev/rssd/semantic"
)

// vocabulary returns n terms of five letters, from the one numbered first.
func vocabulary(first, n int) (text string) {
	for i := first; i < first+n; i++ {
		text += string([]byte{'q', 'z', byte('a' + i/26), byte('a' + i%26), 'x', ' '})
	}
	return text
}

// filler returns n letters that make no term.
func filler(n int) string { return strings.Repeat("o ", n) }

// Each case builds a page from a number, and names the last number that gives one
// verdict. The next must give the other.
func TestCheckAtEachThreshold(t *testing.T) {
	type given struct {
		title, summary, earlier, page string
		isLinkPost                    bool
	}
	const wall = "We use cookies " // 12 letters
	for name, c := range map[string]struct {
		last      int
		at, after error
		build     func(n int) given
	}{
		"a summary tells from 60 letters": {59, nil, errUnrelated, func(n int) given {
			return given{summary: vocabulary(0, 3) + filler(n-15), page: filler(100)}
		}},
		"and from three terms": {2, nil, errUnrelated, func(n int) given {
			return given{summary: vocabulary(0, n) + filler(60), page: filler(100)}
		}},
		"a line is prose from 20 letters": {19, nil, errUnrelated, func(n int) given {
			return given{summary: strings.Repeat(vocabulary(0, 3)+filler(n-15)+"\n", 4), page: filler(100)}
		}},
		"a title tells from three terms": {2, nil, errUnrelated, func(n int) given {
			return given{title: vocabulary(0, n), page: filler(100)}
		}},
		"one term of a title is enough alone": {0, errUnrelated, nil, func(n int) given {
			return given{title: vocabulary(0, 100), page: vocabulary(0, n) + filler(100)}
		}},
		"a page is long past 2000 letters": {2000, errUnrelated, nil, func(n int) given {
			return given{summary: vocabulary(0, 20), isLinkPost: true, page: filler(n)}
		}},
		"it has the title with 60% of its terms": {59, errUnrelated, nil, func(n int) given {
			return given{title: vocabulary(100, 100), summary: vocabulary(0, 20), page: vocabulary(100, n)}
		}},
		"it is related with 30% of the summary's": {29, errUnrelated, nil, func(n int) given {
			return given{summary: vocabulary(0, 100), page: vocabulary(0, n) + filler(500)}
		}},
		"it is no wall with 60% of the summary's": {59, errWall, nil, func(n int) given {
			return given{summary: vocabulary(0, 100), page: wall + vocabulary(0, n) + filler(500)}
		}},
		"it is what is left with half its terms known": {49, errUnrelated, nil, func(n int) given {
			return given{earlier: vocabulary(0, 400), page: vocabulary(0, n) + vocabulary(400, 100-n)}
		}},
		"it says enough with four fifths of the letters": {399, ErrSaysLess, nil, func(n int) given {
			return given{summary: filler(500), page: filler(n)}
		}},
		"it is a wall while half of it talks like one": {112, errWall, nil, func(n int) given {
			return given{page: wall + filler(100) + "\n" + filler(n)}
		}},
		"a demand counts in the first 16 KiB": {16<<10 - len("subscribers only"), errWall, nil, func(n int) given {
			return given{earlier: filler(30_000), page: strings.Repeat("1", n) + "subscribers only"}
		}},
		"and among the first 20": {19, errWall, nil, func(n int) given {
			return given{title: wall, page: strings.Repeat(wall, n) + "access denied"}
		}},
	} {
		for n, want := range map[int]error{c.last: c.at, c.last + 1: c.after} {
			g := c.build(n)
			known := Expectation{g.title, semantic.FromText(g.summary), semantic.FromText(g.earlier), g.isLinkPost}
			if err := (Article{Body: semantic.FromText(g.page)}).Check(known); err != want {
				t.Errorf("%s: with %d, got %v, want %v", name, n, err, want)
			}
		}
	}
}
