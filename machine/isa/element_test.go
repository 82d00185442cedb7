package isa_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/lxsh/machine/isa"
)

const (
	trials         = 300
	exampleAddress = 0x12344
)

// dice makes random operands, mostly at the edges of the widths.
type dice struct{ *rand.Rand }

func newDice() dice { return dice{rand.New(rand.NewPCG(1, 2))} }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d dice) word() uint64 {
	edge := uint64(1) << pick(d, 0, 7, 8, 15, 16, 31, 32, 63)
	return pick(d, d.Uint64(), d.Uint64()>>d.IntN(64), d.Uint64N(70), -d.Uint64N(4), edge, edge-1, -edge)
}

// source returns a source's text and its value.
func (d dice) source(arg isa.Arg, long bool) (string, value) {
	suffix := pick(d, arg.Types.List()...).String()
	v := value{raw: fresh().SetUint64(d.word()), bits: widths[suffix[1:]], signed: suffix[0] == 's'}
	if float, ok := map[string]int{"fs": 32, "bf": 16, "flb": 8}[suffix]; ok {
		v.bits = float
	}
	text := "ri0." + suffix
	if arg.Modifier != isa.NoModifier && (long || v.bits == 64) && d.IntN(2) == 0 {
		v.modifier = arg.Modifier.String()
		text += "." + v.modifier
	}
	if arg.MaxShift > 0 && d.IntN(2) == 0 {
		v.shift = d.UintN(32)
		text += fmt.Sprint("<<", v.shift)
	}
	return text, v
}

// operands returns legal operands for an instruction, and their values.
func (d dice) operands(op *isa.Op) (texts []string, values []value) {
	for _, arg := range op.Args {
		switch arg.Kind {
		case isa.SourceArg:
			text, v := d.source(arg, op.Form.Bytes() == 8)
			texts, values = append(texts, text), append(values, v)
		case isa.ImmediateArg:
			n := d.immediate(op, arg, values)
			texts, values = append(texts, strconv.FormatInt(n, 10)), append(values, value{raw: num(n), bits: 64, signed: true})
		case isa.LabelArg:
			texts = append(texts, "here")
		case isa.AddressArg:
			texts = append(texts, "[ri1]")
		}
	}
	return texts, values
}

func (d dice) immediate(op *isa.Op, arg isa.Arg, before []value) int64 {
	powerUpTo := func(limit int64) int64 { return 1 << d.IntN(num(limit).BitLen()) }
	switch reverses := strings.HasSuffix(op.Name, "rev"); {
	case reverses && arg.Name == "M":
		return 2 * powerUpTo(int64(before[0].bits/2))
	case reverses:
		return powerUpTo(before[1].raw.Int64() / 2)
	case op.Name == "hl.bfi":
		return arg.Min + d.Int64N(8)
	case arg.Name == "M":
		return d.Int64N(int64(before[0].bits))
	case arg.Name == "N":
		return pick(d, 1+d.Int64N(int64(before[0].bits)), int64(before[0].bits))
	}
	return pick(d, arg.Min, arg.Max, 0, 1, arg.Min+d.Int64N(arg.Max-arg.Min))
}

func registers(values []value) (list []uint64) {
	for _, v := range values {
		list = append(list, low(v.raw, 64).Uint64())
	}
	return list
}

// eachTrial runs a check many times on every integer instruction of some classes.
func eachTrial(t *testing.T, check func(d dice, op *isa.Op) (text string, got uint64, want *big.Int, bits int), classes ...isa.Class) {
	d := newDice()
	for _, op := range isa.Ops() {
		if !slices.Contains(classes, op.Class) || op.Float() || op.Conversion != nil || op.Fn == nil || len(op.Args) == 0 || op.Args[0].Kind == isa.LabelArg {
			continue
		}
		for range trials {
			text, got, want, bits := check(d, op)
			if want == nil {
				t.Fatalf("the model lacks %s", op.Name)
			}
			if want := low(want, bits).Uint64(); isa.Truncate(got, bits/8) != want {
				t.Errorf("%s gives %#x, want %#x", text, got, want)
				break
			}
		}
	}
}

func TestElementsAgainstTheModel(t *testing.T) {
	eachTrial(t, func(d dice, op *isa.Op) (string, uint64, *big.Int, int) {
		texts, values := d.operands(op)
		width := "d"
		if op.Dest == isa.AnyDest {
			width = pick(d, "b", "h", "w", "d")
		}
		if op.Dest != isa.NoDest {
			texts = append(texts, "->t."+width)
		}
		want := model(op.Name, values)
		if op.Saturates && d.IntN(2) == 0 {
			texts, want = append(texts, "sat"), clamp(want, widths[width], values[0].signed)
		}
		in := instruction(t, fmt.Sprintf(".at %d\nhere: %s %s", exampleAddress, op.Name, strings.Join(texts, ", ")))
		got, _ := element(in, registers(values)...)
		return fmt.Sprintf("%s of %#x", in.Text, registers(values)), got, want, widths[width]
	}, isa.Compute, isa.Compare, isa.Move, isa.MaskSelect, isa.SetCondition, isa.Branch)
}

