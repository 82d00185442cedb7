package asm

import (
	"regexp"
	"strings"

	"example.com/lxsh/machine/isa"
)

// checkSemicolons refuses a line on which an instruction follows a semicolon.
// Here a semicolon starts a comment, but other assemblers would run both
// instructions, so dropping the second would change the program in silence.
func (a *assembler) checkSemicolons() {
	source := a.program.Source
	for i := range a.statements {
		st := &a.statements[i]
		if st.role == endOfText || a.stopped {
			continue
		}
		// The comment starts where the code ends, as it has been blanked there.
		end := len(strings.TrimRight(a.code[:st.end], " "))
		comment, found := strings.CutPrefix(strings.TrimSpace(source[end:st.end]), ";")
		if found && a.holdsStatement(comment, st) {
			at := position{st.line, end + strings.IndexByte(source[end:st.end], ';')}
			a.errorAt(at, "a semicolon starts a comment, and this comment is an instruction: put it on a line of its own, or start the comment with #")
		}
	}
}

// localLabel matches a label that cannot be the start of a remark, as "was:" can.
var localLabel = regexp.MustCompile(`^\s*(\.[\w.$]+|\d+):`)

// holdsStatement looks at all that lies between the semicolons of a comment, so
// that neither a label nor one mistyped instruction hides the rest.
func (a *assembler) holdsStatement(comment string, before *statement) bool {
	for _, opener := range []string{"//", "/*", " #", "\t#"} {
		comment, _, _ = strings.Cut(comment, opener)
	}
	for part := range strings.SplitSeq(comment, ";") {
		if a.isStatement(localLabel.ReplaceAllString(part, ""), before) {
			return true
		}
	}
	return false
}

// isStatement reports whether a comment would assemble if it stood after a
// statement, on a line of its own.
func (a *assembler) isStatement(comment string, before *statement) bool {
	p := &parser{scanner{text: strings.Join(strings.Fields(comment), " "), line: before.line, base: before.end}, &a.symbols}
	word, at := p.word()
	mnemonic := strings.ToLower(word)
	row, isDescriptor := descriptors[mnemonic]
	header := &headerReader{parser: p, draft: newDraft(), part: new(isa.Part), mnemonic: word}
	switch {
	case isDescriptor:
		if before.draft != nil {
			header.Kind = before.draft.Kind
		}
		row.read(header)
	case opensHeader(mnemonic):
		header.opening(mnemonic)
		// A bare name, such as "TLOAD", is a remark and no header.
		if !header.split && !strings.ContainsAny(p.text, "<[#") && header.draft.target == nil {
			return false
		}
	case lookUp(mnemonic) != nil:
		r := instructionReader{parser: p, in: &isa.Instruction{Addr: before.addr}, body: before.body, inScalarBlock: true}
		r.read(mnemonic, at)
		// The operands of an excluded instruction are never read, so any words would pass for them.
		if !p.failed() && r.in.Op.Class == isa.Excluded {
			return false
		}
	default:
		return false
	}
	p.expectEnd()
	return !p.failed()
}

// lookUp returns the row of a mnemonic that may have one suffix, or nil.
func lookUp(mnemonic string) *isa.Op {
	if op := isa.Lookup(mnemonic); op != nil {
		return op
	}
	return isa.Lookup(mnemonic[:max(strings.LastIndexByte(mnemonic, '.'), 0)])
}
