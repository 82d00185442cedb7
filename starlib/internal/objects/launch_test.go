package objects_test

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.starlark.net/starlark"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib"
)

func TestGoAndScriptsShareAMachine(t *testing.T) {
	core := machine.New(machine.Config{})
	p, err := asm.Assemble("", "VPAR .k, <LB0:5>, ->[a0]\n.k: v.rdadd lc0.uh, ->a0.d")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := core.StartProgram(p); err != nil {
		t.Fatal(err)
	}
	const script = "r = m.paused\nprint(r == m.paused, r.group.line, r.cont().results, m.paused)"
	if got, want := run(t, starlib.Options{Machine: core}, script, nil), "True 2 [10] None"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}

	in := starlib.New(starlib.Options{})
	err = in.RunSource(t.Context(), "main.star", strings.NewReader("m.reg.a0 = 7\nm.vpar('addi u#1, 1, ->t')"))
	a0, _ := isa.ParseGGPR("a0")
	if x, ok := errors.AsType[*machine.Exception](err); !ok || x.Run.Machine() != in.Machine() || in.Machine().Reg(a0) != 7 {
		t.Errorf("got %v and a0 = %d", err, in.Machine().Reg(a0))
	}
}

func TestObserversSeeEveryMachine(t *testing.T) {
	events := 0
	options := starlib.Options{Observers: []machine.Observer{machine.EventFunc(func(*machine.Run, *machine.Event) error {
		events++
		return nil
	})}}
	const script = `load("k.star", "other")
m.vpar("bstop")
machine().run("VSEQ .k, <LB1:2>\n.k: bstop")
other.mpar("bstop", lb=(1, 4), pause=True).cont()`
	if got := run(t, options, script, map[string]string{"k.star": "other = machine()"}); got != "" || events != 1+2+4 {
		t.Errorf("got %q and %d events", got, events)
	}
}

func TestAnInterruptEndsABlockAsAFaultWould(t *testing.T) {
	const spin = `m.vpar(".k: j .k", lb=(1, 3), outputs=[u32[1]], results={"a0": 5}`
	interrupted := errors.New("interrupted")
	for _, script := range []string{
		spin + ")",
		spin + ", pause=True).cont()",
		spin + ", pause=True).step(1 << 60)",
		"r = " + spin + ", pause=True)\nr.break_at(when=lambda g: False)\nr.cont()",
	} {
		var started atomic.Bool // step shows no progress, so an observer says when it is under way
		options := starlib.Options{Machine: machine.New(machine.Config{MaxSteps: 1 << 62})}
		if strings.Contains(script, ".step(") {
			options.Observers = append(options.Observers, machine.EventFunc(func(*machine.Run, *machine.Event) error {
				started.Store(true)
				return nil
			}))
		}
		in := starlib.New(options)
		ctx, cancel := context.WithCancelCause(t.Context())
		go func() {
			for ctx.Err() == nil && in.Progress() != "0 of 3 groups done" && !started.Load() {
				time.Sleep(time.Millisecond)
			}
			cancel(interrupted)
		}()
		if err := in.RunSource(ctx, "main.star", strings.NewReader(script)); !errors.Is(err, interrupted) {
			t.Errorf("%s: got %v", script, err)
		}
		const after = `assert.eq((m.paused, m.reg.a0, m.tiles["T"], m.vpar("bstop").done), (None, 0, [], True))`
		if err := in.RunSource(t.Context(), "main.star", strings.NewReader(after)); err != nil {
			t.Errorf("after %s: %v", script, err)
		}
	}
}

// BenchmarkLaunch measures all that a script pays for a block of one small group.
func BenchmarkLaunch(b *testing.B) {
	const script = `
TEXT = """
    v.lw  [ta, lc0<<2], ->vt.w
    v.add vt#1.sw, ri0.sw, ->vt.w
    v.sw  vt#1.sw, [to, lc0<<2]
"""
x, p = arange(64, u32), asm(TEXT)

def repeat(body, n):
    for i in range(n):
        m.vpar(body, lb=64, inputs=[x], outputs=[u32[64]], args=[i]).out

def refuse(body, n):
    for i in range(n):
        assert.raises(lambda: m.vpar(body, lb=64, inputs=[x[:8]], outputs=[u32[64]], args=[i]), "undefined")
`
	for name, use := range map[string]struct{ loop, body string }{"text": {"repeat", "TEXT"}, "program": {"repeat", "p"}, "exception": {"refuse", "TEXT"}} {
		b.Run(name, func(b *testing.B) {
			in := starlib.New(starlib.Options{})
			if err := in.RunSource(b.Context(), "main.star", strings.NewReader(script)); err != nil {
				b.Fatal(err)
			}
			b.ReportAllocs()
			b.ResetTimer()
			if _, err := in.Call(b.Context(), in.Global(use.loop), starlark.Tuple{in.Global(use.body), starlark.MakeInt(b.N)}, nil); err != nil {
				b.Fatal(err)
			}
		})
	}
}

func TestALoopOverAFreedRegionStopsAtItsLine(t *testing.T) {
	const freed = "b = m.mem.alloc(4, addr=16)\nm.mem.free(b)\n"
	for _, use := range []string{"print(list(b))", "for x in b:\n    y = x", "w, x, y, z = b\ny = 1", "x = [x + 1 for x in b]"} {
		if got := run(t, starlib.Options{}, freed+use, nil); !strings.HasPrefix(got, "main.star:3: the region at 0x10 was freed\n") {
			t.Errorf("%s: got %s", use, got)
		}
	}
}
