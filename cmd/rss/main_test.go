package main

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rssd-dev/rssd/cmd/rss/internal/treetest"
	"github.com/rssd-dev/rssd/entry"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"rss": main}) }

// TestScripts runs testdata/*.txtar, each on its own copy of [treetest.Sample].
// There, "post FEED DAY TITLE HTML" adds an entry, with Go's escapes in the
// title, "late FEED DAY ARRIVAL" adds one that was stored after its day,
// "revise REF DAY REASON HTML" adds a revision, and "status N ARGS" runs rss and
// checks its exit status.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		UpdateScripts:       os.Getenv("UPDATE") != "",
		Setup: func(env *testscript.Env) error {
			env.Values["tree"] = treetest.Sample(t, filepath.Join(env.WorkDir, "root"))
			env.Setenv("RSSD_ROOT", filepath.Join(env.WorkDir, "root"))
			env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("TZ", "UTC")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"post": post, "late": late, "revise": revise, "withdraw": withdraw, "status": status},
	})
}

func post(ts *testscript.TestScript, _ bool, args []string) {
	tree := ts.Value("tree").(treetest.Tree)
	day, err := strconv.Atoi(args[1])
	ts.Check(err)
	title, err := strconv.Unquote(`"` + args[2] + `"`)
	ts.Check(err)
	tree.Put(tree.Post(args[0], day, title, args[3]))
}

func late(ts *testscript.TestScript, _ bool, args []string) {
	tree := ts.Value("tree").(treetest.Tree)
	day, err := strconv.Atoi(args[1])
	ts.Check(err)
	arrival, err := strconv.Atoi(args[2])
	ts.Check(err)
	e := tree.Post(args[0], day, "Late", "")
	e.FirstSeen = treetest.Day(arrival)
	tree.Put(e)
}

func revise(ts *testscript.TestScript, _ bool, args []string) {
	day, err := strconv.Atoi(args[1])
	ts.Check(err)
	ts.Value("tree").(treetest.Tree).Revise(args[0], day, entry.Reason(args[2]), args[3])
}

func withdraw(ts *testscript.TestScript, _ bool, args []string) {
	day, err := strconv.Atoi(args[1])
	ts.Check(err)
	ts.Check(ts.Value("tree").(treetest.Tree).Withdraw(args[0], day))
}

func status(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	if exit, ok := ts.Exec("rss", args[1:]...).(interface{ ExitCode() int }); ok {
		got = exit.ExitCode()
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("rss ended with status %d", got)
	}
}
