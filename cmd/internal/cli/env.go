package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/term"

	"github.com/rssd-dev/rssd/internal/home"
)

// An Env is what a running command has of the world.
type Env struct {
	// A write to Stdout that fails makes the command fail, checked or not.
	Stdout, Stderr io.Writer

	program string
	root    string // from --root
}

// Printf prints to standard output. No control character but tab and line end
// gets through, so colour has to be written to Stdout itself.
func (e *Env) Printf(format string, args ...any) {
	io.WriteString(e.Stdout, Safe(fmt.Sprintf(format, args...)))
}

// Warnf prints a message to standard error, after the program's name.
func (e *Env) Warnf(format string, args ...any) {
	fmt.Fprintf(e.Stderr, "%s: %s\n", e.program, Safe(fmt.Sprintf(format, args...)))
}

// RootFlag returns the value of --root, or "".
func (e *Env) RootFlag() string { return e.root }

// Root returns --root, else $RSSD_ROOT, else rssd in the user's data folder.
func (e *Env) Root() (string, error) {
	if root := cmp.Or(e.root, os.Getenv("RSSD_ROOT")); root != "" {
		return home.Expand(root)
	}
	root, err := home.Data("rssd")
	if err != nil {
		return "", errors.New("cannot tell where the root is: give --root, or set RSSD_ROOT or HOME")
	}
	return root, nil
}

// UntilSignal returns a context that ends at SIGINT or SIGTERM. A second signal
// ends the program at once.
func UntilSignal() (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

// A checkedWriter remembers its first error, and writes no more after it.
type checkedWriter struct {
	w   io.Writer
	err error
}

func (c *checkedWriter) Write(p []byte) (n int, err error) {
	if c.err == nil {
		n, c.err = c.w.Write(p)
	}
	return n, c.err
}

// Terminal reports whether w is a terminal, and its width in columns.
func Terminal(w io.Writer) (width int, ok bool) {
	if checked, ok := w.(*checkedWriter); ok {
		w = checked.w
	}
	f, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(f.Fd())) {
		return 0, false
	}
	if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > 0 {
		return width, true
	}
	return 80, true
}

// Color reports whether what is written to w should have colour.
func Color(w io.Writer) bool {
	_, ok := Terminal(w)
	return ok && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}
