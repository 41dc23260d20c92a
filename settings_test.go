package rssd

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheMarksAreWhereTheSettingsSay(t *testing.T) {
	for _, c := range []struct{ variable, chosen, user, want string }{
		{want: "~/.local/share/rss/marks.d"},
		{user: `marks = ""`, want: "~/.local/share/rss/marks.d"},
		{user: "\uFEFFMarks = “~/user”\r\n", want: "~/user"},
		{chosen: "width = 1", user: `marks = "/user"`, want: "/user"},
		{chosen: `marks = "/chosen"`, user: `marks = "/user"`, want: "/chosen"},
		{variable: "/variable", chosen: `marks = "/chosen"`, want: "/variable"},
		{user: `marks = "Sync"`, want: `~/rssd/rss.toml: marks cannot be "Sync"`},
		{user: `marks = /user`, want: "~/rssd/rss.toml:1: "},
	} {
		home := t.TempDir()
		for name, value := range map[string]string{"HOME": home, "XDG_CONFIG_HOME": home, "XDG_DATA_HOME": "", "RSS_CONFIG": "", "RSS_MARKS": c.variable} {
			t.Setenv(name, value)
		}
		if c.chosen != "" {
			t.Setenv("RSS_CONFIG", filepath.Join(home, "chosen.toml"))
			os.WriteFile(os.Getenv("RSS_CONFIG"), []byte(c.chosen), 0o600)
		}
		if c.user != "" {
			os.Mkdir(filepath.Join(home, "rssd"), 0o700)
			os.WriteFile(filepath.Join(home, "rssd/rss.toml"), []byte(c.user), 0o600)
		}
		got, err := DefaultMarksDir()
		if err != nil {
			got = err.Error()
		}
		if got = strings.Replace(got, home, "~", 1); !strings.HasPrefix(got, c.want) || err == nil && got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
