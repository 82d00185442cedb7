package trace_test

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"example.com/lxsh/internal/lanemask"
	"example.com/lxsh/internal/tilespace"
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
	"example.com/lxsh/machine/trace"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// block returns an MPAR block with one output tile.
func block(text string, lanes int64, args ...uint64) machine.Block {
	b := machine.Block{
		Kind: isa.MPAR, Entry: must(must(asm.Assemble("", text)).Entry("")),
		Bounds: []int64{lanes}, Outputs: []machine.Output{{Bytes: 4 * lanes}},
	}
	for _, arg := range args {
		b.Args = append(b.Args, machine.Binding{Value: arg})
	}
	return b
}

func observed(o ...machine.Observer) *machine.Machine {
	return machine.New(machine.Config{Observers: o})
}

func alloc(m *machine.Machine, data []byte) uint64 {
	return must(m.Memory().Alloc(memory.Mapping{Data: data})).Addr()
}

const iota32 = "v.addi lc0.uw, 1, ->vt.w\nv.sw vt#1.uw, [to, lc0<<2]\nbstop"

// mixed has uneven masks, addresses and values, an atomic, a bridge pair and
// an access on the scalar lane.
const mixed = `
	v.ld [ri0.ud, lc0<<3], ->vt.d
	v.andi vt#1.ud, 0xff, ->vu.d
	l.lwi [ri0.ud, 4], ->u.w
	v.cmp.lti vu#1.reuse.sd, 150, ->p
	v.lw [ri0.ud, vu#1.ud<<2], ->vt.w
	v.lw.add [ri1.ud], vt#1.uw, ->vt.w
	v.lwi.brg [ri0.ud, lc0<<2, 0], ->t.d
	v.swi.brg t#1.ud, [to, lc0<<2, 0]`

func touches(e *trace.Event, kind bool) (list []machine.Touch) {
	for lane := range lanemask.Lanes(e.Access.Mask) {
		if kind {
			list = append(list, machine.Touch{Lane: e.Lane(lane), Space: e.Access.Space, Address: e.Access.Address(lane), Size: e.Access.Size})
		}
	}
	return list
}

func TestRecordKeepsEveryEvent(t *testing.T) {
	var recorder trace.Recorder
	var want []machine.Event
	m := observed(&recorder, machine.EventFunc(func(_ *machine.Run, ev *machine.Event) error {
		c := *ev
		c.Values, c.Reads, c.Writes = append([]uint64(nil), c.Values...), append([]machine.Touch(nil), c.Reads...), append([]machine.Touch(nil), c.Writes...)
		want = append(want, c)
		return nil
	}))
	const lanes = 64*300 + 7 // several pages
	data := make([]byte, 8*lanes)
	rand.NewChaCha8([32]byte{1}).Read(data)
	record := recorder.Of(must(m.Run(t.Context(), block(mixed, lanes, alloc(m, data), alloc(m, data[:4])))))
	if record.Len() != 301*9 {
		t.Fatalf("got %d events, want %d", record.Len(), 301*9)
	}
	for i := range want {
		e := record.Event(i)
		got := machine.Event{
			Step: uint64(i), Group: e.Group, Lanes: e.Lanes, Instruction: e.Instruction, P: e.P, PerLane: e.PerLane,
			Values: must(record.Values(i)), Reads: touches(e, e.Reads), Writes: touches(e, e.Writes),
			LiveVectors: want[i].LiveVectors, OpenBridges: want[i].OpenBridges, // Only statistics need these.
		}
		if !reflect.DeepEqual(got, want[i]) {
			t.Fatalf("event %d:\n got %+v\nwant %+v", i, got, want[i])
		}
	}
}

