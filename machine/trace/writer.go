package trace

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"weak"

	"example.com/lxsh/internal/storage"
	"example.com/lxsh/internal/tilespace"
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// These stand in the first line of every trace.
const (
	formatName    = "lxsh-trace"
	formatVersion = 1
)

// Writer is a [machine.Observer] that streams a trace as JSON Lines, in
// constant memory. Any number of machines may share one: blocks are numbered
// in the order in which they start, and every line names its block.
type Writer struct {
	mu     sync.Mutex
	out    *bufio.Writer
	blocks int
	open   map[*machine.Run]*openBlock

	// faulted numbers the blocks that stepping back could revive, for as long
	// as anyone else holds them.
	faulted map[weak.Pointer[machine.Run]]int
	// sweepAt is the size of faulted at which its dead entries are next removed.
	sweepAt int

	// line and event are storage that each step uses again.
	line  line
	event Event
}

// openBlock is a block whose end line has not been written.
type openBlock struct {
	number int
	// step counts the instructions of the running group.
	step    int
	binding *memory.Binding
	// checksum is that of a block without a body, once it has run.
	checksum uint32
}

// NewWriter starts a trace on w. It is whole only after [Writer.Close].
func NewWriter(w io.Writer) *Writer {
	out := bufio.NewWriterSize(w, 1<<16)
	fmt.Fprintf(out, "{\"format\":%q,\"version\":%d}\n", formatName, formatVersion)
	return &Writer{out: out, open: map[*machine.Run]*openBlock{}, faulted: map[weak.Pointer[machine.Run]]int{}}
}

func (w *Writer) start(kind string, block int) *line {
	w.line.start(kind)
	w.line.number("block", block)
	return &w.line
}

// emit writes the line. After one failure every later write fails too, so a
// trace never has a hole.
func (w *Writer) emit(flush bool) error {
	_, err := w.out.Write(append(w.line, "}\n"...))
	if flush {
		err = w.out.Flush()
	}
	if err != nil {
		return fmt.Errorf("cannot write the trace: %w", err)
	}
	return nil
}

// Begin writes the block's header.
func (w *Writer) Begin(r *machine.Run) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	b, l := r.Block(), w.start("block", w.blocks)
	w.open[r] = &openBlock{number: w.blocks, binding: r.Binding()}
	w.blocks++
	l.value("kind", b.Kind.String())
	l.value("lb", b.Bounds)
	l.number("groups", r.Groups())
	l.value("inputs", sizes(r.Inputs()))
	l.value("outputs", sizes(r.Outputs()))
	l.words("args", len(b.Args), ^uint64(0), func(i int) uint64 { return b.Args[i].Value })
	if h := b.Header; h != nil {
		l.number("line", h.Line)
		l.value("text", h.Text)
	}
	return w.emit(false)
}

func sizes(tiles []*memory.Tile) []int {
	list := make([]int, len(tiles))
	for i, t := range tiles {
		list[i] = t.Size()
	}
	return list
}

// Instruction writes a step. A block without a body has none, and its end line
// has a checksum of its data instead.
func (w *Writer) Instruction(r *machine.Run, ev *machine.Event) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	b, in := w.open[r], ev.Instruction
	if ev.Whole {
		b.checksum = checksum(r, ev)
		return nil
	}
	l := w.start("step", b.number)
	l.number("group", ev.Group)
	l.number("step", b.step)
	l.word("tpc", in.Addr)
	l.value("op", in.Op.Name)
	l.word("p", ev.P)
	if in.Dest.File != isa.NoFile {
		l.value("dest", in.Dest.String())
	}
	if in.Dest.File.Vector() {
		l.words("values", len(ev.Values), ^uint64(0), func(i int) uint64 { return ev.Values[i] })
	} else if len(ev.Values) > 0 {
		l.word("values", ev.Values[0])
	}
	w.event.set(r, ev)
	if w.event.Reads || w.event.Writes {
		w.addAccess(r.Machine().Memory(), b.binding)
	}
	l.number("line", in.Line)
	if !in.Implied {
		l.value("text", in.Text)
	}
	b.step++
	if in.Op.Class == isa.Stop {
		b.step = 0
	}
	return w.emit(false)
}

