package isa

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Syntax returns the shape of the instruction's text. Braces hold what may be
// left out; T stands for a source's type and W for the destination's width:
//
//	v.add L.T, R.T{.neg}{<<n}, ->dst.W{, sat}
func (op *Op) Syntax() string {
	text := op.Name
	switch {
	case op.Conversion != nil:
		text += ".<from>2<to>"
	case op.Suffixes != 0:
		text += ".T"
	case op.TakesLocal():
		text += "{.local}"
	case op.Orderings != nil:
		text += "{." + strings.Join(op.Orderings, "|.") + "}"
	}
	separator := " "
	for _, arg := range op.Args {
		text += optionalIf(arg.Optional, separator+op.argSyntax(arg))
		separator = ", "
	}
	if op.Dest != NoDest {
		text += separator + op.destSyntax()
	}
	if op.Rounds {
		text += "{, rm}"
	}
	if op.Saturates {
		text += "{, sat}"
	}
	return text
}

func optionalIf(optional bool, text string) string {
	if optional {
		return "{" + text + "}"
	}
	return text
}

func (op *Op) destSyntax() string {
	switch {
	case op.Dest == HandleDest:
		return "->t.W"
	case op.Dest == TDest:
		return "->t"
	case op.Class == Reduce:
		return "->dst.d"
	case op.Dest == AnyDest:
		return "->dst.W"
	}
	return "->dst"
}

func (op *Op) argSyntax(arg Arg) string {
	switch {
	case arg.Kind == AddressArg:
		return op.addressSyntax()
	case arg.Shiftable:
		return arg.Name + "{<<n}"
	case arg.Kind != SourceArg:
		return arg.Name
	}
	text := arg.Name
	var choices []string
	if op.Form.Bytes() == 8 {
		text += ".T"
	} else if arg.Types.Has(SW) {
		choices = []string{".sw", ".uw"}
	}
	if arg.Modifier != NoModifier {
		choices = append(choices, "."+arg.Modifier.String())
	}
	if choices != nil {
		text += "{" + strings.Join(choices, "|") + "}"
	}
	if arg.MaxShift > arg.MinShift {
		text += "{<<n}"
	} else if arg.MaxShift > 0 {
		text += fmt.Sprintf("{<<%d}", arg.MaxShift)
	}
	return text
}

func (op *Op) addressSyntax() string {
	switch {
	case op.Addressing == AtSymbol:
		return "[symbol]"
	case op.Addressing == BaseOnly:
		return "[base]"
	case op.TakesLocal():
		return "[base{, " + op.LaneTerm() + "}{, " + op.argSyntax(op.Offset) + "}]"
	}
	return "[base{, " + op.argSyntax(op.Offset) + "}]"
}

// Example returns a typical use, on one line that assembles. Where the
// instruction works element by element, a comment gives sample values of its
// sources and the result. It belongs in one of the instruction's Blocks.
func (op *Op) Example() string {
	in := op.exampleInstruction()
	switch text := in.String(); {
	case in.Label != "":
		return in.Label + ": " + text
	case !op.Has(Pure) && op.Class != MaskSelect || op.Dest == NoDest || op.Name == "addtpc":
		return text
	default:
		return text + "  # " + in.exampleResult()
	}
}

func (op *Op) exampleInstruction() *Instruction {
	in := &Instruction{Op: op}
	if c := op.Conversion; c != nil {
		pair := map[Conversion][2]string{
			{true, true}: {"fp32", "fp16"}, {true, false}: {"fp32", "s32"},
			{false, true}: {"s32", "fp32"}, {false, false}: {"s32", "s8"},
		}[*c]
		if op.Suffixes == unsignedTypes {
			pair[0] = "u32"
		}
		in.From, in.To = ParseElementType(pair[0]), ParseElementType(pair[1])
	}
	numbers := 0
	for _, arg := range op.Args {
		switch {
		case arg.Kind == AddressArg:
			in.exampleAddress()
		case arg.Kind == LabelArg:
			in.Label = ".loop"
		case arg.Optional:
		case arg.Kind == SourceArg:
			in.Src = append(in.Src, op.exampleSource(arg, len(in.Src)))
		default:
			in.Imm[numbers] = op.exampleNumber(arg)
			numbers++
		}
	}
	in.Dest = in.exampleDest()
	return in
}

// exampleSource returns the nth source: a register of its own, of a usual type.
func (op *Op) exampleSource(arg Arg, n int) Operand {
	switch {
	case op.Class == StoreBridge:
		return Operand{Reg: Reg{T, 1}}
	case op.Class == MaskSelect && n == 0:
		return Operand{Reg: Reg{File: P}}
	case op.Class == Shuffle && arg.Name == "S":
		return Operand{Reg: Reg{File: Zero}}
	case arg.Name == "Q":
		return Operand{Reg: Reg{File: RI}}
	}
	o := Operand{Reg: []Reg{{T, 1}, {U, 1}, {T, 2}}[n]}
	if op.Form == Vector {
		o.Reg = []Reg{{VT, 1}, {VU, 1}, {VT, 2}}[n]
	}
	switch {
	case op.Suffixes != 0:
		o.Type = op.Suffixes.List()[1] // the one of 32 bits
	case op.Form.Bytes() != 8:
	case arg.Types == FloatTypes:
		o.Type = FS
	case op.Size > 0:
		o.Type = Unsigned(op.Size) + SD
	case op.onBits():
		o.Type = UW
	default:
		o.Type = SW
	}
	return o
}

