package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.starlark.net/starlark"

	"example.com/lxsh/internal/tooling"
	"example.com/lxsh/starlib"
)

// TestDocs runs the fenced blocks of the README and docs/, by their language:
//
//	python   a script that must succeed
//	pycon    a REPL transcript, whose output must match
//	asm      text that must assemble
//	console  a shell transcript, whose output must match
//
// A page's blocks share globals and a scratch folder. One with file=NAME after
// its language is written there, and not run. In a transcript's output, the
// line "..." stands for any lines.
func TestDocs(t *testing.T) {
	pages, _ := filepath.Glob("../docs/*.md") // fails only for a bad pattern
	readme, _ := filepath.Glob("../README.md")
	for _, path := range append(readme, pages...) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			p := &page{t: t, name: filepath.Base(path), shell: newShell(t, nil)}
			p.interpreter = starlib.New(starlib.Options{Output: &p.output, Dir: p.shell.dir})
			for _, b := range fencedBlocks(string(text)) {
				p.run(b)
			}
		})
	}
}

type block struct {
	line       int // of the opening fence
	info, text string
}

func fencedBlocks(markdown string) []block {
	var blocks []block
	open, margin := false, ""
	for i, line := range strings.Split(markdown, "\n") {
		before, info, fence := strings.Cut(line, "```")
		switch {
		case fence && strings.TrimSpace(before) == "":
			if open = !open; open {
				blocks, margin = append(blocks, block{line: i + 1, info: strings.TrimSpace(info)}), before
			}
		case open:
			blocks[len(blocks)-1].text += strings.TrimPrefix(line, margin) + "\n"
		}
	}
	return blocks
}

type page struct {
	t           *testing.T
	name        string
	shell       *shell
	interpreter *starlib.Interpreter
	output      strings.Builder
}

func (p *page) run(b block) {
	var err error
	switch _, file, isFile := strings.Cut(b.info, " file="); {
	case isFile:
		p.shell.write(file, b.text)
	case b.info == "python":
		// The blank lines make an error's line the page's own.
		err = p.interpreter.RunSource(p.t.Context(), p.name, strings.NewReader(strings.Repeat("\n", b.line)+b.text))
	case b.info == "asm":
		err = starlib.New(starlib.Options{Args: []string{b.text}}).RunSource(p.t.Context(), p.name, strings.NewReader("asm(argv[0])"))
	case b.info == "pycon":
		p.replay(b, ">>> ", "... ", p.enter)
	case b.info == "console":
		p.replay(b, "$ ", "> ", func(line string) string { return p.shell.script("exec 2>&1\n" + line).stdout })
	}
	if err != nil {
		p.t.Errorf("%s:%d: %v", p.name, b.line, err)
	}
}

// replay gives do each input of a transcript, and checks what comes back. A bare
// "..." is an empty line of input only while that input is not yet whole.
func (p *page) replay(b block, prompt, more string, do func(input string) string) {
	rest := lines(b.text)
	for len(rest) > 0 {
		at := b.line + 1 + len(lines(b.text)) - len(rest)
		input, ok := strings.CutPrefix(rest[0]+" ", prompt)
		if !ok {
			p.t.Fatalf("%s:%d: a transcript starts with %q", p.name, at, prompt)
		}
		input, rest = strings.TrimSuffix(input, " ")+"\n", rest[1:]
		for ; len(rest) > 0; rest = rest[1:] {
			if line, ok := strings.CutPrefix(rest[0], more); ok {
				input += line + "\n"
			} else if rest[0] == strings.TrimSpace(more) && awaitsMore(input) {
				input += "\n"
			} else {
				break
			}
		}
		want := ""
		for ; len(rest) > 0 && !strings.HasPrefix(rest[0]+" ", prompt); rest = rest[1:] {
			want += rest[0] + "\n"
		}
		if got := do(input); !matches(got, want) {
			p.t.Errorf("%s:%d: %s--- got:\n%s--- want:\n%s", p.name, at, input, got, want)
		}
	}
}

func awaitsMore(entry string) bool {
	state := tooling.ScanEntry(entry)
	return state == tooling.EntryOpen || state == tooling.EntryInBlock && !strings.HasSuffix(entry, "\n\n")
}

// enter returns what the REPL prints for an entry, on a terminal so large that
// nothing is folded.
func (p *page) enter(entry string) string {
	p.output.Reset()
	show := func(v starlark.Value) { fmt.Fprintln(&p.output, strings.TrimSuffix(v.String(), "\n")) }
	if err := tooling.Of(p.interpreter).Eval(p.t.Context(), entry, show); err != nil {
		fmt.Fprintln(&p.output, tooling.Of(p.interpreter).Offer(err))
	}
	return p.output.String()
}
