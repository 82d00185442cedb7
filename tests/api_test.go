package tests

import (
	"flag"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// promised lists the packages that hosts may rely on.
var promised = []string{
	"machine", "machine/asm", "machine/check", "machine/cover", "machine/elffile", "machine/event", "machine/fault",
	"machine/floats", "machine/isa", "machine/memory", "machine/trace", "machine/why",
	"starlib", "starlib/builder", "starlib/dtype", "starlib/report",
}

const exportedList = "testdata/exported.txt"

var update = flag.Bool("update", false, "rewrite the list of exported names")

// TestExportedNames holds the promised packages to a list of their names, so that
// adding or dropping one is a decision that shows in a review.
func TestExportedNames(t *testing.T) {
	var names []string
	eachExported(t, func(name string, _ ast.Node, _ *ast.File) { names = append(names, name) })
	slices.Sort(names)
	if *update {
		if err := os.WriteFile(exportedList, []byte(strings.Join(names, "\n")+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	text, err := os.ReadFile(exportedList)
	if err != nil {
		t.Fatal(err)
	}
	listed := strings.Fields(string(text))
	for _, name := range names {
		if !slices.Contains(listed, name) {
			t.Errorf("%s is exported and not listed", name)
		}
	}
	for _, name := range listed {
		if !slices.Contains(names, name) {
			t.Errorf("%s is listed and not exported", name)
		}
	}
	if t.Failed() {
		t.Log("if that is meant, run: go test ./tests -run TestExportedNames -update")
	}
}

func TestPromisedSignaturesNameOnlyPromisedTypes(t *testing.T) {
	eachExported(t, func(name string, signature ast.Node, file *ast.File) {
		if signature == nil {
			return
		}
		for node := range ast.Preorder(signature) {
			selector, ok := node.(*ast.SelectorExpr)
			if !ok {
				continue
			}
			for _, spec := range file.Imports {
				imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module+"/")
				if ours && path.Base(imported) == selector.X.(*ast.Ident).Name && !slices.Contains(promised, imported) {
					t.Errorf("%s names %s.%s", name, imported, selector.Sel)
				}
			}
		}
	})
}

// visitor is given an exported name, the part of its declaration that a host
// has to spell, if there is one, and its file.
type visitor func(name string, signature ast.Node, file *ast.File)

// eachExported visits every exported name of the promised packages.
func eachExported(t *testing.T, visit visitor) {
	for _, pkg := range promised {
		found, err := build.ImportDir(filepath.Join("..", pkg), 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range found.GoFiles {
			file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(found.Dir, name), nil, parser.SkipObjectResolution)
			if err != nil {
				t.Fatal(err)
			}
			for _, decl := range file.Decls {
				visitDecl(decl, func(signature ast.Node, names ...string) {
					if !slices.ContainsFunc(names, func(name string) bool { return !token.IsExported(name) }) {
						visit(pkg+"."+strings.Join(names, "."), signature, file)
					}
				})
			}
		}
	}
}

func visitDecl(decl ast.Decl, declare func(signature ast.Node, names ...string)) {
	if fn, ok := decl.(*ast.FuncDecl); ok {
		if fn.Recv == nil {
			declare(fn.Type, fn.Name.Name)
		} else {
			declare(fn.Type, typeName(fn.Recv.List[0].Type), fn.Name.Name)
		}
		return
	}
	for _, spec := range decl.(*ast.GenDecl).Specs {
		switch spec := spec.(type) {
		case *ast.ValueSpec:
			for _, name := range spec.Names {
				declare(spec.Type, name.Name)
			}
		case *ast.TypeSpec:
			visitType(spec, declare)
		}
	}
}

func visitType(spec *ast.TypeSpec, declare func(signature ast.Node, names ...string)) {
	var members *ast.FieldList
	var signature ast.Node
	switch definition := spec.Type.(type) {
	case *ast.StructType:
		members = definition.Fields
	case *ast.InterfaceType:
		members = definition.Methods
	case *ast.SelectorExpr:
		// A type that is defined from another has none of its methods, and a host
		// never spells the other. An alias is the other.
		if spec.Assign.IsValid() {
			signature = definition
		}
	default:
		signature = definition
	}
	declare(signature, spec.Name.Name)
	if members == nil {
		return
	}
	for _, member := range members.List {
		if member.Names == nil {
			declare(member.Type, spec.Name.Name, typeName(member.Type))
		}
		for _, name := range member.Names {
			declare(member.Type, spec.Name.Name, name.Name)
		}
	}
}

// typeName returns the bare name of a receiver's or an embedded type.
func typeName(expr ast.Expr) string {
	switch expr := expr.(type) {
	case *ast.Ident:
		return expr.Name
	case *ast.StarExpr:
		return typeName(expr.X)
	case *ast.IndexExpr:
		return typeName(expr.X)
	case *ast.SelectorExpr:
		return expr.Sel.Name
	}
	return ""
}
