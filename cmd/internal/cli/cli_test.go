package cli

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/pflag"
)

func sample() *Program {
	return &Program{Name: "tool", Summary: "Do things", Commands: []Command{{
		Name: "list", Args: "<query> [feed]", Summary: "List things",
		Examples: []string{"tool list go # about Go"},
		Setup: func(flags *pflag.FlagSet) Action {
			n := flags.IntP("limit", "n", 50, "show `N` things")
			flags.String("format", "", "as `text|html`")
			all := flags.Bool("all", false, "hidden ones too")
			return func(env *Env, args []string) error {
				env.Printf("%d %t %q %s", *n, *all, args, env.RootFlag())
				return nil
			}
		},
	}, {
		Name: "mark", Args: "read|star [ref]...", Summary: "Mark things",
		Setup: NoFlags(func(*Env, []string) error { return errors.New("no \x1b[31mink") }),
	}}}
}

func TestRun(t *testing.T) {
	for _, tc := range []struct {
		args   string
		status int
		says   string
	}{
		{"list go", 0, `50 false ["go"]`},
		{"-n 3 --all --root list list go blog", 0, `3 true ["go" "blog"] list`},
		{"list go --limit=3 -- -x", 0, `3 false ["go" "-x"]`},
		{"", 0, "  mark        Mark things\n"},
		{"--help", 0, "Usage: tool <command>"},
		{"list -h", 0, "show N things (default 50)"},
		{"help list", 0, "tool list go  # about Go"},
		{"--version", 0, "tool 0."},
		{"completion bash", 0, "complete -F _tool tool"},
		{"mark read a b c", 1, "tool: no [31mink\n"},
		{"lsit", 2, "unknown command \"lsit\" (did you mean \"list\"?)\nSee 'tool --help'."},
		{"list", 2, "missing <query>\nSee 'tool list --help'."},
		{"list a b c", 2, `unexpected argument "c"`},
		{"list a --limt 3", 2, `unknown flag: --limt (did you mean "--limit"?)`},
		{"list a -all", 2, `(did you mean "--all"?)`},
		{"list a -n many", 2, `--limit "many"`},
		{"list a --root=", 2, "--root is empty"},
		{"mark raed", 2, `"raed" is not one of read, star (did you mean "read"?)`},
	} {
		var stdout, stderr strings.Builder
		status := sample().Run(strings.Fields(tc.args), &stdout, &stderr)
		said, other := stdout.String(), stderr.String()
		if tc.status != 0 {
			said, other = other, said
		}
		if status != tc.status || !strings.Contains(said, tc.says) || other != "" {
			t.Errorf("tool %s: status %d, %q and %q; want %d, %q", tc.args, status, said, other, tc.status, tc.says)
		}
	}
}

type failingWriter struct{ err error }

func (w failingWriter) Write([]byte) (int, error) { return 0, w.err }

func TestFailedOutput(t *testing.T) {
	for err, want := range map[error]string{syscall.EPIPE: "", syscall.ENOSPC: "tool: no space left on device\n"} {
		var stderr strings.Builder
		status := sample().Run([]string{"list", "go"}, failingWriter{err}, &stderr)
		if stderr.String() != want || (status == 0) != (want == "") {
			t.Errorf("%v: status %d, %q; want %q", err, status, &stderr, want)
		}
	}
}

func TestComplete(t *testing.T) {
	root := t.TempDir()
	for _, feed := range []string{"blog", "news", "$(date)"} {
		if err := os.MkdirAll(filepath.Join(root, "store", feed, "entries"), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("RSSD_ROOT", root)
	for line, want := range map[string]string{
		"li":                        "list\tList things\n",
		"--root x m":                "mark\tMark things\n",
		"--root ":                   ":dirs\n",
		"list --l":                  "--limit\tshow N things\n",
		"list --format ":            "text\nhtml\n",
		"list ":                     "",
		"list -n 3 go ":             "blog\nnews\n",
		"list --root /nowhere go b": "",
		"mark s":                    "star\n",
		"mark star blog n":          "news\n",
		"nonsense ":                 "",
	} {
		var got strings.Builder
		sample().Run(strings.Split("__complete -- "+line, " "), &got, io.Discard)
		if diff := cmp.Diff(want, got.String()); diff != "" {
			t.Errorf("%q (-want +got):\n%s", line, diff)
		}
	}
}

func TestRoot(t *testing.T) {
	t.Setenv("HOME", "/home/u")
	for _, tc := range []struct{ flag, variable, xdg, want string }{
		{"a", "b", "/c", "a"},
		{"", "b", "/c", "b"},
		{"", "", "/c", "/c/rssd"},
		{"", "", "relative", "/home/u/.local/share/rssd"},
		{"~/feeds", "", "", "/home/u/feeds"},
	} {
		t.Setenv("RSSD_ROOT", tc.variable)
		t.Setenv("XDG_DATA_HOME", tc.xdg)
		if got, err := (&Env{root: tc.flag}).Root(); got != tc.want || err != nil {
			t.Errorf("%+v: got %q, %v", tc, got, err)
		}
	}
}

func TestSafe(t *testing.T) {
	const text = "a\x1b]0;b\a\u009bc\x9b\r\n\td\u202ee 👩\u200d🔬"
	if got, want := Safe(text), "a]0;bc\ufffd\n\tde 👩\u200d🔬"; got != want {
		t.Errorf("Safe = %q, want %q", got, want)
	}
	if got, want := SafeLine(text), "a]0;bc\ufffd de 👩\u200d🔬"; got != want {
		t.Errorf("SafeLine = %q, want %q", got, want)
	}
}

func TestSuggest(t *testing.T) {
	names := []string{"ls", "daemon", "rust-blog"}
	for typed, want := range map[string]string{"sl": "ls", "deamon": "daemon", "Rust": "rust-blog", "frobnicate": "", "go": ""} {
		if want != "" {
			want = ` (did you mean "` + want + `"?)`
		}
		if got := Suggest(typed, names); got != want {
			t.Errorf("Suggest(%q) = %q, want %q", typed, got, want)
		}
	}
}
