package report

import (
	"encoding/binary"
	"fmt"
	"slices"

	"example.com/lxsh/internal/tilespace"
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// mapView is a space as the page has it: Count of its Elements, from First on.
type mapView struct {
	Name  string `json:"name"`
	Role  string `json:"role"`
	Local bool   `json:"local"`
	Base  word   `json:"base"`

	Type string `json:"type"`
	// Guessed says that nothing gave the elements a type.
	Guessed bool        `json:"guessed"`
	Unit    int         `json:"unit"`
	Columns int         `json:"columns"`
	Layout  *layoutView `json:"layout,omitempty"`

	Elements int `json:"elements"`
	First    int `json:"first"`
	Count    int `json:"count"`
	// Touched is the first and the last element that the block touched, if any.
	Touched []int `json:"touched,omitempty"`
	// Fault is the element at which the block faulted, or -1.
	Fault int `json:"fault"`

	// Values holds the elements' bytes, and Unwritten a series with a 1 for each
	// element that lacks any. Writers and Readers each hold three series, which are
	// the fields of an accessor. Those three are blob 0 if they would be all zero.
	Values    blobID `json:"values"`
	Unwritten blobID `json:"unwritten"`
	Writers   blobID `json:"writers"`
	Readers   blobID `json:"readers"`
}

// word is 64 bits. It goes into JSON as a string, since numbers there have fewer.
type word uint64

func (w word) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%#x", uint64(w)), nil }

// A region of up to this many elements is drawn whole, however little of it a
// block touches. Scalar blocks are many and touch little, so theirs is lower.
const (
	wholeRegion       = 1 << 16
	wholeScalarRegion = 1 << 8
	// minElements is the least to which a map is cut for want of room.
	minElements = 1 << 10
)

// draftMap is a map whose size is not settled yet.
type draftMap struct {
	*mapView
	space                               *space
	values, unwritten, writers, readers blob
}

func (d *draftMap) cost() int {
	return d.values.cost() + d.unwritten.cost() + d.writers.cost() + d.readers.cost()
}

// addMaps packs the maps of a block. While they cost more than the allowance, it
// halves the dearest.
func (p *page) addMaps(c *capture, allowance int) (views []*mapView) {
	var drafts []*draftMap
	all := slices.Concat(c.spaces.regions, accSpaces(c.Run), c.spaces.tiles)
	for _, s := range all {
		d := newDraft(c.Run, s, columnsOf(s, all, c.Run.Block()))
		p.pack(d)
		drafts = append(drafts, d)
	}
	for {
		total, dearest := 0, (*draftMap)(nil)
		for _, d := range drafts {
			total += d.cost()
			if d.Count > minElements && (dearest == nil || d.cost() > dearest.cost()) {
				dearest = d
			}
		}
		if total <= allowance || dearest == nil {
			break
		}
		dearest.cut(dearest.Count / 2)
		p.pack(dearest)
	}

	// What a block writes is what people come to see, so that goes first.
	slices.SortStableFunc(drafts, func(a, b *draftMap) int { return b.interest() - a.interest() })
	for _, d := range drafts {
		elem := d.space.elem
		if elem == nil {
			elem = guessType(c.Run.Block(), d.Unit, d.bytes())
		}
		d.Type = p.typeName(elem)
		d.Values, d.Unwritten, d.Writers, d.Readers = p.add(d.values), p.add(d.unwritten), p.add(d.writers), p.add(d.readers)
		views = append(views, d.mapView)
	}
	return views
}

func (d *draftMap) interest() int {
	switch {
	case d.Fault >= 0:
		return 2
	case d.space.writers != nil || d.Name == accName || d.Local && d.space.base >= tilespace.SlotBase(tilespace.FirstOutput):
		return 1
	}
	return 0
}

func newDraft(r *machine.Run, s *space, columns int) *draftMap {
	b := r.Block()
	d := &draftMap{space: s, mapView: &mapView{
		Name: s.name, Role: s.role, Local: s.kind == memory.TileSpace, Base: word(s.base),
		Guessed: s.elem == nil, Unit: s.unit, Columns: columns, Layout: s.layout, Elements: s.elements(), Fault: -1,
	}}
	if kind, addr, ok := faultAddress(r); ok && s.holds(kind, addr) {
		d.Fault = int(addr-s.base) / s.unit
	}
	if s.touched {
		d.Touched = []int{s.low, s.high}
	}

	whole := wholeRegion
	if isPlain(b.Kind) {
		whole = wholeScalarRegion
	}
	first, end := 0, d.Elements
	if s.kind == memory.GlobalSpace && d.Elements > whole {
		low, high := d.focus(), d.focus()
		if s.touched {
			low, high = min(low, s.low), max(high, s.high)
		}
		first, end = low-low%d.Columns, min(high-high%d.Columns+d.Columns, end)
	}
	d.First = max(first, s.origin)
	d.Count = min(end, s.origin+maxElements) - d.First
	return d
}

// focus returns the element that a map should keep if it can keep only some.
func (d *draftMap) focus() int {
	if d.space.anchored {
		return d.space.anchor
	}
	return d.space.low
}

// cut keeps only count of the map's elements, in whole rows if they are that many.
func (d *draftMap) cut(count int) {
	first := min(d.focus()-count/2, d.First+d.Count-count)
	if count >= 4*d.Columns && d.Layout == nil {
		count -= count % d.Columns
		first -= first % d.Columns
	}
	d.First, d.Count = max(first, d.First), count
}

func (d *draftMap) bytes() []byte {
	data := make([]byte, d.Count*d.Unit)
	d.space.Read(d.First*d.Unit, data)
	return data
}

func (p *page) pack(d *draftMap) {
	s := d.space
	var unwritten []series
	if s.FirstUnwritten(d.First*d.Unit, d.Count*d.Unit) >= 0 {
		unwritten = make([]series, 1)
		for i := d.First; i < d.First+d.Count; i++ {
			if s.FirstUnwritten(i*d.Unit, d.Unit) >= 0 {
				unwritten[0].add(1)
			} else {
				unwritten[0].add(0)
			}
		}
	}
	d.values, d.unwritten = p.deflate(d.bytes()), p.deflate(joinSeries(unwritten))
	d.writers = p.deflate(s.writers.pack(d.First-s.origin, d.Count))
	d.readers = p.deflate(s.readers.pack(d.First-s.origin, d.Count))
}

func (p plane) pack(first, count int) []byte {
	if p == nil {
		return nil
	}
	fields := make([]series, 3)
	for i := range count {
		who := p.at(first + i)
		fields[0].add(int64(who.group))
		fields[1].add(int64(who.step))
		fields[2].add(int64(who.site))
	}
	return joinSeries(fields)
}

// accSpaces returns the accumulator, if it still holds what the block left there.
func accSpaces(r *machine.Run) []*space {
	if !r.Kind().Reaches(isa.FillsACC) || r.Status() != machine.Committed || r.Machine().Last() != r {
		return nil
	}
	acc, full := r.Machine().ACC()
	if !full {
		return nil
	}
	data, _ := binary.Append(nil, binary.LittleEndian, acc.Values) // It takes any slice of numbers.
	return []*space{{
		backing: plainBytes(data), name: accName, role: "the accumulator", size: len(data),
		shape: shape{unit: acc.Type.Size(), elem: acc.Type, columns: acc.Cols},
	}}
}

// plainBytes is a storage that is all written.
type plainBytes []byte

func (b plainBytes) Read(off int, dst []byte) int { return copy(dst, b[off:]) }
func (plainBytes) FirstUnwritten(int, int) int    { return -1 }
