package isa

import "example.com/lxsh/machine/floats"

// DataAttributes says how a tile move or a matrix block reads its elements and
// writes them. In the split form, BSTART gives Type and B.DATR the rest.
type DataAttributes struct {
	Layout Layout
	// Type is the type of the elements moved, TCVT's source type, a multiply's
	// type of A, or ACCCVT's type of ACC. Only a whole TMOV may leave it nil.
	Type *ElementType
	// Second is the result type of TCVT and ACCCVT, or a multiply's type of B.
	// The assembler makes it Type where the text gives no other.
	Second *ElementType
	Pad    Pad
	Round  Rounding
	Sat    bool

	// Whole makes a TLOAD, TSTORE or TMOV move a whole tile, whatever its bounds.
	Whole bool
	// AllRows and AllColumns say that an ACCCVT left out LB0 and LB1, and so
	// takes as many as ACC has.
	AllRows, AllColumns bool
}

// Order is the arrangement of a matrix's elements in memory or in a tile.
type Order uint8

// The orders. The last four cut the matrix into fractals of 512 bytes. Their
// first letter arranges the fractals and their second the elements inside one:
// Z by rows, N by columns.
const (
	ND Order = iota // by rows
	DN              // by columns
	NZ
	ZN
	ZZ
	NN
)

var orderNames = [...]string{"ND", "DN", "NZ", "ZN", "ZZ", "NN"}

// ParseOrder finds an order by its name, in any case.
func ParseOrder(name string) (Order, bool) {
	i := indexFold(orderNames[:], name)
	return Order(max(i, 0)), i >= 0
}

func (o Order) String() string { return nameOf(o, orderNames[:]...) }

// Fractal reports whether the order is made of fractals.
func (o Order) Fractal() bool { return o != ND && o != DN }

// Layout gives the order in which a block reads a matrix, and the order in
// which it writes it. The two differ, except in NORM, which is the zero Layout.
type Layout struct {
	From, To Order
	// Canon is the suffix .canon, with which ACCCVT NORM writes true NZ fractals.
	Canon bool
}

// Norm reports whether the layout is NORM, with or without .canon.
func (l Layout) Norm() bool { return l.From == l.To }

// String spells the layout: NORM, ND2NZ, NZ2ND.canon.
func (l Layout) String() string {
	name := "NORM"
	if !l.Norm() {
		name = l.From.String() + "2" + l.To.String()
	}
	if l.Canon {
		return name + ".canon"
	}
	return name
}

// Pad is what fills a tile outside the valid region.
type Pad uint8

// The pads.
const (
	PadNull Pad = iota // leaves it unwritten
	PadZero
	PadMax
	PadMin
)

func (p Pad) String() string { return nameOf(p, "Null", "Zero", "Max", "Min") }

// NeedsScale reports whether an operand of this type in an MX multiply comes
// with a tile of scales.
func (t *ElementType) NeedsScale() bool { return t.Format != floats.FP16 && t.Format != floats.BF16 }
