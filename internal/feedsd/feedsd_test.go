package feedsd

import (
	"testing"
)

type sample struct {
	Title, Mode string
	Limit       int
	Tags        []string
}

func (s *sample) settings() []Setting {
	return []Setting{
		One("title", &s.Title, Line),
		One("mode", &s.Mode, OneOf("fast", "slow", "off")),
		One("limit", &s.Limit, Count),
		Many("tag", &s.Tags, Line),
	}
}

func TestOneTableReadsAndWrites(t *testing.T) {
	s := sample{Title: "R&D", Mode: "off"}
	err := Decode([]byte("<subscription><tag>a</tag><MODE> Slow </MODE><tag/><tag>b  c</tag></subscription>"), s.settings())
	const want = `<subscription>
  <title>R&amp;D</title>
  <mode>slow</mode>
  <tag>a</tag>
  <tag>b c</tag>
</subscription>
`
	if got := string(Encode(s.settings())); err != nil || got != want {
		t.Errorf("got %v and\n%s", err, got)
	}
}

func TestFaultsFollowFromTheTable(t *testing.T) {
	for elements, want := range map[string]string{
		"<Size/>":                "line 1: unknown element <Size>: there are title, mode, limit and tag",
		"<mode>on</mode>":        `line 1: <mode> must be fast, slow or off, not "on"`,
		"<title/>\n<Title/>":     "line 2: <Title> is given twice",
		`<limit a="b">x</limit>`: `line 1: <limit> has the unknown attribute "a"`,
	} {
		err := Decode([]byte("<subscription>"+elements+"</subscription>"), new(sample).settings())
		if err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %s", elements, err, want)
		}
	}
}
