package builder

import (
	"fmt"
	"math/bits"

	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/dtype"
)

// node is an immutable expression. Unless its op is one of those below, it is
// the instruction of that name, with each argument read as its own type and the
// result cut to typ.
type node struct {
	op   string
	typ  dtype.Type
	args []*node
	// span bounds the value, if it is an integer.
	span span

	// bits is the value of an opConst, and reg the register of an opRegister.
	bits uint64
	reg  isa.Reg

	// A verbatim node is neither folded nor taken out of its mask or loop: it
	// may read the rounding mode, set flags or raise.
	verbatim bool
	// immediates is the text after its sources, and modes that after its destination.
	immediates, modes string
	// readAs, if set, is the type as which it reads every source, for formats that
	// have no dtype.Type of their own.
	readAs *isa.Type

	// counted is the only field that changes. See countNew.
	counted bool
}

const (
	opConst    = "constant"
	opRegister = "register"
	opGiven    = "given"  // A statement sets it: a load, a shuffle, a carry.
	opView     = "view"   // It is the same bits as another type.
	opExtend   = "extend" // It is an integer at another width.
)

// condType holds a condition, which is 0 or 1.
const condType = dtype.U8

func leaf(op string, t dtype.Type) *node { return &node{op: op, typ: t, span: spanOfType(t)} }

func constant(t dtype.Type, bits uint64) *node {
	n := leaf(opConst, t)
	n.bits = bits & t.Mask()
	n.span = span{t.Float64(n.bits), t.Float64(n.bits)}.wrapped(t)
	return n
}

func integer(t dtype.Type, v int64) *node { return constant(t, uint64(v)) }

func truth(b bool) *node {
	if b {
		return constant(condType, 1)
	}
	return constant(condType, 0)
}

func (n *node) isConst() bool { return n.op == opConst }

// is reports whether n is the constant v, cut to its type.
func (n *node) is(v int64) bool { return n.isConst() && n.bits == uint64(v)&n.typ.Mask() }

// countNew returns the number of operations in n that no earlier call has counted.
func (n *node) countNew() int {
	if n.counted || len(n.args) == 0 {
		return 0
	}
	n.counted = true
	count := 1
	for _, arg := range n.args {
		count += arg.countNew()
	}
	return count
}

// equals reports whether two nodes are one, or are equal constants.
func (n *node) equals(other *node) bool {
	return n == other || n.isConst() && other.isConst() && n.bits == other.bits
}

// isWidening reports whether n is an integer in a wider type that holds every
// value of the narrower one.
func (n *node) isWidening() bool {
	if n.op != opExtend {
		return false
	}
	from := n.args[0].typ
	return from.Size() < n.typ.Size() && (n.typ.Signed() || !from.Signed())
}

// sourceType returns the type as which a verbatim node reads an argument.
func (n *node) sourceType(arg int) isa.Type {
	if n.readAs != nil {
		return *n.readAs
	}
	return suffix(n.args[arg].typ)
}

// signedBits returns the number nearest to zero that wraps to a constant.
func (n *node) signedBits() int64 { return int64(isa.SignExtend(n.bits, 8*n.typ.Size())) }

// log2 returns the exponent of a constant whose bits are a power of two.
func (n *node) log2() (int, bool) {
	return bits.TrailingZeros64(n.bits), n.isConst() && bits.OnesCount64(n.bits) == 1
}

// suffix returns the source type that reads a t.
func suffix(t dtype.Type) isa.Type { return suffixes[t] }

var suffixes = func() (table [dtype.E5M2 + 1]isa.Type) {
	for _, t := range dtype.All() {
		table[t] = t.Element().SourceType()
	}
	return table
}()

func verbatim(op string, t dtype.Type, args ...*node) *node {
	n := leaf(op, t)
	n.args, n.verbatim = args, true
	return n
}

// compute returns an integer instruction, or a constant if its result is known.
func compute(op string, t dtype.Type, args ...*node) *node {
	if len(args) == 2 && args[0].isConst() && args[1].isConst() {
		in := isa.Instruction{Src: []isa.Operand{{Type: suffix(args[0].typ)}, {Type: suffix(args[1].typ)}}}
		a, b := in.Src[0].Type.Extend(args[0].bits), in.Src[1].Type.Extend(args[1].bits)
		return constant(t, isa.Lookup("v."+op).Fn(&isa.Env{In: &in}, a, b, 0))
	}
	return &node{op: op, typ: t, args: args, span: resultSpan(op, args).wrapped(t)}
}

