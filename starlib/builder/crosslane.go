package builder

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/dtype"
)

// These are the statements whose results depend on the mask.
type (
	reduce struct {
		op     *isa.Op
		source *node
		// The fold goes into a Result, or else becomes result.
		into   *Result
		result *node
	}
	segmentedReduce struct {
		reduce
		segment int
	}
	shuffle struct {
		kind                    string
		source, segment, offset *node
		// home is the scope where the source was made.
		home   *scope
		result *node
	}
)

func oneOf(what, name string, names ...string) error {
	if !slices.Contains(names, name) {
		return fmt.Errorf("there is no %s %q: the choices are %s", what, name, strings.Join(names, ", "))
	}
	return nil
}

func (k *Kernel) reduction(op string, v Value) (reduce, error) {
	n, err := k.single(v)
	if err == nil {
		err = oneOf("reduction", op, "add", "min", "max", "and", "or", "xor")
	}
	if err != nil {
		return reduce{}, err
	}
	r := reduce{op: isa.Lookup("v.rd" + op), source: n, result: leaf(opGiven, n.typ)}
	if n.typ.IsFloat() {
		r.op = isa.Lookup("v.rdf" + op)
	}
	if r.op == nil {
		return reduce{}, fmt.Errorf("the reduction %q is for integers, not %s", op, n.typ)
	}
	return r, nil
}

// Reduce folds v over the active lanes of the group, with "add", "min", "max",
// "and", "or" or "xor". The result has the type of v.
func (k *Kernel) Reduce(op string, v Value) Value {
	r, err := k.reduction(op, v)
	if err != nil {
		return failed(err)
	}
	k.settle(v)
	k.record(r)
	return k.made(r.result)
}

// ReduceSegments is Reduce within each run of segment lanes, which is a power of
// two, or 0 for the whole group. Floats are added as a tree, so a sum may round
// differently from that of Reduce.
func (k *Kernel) ReduceSegments(op string, v Value, segment int) Value {
	if segment == 0 || segment == isa.Lanes {
		return k.Reduce(op, v)
	}
	if segment < 0 || segment > isa.Lanes || segment&(segment-1) != 0 {
		return failed(fmt.Errorf("a segment has 1, 2, 4, 8, 16, 32 or 64 lanes, not %d", segment))
	}
	r, err := k.reduction(op, v)
	if err != nil {
		return failed(err)
	}
	k.settle(v)
	k.record(segmentedReduce{r, segment})
	return k.made(r.result)
}

// ReduceInto folds v over the active lanes of every group into a result, which
// keeps 64 bits of an integer.
func (k *Kernel) ReduceInto(op string, v Value, into *Result) error {
	if into == nil || into.k != k {
		return errors.New("this result belongs to another kernel")
	}
	if want := k.signature.ResultTypes[into.index]; want != 0 {
		v = k.forResult(v, want)
	}
	r, err := k.reduction(op, v)
	if err != nil {
		return err
	}
	t := r.source.typ
	if held := k.signature.ReducedTypes[into.index]; held != 0 && held != t && (held.IsFloat() || t.IsFloat()) {
		return fmt.Errorf("mixed types: this result holds %s, not %s: convert with .to(%s)", held, t, held)
	}
	r.into, k.signature.ReducedTypes[into.index] = into, t
	k.settle(v)
	k.record(r)
	return nil
}

// forResult returns v in the type of a result, if that changes no value.
func (k *Kernel) forResult(v Value, t dtype.Type) Value {
	if err := k.usable(v); err != nil {
		return failed(err)
	}
	own := v.Type()
	fits := !own.IsFloat() && !t.IsFloat() && spanOfType(own).within(spanOfType(t))
	if v.typed() && own != t && !fits {
		return failed(fmt.Errorf("mixed types: this result holds %s, not %s: convert with .to(%s)", t, own, t))
	}
	return k.To(v, t)
}

// Shuffle returns v as another lane of the group has it. The kind is "up",
// "down", "idx" or "bfly", and n the distance, the position or the bits to flip.
// All but bfly work within segments of lanes; a segment of 0 is the group. A
// lane that was off when v was made, or that does not exist, gives 0.
func (k *Kernel) Shuffle(kind string, v, n, segment Value) Value {
	s := shuffle{kind: kind, home: k.root}
	if v.k != nil {
		s.home = v.scope
	}
	sources, t, sourceErr := k.unifyPacked(v)
	offset, offsetErr := k.laneCount(n)
	lanes, segmentErr := k.laneCount(segment)
	if err := cmp.Or(sourceErr, offsetErr, segmentErr, oneOf("shuffle", kind, "up", "down", "idx", "bfly")); err != nil {
		return failed(err)
	}
	s.source, s.offset, s.segment = sources[0], offset, lanes
	if kind == "bfly" && !s.segment.is(0) {
		return failed(errors.New("a bfly shuffle has no segment"))
	}
	s.result = leaf(opGiven, s.source.typ)
	k.recordIn(s.home, let{s.source})
	k.settleIn(s.home, v)
	k.settle(n, segment)
	k.record(s)
	return k.madeAs(t, s.result)
}

func (k *Kernel) laneCount(v Value) (*node, error) {
	n, err := k.single(v)
	switch {
	case err != nil:
		return nil, err
	case n.typ.IsFloat():
		return nil, fmt.Errorf("a number of lanes must be an integer, not %s", n.typ)
	case n.span.hi < 0 && !k.scope.idle:
		return nil, errors.New("a number of lanes cannot be negative")
	}
	return n, nil
}
