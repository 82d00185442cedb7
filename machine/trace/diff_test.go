package trace_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/memory"
	"example.com/lxsh/machine/trace"
)

func written(config machine.Config, work func(m *machine.Machine)) string {
	var out strings.Builder
	w := trace.NewWriter(&out)
	config.Observers = []machine.Observer{w}
	work(machine.New(config))
	must(0, w.Close())
	return out.String()
}

func compare(t testing.TB, a, b string) (trace.Comparison, error) {
	return trace.Diff(t.Context(), trace.Source{Name: "a", Reader: strings.NewReader(a)}, trace.Source{Name: "b", Reader: strings.NewReader(b)})
}

// verdict returns the first line of what a user is told.
func verdict(t *testing.T, a, b string) string {
	switch c, err := compare(t, a, b); {
	case err != nil:
		return err.Error()
	case c.First != nil:
		first, _, _ := strings.Cut(c.First.String(), "\n")
		return strings.TrimPrefix(first, "the traces part at ")
	default:
		return fmt.Sprintf("same: %d blocks, %d steps", c.Blocks, c.Steps)
	}
}

func wantVerdict(t *testing.T, a, b, want string) {
	t.Helper()
	if got := verdict(t, a, b); !strings.Contains(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// Users store traces, so this file must never change.
func version1() string { return string(must(os.ReadFile("testdata/version1.jsonl"))) }

func TestVersion1(t *testing.T) {
	got := written(machine.Config{}, func(m *machine.Machine) {
		must(m.Memory().Alloc(memory.Mapping{Addr: 0x1000, Fixed: true, Data: []byte{0xaa, 0xbb, 0xcc, 0xdd}}))
		must(0, m.SetReg(2, 0x1000))
		p := must(m.StartProgram(must(asm.Assemble("", string(must(os.ReadFile("testdata/version1.s")))))))
		must(p.Current().Step())
		must(p.Current().Back(1))
		_, _ = p.Continue(t.Context()) // the trace has the fault
	})
	wantVerdict(t, got, version1(), "same: 3 blocks, 7 steps")
}

func TestDiffNamesThePlace(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{`"lb":[3,1,1]`, `"lb":[3,2,1]`, "block 0, at its header, field lb[1]"},
		{`"values":"0x3"`, `"values":"0x1"`, "block 0, group 0, step 2, lane 1, field values"},
		{`"values":"0xdd"`, `"values":"0xd"`, "step 1, field values"},
		{`"0x900000000000001"`, `648518346341351425`, "same"},
		{`"0x900000000000001"`, `648518346341351424`, "step 4, lane 1, field writes"},
		{`"op":"bstop","p":"0x3"`, `"op":"bstop","p":"0x7"`, "step 6, lane 2, field p"},
		{`["0xaa","0xbb",null]`, `["0xaa","0xbb","0x0"]`, "step 4, lane 2, field data"},
		{`["0xaa","0xbb",null]`, `["0xaa","0xbb"]`, "step 4, lane 2, field data"},
		{`,"data":["0xaa","0xbb",null]`, ``, "step 4, lane 0, field data"},
		{`"results":["0x1"]`, `"results":["0x2"]`, "block 0, at its end, field results[0]"},
		{`"rule":"uninitialized-read"`, `"rule":"tile-empty"`, "block 2, at its end, field rule"},
		{`"step":5,`, `"step":7,`, "block 0, group 0, step 5"},
		{`"step":5,`, `"step":4,`, "block 0, group 0, step 4"},
		{`"version":1`, `"version":2`, "b:1: the trace has version 2"},
		{`"version":1`, `"version":1,"model":"x"`, `b:1: unknown field "model"`},
		{`"format":"lxsh-trace",`, ``, "b:1: not a trace"},
		{`"results"`, `"result"`, `unknown field "result" (did you mean results?)`},
		{`"op":"bstop",`, ``, `b:11: the field "op" is missing`},
		{`"type":"end"`, `"type":"stop"`, `b:12: want a "type"`},
		{`"0xaa"`, `"aa"`, `b:9: field "data": got "aa"`},
		{`"0xaa"`, `1.7e2`, `field "data": got 1.7e2`},
		{`"0xaa"`, `"0x10000000000000000"`, `at most 64 bits`},
		{`"0xaa"`, `["0xaa"]`, `field "data"`},
		{`"group":0`, `"group":-1`, `field "group"`},
		{`"group":0`, `"group":0,,`, `b:3: not JSON`},
		{`"steps":0`, `"steps":2`, `b:4: cannot go back to step 2`},
		{`"blocks":3`, `"blocks":4`, "counts 4 blocks"},
		{`"blocks":3}`, `"blocks":3}{}`, "b:17: not JSON"},
		{`"blocks":3}`, "\"blocks\":3}\n{}", `b:18: a line follows`},
		{`"type":"end","block":1`, `"type":"end","block":0`, "block 0 has not started, or has ended"},
		{`"type":"block","block":1`, `"type":"block","block":5`, "block 5 starts where block 1 should"},
	} {
		t.Run(c.want, func(t *testing.T) {
			if !strings.Contains(version1(), c.old) {
				t.Fatalf("the trace has no %s", c.old)
			}
			wantVerdict(t, version1(), strings.Replace(version1(), c.old, c.new, 1), c.want)
		})
	}
}

func TestDiffTakesOtherSpellings(t *testing.T) {
	var b strings.Builder
	for line := range strings.Lines(version1()) {
		var object map[string]any
		must(0, json.Unmarshal([]byte(line), &object))
		delete(object, "line")
		delete(object, "text")
		if object["type"] == "step" && object["reads"] == nil {
			object["reads"] = []int{}
		}
		sorted := must(json.MarshalIndent(object, "", " "))
		b.WriteString(strings.ReplaceAll(string(sorted), "\n", "\t") + " \r\n\r\n")
	}
	theirs := regexp.MustCompile(`0x\w+`).ReplaceAllStringFunc(b.String(), func(s string) string { return fmt.Sprintf("0X%016s", strings.ToUpper(s[2:])) })
	for _, text := range []string{"\ufeff" + theirs, must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(theirs))} {
		if c, err := compare(t, version1(), text); err != nil || c.First != nil || c.Steps != 7 || c.Remarks != 11 {
			t.Errorf("got %+v, %v", c, err)
		}
	}
}

