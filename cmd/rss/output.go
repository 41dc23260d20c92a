package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"unicode"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/rssd-dev/rssd/cmd/internal/cli"
	"github.com/rssd-dev/rssd/cmd/rss/internal/view"
)

func jsonFlag(flags *pflag.FlagSet) *bool { return flags.Bool("json", false, "print JSON") }

// A formatChoice is the value of --format.
type formatChoice struct {
	name  string
	known []string
}

// formatFlag adds --format, whose default is the first of the known formats.
func formatFlag(flags *pflag.FlagSet, known ...string) *formatChoice {
	f := &formatChoice{known: known}
	flags.StringVarP(&f.name, "format", "f", known[0], "print it as `"+strings.Join(known, "|")+"`")
	return f
}

var formatSynonyms = map[string]string{"md": "markdown", "txt": "text", "plain": "text", "htm": "html"}

// checked returns an action that first refuses an unknown format.
func (f *formatChoice) checked(action cli.Action) cli.Action {
	return func(env *cli.Env, args []string) error {
		typed := f.name
		f.name = strings.ToLower(typed)
		f.name = cmp.Or(formatSynonyms[f.name], f.name)
		if !slices.Contains(f.known, f.name) {
			return cli.Usagef("--format %q is not one of %s", typed, strings.Join(f.known, ", "))
		}
		return action(env, args)
	}
}

func (s *session) print(text string) error {
	_, err := io.WriteString(s.out, text)
	return err
}

func (s *session) printLines(lines []string) error {
	return s.print(strings.Join(append(lines, ""), "\n"))
}

func (s *session) table(right ...int) *view.Table {
	return &view.Table{Out: s.out, Width: s.columns, Right: right}
}

// headed gives a table its header, on a terminal.
func (s *session) headed(table *view.Table, header ...string) *view.Table {
	for i, name := range header {
		header[i] = s.look.Paint(view.Faint, name)
	}
	if s.columns > 0 {
		table.Add(header)
	}
	return table
}

func (s *session) printJSON(v any) error { return s.print(indentedJSON(v, "") + "\n") }

// A jsonArray is printed an element at a time, since it can be a whole archive.
type jsonArray struct {
	s      *session
	opened bool
}

func (a *jsonArray) add(v any) error {
	lead := ",\n  "
	if !a.opened {
		lead, a.opened = "[\n  ", true
	}
	return a.s.print(lead + indentedJSON(v, "  "))
}

func (a *jsonArray) close() error {
	if !a.opened {
		return a.s.print("[]\n")
	}
	return a.s.print("\n]\n")
}

func indentedJSON(v any, prefix string) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(prefix, "  ")
	encoder.Encode(v) // strings, numbers and booleans cannot fail
	return escapeControls(strings.TrimSuffix(text.String(), "\n"), `\u%04x`)
}

// escapeControls spells out the control characters that JSON and XML let
// stand, so that a terminal does not obey them and a program still gets them.
func escapeControls(text, format string) string {
	isControl := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
	if !strings.ContainsFunc(text, isControl) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if isControl(r) {
			fmt.Fprintf(&out, format, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// printXML prints a document. Line ends of CR LF mean the same to XML as LF.
func (s *session) printXML(doc string) error {
	return s.print(escapeControls(strings.ReplaceAll(doc, "\r\n", "\n"), "&#x%X;"))
}

// A pager holds output back until it is known to be longer than the screen,
// and only then starts the user's pager.
type pager struct {
	terminal io.Writer
	rows     int
	command  string

	held bytes.Buffer
	out  io.Writer // nil while output is held
	wait func()
}

func newPager(terminal io.Writer) *pager {
	p := &pager{terminal: terminal, command: "less", wait: func() {}}
	for _, variable := range []string{"PAGER", "RSS_PAGER"} {
		if command, set := os.LookupEnv(variable); set {
			p.command = strings.TrimSpace(command)
		}
	}
	_, p.rows, _ = term.GetSize(int(os.Stdout.Fd()))
	if p.rows == 0 || os.Getenv("TERM") == "dumb" {
		p.out = terminal
	}
	return p
}

func (p *pager) Write(text []byte) (int, error) {
	if p.out != nil {
		return p.out.Write(text)
	}
	p.held.Write(text)
	if bytes.Count(p.held.Bytes(), []byte("\n")) < p.rows {
		return len(text), nil
	}
	p.out = cmp.Or(p.start(), p.terminal)
	_, err := p.held.WriteTo(p.out)
	return len(text), err
}

// start returns the input of the pager, or nil if there is none to run.
func (p *pager) start() io.Writer {
	if isMissing(p.command) {
		return nil
	}
	cmd := exec.Command("sh", "-c", p.command) // as git and man read $PAGER
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.Env = append(os.Environ(), "LESS="+cmp.Or(os.Getenv("LESS"), "FX")+" -R") // -R lets colour through
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil
	}
	if err := cmd.Start(); err != nil {
		return nil
	}
	p.wait = sync.OnceFunc(func() {
		in.Close()
		cmd.Wait()
	})
	// The pager outlives a ^C, and the shell must not get the terminal before it ends.
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	go func() {
		<-interrupts
		p.wait()
		os.Exit(128 + int(syscall.SIGINT))
	}()
	return in
}

// isMissing reports whether a command line is sure to run nothing. One that starts
// with syntax, such as a quote or an assignment, is left for the shell to judge.
func isMissing(command string) bool {
	words := strings.Fields(command)
	if len(words) == 0 {
		return true
	}
	isName := regexp.MustCompile(`^[\pL\pN_./+-]+$`).MatchString(words[0])
	return isName && exec.Command("sh", "-c", `command -v "$0"`, words[0]).Run() != nil
}

// Close writes what was held, or waits for the user to leave the pager.
func (p *pager) Close() error {
	p.wait()
	if p.out != nil {
		return nil
	}
	_, err := p.held.WriteTo(p.terminal)
	return err
}
