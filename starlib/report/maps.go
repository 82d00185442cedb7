package report

import (
	"fmt"
	"html/template"
	"image"
	"image/color"
	"maps"
	"math/bits"
	"slices"

	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
	"example.com/lxsh/machine/trace"
)

const (
	maxCells   = 1 << 16 // in one map: the words of the largest tile
	maxRegions = 4
)

// What a cell shows, unless it is a group's id.
const (
	untouched = -1 - iota // or, without a trace, touched by no group that is known
	unwritten
	pastLength
)

// The palette of a map: a colour for each of the above, then those of the groups.
var (
	stateColors = []color.NRGBA{{0x9a, 0xa4, 0xb2, 0xff}, {0xe0, 0x28, 0x28, 0xff}, {}}
	groupColors = []color.NRGBA{
		{0x3b, 0x7d, 0xd8, 0xff}, {0x8f, 0xc1, 0xf2, 0xff}, {0x2a, 0x9d, 0x8f, 0xff}, {0x9b, 0xd8, 0xb0, 0xff},
		{0x7b, 0x5f, 0xc7, 0xff}, {0xc9, 0xb8, 0xf0, 0xff}, {0xe6, 0xd2, 0x7a, 0xff},
	}
)

type cell struct{ group, lane, line int32 }

// byteMap is a tile or a region, cut into cells.
type byteMap struct {
	Name, About    string
	Input, Tile    bool // an input shows its readers, anything else its writers
	Unit, Element  int  // the bytes in a cell, and in an element
	Columns, Rows  int
	Picture        template.URL
	Groups         []int // these three are series over the cells
	Lanes, Lines   []int
	Legend         []swatch
	MoreGroups     bool
	Untouched      string // what such a cell means here
	UnwrittenBytes int
	FirstUnwritten int // an element
	Marks          []mark

	space memory.Space
	base  uint64
	size  int
	tile  *memory.Tile
	grain uint64 // the sizes and offsets of the accesses, or-ed
	cells []cell
}

type swatch struct {
	Color template.CSS
	Label string
}

// mark rings a cell.
type mark struct{ X, Y int }

// RingRadius is in cells, and so gives a mark one size on every map.
func (m *byteMap) RingRadius() float64 { return float64(m.Columns) / 56 }

func viewMaps(s Subject, f *faultView) (views []*byteMap, omitted int) {
	views = tileMaps(s)
	if s.Record != nil {
		regions := regionMaps(s, f)
		omitted = max(len(regions)-maxRegions, 0)
		views = append(views, regions[:len(regions)-omitted]...)
		eachAccess(s.Record, views, func(m *byteMap, e *trace.Event, _, off int) { m.grain |= uint64(off | e.Access.Size) })
	}
	for _, m := range views {
		m.cut()
	}
	if s.Record != nil {
		eachAccess(s.Record, views, (*byteMap).touch)
	}
	for _, m := range views {
		m.findUnwritten()
		m.draw(s.Record != nil && !s.Run.Block().Kind.MovesTiles())
		if f != nil && f.HasAddress && f.Space == m.space && f.Address-m.base < uint64(m.size) {
			i := int(f.Address-m.base) / m.Unit
			m.Marks = append(m.Marks, mark{i % m.Columns, i / m.Columns})
		}
	}
	return views, omitted
}

// tileMaps returns the outputs, then the inputs. A stack is left out, as each
// group has its own.
func tileMaps(s Subject) (views []*byteMap) {
	add := func(t *memory.Tile, slot int, about string) {
		m := &byteMap{
			Name: memory.SlotName(slot, false), About: about + ", " + isa.SizeText(int64(t.Size())), Tile: true, Input: slot < memory.FirstOutput,
			space: memory.TileSpace, base: memory.SlotBase(slot), size: t.Size(), tile: t, Element: s.elementSize(t.Tag),
		}
		if s.Run.Block().Kind.MovesTiles() { // which binds no names
			m.Name, m.grain = fmt.Sprintf("tile %d", len(views)+1), uint64(s.Run.Block().Data.Type.Size())
		}
		views = append(views, m)
	}
	for _, t := range s.Run.Outputs() {
		add(t, max(slices.Index(s.Run.Binding().Tiles[:], t), memory.FirstOutput), "output")
	}
	for slot, t := range s.Run.Inputs() {
		add(t, slot, "input")
	}
	return views
}

