package rssd

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var updateTestdata = flag.Bool("update", false, "add the names that the manual shows to testdata/api.txt, and this version's tree to testdata/trees")

// The listing has the names that the manual of a release has shown. It is a
// promise, so -update adds to it and takes nothing away.
func TestAPI(t *testing.T) {
	const listing = "testdata/api.txt"
	text, err := os.ReadFile(listing)
	if err != nil {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	exported := exportedAPI(t)
	for _, line := range promised {
		if !slices.Contains(exported, line) {
			t.Errorf("%s promises what is gone or has changed: %s", listing, line)
		}
	}
	if !*updateTestdata || t.Failed() {
		return
	}
	shown := namesInTheManual(t)
	promised = slices.DeleteFunc(exported, func(line string) bool {
		name, _, _ := strings.Cut(line, " ")
		return !shown[path.Ext(name)[1:]] && !slices.Contains(promised, line)
	})
	if err := os.WriteFile(listing, []byte(strings.Join(promised, "\n")+"\n"), 0o666); err != nil {
		t.Fatal(err)
	}
}

// namesInTheManual returns the words that stand in Go blocks or between backticks.
func namesInTheManual(t *testing.T) map[string]bool {
	code, word := regexp.MustCompile("(?s:```go.*?```)|`[^`\n]+`"), regexp.MustCompile(`\w+`)
	pages, _ := filepath.Glob("docs/*.md")
	pages = slices.DeleteFunc(pages, func(page string) bool { return page == "docs/architecture.md" })
	names := map[string]bool{}
	for _, page := range append(pages, "README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range word.FindAllString(strings.Join(code.FindAllString(string(text), -1), " "), -1) {
			names[name] = true
		}
	}
	return names
}

// exportedAPI returns a line for each name in the packages that the manual teaches.
func exportedAPI(t *testing.T) (lines []string) {
	public := []string{module, module + "/entry", module + "/semantic"}
	compiled := map[string]string{}
	for _, line := range goList(t, append([]string{"-export", "-f", "{{.ImportPath}} {{.Export}}"}, public...)...) {
		pkg, file, _ := strings.Cut(line, " ")
		compiled[pkg] = file
	}
	packages := importer.ForCompiler(token.NewFileSet(), "gc", func(pkg string) (io.ReadCloser, error) { return os.Open(compiled[pkg]) })
	for _, name := range public {
		pkg, err := packages.Import(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, member := range pkg.Scope().Names() {
			if token.IsExported(member) {
				lines = append(lines, declarations(path.Base(name)+"."+member, pkg.Scope().Lookup(member))...)
			}
		}
	}
	slices.Sort(lines)
	return lines
}

func declarations(name string, object types.Object) []string {
	switch object := object.(type) {
	case *types.Const:
		if name == "rssd.Version" {
			return []string{name + " const string"}
		}
		return []string{fmt.Sprintf("%s const %s = %s", name, spell(object.Type()), object.Val().ExactString())}
	case *types.Var:
		return []string{name + " var " + spell(object.Type())}
	case *types.Func:
		return []string{name + " " + spell(object.Type())}
	}

	var lines []string
	switch kind := object.Type().Underlying().(type) {
	case *types.Struct:
		lines = append(lines, name+" type struct")
		for field := range kind.Fields() {
			if role := map[bool]string{false: "field", true: "embedded"}[field.Embedded()]; field.Exported() {
				lines = append(lines, fmt.Sprintf("%s.%s %s %s", name, field.Name(), role, spell(field.Type())))
			}
		}
	case *types.Interface: // on one line, since a new method breaks those who implement it
		var methods []string
		for method := range kind.Methods() {
			methods = append(methods, method.Name()+strings.TrimPrefix(spell(method.Type()), "func"))
		}
		return []string{fmt.Sprintf("%s type interface{ %s }", name, strings.Join(methods, "; "))}
	default:
		lines = append(lines, name+" type "+spell(kind))
	}
	onValue := types.NewMethodSet(object.Type())
	for selection := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
		method, role := selection.Obj(), "method"
		if onValue.Lookup(method.Pkg(), method.Name()) == nil {
			role = "pointer method"
		}
		if method.Exported() {
			lines = append(lines, fmt.Sprintf("%s.%s %s %s", name, method.Name(), role, spell(method.Type())))
		}
	}
	return lines
}

// spell writes a type without the names of its parameters, which may change.
func spell(t types.Type) string {
	unnamed := func(tuple *types.Tuple) *types.Tuple {
		var vars []*types.Var
		for v := range tuple.Variables() {
			vars = append(vars, types.NewParam(token.NoPos, nil, "", v.Type()))
		}
		return types.NewTuple(vars...)
	}
	if f, ok := t.(*types.Signature); ok {
		t = types.NewSignatureType(nil, nil, nil, unnamed(f.Params()), unnamed(f.Results()), f.Variadic())
	}
	return types.TypeString(t, (*types.Package).Name)
}
