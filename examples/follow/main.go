// Follow runs a command for each new entry, beside a daemon or a cron job. It
// notes in a file which entries it has handled, and so catches up after a pause.
//
//	follow ROOT handled.txt sh -c 'notify-send -- "$ENTRY_TITLE"'
//
// The command finds the entry in ENTRY_FEED, ENTRY_TITLE, ENTRY_LINK and
// ENTRY_FILE, and its text on standard input. Nothing from a feed becomes an
// argument. If the command fails, the next scan of the tree tries it again.
package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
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
		log.Fatal("usage: follow ROOT NOTES COMMAND [ARG...]")
	}
	log.Fatal(run(context.Background(), os.Args[1], os.Args[2], os.Args[3:]))
}

func run(ctx context.Context, root, notesFile string, command []string) error {
	reader := rssd.NewReader(os.DirFS(root))
	last, err := reader.LastEvent() // before the first scan, so that nothing falls between
	if err != nil {
		return err
	}
	notes, handled, err := openNotes(notesFile, reader)
	if err != nil {
		return err
	}
	defer notes.Close()

	// An entry is noted after its command: a kill can repeat one, but lose none.
	handle := func(symlink string) error {
		if handled[symlink] {
			return nil
		} else if err := runFor(reader, root, symlink, command); err != nil {
			log.Printf("%s: %v", symlink, err)
			return nil
		}
		handled[symlink] = true
		_, err := fmt.Fprintln(notes, symlink)
		return err
	}
	scan := func() error {
		for stub, err := range reader.List(rssd.Query{OldestFirst: true}) {
			if err != nil {
				log.Print(err)
			} else if err := handle(stub.Symlink()); err != nil {
				return err
			}
		}
		return nil
	}

	if err := scan(); err != nil {
		return err
	}
	for ev, err := range reader.Follow(ctx, last) {
		switch {
		case err != nil:
		case ev.Kind == rssd.DaemonStarted, ev.Seq != last.Seq+1:
			err = scan() // a crash, a full disk or the deletion of var/ may have lost events
		case ev.Kind == rssd.EntryNew:
			err = handle(ev.Data.Path)
		}
		if err != nil {
			return err
		}
		last = ev
	}
	return nil
}

func runFor(reader *rssd.Reader, root, symlink string, command []string) error {
	e, err := reader.Resolve(symlink)
	if err != nil {
		return err
	}
	file, err := filepath.Abs(filepath.Join(root, e.Path))
	if err != nil {
		return err
	}
	cmd := exec.Command(command[0], command[1:]...)
	title := fmt.Sprintf("%.1000s", e.Label()) // the system limits the size of a variable
	cmd.Env = append(os.Environ(), "ENTRY_FEED="+e.Feed, "ENTRY_TITLE="+title, "ENTRY_LINK="+e.Link, "ENTRY_FILE="+file)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(e.Body.PlainText()+"\n"), os.Stdout, os.Stderr
	return cmd.Run()
}

// openNotes opens the list of handled entries for appending, and reads it.
func openNotes(file string, reader *rssd.Reader) (*os.File, map[string]bool, error) {
	text, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) { // the first start: what is stored is not new
		for stub, err := range reader.List(rssd.Query{}) {
			if err != nil {
				return nil, nil, err
			}
			text = fmt.Appendln(text, stub.Symlink())
		}
		err = os.WriteFile(file+".new", text, 0o666)
		if err == nil {
			err = os.Rename(file+".new", file)
		}
	}
	if err != nil {
		return nil, nil, err
	}
	handled := map[string]bool{}
	for symlink := range strings.FieldsSeq(string(text)) {
		handled[symlink] = true
	}
	notes, err := os.OpenFile(file, os.O_WRONLY|os.O_APPEND, 0)
	return notes, handled, err
}
