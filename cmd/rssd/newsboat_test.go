package main

import (
	"database/sql"
	"fmt"
	"os"
	"regexp"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rssd-dev/rssd"
)

// sql DATABASE FILE runs the statements in a file.
func runSQL(ts *testscript.TestScript, _ bool, args []string) {
	db, err := sql.Open("sqlite", ts.MkAbs(args[0]))
	ts.Check(err)
	defer db.Close()
	_, err = db.Exec(ts.ReadFile(args[1]))
	ts.Check(err)
}

// marked FOLDER prints every entry, and which marks the files in that folder have set.
func marked(ts *testscript.TestScript, _ bool, args []string) {
	reader := rssd.NewReader(os.DirFS(ts.Getenv("RSSD_ROOT")))
	log := ""
	files, _ := os.ReadDir(ts.MkAbs(args[0]))
	for _, file := range files {
		log += ts.ReadFile(args[0] + "/" + file.Name())
	}
	for e, err := range reader.Entries(rssd.Query{}) {
		ts.Check(err)
		stub, _ := rssd.StubOf(&e)
		line := e.Feed + ": " + e.Title
		for _, verb := range []string{"read", "star"} {
			if regexp.MustCompile(" " + verb + " .* " + string(stub.Stem) + "\n").MatchString(log) {
				line += ", " + verb
			}
		}
		if e.LastEdit().Revision > 0 {
			line += ", edited"
		}
		fmt.Fprintln(ts.Stdout(), line)
	}
}

func TestSubscriptionOf(t *testing.T) {
	subs := []rssd.Subscription{
		{Name: "ann", URL: "https://ann:1@a.example/feed"}, {Name: "bob", URL: "https://bob:2@a.example/feed"},
		{Name: "slash", URL: "https://www.b.example/feed/?x=1"}, {Name: "bare", URL: "https://c.example"}, {Name: "moved", URL: "https://old.example/"},
	}
	moved := rssd.FeedInfo{}
	moved.Name, moved.Status.MovedTo = "moved", "https://new.example/feed"
	for address, want := range map[string]string{
		"https://bob:2@a.example/feed": "bob", "http://A.example:80/feed#top": "ann", "filter:~/bin/fix:https://a.example/feed": "ann",
		"http://b.example/feed?x=1": "slash", "https://www.c.example/": "bare", "http://new.example/feed": "moved",
		"https://b.example/feed?x=2": "", "https://a.example/Feed": "", "exec:curl https://a.example/feed": "", "": "",
	} {
		if sub, _ := subscriptionOf(address, subs, []rssd.FeedInfo{moved}); sub.Name != want {
			t.Errorf("%q: got %q, want %q", address, sub.Name, want)
		}
	}
}
