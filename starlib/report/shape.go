package report

import (
	"math"
	"math/bits"
	"slices"

	"example.com/lxsh/internal/storage"
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
	"example.com/lxsh/starlib/dtype"
)

// shape says how the bytes of a space are drawn.
type shape struct {
	// unit is the size of an element, and elem its type, or nil if that is not known.
	unit int
	elem *isa.ElementType
	// columns is 0 unless the space is known to be a matrix.
	columns int
	// layout is nil unless the elements lie in another order than row by row.
	layout *layoutView
}

// layoutView says where the element of a row and a column lies: at the sum of
// the offsets that the two have.
type layoutView struct {
	Order         string `json:"order"`
	RowOffsets    []int  `json:"rowOffsets"`
	ColumnOffsets []int  `json:"columnOffsets"`
}

func arrayShape(a Array, smallestAccess int) shape {
	if a.Elem.Size() == 0 {
		return shape{unit: smallestAccess}
	}
	s := shape{unit: a.Elem.Size(), elem: a.Elem.Element()}
	if len(a.Shape) > 1 {
		s.columns = a.Shape[len(a.Shape)-1]
	}
	return s
}

// tileShape numbers a tile's elements as a script does.
func tileShape(t *memory.Tile, a Array, smallestAccess int) shape {
	note := (*storage.Tile)(t).Note()
	if !note.Known() || note.Order == isa.ND && len(a.Shape) > 1 {
		return arrayShape(a, smallestAccess)
	}
	s := shape{unit: note.Type.Size(), elem: note.Type, columns: note.Cols}
	if note.Order == isa.ND {
		return s
	}
	s.columns, s.layout = note.ValidCols, &layoutView{Order: note.Order.String(), RowOffsets: []int{}, ColumnOffsets: []int{}}
	for row := range note.ValidRows {
		s.layout.RowOffsets = append(s.layout.RowOffsets, note.Offset(row, 0)/s.unit)
	}
	for column := range note.ValidCols {
		s.layout.ColumnOffsets = append(s.layout.ColumnOffsets, note.Offset(0, column)/s.unit)
	}
	return s
}

// columnsOf returns the width at which to draw a space. If it has no shape, the
// block's bounds, its accesses or its other spaces may tell.
func columnsOf(s *space, all []*space, b *machine.Block) int {
	elements, stride, lb0 := s.elements(), s.stride/s.unit, int(b.Bounds[0])
	alike := slices.IndexFunc(all, func(other *space) bool { return other.columns > 0 && other.elements() == elements })
	switch {
	case s.columns > 0:
		return s.columns
	case b.Kind.Info().Pitched && stride >= lb0 && stride > 1:
		return stride // It is the distance between two rows of a tile move.
	case b.Kind.HasBody() && b.Bounds[1] > 1 && stride > 1 && elements == stride*lb0:
		return stride // The lanes walk down a column, as in a transpose.
	case alike >= 0:
		return all[alike].columns
	case b.Kind.HasBody() && lb0 > 1 && lb0 < elements && int64(elements) == b.Bounds[0]*b.Bounds[1]*b.Bounds[2]:
		return lb0
	case isPlain(b.Kind):
		return 8
	case elements <= 64:
		return min(max(elements, 1), 8)
	case elements <= 256:
		return 16
	}
	return min(max(isa.Lanes, 1<<(bits.Len(uint(elements-1))/2)), 1024)
}

// guessType returns a type for elements that have none: that of a tile move, or
// a float that the body computes in, if the values look like such floats.
func guessType(b *machine.Block, unit int, data []byte) *isa.ElementType {
	if b.Entry.Body == nil {
		if t := b.Data.Type; t != nil && t.Size() == unit {
			return t
		}
		return isa.Unsigned(unit).Element()
	}
	for i := range b.Entry.Body.Instructions {
		in := &b.Entry.Body.Instructions[i]
		for _, t := range []isa.Type{in.ResultType(), firstSourceType(in)} {
			if t.Format() != nil && t.Size() == unit {
				return floatOrUnsigned(t.Element(), data)
			}
		}
	}
	return isa.Unsigned(unit).Element()
}

func firstSourceType(in *isa.Instruction) isa.Type {
	if len(in.Src) == 0 {
		return isa.UD
	}
	return in.Src[0].Type
}

// floatOrUnsigned relies on this: small integers, read as floats, are tiny.
func floatOrUnsigned(float *isa.ElementType, data []byte) *isa.ElementType {
	const tiny = 1e-30
	size, votes := float.Size(), 0
	for ; len(data) >= size; data = data[size:] {
		x := math.Abs(float.Format.Float64(storage.Get(data, size)))
		if x >= tiny {
			votes++
		} else if x > 0 {
			votes--
		}
	}
	if votes < 0 {
		return isa.Unsigned(size).Element()
	}
	return float
}

// typeName returns the name by which the script knows a type, and gives the page
// the values of a one-byte type that the script could not work out.
func (p *page) typeName(t *isa.ElementType) string {
	name, text := t.Name, t.Text
	if elem, ok := dtype.Of(t); ok {
		name, text = elem.String(), elem.Text
	}
	switch {
	case t.Format == nil && !t.Packed():
	case t.Size() == 1 && p.ByteTypes[name] == nil:
		for value := range uint64(256) {
			p.ByteTypes[name] = append(p.ByteTypes[name], text(value))
		}
	case t.Size() == dtype.F32.Size():
		return dtype.F32.String() // The narrower floats of this size lie as it does.
	}
	return name
}

// registerTypeName is typeName for an operand. A packed one is one unsigned number.
func (p *page) registerTypeName(t isa.Type) string {
	if t.Count() > 1 {
		t = isa.Unsigned(t.Size())
	}
	return p.typeName(t.Element())
}
