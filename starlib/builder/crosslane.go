package builder

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/lxsh/machine/isa"
)

// reduce and shuffle are the statements whose results depend on the mask.
type (
	reduce struct {
		op     string
		source *node
		into   *Result // or else
		result *node
	}
	shuffle struct {
		kind                    string
		source, segment, offset *node
		home                    *scope // where the source was made
		result                  *node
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
	r := reduce{op: "v.rd" + op, source: n}
	if n.typ.IsFloat() {
		r.op = "v.rdf" + op
	}
	if isa.Lookup(r.op) == nil {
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
	r.result = leaf(opGiven, r.source.typ)
	k.settle(v)
	k.record(r)
	return k.made(r.result)
}

// ReduceInto folds v over the active lanes of every group into a result, which
// keeps 64 bits of an integer.
func (k *Kernel) ReduceInto(op string, v Value, into *Result) error {
	r, err := k.reduction(op, v)
	if err != nil {
		return err
	}
	if into == nil || into.k != k {
		return errors.New("this result belongs to another kernel")
	}
	t := r.source.typ
	if held := into.holds; held != 0 && held != t && (held.IsFloat() || t.IsFloat()) {
		return fmt.Errorf("mixed types: this result holds %s, not %s: convert with .to(%s)", held, t, held)
	}
	r.into, into.holds = into, t
	k.settle(v)
	k.record(r)
	return nil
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
	var errs [4]error
	s.source, errs[0] = k.single(v)
	s.offset, errs[1] = k.laneCount(n)
	s.segment, errs[2] = k.laneCount(segment)
	errs[3] = oneOf("shuffle", kind, "up", "down", "idx", "bfly")
	if i := slices.IndexFunc(errs[:], func(err error) bool { return err != nil }); i >= 0 {
		return failed(errs[i])
	}
	if kind == "bfly" && !s.segment.is(0) {
		return failed(errors.New("a bfly shuffle has no segment"))
	}
	s.result = leaf(opGiven, s.source.typ)
	k.recordIn(s.home, let{s.source})
	k.settleIn(s.home, v)
	k.settle(n, segment)
	k.record(s)
	return k.made(s.result)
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
