package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/spf13/pflag"

	"github.com/rssd-dev/rssd/cmd/rss/internal/view"
)

func jsonFlag(flags *pflag.FlagSet) *bool { return flags.Bool("json", false, "print JSON") }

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