func TestShufflesAgainstTheModel(t *testing.T) {
	eachTrial(t, func(d dice, op *isa.Op) (string, uint64, *big.Int, int) {
		texts, values := d.operands(op)
		in, lane := instruction(t, op.Name+" "+strings.Join(texts, ", ")+", ->vt"), d.Int64N(64)
		args := []uint64{0, 0}
		for i, v := range values[1:] {
			args[i] = low(v.extended(), 64).Uint64()
		}
		env, s, k := in.Env(0), values[1], values[len(values)-1]
		want := shuffleModel(op.Name[strings.LastIndex(op.Name, ".")+1:], lane, low(s.raw, s.bits), low(k.raw, k.bits))
		return fmt.Sprintf("%s in lane %d of %#x", in.Text, lane, args), op.Fn(&env, uint64(lane), args[0], args[1]), num(want), 64
	}, isa.Shuffle)
}

func TestReductionsAgainstTheModel(t *testing.T) {
	eachTrial(t, func(d dice, op *isa.Op) (string, uint64, *big.Int, int) {
		name := strings.TrimPrefix(op.Name, "v.rd")
		text, v := d.source(op.Args[0], true)
		lo, hi := bounds(v.bits, v.signed)
		want := map[string]*big.Int{"add": num(0), "and": num(-1), "or": num(0), "xor": num(0), "max": lo, "min": hi}[name]
		lanes := make([]uint64, d.IntN(4))
		for i := range lanes {
			lanes[i] = d.word()
			want = foldModel(name, want, read(fresh().SetUint64(lanes[i]), v.bits, v.signed && name != "or" && name != "xor"))
		}
		in := instruction(t, op.Name+" "+text+", ->t")
		return fmt.Sprintf("%s of %#x", in.Text, lanes), reduce(in, lanes), want, 64
	}, isa.Reduce)
}

func TestAtomicsAgainstTheModel(t *testing.T) {
	eachTrial(t, func(d dice, op *isa.Op) (string, uint64, *big.Int, int) {
		texts, values := d.operands(op)
		if op.Dest != isa.NoDest {
			texts = append(texts, "->vt")
		}
		in, v, bits := instruction(t, op.Name+" "+strings.Join(texts, ", ")), values[0], widths[op.Name[3:4]]
		env, old := in.Env(0), d.word()
		want := foldModel(op.Name[5:], read(fresh().SetUint64(old), bits, v.signed), read(v.extended(), bits, v.signed))
		got := op.Fn(&env, old, in.Src[0].Type.Extend(v.raw.Uint64()), 0)
		return fmt.Sprintf("%s of %#x on %#x", in.Text, v.raw, old), got, want, bits
	}, isa.Atomic)
}

func TestIntegerConversionsAgainstTheModel(t *testing.T) {
	type side struct {
		name        string
		signed      bool
		bits, count int
	}
	var sides []side
	for _, name := range joined("u s", "64 32 16 8 16x2 8x4 4x2") {
		bits, count, _ := strings.Cut(name[1:], "x")
		s := side{name: name, signed: name[0] == 's'}
		s.bits, _ = strconv.Atoi(bits)
		s.count, _ = strconv.Atoi(count)
		s.count = max(s.count, 1)
		sides = append(sides, s)
	}
	d := newDice()
	for range 100 * trials {
		from, to, sat := pick(d, sides...), pick(d, sides...), d.IntN(2) == 0
		sources := to.count / from.count
		if sources != 1 && sources != 2 {
			continue
		}
		words, want := []uint64{d.word(), d.word()}, fresh()
		for i := range to.count {
			x := read(fresh().SetUint64(words[i/from.count]>>(i%from.count*from.bits)), from.bits, from.signed)
			x = choose(sat, clamp(x, to.bits, to.signed), x)
			want.Or(want, x.Lsh(read(x, to.bits, to.signed && to.count == 1), uint(i*to.bits)))
		}
		text := fmt.Sprintf("l.icvt.%s2%s %s->t.d", from.name, to.name, strings.Repeat("ri0, ", sources))
		if sat {
			text += ", sat"
		}
		if got, _ := element(instruction(t, text), words...); got != low(want, 64).Uint64() {
			t.Fatalf("%s of %#x gives %#x, want %#x", text, words, got, low(want, 64))
		}
	}
}