// regionMaps returns the regions that the block wrote, first the one of its fault.
func regionMaps(s Subject, f *faultView) (views []*byteMap) {
	global, seen := s.Run.Machine().Memory(), map[*memory.Region]bool{}
	var last *memory.Region
	add := func(addr uint64) {
		if last != nil && addr-last.Addr() < uint64(last.Size()) {
			return
		}
		if last = global.At(addr); last != nil && !seen[last] {
			seen[last] = true
			m := &byteMap{Name: fmt.Sprintf("%#x", last.Addr()), space: memory.GlobalSpace, base: last.Addr(), size: last.Size(), Element: s.elementSize(last.Tag)}
			if m.About = "global memory, " + isa.SizeText(int64(m.size)); last.Name() != "" {
				m.Name, m.About = last.Name(), m.About+" at "+m.Name
			}
			views = append(views, m)
		}
	}
	if f != nil && f.HasAddress && f.Space == memory.GlobalSpace {
		add(f.Address)
	}
	for e := range s.Record.All() {
		if e.Writes && e.Access.Space == memory.GlobalSpace {
			for lane := range memory.Lanes(e.Access.Mask) {
				add(e.Access.Address(lane))
			}
		}
	}
	return views
}

// eachAccess visits, in order, each lane's access that a map shows.
func eachAccess(record *trace.Record, views []*byteMap, visit func(m *byteMap, e *trace.Event, lane, off int)) {
	for e := range record.All() {
		for _, m := range views {
			if m.space != e.Access.Space || m.Input == e.Writes {
				continue
			}
			for lane := range memory.Lanes(e.Access.Mask) {
				if off := e.Access.Address(lane) - m.base; off < uint64(m.size) {
					visit(m, e, lane, int(off))
				}
			}
		}
	}
}

// cut makes cells as small as the elements and the accesses, unless that would
// be too many.
func (m *byteMap) cut() {
	grain := m.grain | uint64(m.Element)
	if m.Unit = max(int(grain&-grain), 1); m.Element == 0 {
		m.Element = m.Unit
	}
	for m.size > m.Unit*maxCells {
		m.Unit *= 2
	}
	m.cells = slices.Repeat([]cell{{group: untouched}}, (m.size+m.Unit-1)/m.Unit)
	m.Columns = max(isa.Lanes, 1<<(bits.Len(uint(len(m.cells)-1))/2))
	m.Rows = (len(m.cells) + m.Columns - 1) / m.Columns
}

func (m *byteMap) touch(e *trace.Event, lane, off int) {
	for i := off / m.Unit; i <= (off+e.Access.Size-1)/m.Unit && i < len(m.cells); i++ {
		m.cells[i] = cell{int32(e.Group), int32(e.Lane(lane)), int32(e.Instruction.Line)}
	}
}

// findUnwritten lets one byte that nothing wrote mark its whole cell, so that no
// hole is hidden.
func (m *byteMap) findUnwritten() {
	if m.tile == nil {
		return
	}
	m.FirstUnwritten = m.tile.FirstUnwritten(0, m.tile.Length()) / m.Element
	for off := range m.size {
		switch c := &m.cells[off/m.Unit]; {
		case m.tile.FirstUnwritten(off, 1) < 0:
		case off < m.tile.Length():
			*c = cell{group: unwritten}
			m.UnwrittenBytes++
		case off%m.Unit == 0:
			*c = cell{group: pastLength}
		}
	}
}

func colorIndex(group int32) int {
	if group < 0 {
		return int(-1 - group)
	}
	return len(stateColors) + int(group)%len(groupColors)
}

func (m *byteMap) draw(traced bool) {
	colors := slices.Concat(stateColors, groupColors)
	palette := make(color.Palette, len(colors))
	for i, c := range colors {
		palette[i] = c
	}
	picture := image.NewPaletted(image.Rect(0, 0, m.Columns, m.Rows), palette)
	shown := map[int32]bool{}
	for i := range picture.Pix {
		group := int32(pastLength)
		if i < len(m.cells) {
			group = m.cells[i].group
		}
		picture.Pix[i], shown[group] = uint8(colorIndex(group)), true
	}
	m.Picture = dataURL(picture)
	m.Groups = series(m.cells, func(c cell) int { return int(c.group) })
	m.Lanes = series(m.cells, func(c cell) int { return int(c.lane) })
	m.Lines = series(m.cells, func(c cell) int { return int(c.line) })

	delete(shown, pastLength)
	for _, group := range slices.Sorted(maps.Keys(shown)) {
		if m.MoreGroups = len(m.Legend) == len(groupColors); m.MoreGroups {
			break
		}
		c := colors[colorIndex(group)]
		m.Legend = append(m.Legend, swatch{template.CSS(fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B)), m.label(group, traced)})
	}
	m.Untouched = m.label(untouched, traced)
}

func (m *byteMap) label(group int32, traced bool) string {
	switch {
	case group >= 0:
		return fmt.Sprintf("group %d", group)
	case group == unwritten:
		return "never written"
	case !traced:
		return "written"
	case m.Input:
		return "never read"
	}
	return "not written by this block"
}
