// Follow runs a command for each new entry, beside a daemon or a cron job. It
// keeps its place in a file, and so catches up after a pause.
//
//	follow ROOT STATE sh -c 'notify-send -- "$ENTRY_TITLE"'
//
// The command finds the entry in ENTRY_FEED, ENTRY_TITLE, ENTRY_LINK and
// ENTRY_FILE, and its text on standard input. Nothing from a feed becomes an
// argument. If the command fails, follow ends, and its next start tries again.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/rssd-dev/rssd"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 4 {
		log.Fatal("usage: follow ROOT STATE COMMAND [ARG...]")
	}
	log.Fatal(run(context.Background(), os.Args[1], os.Args[2], os.Args[3:]))
}

func run(ctx context.Context, root, state string, command []string) error {
	root, err := filepath.Abs(root)
	if err != nil {
		return err
	}
	opts := rssd.NewsOptions{StateFile: state, OnDamage: func(err error) { log.Print(err) }}
	return rssd.NewReader(os.DirFS(root)).FollowNews(ctx, opts, func(change rssd.Change) error {
		e := change.After
		if e.Revision > 1 || change.Withdrawal != nil {
			return nil // no new entry
		}
		title := fmt.Sprintf("%.1000s", e.Label()) // the system limits the size of a variable
		cmd := exec.Command(command[0], command[1:]...)
		cmd.Env = append(os.Environ(), "ENTRY_FEED="+e.Feed, "ENTRY_TITLE="+title, "ENTRY_LINK="+e.Link, "ENTRY_FILE="+filepath.Join(root, e.Path))
		cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(e.Body.PlainText()+"\n"), os.Stdout, os.Stderr
		return cmd.Run()
	})
}
