package rssd

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"regexp"
	"strings"
	"testing"
)

const module = "github.com/rssd-dev/rssd"

// importRules say what the files of some folders may not use: an import's path,
// or a name such as time.Now. All but the rule are regular expressions.
var importRules = []struct{ rule, folders, mayNotUse, except string }{
	{
		"pure packages do no I/O, and have no clock or randomness",
		`entry|identity|schedule|semantic|internal/(article|audit|dom|feed|feedlist|htmlcost|page|query|search|stemkey|transcode|urlkey|when|withdrawal|xmltext)`,
		`os(/.*)?|io/fs|net|syscall|(math|crypto)/rand.*|golang.org/x/sys.*|http\.(Get|Head|Post.*|Client|Default.*)|` +
			`time\.(Now|Since|Until|Sleep|After.*|Tick|NewTi.*|Local|LoadLocation)|` +
			`storefs\.(Dir|FS|Lock)|` + module + `(/internal/(cache|eventlog|fetch))?`, "",
	},
	{
		"commands reach a tree through the public packages only",
		`cmd/.*`,
		module + `/internal/.*`, module + `/internal/(home|when)`,
	},
	{
		"examples use the public packages only",
		`examples/.*`,
		module + `/internal/.*`, "",
	},
	{
		"front ends leave the names on disk to the root package",
		`(cmd|examples)/.*`,
		module + `/storefs`, "",
	},
	{
		"the library never prints, exits, reads flags or handles signals",
		`\.|entry|identity|schedule|semantic|storefs|internal/.*`,
		`flag|github.com/spf13/pflag|log|slog\.(Debug|Info|Warn|Error|Log|LogAttrs|With|Default|Set.*)(Context)?|os/signal|os\.(Exit|Args|Std(in|out|err))|fmt\.Print.*|` + module + `/(cmd|examples)/.*`, "",
	},
}

func TestImportRules(t *testing.T) {
	whole := func(pattern string) *regexp.Regexp { return regexp.MustCompile("^(" + pattern + ")$") }
	uses := usesByFile(t)
	for _, r := range importRules {
		folders, forbidden, excepted, files := whole(r.folders), whole(r.mayNotUse), whole(r.except), 0
		for file, used := range uses {
			// The one is a program, and the other writes trees for tests.
			if dir := path.Dir(file); !folders.MatchString(dir) || dir == "internal/bench" || dir == "cmd/rss/internal/treetest" {
				continue
			}
			files++
			for _, name := range used {
				if forbidden.MatchString(name) && !excepted.MatchString(name) {
					t.Errorf("%s uses %s, but %s", file, name, r.rule)
				}
			}
		}
		if files == 0 {
			t.Errorf("no file is held to the rule that %s", r.rule)
		}
	}

	terminal := regexp.MustCompile(`charm\.land|charmbracelet|golang.org/x/term|muesli|terminfo|pflag`)
	for _, linked := range goList(t, "-deps", ".") {
		if terminal.MatchString(linked) {
			t.Errorf("a program that embeds rssd would link %s", linked)
		}
	}
	for _, linked := range goList(t, "-deps", ".", "./cmd/rss") {
		if strings.Contains(linked, "sqlite") {
			t.Errorf("%s is linked into more than the program rssd", linked)
		}
	}
}

// usesByFile returns the imports and qualified names of each file but the tests.
func usesByFile(t *testing.T) map[string][]string {
	uses := map[string][]string{}
	err := fs.WalkDir(os.DirFS("."), ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() && name != "." && (strings.HasPrefix(d.Name(), ".") || d.Name() == "node_modules") {
			return fs.SkipDir
		}
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.ImportSpec:
				uses[name] = append(uses[name], strings.Trim(node.Path.Value, `"`))
			case *ast.SelectorExpr:
				if pkg, ok := node.X.(*ast.Ident); ok {
					uses[name] = append(uses[name], pkg.Name+"."+node.Sel.Name)
				}
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return uses
}

// goList returns the lines that "go list" prints.
func goList(t *testing.T, args ...string) []string {
	list := exec.Command("go", append([]string{"list", "-buildvcs=false"}, args...)...)
	list.Stderr = t.Output()
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}