func TestNoPartOfATracePassesForIt(t *testing.T) {
	whole := strings.TrimSpace(version1())
	for n := 0; n < len(whole); n += 7 {
		for _, other := range []string{whole, whole[:n]} {
			if c, err := compare(t, whole[:n], other); err == nil && c.First == nil {
				t.Fatalf("the first %d bytes pass", n)
			}
		}
	}
	lines := slices.Collect(strings.Lines(whole))
	for i := range lines {
		if got := verdict(t, whole, strings.Join(slices.Delete(slices.Clone(lines), i, i+1), "")); strings.HasPrefix(got, "same") && i != 2 {
			t.Errorf("the trace passes without line %d", i+1) // line 3 is undone anyway
		}
	}
	if _, err := compare(t, whole, whole[:len(whole)/2]); !errors.Is(err, trace.ErrTruncated) {
		t.Errorf("got %v, want it cut short", err)
	}
	wantVerdict(t, whole, strings.Replace(whole[:len(whole)-30], `"0xbb"`, `"0xbc"`, 1), "step 4, lane 1, field data")
}

func TestDiffIgnoresInterleaving(t *testing.T) {
	run := func(m *machine.Machine) { must(m.Run(t.Context(), block(iota32, 64*20))) }
	ours := written(machine.Config{}, run)
	wantVerdict(t, ours, written(machine.Config{Order: machine.Order{Kind: machine.Reverse}}, run), "same: 1 blocks, 60 steps")
	for seed := range uint64(10) {
		lines := slices.Collect(strings.Lines(ours))
		steps := lines[2 : len(lines)-2]
		rand.New(rand.NewPCG(seed, 0)).Shuffle(len(steps), func(i, j int) { steps[i], steps[j] = steps[j], steps[i] })
		theirs := strings.Join(lines, "")
		wantVerdict(t, ours, theirs, "same")
		// Element 0x145-1 is lane 4 of group 5, and shows in two steps.
		theirs = strings.NewReplacer(`"0x145"`, `"0x0"`, `"0x146"`, `"0x0"`, `"0x300"`, `"0x0"`).Replace(theirs)
		wantVerdict(t, ours, theirs, "block 0, group 5, step 0, lane 4, field values")
		wantVerdict(t, theirs, ours, "block 0, group 5, step 0, lane 4, field values")
	}
}

func TestDiffSaysWhyAStepIsMissing(t *testing.T) {
	run := func(m *machine.Machine) { _, _ = m.Run(t.Context(), block(iota32, 2)) }
	c := must(compare(t, written(machine.Config{}, run), written(machine.Config{MaxSteps: 2}, run)))
	if got := c.First.String(); !strings.Contains(got, "group 0, step 2\n") || !strings.Contains(got, "has no such step  faulted: line 3: [step-limit]") {
		t.Error(got)
	}
}

