package check

import (
	"slices"

	"example.com/lxsh/internal/tilelayout"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// This file checks tile moves and matrix blocks. Package legal plans them as
// it does for the machine, and needs every bound and size for that. What is not
// known is therefore guessed, and a fault that could be due to a guess is dropped.

// dataBlock is a tile move or a matrix block with its guesses filled in.
type dataBlock struct {
	legal.Header
	place  fault.Place
	inputs []legal.InputTile
	acc    *legal.AccState
	// guessedSizes points to each size that is not known.
	guessedSizes []*int64
	// guessedBounds says that some bound is not known.
	guessedBounds bool
}

// dataResult is what a tile move or a matrix block leaves behind.
type dataResult struct {
	notes []tilelayout.Note
	// acc is the product of a multiply.
	acc legal.AccState
}

// runData checks a tile move or a matrix block, applies it to ACC, and returns
// the notes of its outputs as far as they are known.
func (c *programChecker) runData(v *visit) (notes []*tilelayout.Note) {
	h, runs := c.checkHeader(v)
	b := newDataBlock(v, h)
	if v.Kind.Reaches(isa.EmptiesACC) {
		emptied := legal.EmptiedAcc(b.place)
		v.state.acc = &emptied
	} else if v.Kind.Reaches(isa.FillsACC) {
		v.state.acc = nil
	}
	if !runs {
		return nil
	}
	result, x := b.planWithAnySizes()
	if x != nil && b.isCertain(x.Rule) {
		c.report(v, x)
	}
	if v.Kind == isa.TMOV && v.Data.Whole {
		return []*tilelayout.Note{v.state.tile(v.Inputs[0]).note}
	}
	if b.guessedBounds {
		return nil
	}
	// A multiply with a faulty operand still tells the shape of ACC.
	if result.acc.Type != nil {
		v.state.acc = &result.acc
	}
	for k := range result.notes {
		if x != nil || v.state.size(v.Outputs[k].Size) == 0 {
			return nil
		}
		notes = append(notes, &result.notes[k])
	}
	return notes
}

func newDataBlock(v *visit, h legal.Header) *dataBlock {
	b := &dataBlock{Header: h, place: headerPlace(v.Header), inputs: make([]legal.InputTile, len(v.Inputs)), acc: v.state.acc}
	for i, ref := range v.Inputs {
		tile := v.state.tile(ref)
		b.inputs[i].Size = tile.size
		if tile.note != nil {
			b.inputs[i].Note = *tile.note
		}
		if tile.size == 0 {
			b.guessedSizes = append(b.guessedSizes, &b.inputs[i].Size)
		}
	}
	for i, o := range v.Outputs {
		if !v.state.read(o.Size).known {
			b.guessedSizes = append(b.guessedSizes, &b.Outputs[i].Size)
		}
	}
	if !v.state.read(v.AccSize).known {
		b.AccSize = memory.MaxTileSize
	}
	takesAccBounds := v.Data.AllRows || v.Data.AllColumns
	b.guessedBounds = takesAccBounds && b.acc == nil ||
		slices.ContainsFunc(v.Bounds[:], func(bound isa.Value) bool { return !v.state.read(bound).known })
	return b
}

// isCertain reports whether a block that breaks a rule with the guessed bounds
// would break it with any.
func (b *dataBlock) isCertain(rule fault.Rule) bool {
	return !b.guessedBounds || rule == fault.MatrixType || rule == fault.AccEmpty ||
		rule == fault.TileLayout && b.Kind.Family() == isa.MatrixFamily
}

// planWithAnySizes plans the block with one guess of the unknown sizes after
// another, and returns an exception only if none gets through. The first
// unknown size varies by itself, and the others together: no rule compares more
// than two sizes, but for the one that wants several tiles to be of one size.
func (b *dataBlock) planWithAnySizes() (dataResult, *fault.Exception) {
	for _, size := range b.guessedSizes {
		*size = memory.MaxTileSize
	}
	result, x := b.plan()
	if x == nil || x.Rule != fault.TileShape || len(b.guessedSizes) == 0 || b.guessedBounds {
		return result, x
	}
	for first := int64(memory.MaxTileSize); first >= smallestTile; first /= 2 {
		for others := int64(memory.MaxTileSize); others >= smallestTile; others /= 2 {
			*b.guessedSizes[0] = first
			for _, size := range b.guessedSizes[1:] {
				*size = others
			}
			if fitting, misfit := b.plan(); misfit == nil {
				return fitting, nil
			}
			if len(b.guessedSizes) == 1 {
				break
			}
		}
	}
	return result, x.Add(" (no size of the tiles that are not known would do)")
}

// smallestTile is the least size that a tile can have, with tile-size ignored.
const smallestTile = 32

func (b *dataBlock) plan() (dataResult, *fault.Exception) {
	var result dataResult
	switch {
	case b.Kind == isa.ACCCVT:
		acc := b.acc
		if acc == nil {
			acc = &legal.AccState{Type: b.Data.Type, Rows: int(b.Bounds[0]), Cols: int(b.Bounds[1])}
		}
		plan, x := b.PlanAccConvert(acc)
		return b.withNotes(plan.Note, x)
	case b.Kind.Family() == isa.MatrixFamily:
		acc := b.acc
		if acc == nil || b.guessedBounds && acc.Type != nil {
			// ACC is taken to hold what the block needs, which is what the block leaves.
			product, _ := b.PlanMultiply(b.inputs, &legal.AccState{})
			fitting := product.Result(b.place)
			acc = &fitting
		}
		plan, x := b.PlanMultiply(b.inputs, acc)
		result.acc = plan.Result(b.place)
		return result, x
	}
	plan, x := b.PlanMove(b.inputs)
	return b.withNotes(plan.Note, x)
}

func (b *dataBlock) withNotes(note func(int, fault.Place) tilelayout.Note, x *fault.Exception) (dataResult, *fault.Exception) {
	var result dataResult
	for k := 0; x == nil && k < len(b.Outputs); k++ {
		result.notes = append(result.notes, note(k, b.place))
	}
	return result, x
}
