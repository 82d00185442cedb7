package report

import (
	"strings"

	"example.com/lxsh/machine/isa"
)

// instructionView is an instruction of the body, and a row of the listing.
type instructionView struct {
	// Line counts in the assembly, and Where names it as the terminal does.
	Line  int    `json:"line"`
	Where string `json:"where"`
	// Text is the line as it was written, and Code the instruction alone.
	Text string `json:"text"`
	Code string `json:"code"`
	// Before holds the labels and comments on the lines above it.
	Before []string `json:"before,omitempty"`
	// Script is the line that built it, if the instruction above has another.
	Script *string `json:"script,omitempty"`
	// Implied marks the bstop that stands for running off the end.
	Implied bool `json:"implied,omitempty"`

	Sources []operandView `json:"sources,omitempty"`
	Dest    *operandView  `json:"dest,omitempty"`

	// Size is the bytes that each lane accesses, in tile space if Local.
	Size   int  `json:"size,omitempty"`
	Local  bool `json:"local,omitempty"`
	Reads  bool `json:"reads,omitempty"`
	Writes bool `json:"writes,omitempty"`
	Bridge bool `json:"bridge,omitempty"`
}

// operandView is a register that an instruction reads or writes.
type operandView struct {
	Name string `json:"name"`
	// Type is that of the values, or "" if a destination does not say.
	Type string `json:"type,omitempty"`
	Size int    `json:"size"`
	// Queue and Depth place a register that is in a queue.
	Queue    string `json:"queue,omitempty"`
	Depth    int    `json:"depth,omitempty"`
	Releases bool   `json:"releases,omitempty"`
}

// sourceLines keeps the lines of the latest program, since a compiled one has
// many lines and many blocks.
type sourceLines struct {
	program *isa.Program
	lines   []string
}

// of returns nothing for a compiled program, whose lines are mostly addresses and
// encodings.
func (s *sourceLines) of(p *isa.Program) []string {
	if p == nil || p.Compiled {
		return nil
	}
	if s.program != p {
		s.program, s.lines = p, strings.Split(p.Source, "\n")
	}
	return s.lines
}

func (p *page) viewListing(s Subject, body *isa.Body) []instructionView {
	lines := p.source.of(body.Program)
	views := make([]instructionView, len(body.Instructions))
	previous := &isa.Instruction{Line: body.Instructions[0].Line - 1}
	for i := range body.Instructions {
		in, v := &body.Instructions[i], &views[i]
		*v = p.viewInstruction(in)
		v.Where = s.where(in.Line)
		if !in.Implied && previous.Line >= 0 && previous.Line < in.Line && in.Line <= len(lines) {
			v.Before, v.Text = lines[previous.Line:in.Line-1], lines[in.Line-1]
		}
		if in.Script.IsValid() && in.Script != previous.Script && s.Hints.ScriptText != nil {
			v.Script = new(s.Hints.ScriptText(in.Script))
		}
		previous = in
	}
	return views
}

func (p *page) viewInstruction(in *isa.Instruction) instructionView {
	class := in.Op.Class
	v := instructionView{
		Line: in.Line, Text: in.Text, Code: in.Text, Implied: in.Implied, Size: in.Op.Size, Local: in.Local,
		Reads:  class == isa.Load || class == isa.LoadBridge || class == isa.Atomic,
		Writes: class == isa.Store || class == isa.StoreBridge || class == isa.Atomic,
		Bridge: class == isa.LoadBridge || class == isa.StoreBridge,
	}
	for _, o := range in.AppendSources(nil) {
		source := viewRegister(o.Reg, o.Type.Size())
		source.Type, source.Releases = p.registerTypeName(o.Type), o.File.Vector() && !o.Reuse
		v.Sources = append(v.Sources, source)
	}
	if in.Dest.File != isa.NoFile {
		v.Dest = new(viewRegister(in.Dest.Reg, in.Dest.Size))
		if t := in.ResultType(); t != isa.UD {
			v.Dest.Type = p.registerTypeName(t)
		}
	}
	return v
}

func viewRegister(reg isa.Reg, size int) operandView {
	v := operandView{Name: reg.String(), Size: size}
	if reg.File.Queue() {
		v.Queue, v.Depth = isa.Reg{File: reg.File}.String(), int(reg.Index)
	}
	return v
}
