package objects

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/elffile"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/internal/bind"
	"example.com/lxsh/starlib/internal/display"
	"example.com/lxsh/starlib/internal/positions"
)

// program is what asm returns.
type program struct {
	bind.Object
	*positions.Source
}

func (p program) String() string                           { return strings.TrimSuffix(asm.Print(p.Program), "\n") }
func (program) Type() string                               { return programClass.Name }
func (p program) Attr(name string) (starlark.Value, error) { return programClass.Attr(p, name) }
func (program) AttrNames() []string                        { return programClass.AttrNames() }

// CompareSameType makes programs equal that print the same.
func (p program) CompareSameType(op syntax.Token, y starlark.Value, _ int) (bool, error) {
	if op != syntax.EQL && op != syntax.NEQ {
		return false, fmt.Errorf("programs cannot be compared with %s", op)
	}
	return (p.String() == y.String()) == (op == syntax.EQL), nil
}

var programClass = bind.Class[program]{
	Doc: bind.Doc{Name: "program", Text: "Assembled text: headers, bodies or both. `str(p)` assembles to the same program, and programs that print the same are equal."},
	Members: []bind.Member[program]{
		{Call: program.body, Doc: bind.Doc{
			Name: "body", Params: "(label=None)",
			Text:    "Returns a body to run as a block, entered at a label, or in a compiled program at a C++ function. A program with one body needs no label.",
			Example: "p = asm(\".first: v.rdadd lc0.uh, ->ro0.d\\n.second: bstop\")\nassert.eq(m.vpar(p.body(\".second\"), lb=9, results=[\"a0\"]).results, [0])",
		}},
		field("labels", "The labels in its bodies, sorted.", program.labels),
		field("symbols", "A dict from each of its names, in code and data, to its address.", program.symbols),
		field("headers", "Its headers, each as one line of text.", func(p program) starlark.Value {
			return bind.FrozenList(p.Program.Headers, func(h *isa.Header) starlark.Value { return str(h.String()) })
		}),
		field("source", "The text as it was written, in which line numbers count.", func(p program) starlark.Value { return str(p.Program.Source) }),
		field("file", "The file that it was read from, or None.", func(p program) starlark.Value { return textOrNone(p.Program.Name) }),
	},
}

func asmGlobal(host *bind.Host) bind.Global {
	doc := bind.Doc{
		Name: "asm", Params: "(text=None, file=None)",
		Text:    "Assembles a text or a file, and returns the program. A file is looked for in the working directory and beside the script; two that differ are an error.",
		Example: "p = asm(\"v.addi lc0.uh, 1, ->vt.w\")\nassert.eq(asm(str(p)), p)",
	}
	return bind.Global{Doc: doc, Call: func(c *bind.Call) (starlark.Value, error) {
		var text, file starlark.Value
		if err := c.Unpack("text??", &text, "file??", &file); err != nil {
			return nil, err
		}
		if (text == nil) == (file == nil) {
			return nil, c.Errorf(`give either a text or a file, as in asm("bstop") or asm(file="k.s")`)
		}
		if file != nil {
			return assembleFile(c, host, file)
		}
		source, err := toSource(c, text, nil)
		return program{Source: source}, err
	}}
}

func assembleFile(c *bind.Call, host *bind.Host, file starlark.Value) (starlark.Value, error) {
	given, ok := file.(starlark.String)
	if !ok || given == "" {
		return nil, c.Errorf("file: got %s, want the name of a file", file)
	}
	name, text, err := readProgramFile(c, string(given), host.ReadSource)
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	if elffile.Is([]byte(text)) {
		return nil, c.Errorf("%s is an ELF file, not assembly: write read_elf(%s)", name, given)
	}
	source := positions.OfFile(name)
	source.Program, err = asm.Assemble(name, text)
	return program{Source: source}, source.Explain(err)
}

// readProgramFile reads a file from the working directory or from beside the
// script, since a script that comes with its program must run from any folder.
// It returns the name under which it found the file. Two different files are
// refused, because a stale one would otherwise win unnoticed.
func readProgramFile(c *bind.Call, name string, read func(name string) (string, error)) (found, content string, err error) {
	content, err = read(name)
	beside := filepath.Join(filepath.Dir(positions.OfCall(c.Thread).Call().Filename()), name)
	if filepath.IsAbs(name) || beside == filepath.Clean(name) {
		return name, content, err
	}
	other, otherErr := read(beside)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return beside, other, otherErr
	case err == nil && otherErr == nil && other != content:
		return "", "", fmt.Errorf("%s is both in the working directory and beside the script, as %s, and the two differ: write here(%[1]q) or an absolute path", name, beside)
	}
	return name, content, err
}

