package starlib

import (
	"context"
	"strings"
	"sync"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"example.com/lxsh/internal/tooling"
)

// splitFile is a test file, compiled so that a load for one test need not define
// all the others, which would take time that grows with the square of their
// number. It serves the files that a sharedSuite cannot.
type splitFile struct {
	text string
	// tests holds each definition whose absence no other code can notice.
	tests map[string]func() (*compiled, error)
	// rest is the file without those.
	rest *compiled
}

func (in commandSession) LoadForTest(ctx context.Context, file string, test tooling.Test) (tooling.Suite, error) {
	split, err := in.loader.split(file)
	if err != nil {
		return in.LoadTests(ctx, file) // It will say what is wrong, and where.
	}
	err = in.run(ctx, func(thread *starlark.Thread) error {
		in.loader.sources[file] = split.text
		if err := in.loader.runCompiled(thread, file, split.rest, in.globals); err != nil {
			return err
		}
		compileTest, isApart := split.tests[test.Name]
		if !isApart {
			return nil
		}
		definition, err := compileTest()
		if err != nil {
			return err
		}
		return in.globals.run(thread, definition)
	})
	if err != nil {
		return nil, err
	}
	s, err := in.gatherSuite(file)
	if err != nil {
		return nil, err
	}
	return s, nil
}

// split reads a file only once for all who share the cache, since even reading
// it for each test would be quadratic.
func (l *loader) split(name string) (*splitFile, error) {
	result := sync.OnceValues(func() (*splitFile, error) {
		text, err := l.read(name)
		if err != nil {
			return nil, err
		}
		return splitTests(name, text)
	})
	if cache := l.options.Cache; cache != nil {
		first, _ := cache.splitFiles.LoadOrStore(name, result)
		result = first.(func() (*splitFile, error))
	}
	return result()
}

func splitTests(name, text string) (*splitFile, error) {
	if err := reserveToCompile(name, text); err != nil {
		return nil, err
	}
	file, err := parse(name, text)
	if err != nil {
		return nil, err
	}
	mentions := map[string]int{}
	syntax.Walk(file, func(node syntax.Node) bool {
		if id, ok := node.(*syntax.Ident); ok {
			mentions[id.Name]++
		}
		return true
	})

	// The whole file was checked for undefined names when its tests were listed.
	compilePart := func(stmts ...syntax.Stmt) (*compiled, error) {
		return compile(&syntax.File{Path: name, Stmts: stmts, Options: file.Options}, func(string) bool { return true })
	}
	split := &splitFile{text: text, tests: map[string]func() (*compiled, error){}}
	var rest []syntax.Stmt
	for _, stmt := range file.Stmts {
		// A parameter may have a default, which runs when the function is defined.
		def, isDef := stmt.(*syntax.DefStmt)
		if isDef && strings.HasPrefix(def.Name.Name, testPrefix) && mentions[def.Name.Name] == 1 && len(def.Params) == 0 {
			split.tests[def.Name.Name] = sync.OnceValues(func() (*compiled, error) { return compilePart(def) })
		} else {
			rest = append(rest, stmt)
		}
	}
	split.rest, err = compilePart(rest...)
	return split, err
}