// addAccess adds the addresses, and what a store left at them: a bridge's data
// shows nowhere else.
func (w *Writer) addAccess(global *memory.Global, tiles *memory.Binding) {
	e, a, l := &w.event, &w.event.Access, &w.line
	add := func(name string, at func(lane int) uint64) {
		if e.PerLane {
			l.words(name, e.Lanes, a.Mask, at)
		} else {
			l.word(name, at(0))
		}
	}
	l.value("space", a.Space.String())
	l.number("size", a.Size)
	if e.Reads {
		add("reads", a.Address)
	}
	if !e.Writes {
		return
	}
	add("writes", a.Address)
	add("data", func(lane int) uint64 {
		if a.Space == memory.GlobalSpace {
			var word [8]byte
			readGlobal(global, a.Address(lane), word[:a.Size])
			return storage.Get(word[:], a.Size)
		}
		slot, off, _ := tilespace.Locate(a.Address(lane))
		return storage.Get((*storage.Tile)(tiles.Tiles[slot]).Data()[off:], a.Size)
	})
}

// readGlobal reads mapped bytes, which may lie in several regions that touch.
func readGlobal(global *memory.Global, addr uint64, dst []byte) {
	for len(dst) > 0 {
		region := global.At(addr)
		n := region.Read(int(addr-region.Addr()), dst)
		addr, dst = addr+uint64(n), dst[n:]
	}
}

// Rewind writes how many of the block's steps still stand.
func (w *Writer) Rewind(r *machine.Run) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.open[r] == nil {
		w.open[r] = &openBlock{number: w.faulted[weak.Make(r)], binding: r.Binding()}
	}
	// A group's CYCLE runs ahead of the machine's by the steps that it has taken.
	own, err := r.Current().SSR(isa.CYCLE)
	if err != nil {
		return err
	}
	start, _ := r.Machine().SSR(isa.CYCLE) // it exists
	b := w.open[r]
	b.step = int(own - start)
	w.start("back", b.number).number("steps", int(r.Steps()))
	return w.emit(false)
}

// End writes how the block ended, and flushes.
func (w *Writer) End(r *machine.Run) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.end(r)
}

func (w *Writer) end(r *machine.Run) error {
	b := w.open[r]
	delete(w.open, r)
	l := w.start("end", b.number)
	l.value("status", r.Status().String())
	if r.Status() == machine.Committed {
		results := r.Results()
		l.words("results", len(results), ^uint64(0), func(i int) uint64 { return results[i] })
		if !r.Kind().HasBody() {
			l.word("crc32", uint64(b.checksum))
		}
	} else if x, ok := errors.AsType[*fault.Exception](r.Err()); ok && r.Status() == machine.Faulted {
		l.exception(x)
		w.keepFaulted(r, b.number)
	}
	// A call runs millions of short blocks, and a write for each would take
	// longer than the blocks do.
	inCall := r.Program() != nil && len(r.Program().Runs()) == 0
	return w.emit(!inCall || r.Status() != machine.Committed)
}

func (l *line) exception(x *fault.Exception) {
	l.value("kind", x.Kind())
	l.value("rule", x.Rule.String())
	if x.Group != fault.None {
		l.number("group", x.Group)
	}
	if x.Lane != fault.None {
		l.number("lane", x.Lane)
	}
	if x.HasAddress {
		l.word("address", x.Address)
	}
	if x.Line != 0 {
		l.number("line", x.Line)
		l.value("text", x.Instruction)
	}
	l.value("message", x.Message)
}

func (w *Writer) keepFaulted(r *machine.Run, number int) {
	if len(w.faulted) >= w.sweepAt {
		maps.DeleteFunc(w.faulted, func(p weak.Pointer[machine.Run], _ int) bool { return p.Value() == nil })
		w.sweepAt = 2*len(w.faulted) + 64
	}
	w.faulted[weak.Make(r)] = number
}

// Close ends the blocks that are still paused, writes the last line and
// flushes. It leaves the underlying writer open. The machines must not be used
// afterwards.
func (w *Writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, r := range slices.SortedFunc(maps.Keys(w.open), func(a, b *machine.Run) int { return w.open[a].number - w.open[b].number }) {
		if err := w.end(r); err != nil {
			return err
		}
	}
	w.line.start("eof")
	w.line.number("blocks", w.blocks)
	return w.emit(true)
}