func TestStats(t *testing.T) {
	var recorder trace.Recorder
	m := observed(&recorder)
	text := `v.lhi.brg [ri0.ud, lc0<<1, 0], ->t.d
		v.lhi.brg [ri0.ud, lc0<<1, 0], ->t.d
		v.shi.brg t#1.ud, [to, lc0<<1, 0]
		v.shi.brg t#2.ud, [to, lc0<<1, 200]
		v.lh [to, lc0<<1], ->vt.d
		v.addi vt#1.reuse.sd, 1, ->vt.b`
	got := recorder.Of(must(m.Run(t.Context(), block(text, 100, alloc(m, make([]byte, 200)))))).Stats(nil)
	got.ByLine = nil
	// An access of 128 or 72 bytes touches two lines, but the one from byte 200
	// touches three in group 0 and, from byte 328, two in group 1.
	want := trace.Stats{
		Count:  trace.Count{Instructions: 14, PerLane: 12, LaneOps: 600, Bytes: 1000, MemoryLines: 21},
		Global: trace.Traffic{Read: 400}, Tile: trace.Traffic{Read: 200, Written: 400}, Bridged: 400,
		VectorRegsPeak: 2, VectorBytesWritten: 900, BridgesPeak: 2, TileBytesPeak: 512,
		ByKind: map[string]int{"MPAR": 1}, BySource: map[string]trace.Count{},
		ByClass: map[string]int{"vector bridge": 8, "vector load": 2, "vector integer": 2, "scalar stop": 2},
	}
	if !reflect.DeepEqual(got, want) || got.Utilization() != 100.0/128 {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestLastWriter(t *testing.T) {
	var recorder trace.Recorder
	text := "v.sw lc0.uw, [to, lc0<<2]\nv.sbi lc0.ub, [to, 9]\nl.sbi zero, [to, 12]"
	m := machine.New(machine.Config{Ignore: fault.SetOf(fault.LaneOverlap), Observers: []machine.Observer{&recorder}})
	record := recorder.Of(must(m.Run(t.Context(), block(text, 40))))
	for _, c := range []struct{ offset, size, index, lane int }{
		{4, 4, 0, 1}, {8, 4, 1, 39}, {8, 1, 0, 2}, {10, 2, 0, 2}, {12, 4, 2, fault.None}, {159, 1, 0, 39}, {160, 4, -1, 0},
	} {
		index, lane, ok := record.LastWriter(memory.TileSpace, tilespace.SlotBase(tilespace.FirstOutput)+uint64(c.offset), c.size)
		if ok != (c.index >= 0) || ok && (index != c.index || lane != c.lane) {
			t.Errorf("%+v: got event %d, lane %d, %v", c, index, lane, ok)
		}
	}
}

func TestRecordFollowsSteppingBack(t *testing.T) {
	var recorder trace.Recorder
	r := must(observed(&recorder).Start(block(iota32, 64*500)))
	record := recorder.Of(r)
	for range 1400 {
		must(r.Step())
	}
	before := record.Stats(nil)
	must(r.Back(1399))
	if _, _, ok := record.LastWriter(memory.TileSpace, tilespace.SlotBase(tilespace.FirstOutput), 4); ok || record.Len() != 1 || record.Stats(nil).Tile.Written != 0 {
		t.Errorf("after stepping back: %d events, %+v", record.Len(), record.Stats(nil))
	}
	for range 1399 {
		must(r.Step())
	}
	if after := record.Stats(nil); !reflect.DeepEqual(before, after) || must(record.Values(1398))[0] != 466*64+1 {
		t.Errorf("got %+v, want %+v", after, before)
	}
}

func TestLimit(t *testing.T) {
	recorder := trace.Recorder{Limit: 4000}
	m := observed(&recorder)
	squares := "v.mul lc0.ud, lc0.ud, ->vt.d\nv.sw vt#1.ud, [to, lc0<<2]"
	record := recorder.Of(must(m.Run(t.Context(), block(squares, 64*50))))
	if _, err := record.Values(147); !errors.Is(err, trace.ErrLimit) || !slices.Equal(must(record.Values(0))[:4], []uint64{0, 1, 4, 9}) {
		t.Errorf("late values: got %v, want the limit", err)
	}
	if index, lane, _ := record.LastWriter(memory.TileSpace, tilespace.SlotBase(tilespace.FirstOutput)+4*3199, 4); index != 148 || lane != 63 {
		t.Errorf("the last writer is event %d, lane %d", index, lane)
	}
	if _, err := m.Run(t.Context(), block(".a: j .a", 1)); !errors.Is(err, trace.ErrLimit) || m.Last().Status() != machine.Aborted {
		t.Errorf("an endless loop: got %v, want the limit", err)
	}
}

func BenchmarkRecorder(b *testing.B) {
	work := block(iota32, 64*1000)
	for b.Loop() {
		must(observed(new(trace.Recorder)).Run(b.Context(), work))
	}
}
