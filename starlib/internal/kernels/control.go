package kernels

import (
	"cmp"
	"errors"
	"fmt"

	"go.starlark.net/starlark"

	"example.com/lxsh/starlib/builder"
	"example.com/lxsh/starlib/internal/bind"
)

// maxNesting bounds the tuples, lists and dicts around a carry, which may hold themselves.
const maxNesting = 16

// flatten lists the values in v, which must have the same shape as like: a
// value, None, or a tuple, list or dict of those.
func flatten(v, like starlark.Value, depth int) ([]builder.Value, error) {
	if depth > maxNesting {
		return nil, fmt.Errorf("carries nest more than %d deep", maxNesting)
	}
	var parts, likes []starlark.Value
	switch like := like.(type) {
	case starlark.NoneType:
		if v != starlark.None {
			return nil, fmt.Errorf("got %s, want None", v.Type())
		}
	case starlark.Tuple, *starlark.List:
		likes, parts = elements(like), elements(v)
		if parts == nil || len(parts) != len(likes) {
			return nil, fmt.Errorf("got %s, want a %s of %d", describe(v), like.Type(), len(likes))
		}
	case *starlark.Dict:
		dict, _ := v.(*starlark.Dict)
		for key, item := range like.Entries() {
			if dict == nil || dict.Len() != like.Len() {
				return nil, fmt.Errorf("got %s, want a dict of %d", describe(v), like.Len())
			}
			part, found, _ := dict.Get(key)
			if !found {
				return nil, fmt.Errorf("got a dict without the key %s", key)
			}
			parts, likes = append(parts, part), append(likes, item)
		}
	default:
		var o operand
		err := o.Unpack(v)
		return []builder.Value{o.Value}, err
	}
	var values []builder.Value
	for i, part := range parts {
		inner, err := flatten(part, likes[i], depth+1)
		if err != nil {
			return nil, err
		}
		values = append(values, inner...)
	}
	return values, nil
}

// elements returns those of a tuple or a list, or else nil.
func elements(v starlark.Value) []starlark.Value {
	switch v.(type) {
	case starlark.Tuple, *starlark.List:
		seq := v.(starlark.Indexable)
		items := make([]starlark.Value, seq.Len())
		for i := range items {
			items[i] = seq.Index(i)
		}
		return items
	}
	return nil
}

func describe(v starlark.Value) string {
	if n := starlark.Len(v); n >= 0 {
		return fmt.Sprintf("a %s of %d", v.Type(), n)
	}
	return v.Type()
}

// rebuild returns a copy of like that holds the values in place of its own.
func (k *kernel) rebuild(like starlark.Value, values []builder.Value) starlark.Value {
	var build func(starlark.Value) starlark.Value
	build = func(like starlark.Value) starlark.Value {
		items := elements(like)
		for i, item := range items {
			items[i] = build(item)
		}
		switch like := like.(type) {
		case starlark.NoneType:
			return like
		case starlark.Tuple:
			return starlark.Tuple(items)
		case *starlark.List:
			return starlark.NewList(items)
		case *starlark.Dict:
			dict := starlark.NewDict(like.Len())
			for key, item := range like.Entries() {
				_ = dict.SetKey(key, build(item)) // it was a key before
			}
			return dict
		}
		v := &value{k: k, v: values[0]}
		values = values[1:]
		return v
	}
	return build(like)
}

// call calls the function that builds a loop's body or an arm.
func (k *kernel) call(c *bind.Call, fn starlark.Callable, args ...starlark.Value) (starlark.Value, error) {
	returned, err := starlark.Call(c.Thread, fn, args, nil)
	return returned, cmp.Or(k.running.TakeMistake(), err)
}

// failure names the method in an error, unless it comes from the script's own function.
func failure(c *bind.Call, err error) error {
	if _, ok := errors.AsType[*starlark.EvalError](err); ok {
		return err
	}
	return c.Errorf("%w", err)
}

func (k *kernel) loop(c *bind.Call) (starlark.Value, error) {
	var n operand
	var fn starlark.Callable
	var init starlark.Value = starlark.None
	start, step := operand{builder.Int(0)}, operand{builder.Int(1)}
	if err := k.unpack(c, "n", &n, "fn", &fn, "init?", &init, "start?", &start, "step?", &step); err != nil {
		return nil, err
	}
	first, err := flatten(init, init, 0)
	if err != nil {
		return nil, c.Errorf("for parameter init: %w", err)
	}
	shape := k.rebuild(init, first) // a copy, which fn cannot change
	last, err := k.LoopRange(start.Value, n.Value, step.Value, first, func(i builder.Value, carries []builder.Value) ([]builder.Value, error) {
		returned, err := k.call(c, fn, &value{k: k, v: i}, k.rebuild(shape, carries))
		if err != nil {
			return nil, err
		}
		next, err := flatten(returned, shape, 0)
		if err != nil {
			return nil, fmt.Errorf("%s must return the next carry, shaped like init: %w", fn.Name(), err)
		}
		return next, nil
	})
	if err != nil {
		return nil, failure(c, err)
	}
	return k.rebuild(shape, last), nil
}

func (k *kernel) when(c *bind.Call) (starlark.Value, error) {
	var cond operand
	var thenFn, elseFn starlark.Callable
	if err := k.unpack(c, "cond", &cond, "then_fn", &thenFn, "else_fn??", &elseFn); err != nil {
		return nil, err
	}
	var shape starlark.Value = starlark.None
	then := func() ([]builder.Value, error) {
		returned, err := k.call(c, thenFn)
		if err != nil || elseFn == nil {
			return nil, err
		}
		values, err := flatten(returned, returned, 0)
		if err != nil {
			return nil, fmt.Errorf("what %s returns: %w", thenFn.Name(), err)
		}
		shape = k.rebuild(returned, values)
		return values, nil
	}
	otherwise := func() ([]builder.Value, error) {
		returned, err := k.call(c, elseFn)
		if err != nil || returned == starlark.None || shape == starlark.None {
			shape = starlark.None
			return nil, err
		}
		values, err := flatten(returned, shape, 0)
		if err != nil {
			return nil, fmt.Errorf("else_fn must return the same shape as then_fn: %w", err)
		}
		return values, nil
	}
	if elseFn == nil {
		otherwise = nil
	}
	joined, err := k.When(cond.Value, then, otherwise)
	if err != nil {
		return nil, failure(c, err)
	}
	return k.rebuild(shape, joined), nil
}
