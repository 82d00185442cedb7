package asserts

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"go.starlark.net/starlark"

	"example.com/lxsh/machine/fault"
	"example.com/lxsh/starlib/internal/bind"
)

// try calls fn. An error that a script may look at is caught; a skip or a
// cancellation passes through as err.
func try(c *bind.Call, fn starlark.Callable) (caught, err error) {
	_, err = starlark.Call(c.Thread, fn, nil, nil)
	if _, skipped := errors.AsType[*Skip](err); skipped || c.Context().Err() != nil {
		return nil, err
	}
	running := bind.RunningOf(c.Thread)
	running.NoteError(err)
	return cmp.Or(running.TakeMistake(), err), nil
}

// function is an argument that the builtin will call.
type function struct{ starlark.Callable }

func (f *function) Unpack(v starlark.Value) error {
	f.Callable, _ = v.(starlark.Callable)
	if f.Callable == nil {
		return fmt.Errorf("got %s, want a function to call: put lambda: before the expression", v.Type())
	}
	// Else the error of calling it wrongly would pass for the one expected.
	if def, ok := v.(*starlark.Function); ok && def.NumParams() > 0 {
		named := def.NumParams() - count(def.HasVarargs()) - count(def.HasKwargs())
		for i := range named {
			if name, _ := def.Param(i); def.ParamDefault(i) == nil {
				return fmt.Errorf("%s needs the argument %s, want a function that takes none", def.Name(), name)
			}
		}
	}
	return nil
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

func (m *module) catch(c *bind.Call) (starlark.Value, error) {
	var fn function
	if err := c.Unpack("fn", &fn); err != nil {
		return nil, err
	}
	caught, err := try(c, fn.Callable)
	if caught == nil {
		return starlark.None, err
	}
	if _, ok := errors.AsType[*fault.Exception](caught); !ok {
		return nil, caught
	}
	return m.exception(caught), nil
}

func (*module) fails(c *bind.Call) (starlark.Value, error) {
	var fn function
	var text string
	fail, err := unpack(c, "fn", &fn, "text?", &text)
	if err != nil {
		return nil, err
	}
	wanted := "an error"
	if text != "" {
		wanted = fmt.Sprintf("an error that contains %q", text)
	}
	caught, err := try(c, fn.Callable)
	switch {
	case err != nil:
		return nil, err
	case caught == nil:
		return nil, fail("want %s, but the call succeeded", wanted)
	case !strings.Contains(message(caught), text):
		return nil, fail("want %s, got: %s", wanted, message(caught))
	default:
		return starlark.String(message(caught)), nil
	}
}

// message returns an error's text, with the hint if it is an exception.
func message(err error) string {
	if e, ok := errors.AsType[*fault.Exception](err); ok && e.Hint != "" {
		return err.Error() + "\n  hint: " + e.Hint
	}
	return err.Error()
}

func (m *module) raises(c *bind.Call) (starlark.Value, error) {
	var fn function
	var want wantedException
	fail, err := unpack(c, "fn", &fn, "kind??", &want.kind, "rule??", &want.rule)
	if err != nil {
		return nil, err
	}
	if kind, rule := want.kind.Kind, want.rule.Rule; kind != "" && rule != 0 && rule.Kind() != kind {
		return nil, c.Errorf("the rule %s raises %s, never %s", rule, rule.Kind(), kind)
	}
	caught, err := try(c, fn.Callable)
	switch e, isException := errors.AsType[*fault.Exception](caught); {
	case err != nil:
		return nil, err
	case caught == nil:
		return nil, fail("want %s, but nothing was raised", want)
	case !isException:
		return nil, fail("want %s, got an error that is not the machine's: %v", want, caught)
	case !want.matches(e):
		return nil, fail("want %s, got %s", want, strings.TrimSpace(e.Summary()+"\n"+e.Details(nil)))
	}
	return m.exception(caught), nil
}

// wantedException is what assert.raises asks for. A zero field matches any.
type wantedException struct {
	kind kindArg
	rule ruleArg
}

func (w wantedException) matches(e *fault.Exception) bool {
	return (w.kind.Kind == "" || w.kind.Kind == e.Kind()) && (w.rule.Rule == 0 || w.rule.Rule == e.Rule)
}

func (w wantedException) String() string {
	switch {
	case w.rule.Rule != 0:
		return fmt.Sprintf("%s [%s]", w.rule.Kind(), w.rule.Rule)
	case w.kind.Kind != "":
		return string(w.kind.Kind)
	}
	return "an exception"
}

type kindArg struct{ fault.Kind }

func (k *kindArg) Unpack(v starlark.Value) (err error) {
	k.Kind, err = parseName(v, fault.ParseKind)
	return err
}

type ruleArg struct{ fault.Rule }

func (r *ruleArg) Unpack(v starlark.Value) (err error) {
	r.Rule, err = parseName(v, fault.ParseRule)
	return err
}

func parseName[T any](v starlark.Value, parse func(string) (T, error)) (parsed T, err error) {
	name, ok := starlark.AsString(v)
	if !ok {
		return parsed, fmt.Errorf("got %s, want string", v.Type())
	}
	return parse(name)
}
