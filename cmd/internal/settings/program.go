package settings

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"unicode"
)

// A Browser is a program with its arguments, or empty for the system's own. An
// address takes the place of %s or %u, or else becomes the last argument.
type Browser string

// Command returns what opens an address. No shell is involved.
func (b Browser) Command(address string) (*exec.Cmd, error) {
	if err := checkAddress(address); err != nil {
		return nil, err
	}
	return opener(b.words(), address, "name a browser in $BROWSER or in the setting browser")
}

// InTerminal reports whether the browser is one that takes over the terminal.
func (b Browser) InTerminal() bool {
	known := []string{"browsh", "carbonyl", "cha", "elinks", "links", "links2", "lynx", "w3m", "www-browser"}
	return slices.Contains(known, filepath.Base(b.words()[0]))
}

func (b Browser) words() []string {
	if runtime.GOOS == "darwin" {
		return splitWords(string(b), "open")
	}
	return splitWords(string(b), "xdg-open")
}

// firstInstalled picks from $BROWSER, which may list several between colons.
func firstInstalled(list string) Browser {
	if choices := filepath.SplitList(list); len(choices) > 1 {
		for _, choice := range choices {
			if _, err := exec.LookPath(Browser(choice).words()[0]); err == nil {
				return Browser(choice)
			}
		}
	}
	return Browser(list)
}

// A Player is like a [Browser], for sound and video.
type Player string

const defaultPlayer = "mpv"

// A Recording is the address of a sound or a video, and the absolute path of its copy, if it has one.
type Recording struct{ Address, File string }

// argument returns what a program is given: the copy, or else the address.
func (r Recording) argument() (string, error) {
	if r.File != "" {
		return r.File, nil
	}
	return r.Address, checkAddress(r.Address)
}

// Command returns what plays a recording. No shell is involved.
func (p Player) Command(r Recording) (*exec.Cmd, error) {
	argument, err := r.argument()
	if err != nil {
		return nil, err
	}
	return opener(splitWords(string(p), defaultPlayer), argument, "name another in the setting player")
}

// InTerminal reports whether the player is to have the terminal until it ends.
func (p Player) InTerminal() bool { return !strings.HasSuffix(string(p), "&") }

// A Program is what a key runs. Its arguments may hold %u, %e, %t and %T.
type Program string

// A Subject is what the placeholders of a [Program] stand for.
type Subject struct {
	Address, Title, FeedTitle string
	Enclosure                 Recording
}

var placeholder = regexp.MustCompile(`%[uetT]`)

// check refuses the places where a feed's text would be taken for a command.
func (p Program) check() error {
	words := splitWords(string(p), "")
	if words[0] == "" || placeholder.MatchString(words[0]) {
		return errors.New(`want a program after run, as in "run bookmark %u %t"`)
	}
	for _, word := range words[1:] {
		if placeholder.MatchString(word) && strings.ContainsFunc(word, unicode.IsSpace) {
			return fmt.Errorf("%s cannot share quotes with other words, since a shell might be given them: make it an argument of its own", placeholder.FindString(word))
		}
	}
	for _, word := range strings.Fields(quoted.ReplaceAllString(string(p), "_")) {
		if slices.Contains([]string{"|", "||", "&&", ";", "<", ">", ">>"}, word) {
			return fmt.Errorf("run starts no shell, so %s has no meaning: put the command in a script", word)
		}
	}
	return nil
}

// NeedsAddress reports whether the program has %u among its arguments.
func (p Program) NeedsAddress() bool { return strings.Contains(string(p), "%u") }

// Command returns what runs the program for a subject. No shell is involved.
func (p Program) Command(s Subject) (*exec.Cmd, error) {
	if p.NeedsAddress() {
		if err := checkAddress(s.Address); err != nil {
			return nil, err
		}
	}
	enclosure, err := s.Enclosure.argument()
	if err != nil && strings.Contains(string(p), "%e") {
		if enclosure == "" {
			err = fmt.Errorf("%q has no enclosure", s.Title)
		}
		return nil, err
	}
	fill := strings.NewReplacer("%u", s.Address, "%e", enclosure, "%t", s.Title, "%T", s.FeedTitle)
	words := splitWords(string(p), "")
	for i, word := range words {
		words[i] = fill.Replace(word)
		if strings.HasPrefix(words[i], "-") && !strings.HasPrefix(word, "-") {
			words[i] = " " + words[i] // a title must not pass for a flag
		}
	}
	return command(words, "correct its line in [keys]")
}

// InTerminal reports whether the program is to have the terminal until it ends.
func (p Program) InTerminal() bool { return !strings.HasSuffix(string(p), "&") }

// checkAddress is needed as a tree may be anyone's, and an opener would also run
// a file or take a flag.
func checkAddress(address string) error {
	scheme, _, _ := strings.Cut(address, ":")
	if !slices.Contains([]string{"http", "https", "mailto"}, strings.ToLower(scheme)) {
		return fmt.Errorf("will not open %q: it is no web or mail address", address)
	}
	return nil
}

// shellSign matches what would let an address end a word in a shell, or start a command.
var shellSign = regexp.MustCompile("[\\s$`&;|<>()'\"\\\\]")

func opener(words []string, address, advice string) (*exec.Cmd, error) {
	for _, sign := range []string{"%s", "%u"} {
		if i := slices.IndexFunc(words[1:], func(word string) bool { return strings.Contains(word, sign) }); i >= 0 {
			if strings.ContainsFunc(words[i+1], unicode.IsSpace) && shellSign.MatchString(address) {
				return nil, fmt.Errorf("%s shares quotes with other words, so a shell might run this address: make it an argument of its own", sign)
			}
			words[i+1] = strings.Replace(words[i+1], sign, address, 1)
			return command(words, advice)
		}
	}
	return command(append(words, address), advice)
}

func command(words []string, advice string) (*exec.Cmd, error) {
	cmd := exec.Command(words[0], words[1:]...)
	if errors.Is(cmd.Err, exec.ErrNotFound) {
		return nil, fmt.Errorf("cannot find %s: %s", words[0], advice)
	}
	return cmd, cmd.Err
}

var (
	quoted      = regexp.MustCompile(`"([^"]*)"|'([^']*)'`)
	commandWord = regexp.MustCompile(`(?:"[^"]*"|'[^']*'|\S)+`)
)

// splitWords returns a program and its arguments, or the fallback for an empty
// line. Quotes hold a word together, ~/ is the home folder, and a last & is no word.
func splitWords(line, fallback string) []string {
	line = cmp.Or(strings.TrimSpace(strings.TrimSuffix(line, "&")), fallback)
	if _, err := exec.LookPath(fromHome(line)); err == nil || line == "" {
		return []string{fromHome(line)} // its path may have spaces
	}
	words := commandWord.FindAllString(line, -1)
	for i, word := range words {
		words[i] = fromHome(quoted.ReplaceAllString(word, "$1$2"))
	}
	return words
}

func fromHome(word string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(word, "~/") {
		return home + word[1:]
	}
	return word
}
