package objects_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"go.starlark.net/starlark"

	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/starlib"
	"example.com/lxsh/starlib/internal/bind"
	"example.com/lxsh/starlib/internal/objects"
)

// spiller passes its argument through its stack to its output. It takes a
// float, and says that line n was made on line 100+n of built.star.
type spiller struct {
	bind.Object
	call objects.KernelCall
}

func (*spiller) String() string { return "spiller" }
func (*spiller) Type() string   { return "kernel" }

func (*spiller) Code() (objects.KernelCode, error) {
	return objects.KernelCode{}, errors.ErrUnsupported
}

func (k *spiller) Prepare(call *objects.KernelCall) (code objects.KernelCode, err error) {
	k.call = *call
	if len(call.Args) != 1 {
		return code, fmt.Errorf("the kernel takes 1 argument")
	}
	call.Args[0] = starlark.MakeInt(int(call.Args[0].(starlark.Float)))
	code.Stack = 4096
	code.Program, err = asm.Assemble("", "l.swi ri0.sw, [ts, 0]\nl.lwi [ts, 0], ->t.w\nl.swi t#1.sw, [to, 0]")
	for i := range code.Program.Bodies[0].Instructions {
		code.Program.Bodies[0].Instructions[i].Script = fault.ScriptLine{File: "built.star", Line: 101 + i}
	}
	return code, err
}

func TestKernelsAreFittedToTheirCall(t *testing.T) {
	k := &spiller{}
	options := starlib.Options{Builtins: starlark.StringDict{"k": k}}
	const script = `r = m.vseq(k, vs=8, inputs=[zeros(1, f16), m.vpar("bstop", outputs=["T<256B>"]).out], outputs=[i32[1], "U<512B>"], args={"a0": 7.0}, results=["a1"])
print(list(r.out), len(r.outputs), r.header.stack, m.reg.a0)`
	if got, want := run(t, options, script, nil), "[7] 2 4096 7"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if c := k.call; !c.VS8 || c.Inputs[0].String() != "f16" || c.Inputs[1] != 0 || c.Outputs[0].String() != "i32[1]" || c.Outputs[1].Len != 512 || c.Results != 1 {
		t.Errorf("the kernel was given %#v", c)
	}

	for script, want := range map[string]string{
		`m.vpar(k)`:                                         "main.star:1: vpar: the kernel takes 1 argument",
		`m.vpar(k, args=[1.0])`:                             "built.star:103: out_of_bounds [tile-not-bound]",
		`m.vpar(k, args=[1.0], lb=(1, 129))`:                "a stack of 4KB for each group, which leaves it three outputs and 128 groups",
		`m.vpar(k, args=[1.0], outputs=[i32[1], "S<4KB>"])`: "brings its own stack",
	} {
		if got := run(t, options, script, nil); !strings.Contains(got, want) {
			t.Errorf("%s: want %q in\n%s", script, want, got)
		}
	}
}