func TestUndoneStepsAreNotCompared(t *testing.T) {
	work := block("l.addi zero, 0, ->t.d\nv.sw.local lc0.uw, [to, lc0<<2, t#1.ud]", 200)
	straight := written(machine.Config{}, func(m *machine.Machine) { must(m.Run(t.Context(), work)) })
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		wandering := written(machine.Config{}, func(m *machine.Machine) {
			for r := must(m.Start(work)); !r.Done(); must(r.Step()) {
				if random.IntN(5) == 0 {
					must(r.Back(random.Uint64N(6)))
				}
			}
		})
		wantVerdict(t, straight, wandering, "same: 1 blocks, 12 steps")
	}
}

func TestRevivedBlockAmongMachines(t *testing.T) {
	text := written(machine.Config{}, func(m *machine.Machine) {
		r := must(m.Start(block("v.sw lc0.uw, [to, lc0<<2, ri0.ud]", 2, 1000)))
		if _, err := r.Continue(t.Context()); err == nil {
			t.Fatal("the store did not raise")
		}
		other := machine.New(m.Config())
		must(other.Run(t.Context(), block(iota32, 1)))
		must(other.Start(block(iota32, 1)))
		must(r.Back(1))
		must(0, r.Current().Write("ri0", 0))
		must(r.Continue(t.Context()))
	})
	wantVerdict(t, text, text, "same: 3 blocks, 5 steps")
	for _, want := range []string{`{"type":"end","block":0,"status":"committed"`, `{"type":"end","block":2,"status":"paused"}`} {
		if !strings.Contains(text, want) {
			t.Errorf("no %s in\n%s", want, text)
		}
	}
	pipe := trace.Source{Name: "a", Reader: io.MultiReader(strings.NewReader(text))}
	if c, err := trace.Diff(t.Context(), pipe, trace.Source{Name: "b", Reader: strings.NewReader(text)}); err == nil || !strings.Contains(err.Error(), "not a pipe") {
		t.Errorf("through a pipe: got %v, %v", c.First, err)
	}
}

func TestFailedWriteEndsTheBlock(t *testing.T) {
	r, pipe := io.Pipe()
	r.Close()
	w := trace.NewWriter(pipe)
	m := observed(w)
	if _, err := m.Run(t.Context(), block(iota32, 64*500)); !errors.Is(err, io.ErrClosedPipe) || m.Last().Status() != machine.Aborted {
		t.Errorf("got %v", err)
	}
	if err := w.Close(); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("Close: got %v", err)
	}
}

func FuzzDiff(f *testing.F) {
	whole := version1()
	f.Add(whole)
	f.Fuzz(func(t *testing.T, text string) {
		if c, _ := compare(t, text, text); c.First != nil && !strings.Contains(c.First.String(), "no such") {
			t.Errorf("a trace differs from itself: %v", c.First)
		}
		_, _ = compare(t, whole, text) // must not panic
	})
}

func BenchmarkWriteAndDiff(b *testing.B) {
	write := func() string {
		return written(machine.Config{}, func(m *machine.Machine) { must(m.Run(b.Context(), block(iota32, 64*1000))) })
	}
	text := write()
	for name, work := range map[string]func(){"write": func() { write() }, "diff": func() { must(compare(b, text, text)) }} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				work()
			}
		})
	}
}

func TestOnlyLinesOutOfOrderTakeMemory(t *testing.T) {
	const groups = 6000
	forward := written(machine.Config{}, func(m *machine.Machine) {
		must(must(m.StartProgram(must(asm.Assemble("", fmt.Sprintf("VPAR .b, <LB0:1, LB1:%d>\n.b: bstop", groups))))).Continue(t.Context()))
	})
	lines := strings.SplitAfter(forward, "\n")
	slices.Reverse(lines[2 : 2+groups])
	within := func(other string, limit int) error {
		_, err := trace.DiffWithin(t.Context(), trace.Source{Reader: strings.NewReader(forward)}, trace.Source{Reader: strings.NewReader(other)}, limit)
		return err
	}
	reverse := strings.Join(lines, "")
	must(0, within(forward, 1<<10))
	must(0, within(reverse, 2<<20))
	// The text of the waiting lines would fit, but not with the map that holds them.
	if err := within(reverse, 1<<20); len(forward) > 1<<20 || err == nil || !strings.Contains(err.Error(), "in a similar order") {
		t.Errorf("%d bytes of lines give %v, want the limit", len(forward), err)
	}
}