// toSource returns the assembly of an argument that is text or a program. The
// cache may be nil.
func toSource(c *bind.Call, v starlark.Value, cache *programCache) (*positions.Source, error) {
	switch v := v.(type) {
	case program:
		return v.Source, nil
	case starlark.String:
		if call := callThatReads(string(v)); call != "" {
			return nil, c.Errorf("%s looks like the name of a file, not like assembly: write %s", v, call)
		}
		source := positions.OfText(c.Thread, string(v))
		var err error
		source.Program, err = cache.assemble(string(v))
		return source, source.Explain(err)
	}
	return nil, c.Errorf("got %s, want assembly text or a program", v.Type())
}

// callThatReads returns the call that reads a program from a file, if a text
// looks like the name of one, and otherwise "".
func callThatReads(text string) string {
	if strings.ContainsAny(text, " \t\n") {
		return ""
	}
	switch strings.ToLower(filepath.Ext(text)) {
	case ".elf":
		return fmt.Sprintf("read_elf(%q)", text)
	case ".s", ".asm", ".diss", ".dis", ".lst":
		return fmt.Sprintf("asm(file=%q)", text)
	}
	return ""
}

// programCache saves assembling a text again each time it is run, and lets the
// machine find what it has decoded. It starts afresh when it is full.
type programCache struct {
	programs map[string]*isa.Program
	bytes    int
}

const (
	maxCachedPrograms = 256
	maxCachedBytes    = 1 << 20
)

func (pc *programCache) assemble(text string) (*isa.Program, error) {
	if pc == nil {
		return asm.Assemble("", text)
	}
	if p := pc.programs[text]; p != nil {
		return p, nil
	}
	p, err := asm.Assemble("", text)
	if err != nil {
		return nil, err
	}
	if pc.programs == nil || len(pc.programs) == maxCachedPrograms || pc.bytes+len(text) > maxCachedBytes {
		*pc = programCache{programs: map[string]*isa.Program{}}
	}
	pc.programs[text] = p
	pc.bytes += len(text)
	return p, nil
}

func (p program) labels() starlark.Value {
	var labels []string
	for _, b := range p.Program.Bodies {
		labels = slices.AppendSeq(labels, maps.Keys(b.Labels))
	}
	slices.Sort(labels)
	return bind.FrozenList(labels, str)
}

func (p program) symbols() starlark.Value {
	dict := starlark.NewDict(len(p.Program.Symbols))
	for _, symbol := range p.Program.Symbols {
		addr, _ := p.Program.AddressOf(symbol.Name) // Of several with one name, the first counts.
		setKey(dict, str(symbol.Name), unsigned(addr))
	}
	dict.Freeze()
	return dict
}

func (p program) body(c *bind.Call) (starlark.Value, error) {
	var label string
	if err := c.Unpack("label??", &label); err != nil {
		return nil, err
	}
	entry, err := machine.FindBody(p.Program, label)
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	return body{source: p.Source, entry: entry}, nil
}

// body is a place where a block enters a program.
type body struct {
	bind.Object
	source *positions.Source
	entry  isa.Entry
}

func (b body) String() string                           { return display.Body(b.entry.Body, b.first().Line) }
func (body) Type() string                               { return bodyClass.Name }
func (b body) Attr(name string) (starlark.Value, error) { return bodyClass.Attr(b, name) }
func (body) AttrNames() []string                        { return bodyClass.AttrNames() }
func (b body) first() *isa.Instruction                  { return &b.entry.Body.Instructions[b.entry.Start] }

var bodyClass = bind.Class[body]{
	Doc: bind.Doc{Name: "body", Text: "One body of a program, and the place where a block enters it. It prints as a listing with line numbers."},
	Members: []bind.Member[body]{
		field("program", "The program that it is part of.", func(b body) starlark.Value { return program{Source: b.source} }),
		field("line", "The line of the first instruction to run.", func(b body) starlark.Value { return lineOrNone(b.first().Line) }),
	},
}