// onBits reports whether the instruction is best shown on unsigned bit patterns.
func (op *Op) onBits() bool {
	name := strings.TrimSuffix(strings.TrimPrefix(op.Operation, "cmp."), "w")
	return slices.Contains(op.Args, fieldLen) || strings.HasPrefix(name, "extend") ||
		slices.Contains(strings.Fields("and or xor sll srl ltu geu divu remu mulu lui hl.lui hl.bfi maxu minu"), strings.TrimPrefix(name, "scalar "))
}

func (op *Op) exampleNumber(arg Arg) int64 {
	switch {
	case arg.Kind == SSRArg:
		return int64(GP)
	case op.Class == BlockState || op.Class == Breakpoint:
		return 0
	case op.Class == SystemCall:
		return 1
	case op.Operation == "rev" && arg.Name == "M":
		return 32
	case arg == fieldLen:
		return 8
	case op.onBits() && arg.Name == "imm" && arg.Max >= 0xFF:
		return 0xFF
	}
	return 4
}

func (in *Instruction) exampleAddress() {
	op := in.Op
	in.Base = Operand{Reg: Reg{File: RI}}
	switch {
	case op.Addressing == AtSymbol:
		in.Base, in.Imm[0] = Operand{Reg: Reg{File: Zero}}, 0x10000
	case op.Form == Compressed:
		in.Base.Reg = Reg{Global, 2}
	case op.TakesLocal() && op.Class == Load:
		in.Base.Reg, in.Local = Reg{File: InputTile}, true
	case op.TakesLocal() && op.Class != LoadBridge:
		in.Base.Reg, in.Local = Reg{File: OutputTile}, true
	}
	in.Contiguous = op.Form == Vector && op.TakesLocal()
	switch {
	case op.Addressing == ImmediateOffset:
		in.Imm[0] = 2 * op.Offset.Step
	case op.Addressing != RegisterOffset:
	case in.Contiguous:
		row := 6 + op.scale() // 64 elements
		in.Offset = Operand{Reg: Reg{LC, 1}, Type: UH, Shift: row}
	default:
		in.Offset = Operand{Reg: Reg{U, 1}, Shift: min(op.scale(), op.Offset.MaxShift)}
	}
}

func (in *Instruction) exampleDest() Dest {
	switch op := in.Op; {
	case op.Dest == NoDest:
		return Dest{}
	case op.Form != Vector || op.Dest == HandleDest || op.Class == Reduce:
		return Dest{Reg{File: T}, 8}
	case op.Class == QueuePush || op.Class == QueuePop:
		return Dest{Reg{File: VT}, 8}
	case op.Operation == "fclass":
		return Dest{Reg{File: VT}, 2}
	case in.To != nil:
		return Dest{Reg{File: VT}, in.To.Size()}
	default:
		return Dest{Reg{File: VT}, cmp.Or(op.Size, 4)}
	}
}

// exampleResult runs the instruction on sample values: "-20, 3 gives -17".
func (in *Instruction) exampleResult() string {
	var args []uint64
	var shown []string
	for i, src := range in.Src {
		v := in.sample(i)
		args = append(args, src.Type.Extend(v))
		shown = append(shown, src.Reg.String()+" = "+in.valueText(v, src.Type))
	}
	args = append(args, uint64(in.Imm[0]), uint64(in.Imm[1]), 0)
	env := in.Env(0)
	result := Truncate(in.Op.Fn(&env, args[0], args[1], args[2]), in.Dest.Size)
	return strings.TrimSpace(strings.Join(shown, ", ") + " gives " + in.resultText(result))
}

func (in *Instruction) sample(i int) uint64 {
	switch {
	case in.Src[i].Type == FS:
		return uint64(math.Float32bits([]float32{2.25, -1.5, 0.5}[i]))
	case in.Op.onBits():
		return []uint64{0x12345680, 4, 0}[i]
	case in.From != nil:
		return 300
	}
	return uint64([]int64{-20, 3, 100}[i])
}

func (in *Instruction) valueText(v uint64, t Type) string {
	switch {
	case t == FS:
		return strconv.FormatFloat(float64(math.Float32frombits(uint32(v))), 'g', -1, 32)
	case t == FH || in.Op.onBits() && v > 9:
		return fmt.Sprintf("%#x", v)
	}
	return strconv.FormatInt(int64(SignExtend(v, 8*t.Size())), 10)
}

func (in *Instruction) resultText(v uint64) string {
	switch op := in.Op; {
	case in.To != nil:
		return in.valueText(v, in.To.SourceType())
	case op.Operation == "fclass":
		return fmt.Sprintf("%#x", v)
	case op.Float() && op.Class != Compare:
		return in.valueText(v, FS)
	}
	return in.valueText(v, Unsigned(in.Dest.Size))
}
