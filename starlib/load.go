package starlib

import (
	"bytes"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"example.com/lxsh/internal/suggest"
	"example.com/lxsh/scripts"
	"example.com/lxsh/starlib/internal/bind"
)

// loader finds, compiles and runs the files of one interpreter.
type loader struct {
	options     *Options
	predeclared starlark.StringDict
	sources     map[string]string // the text of all that has run, by name
	modules     map[string]module // by identity
	running     []string          // the names of the files under way, outermost first
}

type module struct {
	name    string
	exports starlark.StringDict
}

func newLoader(options *Options, predeclared starlark.StringDict) *loader {
	return &loader{options: options, predeclared: predeclared, sources: map[string]string{}, modules: map[string]module{}}
}

// load serves a load statement. A module runs once, on the loading thread, so
// that a backtrace leads through the load.
func (l *loader) load(thread *starlark.Thread, name string) (starlark.StringDict, error) {
	name = relativeTo(thread.CallFrame(0).Pos.Filename(), name)
	id := l.identity(name)
	if done, ok := l.modules[id]; ok {
		return done.exports, nil
	}
	if i := slices.IndexFunc(l.running, func(n string) bool { return l.identity(n) == id }); i >= 0 {
		return nil, fmt.Errorf("load cycle: %s -> %s", strings.Join(l.running[i:], " -> "), name)
	}
	if len(l.running) > maxLoadDepth {
		return nil, fmt.Errorf("loads are nested deeper than the limit of %d", maxLoadDepth)
	}
	text, err := l.read(name)
	if err != nil {
		return nil, err
	}
	globals := newNamespace(l.predeclared)
	if err := l.run(thread, name, text, globals); err != nil {
		return nil, err
	}
	l.modules[id] = module{name, globals.exports()}
	return l.modules[id].exports, nil
}

func (l *loader) run(thread *starlark.Thread, name, text string, globals *namespace) error {
	l.sources[name] = text
	code, err := l.options.Cache.compile(name, text, globals.has)
	if err != nil {
		return err
	}
	return l.runCompiled(thread, name, code, globals)
}

func (l *loader) runCompiled(thread *starlark.Thread, name string, code *compiled, globals *namespace) error {
	l.running = append(l.running, name)
	defer func() { l.running = l.running[:len(l.running)-1] }()
	return globals.run(thread, code)
}

// forgetIfEdited makes the next load run its module again if any that has
// been loaded has changed since.
func (l *loader) forgetIfEdited() {
	for _, m := range l.modules {
		if text, err := l.read(m.name); err != nil || text != l.sources[m.name] {
			clear(l.modules)
		}
	}
}

// relativeTo returns the full name of the module that the file from loads.
func relativeTo(from, name string) string {
	switch {
	case strings.HasPrefix(name, "@"), filepath.IsAbs(name):
		return name
	case inLibrary(from):
		return scripts.LibraryPrefix + path.Clean(name)
	}
	return filepath.Join(filepath.Dir(from), name)
}

// identity is the same for all the names of one file.
func (l *loader) identity(name string) string {
	if l.options.Load != nil || strings.HasPrefix(name, "@") {
		return name
	}
	id, err := l.options.host().Path(name)
	if err == nil {
		id, err = filepath.Abs(id)
	}
	if err == nil {
		id, err = filepath.EvalSymlinks(id)
	}
	if err != nil {
		return name // reading it will say what is wrong
	}
	return id
}

func (l *loader) read(name string) (string, error) {
	if inLibrary(name) {
		if text, ok := scripts.Module(name); ok {
			return text, nil
		}
		return "", fmt.Errorf("the library has no such module%s", libraryHint(name))
	}
	if l.options.Load != nil {
		data, err := l.options.Load(name)
		if err != nil {
			return "", err
		}
		return bind.ReadSource(name, bytes.NewReader(data))
	}
	text, err := l.options.host().ReadSource(name)
	if err != nil {
		return "", fmt.Errorf("%w%s", err, libraryHint(name))
	}
	return text, nil
}

func inLibrary(name string) bool { return strings.HasPrefix(name, scripts.LibraryPrefix) }

// libraryHint names the built-in module that a missing file may have meant.
func libraryHint(name string) string {
	stem := func(name string) string { return strings.TrimSuffix(path.Base(name), ".star") }
	var stems []string
	for _, module := range scripts.Modules() {
		stems = append(stems, stem(module))
	}
	switch near := suggest.Nearest(stem(name), stems); {
	case near != "":
		return fmt.Sprintf(" (did you mean %s%s.star?)", scripts.LibraryPrefix, near)
	case strings.HasPrefix(name, "@"):
		return " (lxsh help library lists the modules)"
	}
	return ""
}
