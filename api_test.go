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
	"slices"
	"strings"
	"testing"
)

var updateTestdata = flag.Bool("update", false, "add new names to testdata/api.txt, and this version's tree to testdata/trees")

// The listing is a promise, so -update adds to it and takes nothing away.
func TestAPI(t *testing.T) {
	const listing = "testdata/api.txt"
	text, err := os.ReadFile(listing)
	if err != nil && !*updateTestdata {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	exported := exportedAPI(t)
	for _, line := range promised {
		if !slices.Contains(exported, line) {
			t.Errorf("%s promises what is gone or has changed: %s", listing, line)
		}
	}
	for _, line := range exported {
		if !slices.Contains(promised, line) && !*updateTestdata {
			t.Errorf("new, so add it with go test -run API -update: %s", line)
		}
	}
	if *updateTestdata && !t.Failed() {
		if err := os.WriteFile(listing, []byte(strings.Join(exported, "\n")+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

// exportedAPI returns a line for each name that a public package exports.
func exportedAPI(t *testing.T) (lines []string) {
	var public []string
	for _, line := range goList(t, "-f", `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}`, "./...") {
		if line != "" && !strings.Contains(line+"/", "/internal/") {
			public = append(public, line)
		}
	}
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
