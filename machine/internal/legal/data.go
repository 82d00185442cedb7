package legal

import (
	"fmt"

	"example.com/lxsh/machine/isa"
)

// ValidateData refuses a tile move or a matrix block that no text could say, and
// for which the architecture therefore has no exception. Only a host that
// gives a block as values can make one.
func (h *Header) ValidateData() error {
	data := &h.Data
	if err := h.validateCounts(); err != nil {
		return err
	}
	if data.Whole && (h.Kind != isa.TLOAD && h.Kind != isa.TSTORE && h.Kind != isa.TMOV || !data.Layout.Norm()) {
		return fmt.Errorf("%s %s cannot move a whole tile", h.Kind, data.Layout)
	}
	if data.Whole && h.Kind == isa.TMOV {
		return nil
	}
	if err := h.validateTypes(); err != nil {
		return err
	}
	if !takesLayout(h.Kind, data.Layout) {
		return fmt.Errorf("%s cannot have the layout %s", h.Kind, data.Layout)
	}
	if h.Kind.Reaches(isa.FillsACC) && h.CheckTypes() == nil {
		return h.validateOperandCount()
	}
	return nil
}

// validateCounts leaves too many tiles of a TLOAD or TSTORE to the header's rules.
func (h *Header) validateCounts() error {
	form := h.Kind.Info()
	inputs := form.Inputs.Allows(h.Inputs) || h.Kind == isa.TSTORE
	outputs := form.Outputs.Allows(len(h.Outputs)) || h.Kind == isa.TLOAD
	if !inputs || !outputs || !form.Args.Allows(len(h.Args)) || len(h.Results) > 0 {
		return fmt.Errorf("%s cannot have %d input tiles, %d output tiles, %d input GGPRs and %d output GGPRs",
			h.Kind, h.Inputs, len(h.Outputs), len(h.Args), len(h.Results))
	}
	return nil
}

func (h *Header) validateTypes() error {
	data := &h.Data
	// Only the table's own rows will do, not a copy or one that a host made up.
	named := func(t *isa.ElementType) bool {
		return t != nil && t.HeaderName != "" && isa.ParseElementType(t.Name) == t
	}
	if !named(data.Type) {
		return fmt.Errorf("%s needs an element type", h.Kind)
	}
	written := data.Type
	if h.Kind == isa.TCVT || h.Kind.Family() == isa.MatrixFamily {
		written = data.Second
	}
	if !named(written) {
		return fmt.Errorf("%s needs a second element type", h.Kind)
	}
	if data.Pad > isa.PadMin {
		return fmt.Errorf("%s has a pad that does not exist", h.Kind)
	}
	if _, ok := written.PadValue(data.Pad); !ok {
		return fmt.Errorf("%s has no infinity to pad with", written)
	}
	if data.Round >= isa.RHB {
		return fmt.Errorf("%s has a rounding mode that the architecture does not define", h.Kind)
	}
	return nil
}

func takesLayout(kind isa.BlockKind, l isa.Layout) bool {
	switch {
	case l.From > isa.NN || l.To > isa.NN:
		return false
	case l.Norm():
		return l.From == isa.ND
	case kind == isa.TLOAD:
		return !l.From.Fractal()
	case kind == isa.TSTORE:
		return !l.To.Fractal()
	case kind == isa.ACCCVT:
		return l.From == isa.NZ
	}
	return kind == isa.TMOV || kind == isa.TCVT
}

func (h *Header) validateOperandCount() error {
	p, needed := h.multiplyOperands(h.Data.Type, h.Data.Second), 0
	for _, o := range p.Operands() {
		if o.Present() {
			needed++
		}
	}
	if h.Inputs != needed && h.Inputs != h.Kind.Info().Inputs.Max {
		return fmt.Errorf("%s of %s by %s takes %d tiles, not %d", h.Kind, h.Data.Type, h.Data.Second, needed, h.Inputs)
	}
	return nil
}
