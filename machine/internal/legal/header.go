package legal

import (
	"slices"

	"example.com/lxsh/internal/tilespace"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// The limits of a header that are not counts of registers.
const (
	MaxBound      = 65535
	MaxStackBytes = 512 << 10 // of all groups together
	MaxCopyBytes  = 65535     // of one MCOPY or MSET

	// minIgnoredTileSize is the smallest tile when tile-size is ignored.
	minIgnoredTileSize = 32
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
	// The operands of MCOPY and MSET are fields of one instruction, not a list of inputs.
	mayRepeat := h.Kind.Family() == isa.FrameFamily || h.Ignore.Has(fault.InputGGPRRepeated)
	if r, ok := repeated(h.Args); ok && !mayRepeat {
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
		if b > 0 && h.Kind.HasBody() {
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
	// Blocks without a body share the limits of those with one. Their own
	// counts are narrower, but a header that breaks them does not assemble.
	outputs := max(isa.MaxOutputTiles, h.Kind.Info().Outputs.Max)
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
	if h.Kind.Reaches(isa.FillsACC) {
		if x := h.checkTileSize("ACC", h.AccSize); x != nil {
			return x
		}
	}
	for _, o := range h.Outputs {
		if x := h.checkTileSize("a tile", o.Size); x != nil {
			return x
		}
		if o.Queue == isa.QueueS && h.Groups() > MaxStackBytes/o.Size {
			return fault.New(fault.TileSize, "the stacks of %d groups at %s each exceed %s", h.Groups(), isa.SizeText(o.Size), isa.SizeText(MaxStackBytes)).
				WithHint("a stack of that size allows %d groups", MaxStackBytes/o.Size)
		}
	}
	return nil
}

func (h *Header) checkTileSize(what string, size int64) *fault.Exception {
	powerOfTwo := size&(size-1) == 0
	small := powerOfTwo && size >= minIgnoredTileSize && size < memory.MinTileSize
	if powerOfTwo && size >= memory.MinTileSize && size <= memory.MaxTileSize || small && h.Ignore.Has(fault.TileSize) {
		return nil
	}
	x := fault.New(fault.TileSize, "%s cannot have the size %s", what, isa.SizeText(size)).WithHint("sizes are the powers of two from 256B to 256KB")
	if small {
		return x.OrIgnore()
	}
	return x
}

func isStack(o Output) bool { return o.Queue == isa.QueueS }

// HasStack reports whether a stack is among the outputs.
func (h *Header) HasStack() bool { return slices.ContainsFunc(h.Outputs, isStack) }

func (h *Header) checkStack() *fault.Exception {
	misplaced := func(i int) *fault.Exception {
		return fault.New(fault.StackPosition, "the stack is output %d, and must stand second or alone in a block with a body", i+1)
	}
	first := slices.IndexFunc(h.Outputs, isStack)
	if first < 0 {
		return nil
	}
	if h.Kind.Family() != isa.VectorFamily {
		return misplaced(first)
	}
	if slices.ContainsFunc(h.Outputs[first+1:], isStack) {
		return fault.New(fault.StackPosition, "the block asks for two stacks, and may have one, which stands second or alone")
	}
	if first != 1 && len(h.Outputs) > 1 && !h.Ignore.Has(fault.StackPosition) {
		return misplaced(first).OrIgnore()
	}
	return nil
}

// CheckFrame returns the exception of a frame that is too small for its list, or nil.
func (h *Header) CheckFrame() *fault.Exception {
	if !h.Kind.HasFrame() || h.Frame.Size >= 8*int64(h.Frame.Len()) {
		return nil
	}
	return fault.New(fault.FrameSize, "the frame has %d bytes, and the registers from %s to %s need %d", h.Frame.Size, h.Frame.First, h.Frame.Last, 8*h.Frame.Len()).
		WithHint("the size counts bytes, 8 for each register")
}

// CheckCopy returns the exception that an MCOPY or MSET raises for the values
// of its three GGPRs, before it looks at memory, or nil.
func CheckCopy(kind isa.BlockKind, to, from, count uint64, ignore fault.Set) *fault.Exception {
	if count > MaxCopyBytes {
		return fault.New(fault.CopyLength, "%s covers %d bytes, and may cover %d", kind, count, MaxCopyBytes).WithHint("split it into several blocks")
	}
	if kind == isa.MCOPY && min(to-from, from-to) < count && !ignore.Has(fault.CopyOverlap) {
		return fault.New(fault.CopyOverlap, "the %d bytes from %#x overlap their destination at %#x", count, from, to).At(max(to, from)).
			WithHint("copy through a third place, or in pieces that do not overlap")
	}
	return nil
}

// OutputSlot returns the slot of output i in a header that raises nothing. A
// stack takes the slot of to1 wherever it stands, and the tiles take the others
// in order.
func (h *Header) OutputSlot(i int) int {
	stack := slices.IndexFunc(h.Outputs, isStack)
	if i == stack {
		return tilespace.StackSlot
	}
	slot := tilespace.FirstOutput + i
	if stack >= 0 && stack < i {
		slot--
	}
	if stack >= 0 && slot >= tilespace.StackSlot {
		slot++
	}
	return slot
}

// memoryTwins gives the kind that a vector block runs as when it is let into
// global memory.
var memoryTwins = map[isa.BlockKind]isa.BlockKind{isa.VPAR: isa.MPAR, isa.VSEQ: isa.MSEQ}

// Signature returns what a header with a body, which raises nothing, gives that body.
func (h *Header) Signature() Signature {
	s := Signature{Kind: h.Kind, DR: h.DR, VS8: h.VS8}
	if !h.Kind.ReachesMemory() && h.Ignore.Has(fault.GlobalAccessInVectorBlock) {
		s.Kind = memoryTwins[h.Kind]
	}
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