// arith is compute for two integers of one type, with the identities of
// arithmetic. It puts a constant on the right where it can.
func arith(op string, a, b *node) *node {
	switch op {
	case "add", "mul", "and", "or", "xor", "min", "max":
		if a.isConst() {
			a, b = b, a
		}
	}
	switch op {
	case "sub":
		if b.isConst() {
			return arith("add", a, constant(a.typ, -b.bits))
		}
	case "add", "or", "xor", "srl", "sra":
		if b.is(0) {
			return a
		}
	case "mul":
		if b.is(1) {
			return a
		}
	case "and":
		if b.is(-1) || b.is(1) && a.span.within(span{0, 1}) {
			return a
		}
	case "min", "max":
		if below := a.span.hi <= b.span.lo; below || b.span.hi <= a.span.lo {
			if below == (op == "min") {
				return a
			}
			return b
		}
	}
	switch {
	case (op == "mul" || op == "and") && b.is(0):
		return b
	case (op == "add" || op == "mul") && b.isConst() && a.op == op && !a.verbatim && a.args[1].isConst():
		return arith(op, a.args[0], compute(op, a.typ, a.args[1], b))
	}
	return compute(op, a.typ, a, b)
}

// compare returns the condition that a is "eq", "ne", "lt" or "ge" b.
func compare(cc string, a, b *node) *node {
	if a.typ.IsFloat() {
		if cc == "ne" {
			return not(compare("eq", a, b)) // fne is false for a NaN
		}
		n := verbatim("f"+cc, condType, a, b)
		n.span = span{0, 1}
		return n
	}
	ordered := cc == "lt" || cc == "ge"
	below, above := a.span.hi < b.span.lo, a.span.lo > b.span.hi
	switch {
	case ordered && (below || a.span.lo >= b.span.hi):
		return truth(below == (cc == "lt"))
	case below || above:
		return truth(cc == "ne")
	case ordered && !a.typ.Signed():
		cc += "u"
	case !ordered && a.isConst():
		a, b = b, a
	}
	n := compute("cmp."+cc, condType, a, b)
	if !n.isConst() {
		n.span = span{0, 1}
	}
	return n
}

func (n *node) isCompare() bool {
	op := isa.Lookup("v." + n.op)
	return op != nil && op.Class == isa.Compare
}

func not(cond *node) *node { return arith("xor", cond, truth(true)) }

// choose returns a where cond holds, else b.
func choose(cond, a, b *node) *node {
	switch {
	case cond.is(1), a == b:
		return a
	case cond.is(0):
		return b
	}
	return compute("csel", a.typ, cond, a, b)
}

// view returns the bits of n as a type of the same size.
func view(n *node, t dtype.Type) *node {
	switch {
	case n.typ == t:
		return n
	case n.isConst():
		return constant(t, n.bits)
	case n.typ.IsFloat():
		return &node{op: opView, typ: t, args: []*node{n}, span: spanOfType(t)}
	}
	return compute(opView, t, n)
}

// convert returns n as a t, as the machine's conversions would.
func convert(n *node, t dtype.Type) *node {
	from := n.typ
	switch {
	case from == t:
		return n
	case n.isWidening() && (t.IsFloat() || t.Size() > n.typ.Size() && t.Signed()):
		return convert(n.args[0], t)
	case from.IsFloat() || t.IsFloat():
		return convertFloat(n, t)
	case n.isConst():
		return integer(t, from.Int64(n.bits))
	case from.Size() == t.Size():
		return view(n, t)
	}
	return compute(opExtend, t, n)
}

func convertFloat(n *node, t dtype.Type) *node {
	if n.isConst() {
		// Only an exact conversion is the same in every rounding mode.
		if to, ok := t.Convert(n.typ, n.bits); ok {
			if back, ok := n.typ.Convert(t, to); ok && back == n.bits {
				return constant(t, to)
			}
		}
	}
	return conversion(n, t, "")
}

// conversion returns the machine's instruction that converts n to a t.
func conversion(n *node, t dtype.Type, modes string) *node {
	converted := verbatim(conversionStem(n.typ.Element(), t.Element()), t, n)
	converted.modes = modes
	return converted
}

// conversionStem returns the mnemonic of a conversion, without its prefix.
func conversionStem(from, to *isa.ElementType) string {
	family := "icvt"
	switch {
	case from.Format != nil && to.Format != nil:
		family = "fcvt"
	case from.Format != nil:
		family = "fcvti"
	case to.Format != nil:
		family = "icvtf"
	}
	return fmt.Sprintf("%s.%s2%s", family, from.Name, to.Name)
}

// modesText returns what follows a destination to round or saturate.
func modesText(round isa.Rounding, saturate bool) (text string) {
	if round != isa.RNone {
		text = ", " + round.String()
	}
	if saturate {
		text += ", sat"
	}
	return text
}

// unsignedOfSize returns the unsigned type of a size in bytes.
func unsignedOfSize(size int) dtype.Type {
	return [...]dtype.Type{1: dtype.U8, 2: dtype.U16, 4: dtype.U32, 8: dtype.U64}[size]
}
