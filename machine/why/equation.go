package why

import (
	"fmt"
	"math/bits"
	"strings"

	"example.com/lxsh/internal/plural"
	"example.com/lxsh/machine/isa"
)

// Equation spells what step i did, as "3.5 = v.fadd(1.5, 2.0)" or "to[7] = 3.5".
func (a *Answer) Equation(i int) string {
	if i < 0 || i >= a.Len() {
		return ""
	}
	return a.equation(a.nodeOf(i))
}

func (a *Answer) equation(n node) string {
	r, s := &a.records[n.record], a.step(n)
	value := "?"
	if s.HasValue {
		value = valueText(s.Type, s.Value)
	}
	op := r.in.Op
	switch {
	case s.Masked:
		return fmt.Sprintf("0, as the lane was off at %s", op.Name)
	case op.Class == isa.Atomic:
		call := fmt.Sprintf("%s(%s, %s)", op.Name, a.Name(s.Access), a.operandText(n, 0))
		if s.HasValue {
			return value + " = " + call
		}
		return call
	case s.Access.Size > 0 && op.Has(isa.Stores):
		return a.Name(s.Access) + " = " + value
	case s.Access.Size > 0:
		return value + " = " + a.Name(s.Access)
	}
	mnemonic := op.Name
	if r.in.From != nil {
		mnemonic += "." + r.in.From.Name + "2" + r.in.To.Name
	}
	return fmt.Sprintf("%s = %s(%s)", value, mnemonic, strings.Join(a.arguments(n), ", "))
}

func (a *Answer) arguments(n node) (texts []string) {
	r := &a.records[n.record]
	switch r.in.Op.Class {
	case isa.Reduce:
		return []string{plural.Count(bits.OnesCount64(r.active), "lane")}
	case isa.Shuffle:
		return []string{fmt.Sprintf("from lane %d", a.shuffledFrom(r, a.readingLane(n)))}
	}
	sources, immediates := 0, 0
	for _, arg := range r.in.Op.Args {
		if arg.Kind == isa.SourceArg && sources < len(r.in.Src) {
			texts = append(texts, a.operandText(n, sources))
			sources++
		} else if arg.Kind == isa.ImmediateArg || arg.Kind == isa.SSRArg {
			texts = append(texts, fmt.Sprint(r.in.Imm[immediates]))
			immediates++
		}
	}
	return texts
}

// operandText spells the value of a step's operand i, with the register's name
// if the header filled ia.
func (a *Answer) operandText(n node, i int) string {
	r, lane := &a.records[n.record], a.readingLane(n)
	o, typ, value := r.operands[i], r.operandType(i), a.operandValue(r, i, lane)
	if r.in.Op.Class == isa.MaskSelect && i == 0 {
		return fmt.Sprint(value >> lane & 1)
	}
	if own := a.usedOf(n).typ; (r.copies() || r.selects() && i > 0) && own.Size() <= typ.Size() {
		typ = own
	}
	text := valueText(typ, isa.Truncate(value, typ.Size()))
	if r.writers[i] == none && o.File != isa.Zero {
		text = o.Reg.String() + "=" + text
	}
	switch o.Modifier {
	case isa.Neg:
		text = "-(" + text + ")"
	case isa.Not:
		text = "~" + text
	}
	if o.Shift != 0 {
		text += fmt.Sprintf("<<%d", o.Shift)
	}
	return text
}

func hex(v uint64) string { return fmt.Sprintf("%#x", v) }

// indexed names the bytes at an offset in something by their index as elements.
func indexed(name string, offset uint64, size int) string {
	if offset%uint64(size) != 0 {
		return fmt.Sprintf("%s+%d", name, offset)
	}
	return fmt.Sprintf("%s[%d]", name, offset/uint64(size))
}
