package tests

import (
	"context"
	"fmt"
	"go/ast"
	"maps"
	"math"
	"path"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/trace"
)

// The tests here call every function and method of the promised packages, with
// one odd argument at a time, and on a machine in every state. None may panic.
// What they leave out is listed in docs/embedding.md, as a host's duties.

// madeByLxsh holds the types of which a host must not make or change a value.
// Their odd values are only nil and, where true, the zero value as an argument.
var madeByLxsh = map[string]bool{
	"isa.Program": true, "isa.Body": true, "isa.ElementType": true, "memory.Tile": true, "memory.Region": true,
	"isa.Header": false, "isa.Instruction": false, "isa.Op": false, "floats.Format": false,
	"machine.Exception": false, "builder.Program": false, "asm.ErrorList": false,
}

// needsSoundOperands reports whether a call works on one element in somebody's
// inner loop. As in math/big and encoding/binary, its pointers must not be nil and
// its slices must be long enough.
func needsSoundOperands(name string) bool {
	return strings.HasPrefix(name, "floats.Format.") || slices.Contains([]string{"isa.ElementType.Convert", "dtype.Type.Load", "dtype.Type.Store"}, name)
}

// calledByMachine holds the methods of an observer, whose arguments no host makes.
var calledByMachine = []string{"Wants", "Begin", "Instruction", "Rewind", "End"}

// callable is a function, or a method with its receiver as the first argument.
type callable struct {
	name     string
	fn       reflect.Value
	isMethod bool
}

func callables() []callable {
	var all []callable
	for _, fn := range functions {
		v := reflect.ValueOf(fn)
		name, _, _ := strings.Cut(runtime.FuncForPC(v.Pointer()).Name(), "[")
		all = append(all, callable{name: path.Base(name), fn: v})
	}
	for t := range makers {
		// The only method of a Source is that of the host's own reader.
		if t.Kind() == reflect.Interface || !isOurs(t) || t == reflect.TypeFor[trace.Source]() {
			continue
		}
		for method := range t.Methods() {
			all = append(all, callable{typeLabel(t) + "." + method.Name, method.Func, true})
		}
	}
	slices.SortFunc(all, func(a, b callable) int { return strings.Compare(a.name, b.name) })
	return all
}

