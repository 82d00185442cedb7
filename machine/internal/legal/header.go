package legal

import (
	"slices"

	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// The limits of a header that are not counts of registers.
const (
	MaxBound      = 65535
	MaxStackBytes = 512 << 10 // of all groups together
	MaxMovedTiles = 8         // the outputs of a TLOAD
)

// Output is an output tile, or the stack, with its size in bytes.
type Output struct {
	Queue isa.TileQueue
	Size  int64
}

// Header is a header whose bounds and sizes are known.
type Header struct {
	Kind    isa.BlockKind
	Bounds  [3]int64
	DR, VS8 bool
	Inputs  int
	Outputs []Output
	Args    []isa.GGPR // zero for a plain value
	Results []isa.GGPR
	BadLast bool

	// Data belongs to tile moves and matrix blocks, AccSize (in bytes) to
	// multiplies, and Frame to the kinds that open or close one.
	Data    isa.DataAttributes
	AccSize int64
	Frame   isa.Frame

	// Ignore holds the rules that the machine runs past.
	Ignore fault.Set
}

// Groups returns the number of groups. The bounds must be in range.
func (h *Header) Groups() int64 {
	b := h.Bounds
	if h.DR {
		return (b[0]*b[1]*b[2] + isa.Lanes - 1) / isa.Lanes
	}
	return (b[0] + isa.Lanes - 1) / isa.Lanes * b[1] * b[2]
}

// Check returns the first exception that the header raises whatever the
// machine holds, or nil.
func (h *Header) Check() *fault.Exception {
	if e := h.checkCounts(); e != nil {
		return e
	}
	if r, ok := repeated(h.Args); ok && !h.Ignore.Has(fault.InputGGPRRepeated) {
		return fault.New(fault.InputGGPRRepeated, "%s stands twice among the input GGPRs", r).OrIgnore()
	}
	if r, ok := repeated(h.Results); ok {
		return fault.New(fault.OutputGGPRRepeated, "%s stands twice among the output GGPRs", r)
	}
	for i, b := range h.Bounds {
		if b >= 0 && b <= MaxBound {
			continue
		}
		e := fault.New(fault.LoopBoundRange, "LB%d is %d, outside 0..%d", i, b, MaxBound)
		if b > 0 && !h.Kind.MovesTiles() {
			e = e.WithHint("spread the iterations over LB0, LB1 and LB2")
		}
		return e
	}
	if e := h.checkSizes(); e != nil {
		return e
	}
	if h.BadLast {
		return fault.New(fault.TileListLast, "the final tile descriptor, and no other, must have last")
	}
	for _, r := range h.Results {
		if slices.Contains(h.Args, r) {
			return fault.New(fault.ReduceOutputIsInput, "%s is both an input and an output of the block", r).
				WithHint("an output GGPR already starts from its present value")
		}
	}
	return h.checkStack()
}

func (h *Header) checkCounts() *fault.Exception {
	outputs := isa.MaxOutputTiles
	if h.Kind.MovesTiles() {
		outputs = MaxMovedTiles
	}
	for _, c := range [...]struct {
		rule       fault.Rule
		what       string
		have, most int
	}{
		{fault.TooManyInputTiles, "input tiles", h.Inputs, isa.MaxInputTiles},
		{fault.TooManyOutputTiles, "output tiles (a stack counts)", len(h.Outputs), outputs},
		{fault.TooManyInputGGPRs, "input GGPRs", len(h.Args), isa.MaxInputGGPRs},
		{fault.TooManyOutputGGPRs, "output GGPRs", len(h.Results), isa.MaxOutputGGPRs},
	} {
		if c.have > c.most {
			return fault.New(c.rule, "the block has %d %s, and may have %d", c.have, c.what, c.most)
		}
	}
	return nil
}

func repeated(list []isa.GGPR) (isa.GGPR, bool) {
	for i, r := range list {
		if r != 0 && slices.Contains(list[:i], r) {
			return r, true
		}
	}
	return 0, false
}

func (h *Header) checkSizes() *fault.Exception {
	for _, o := range h.Outputs {
		if o.Size > memory.MaxTileSize || o.Size != memory.TileSizeFor(o.Size) {
			return fault.New(fault.TileSize, "a tile cannot have the size %s", isa.SizeText(o.Size)).WithHint("sizes are the powers of two from 256B to 256KB")
		}
		if o.Queue == isa.QueueS && h.Groups() > MaxStackBytes/o.Size {
			return fault.New(fault.TileSize, "the stacks of %d groups at %s each exceed %s", h.Groups(), isa.SizeText(o.Size), isa.SizeText(MaxStackBytes)).
				WithHint("a stack of that size allows %d groups", MaxStackBytes/o.Size)
		}
	}
	return nil
}

func (h *Header) checkStack() *fault.Exception {
	for i, o := range h.Outputs {
		if o.Queue == isa.QueueS && (i != 1 && len(h.Outputs) > 1 || h.Kind.MovesTiles()) {
			return fault.New(fault.StackPosition, "the stack is output %d, and must stand second or alone in a block with a body", i+1)
		}
	}
	return nil
}

// OutputSlot returns the slot of output i in a header that raises nothing.
func (h *Header) OutputSlot(i int) int {
	if h.Outputs[i].Queue == isa.QueueS {
		return memory.StackSlot
	}
	return memory.FirstOutput + i
}

// Signature returns what a header with a body, which raises nothing, gives that body.
func (h *Header) Signature() Signature {
	s := Signature{Kind: h.Kind, DR: h.DR, VS8: h.VS8}
	s.ArgCount, s.ResultCount = uint8(copy(s.Args[:], h.Args)), uint8(copy(s.Results[:], h.Results))
	for i := range h.Inputs {
		s.Tiles[i] = true
	}
	for i, o := range h.Outputs {
		s.Tiles[h.OutputSlot(i)] = true
		s.Stack = s.Stack || o.Queue == isa.QueueS
	}
	return s
}

// Missing returns the exception of an input whose place holds no tile.
func Missing(ref isa.TileRef) *fault.Exception {
	ref.Reuse = false
	return fault.New(fault.TileEmpty, "no tile has been pushed as far as %s", ref)
}

// Released returns the exception of an input that an earlier block released.
func Released(name string) *fault.Exception {
	return fault.New(fault.TileReleased, "%s was released by an earlier block", name).WithHint("name it with .reuse there to keep it")
}