func pointedTo(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

func typeLabel(t reflect.Type) string { return pointedTo(t).String() }
func isOurs(t reflect.Type) bool      { return strings.HasPrefix(pointedTo(t).PkgPath(), module) }

func isObserverMethod(name string) bool {
	return strings.Count(name, ".") == 2 && slices.Contains(calledByMachine, path.Ext(name)[1:])
}

func TestMisuseCoversEveryFunction(t *testing.T) {
	all := callables()
	eachExported(t, func(name string, signature ast.Node, file *ast.File) {
		name = path.Base(name)
		isDeclaredHere := func(decl ast.Decl) bool {
			fn, ok := decl.(*ast.FuncDecl)
			return ok && ast.Node(fn.Type) == signature
		}
		if !slices.ContainsFunc(file.Decls, isDeclaredHere) || isObserverMethod(name) {
			return
		}
		if !slices.ContainsFunc(all, func(c callable) bool { return c.name == name }) {
			t.Errorf("%s is never called: add it or its receiver to misuse_scenes_test.go", name)
		}
	})
}

func TestMisuseNeverPanics(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, c := range callables() {
		if isObserverMethod(c.name) {
			continue
		}
		for stageName, stage := range stages {
			if stageName != "paused" && !c.seesMachine() {
				continue
			}
			if panics := c.misuse(stage); len(panics) > 0 {
				t.Errorf("%s, %s:\n%s", c.name, stageName, strings.Join(slices.Sorted(maps.Values(panics)), ""))
				break
			}
		}
	}
}

// TestMisuseFromInsideAnObserver makes each call in the middle of every step of a
// program, where the machine must refuse whatever would pull the block away.
func TestMisuseFromInsideAnObserver(t *testing.T) {
	for _, c := range callables() {
		if isObserverMethod(c.name) || !c.seesMachine() {
			continue
		}
		t.Run(c.name, func(t *testing.T) {
			defer func() {
				if failure := recover(); failure != nil {
					t.Errorf("%v\n%s", failure, ourFrames())
				}
			}()
			for _, pausable := range []bool{false, true} {
				s := newScene(func(*scene) {})
				calls := 0
				s.callWith(pausable, machine.EventFunc(func(run *machine.Run, _ *machine.Event) error {
					s.run, s.program = run, run.Program()
					calls++
					if args, ok := c.soundArguments(s); ok {
						c.call(s, args)
					}
					return nil
				}))
				if calls == 0 {
					t.Error("the observer saw nothing")
				}
				s.finish()
			}
		})
	}
}

// soundArguments returns arguments for a call, unless the scene lacks its receiver.
func (c callable) soundArguments(s *scene) (args []reflect.Value, ok bool) {
	for t := range c.fn.Type().Ins() {
		args = append(args, s.sound(t))
	}
	return args, !c.isMethod || args[0].Kind() != reflect.Pointer || !args[0].IsNil()
}

// seesMachine reports whether the state of the scene can matter to a call.
func (c callable) seesMachine() bool {
	stateful := []string{"machine.Machine", "machine.Run", "machine.ProgramRun", "machine.Group", "machine.Registers",
		"memory.Global", "memory.Region", "memory.FIFO", "memory.Tile", "trace.Record", "why.Answer", "report.Subject"}
	return slices.ContainsFunc(slices.Collect(c.fn.Type().Ins()), func(t reflect.Type) bool { return slices.Contains(stateful, typeLabel(t)) })
}

// misuse makes the call with sound arguments and then with each odd one, and
// describes a panic for each place where there was any.
func (c callable) misuse(stage func(*scene)) map[string]string {
	s := newScene(stage)
	sound, ok := c.soundArguments(s)
	if !ok {
		return nil
	}

	panics := map[string]string{}
	try := func(what string, action func()) {
		defer func() {
			if failure := recover(); failure != nil {
				panics[ourFrames()] = fmt.Sprintf("%s: %v\n%s", what, failure, ourFrames())
			}
		}()
		action()
	}
	try("sound arguments", func() { c.call(s, sound) })
	for i, arg := range sound {
		isReceiver := c.isMethod && i == 0
		if needsSoundOperands(c.name) && (arg.Kind() == reflect.Pointer || arg.Kind() == reflect.Slice) {
			continue
		}
		_, isMadeByLxsh := madeByLxsh[typeLabel(arg.Type())]
		for _, odd := range oddValues(arg) {
			if isReceiver && (isMadeByLxsh || odd.value.Kind() == reflect.Pointer && odd.value.IsNil()) {
				continue
			}
			args := slices.Clone(sound)
			args[i] = odd.value
			try(fmt.Sprintf("argument %d%s", i, odd.how), func() { c.call(s, args) })
		}
	}
	try("afterwards", s.finish)
	return panics
}

// call makes the call, and runs any block that it started, so that the next
// call does not find the machine busy.
func (c callable) call(s *scene, args []reflect.Value) {
	wasPaused := s.m.Paused() != nil
	if c.fn.Type().IsVariadic() {
		c.fn.CallSlice(args)
	} else {
		c.fn.Call(args)
	}
	if run := s.m.Paused(); run != nil && !wasPaused {
		run.Continue(context.Background())
	}
}

// ourFrames returns the innermost lines of lxsh on the stack of a panic.
func ourFrames() string {
	var frames []string
	for line := range strings.Lines(string(debug.Stack())) {
		if strings.HasPrefix(line, "\t") && strings.Contains(line, "lxsh") && !strings.Contains(line, "_test.go") {
			frames = append(frames, line)
		}
	}
	return strings.Join(frames[:min(len(frames), 2)], "")
}

// sound returns a value of a type that a careful host might pass.
func (s *scene) sound(t reflect.Type) reflect.Value {
	if maker, ok := makers[t]; ok {
		return maker.Call([]reflect.Value{reflect.ValueOf(s)})[0]
	}
	v := reflect.New(t).Elem()
	switch t.Kind() {
	case reflect.String:
		v.SetString("vt#1")
	case reflect.Int:
		v.SetInt(1)
	case reflect.Slice:
		v.Set(reflect.Append(v, s.sound(t.Elem())))
	case reflect.Func:
		v.Set(reflect.MakeFunc(t, func([]reflect.Value) (results []reflect.Value) {
			for result := range t.Outs() {
				results = append(results, reflect.Zero(result))
			}
			return results
		}))
	}
	return v
}

// oddValue is a value that is out of the ordinary, and says how.
type oddValue struct {
	value reflect.Value
	how   string
}

// oddValues returns the zero value of v's type, the values that lie out of any
// range, and copies of v in which one part is odd.
func oddValues(v reflect.Value) []oddValue {
	t := v.Type()
	if t == reflect.TypeFor[context.Context]() {
		return nil
	}
	odd := []oddValue{{reflect.Zero(t), " zero"}}
	add := func(values ...any) {
		for _, value := range values {
			converted := reflect.ValueOf(value).Convert(t)
			odd = append(odd, oddValue{converted, fmt.Sprintf(" = %#v", value)})
		}
	}
	switch {
	case v.CanInt():
		add(-1, 3, 65, math.MaxInt, math.MinInt)
	case v.CanUint():
		add(15, 65, -1)
	case v.CanFloat():
		add(math.NaN())
	case t.Kind() == reflect.String:
		add("\xff\x00%", "t#4", "ri11", "ro3", "a0", "th", "vt")
	case t.Kind() == reflect.Slice:
		return append(odd, oddSlices(v)...)
	case t.Kind() == reflect.Struct:
		return append(odd, oddStructs(v)...)
	case t.Kind() == reflect.Pointer && isOurs(t):
		return append(odd, oddPointers(v)...)
	}
	return odd
}

func oddSlices(v reflect.Value) (odd []oddValue) {
	element := reflect.Zero(v.Type().Elem())
	if v.Len() > 0 {
		element = v.Index(0)
	}
	for _, part := range oddValues(element) {
		odd = append(odd, oddValue{reflect.Append(reflect.Zero(v.Type()), part.value), "[0]" + part.how})
	}
	long := reflect.Append(reflect.Zero(v.Type()), slices.Repeat([]reflect.Value{element}, 70)...)
	return append(odd, oddValue{long, " long"})
}

func oddStructs(v reflect.Value) (odd []oddValue) {
	for field, value := range v.Fields() {
		if !field.IsExported() {
			continue
		}
		for _, part := range oddValues(value) {
			changed := reflect.New(v.Type()).Elem()
			changed.Set(v)
			changed.FieldByIndex(field.Index).Set(part.value)
			odd = append(odd, oddValue{changed, "." + field.Name + part.how})
		}
	}
	return odd
}

func oddPointers(v reflect.Value) (odd []oddValue) {
	t := v.Type().Elem()
	if zeroIsTried, ok := madeByLxsh[t.String()]; ok {
		if zeroIsTried {
			return []oddValue{{reflect.New(t), " made by hand"}}
		}
		return nil
	}
	if v.IsNil() {
		return nil
	}
	for _, part := range oddStructs(v.Elem()) {
		odd = append(odd, oddValue{part.value.Addr(), part.how})
	}
	return odd
}

// TestResultsAreTheHostsOwn zeroes every slice and map that a getter returns,
// and asks again.
func TestResultsAreTheHostsOwn(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, c := range callables() {
		if isObserverMethod(c.name) || c.fn.Type().NumOut() == 0 || c.fn.Type().IsVariadic() {
			continue
		}
		for stageName, stage := range stages {
			if stageName != "paused" && !c.seesMachine() {
				continue
			}
			args, ok := c.soundArguments(newScene(stage))
			if !ok {
				continue
			}
			first := c.fn.Call(args)[0]
			if first.Type() == reflect.TypeFor[*fault.Exception]() {
				continue // An exception's methods return the exception itself, to be chained.
			}
			before := contents(first, false)
			if contents(c.fn.Call(args)[0], false) != before {
				continue // This is no getter.
			}
			contents(first, true)
			if after := contents(c.fn.Call(args)[0], false); after != before {
				t.Errorf("%s, %s: clearing its result changed it from %.200s to %.200s", c.name, stageName, before, after)
				break
			}
		}
	}
}

// contents spells all that a host can reach through the exported fields of a
// value, short of what only lxsh may make. If asked, it clears what it passes.
func contents(v reflect.Value, clear bool) string {
	var text strings.Builder
	switch v.Kind() {
	case reflect.Pointer:
		_, isMadeByLxsh := madeByLxsh[typeLabel(v.Type())]
		if v.IsNil() || isMadeByLxsh || !isOurs(v.Type()) {
			return fmt.Sprint(v.IsNil())
		}
		return contents(v.Elem(), clear)
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				text.WriteString(contents(value, clear) + " ")
			}
		}
	case reflect.Slice, reflect.Array:
		for _, element := range v.Seq2() {
			text.WriteString(contents(element, clear) + " ")
		}
		if clear && v.Kind() == reflect.Slice {
			v.Clear()
		}
	case reflect.Map:
		fmt.Fprint(&text, v.Len())
		if clear {
			v.Clear()
		}
	case reflect.Interface, reflect.Func:
		return fmt.Sprint(v.IsNil())
	default:
		fmt.Fprintf(&text, "%#v", v)
		if clear && v.CanSet() {
			v.SetZero()
		}
	}
	return "{" + text.String() + "}"
}
