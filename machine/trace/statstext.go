package trace

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"example.com/lxsh/internal/wrap"
)

// maxLiveTileBytes is all the tile storage that the architecture promises. lxsh
// runs past it, and statistics point that out.
const maxLiveTileBytes = 512 << 10

// shownSources is the most rows that the table of sources has.
const shownSources = 20

// figure is one number of a [Stats], under the name that scripts know it by.
type figure struct {
	name  string
	value float64
}

func (s *Stats) figures() []figure {
	whole := func(name string, n int) figure { return figure{name, float64(n)} }
	return []figure{
		whole("instructions", s.Instructions), whole("lane_ops", s.LaneOps), {"utilization", s.Utilization()},
		whole("global_read", s.Global.Read), whole("global_written", s.Global.Written),
		whole("tile_read", s.Tile.Read), whole("tile_written", s.Tile.Written), whole("bridged", s.Bridged),
		whole("vector_regs_peak", s.VectorRegsPeak), whole("vector_bytes_written", s.VectorBytesWritten), whole("bridges_peak", s.BridgesPeak),
		whole("memory_lines", s.MemoryLines), whole("tile_bytes_peak", s.TileBytesPeak),
		whole("multiply_adds", s.MultiplyAdds), whole("blocks", s.Blocks()),
	}
}

func (f figure) text() string {
	text := strconv.FormatFloat(f.value, 'f', -1, 64)
	switch {
	case f.name == "utilization":
		return fmt.Sprintf("%.4g", f.value)
	case f.name == "tile_bytes_peak" && f.value > maxLiveTileBytes:
		return text + " (over 512 KB)"
	}
	return text
}

// String lays the statistics out for a person: the totals, the classes of
// instruction, the kinds of block if there are several, and the busiest sources.
func (s Stats) String() string {
	var totals [][]string
	for _, f := range s.figures() {
		totals = append(totals, []string{f.name, f.text()})
	}
	tables := [][][]string{totals, shares("class", "instructions", s.ByClass, s.Instructions)}
	if len(s.ByKind) > 1 {
		tables = append(tables, shares("kind", "blocks", s.ByKind, s.Blocks()))
	}
	return joinTables(append(tables, s.sourceRows()))
}

// largestFirst returns the keys of a map by falling size, and then by name.
func largestFirst[V any](rows map[string]V, size func(V) int) []string {
	return slices.SortedFunc(maps.Keys(rows), func(a, b string) int {
		return cmp.Or(cmp.Compare(size(rows[b]), size(rows[a])), cmp.Compare(a, b))
	})
}

func itself(n int) int { return n }

func percent(part, whole int) string {
	return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(max(whole, 1)))
}

func shares(key, unit string, counts map[string]int, total int) [][]string {
	rows := [][]string{{key, unit, "share"}}
	for _, name := range largestFirst(counts, itself) {
		rows = append(rows, []string{name, strconv.Itoa(counts[name]), percent(counts[name], total)})
	}
	return rows
}

// sourceRows ranks the sources by instructions and memory lines together, so
// that a strided load or a tile move ranks above cheap arithmetic.
func (s *Stats) sourceRows() [][]string {
	rows := [][]string{{"source", "instructions", "share", "utilization", "bytes", "memory_lines"}}
	add := func(name string, c Count) {
		utilization := "-"
		if c.PerLane > 0 {
			utilization = fmt.Sprintf("%.2f", c.Utilization())
		}
		rows = append(rows, []string{name, strconv.Itoa(c.Instructions), percent(c.Instructions, s.Instructions), utilization, strconv.Itoa(c.Bytes), strconv.Itoa(c.MemoryLines)})
	}
	names := largestFirst(s.BySource, func(c Count) int { return c.Instructions + c.MemoryLines })
	var rest Count
	for i, name := range names {
		if i < shownSources {
			add(name, s.BySource[name])
		} else {
			rest = rest.plus(s.BySource[name])
		}
	}
	if len(names) > shownSources {
		add(fmt.Sprintf("(%d more)", len(names)-shownSources), rest)
	}
	return rows
}

// SideBySide lays out two statistics under their names, with the second's ratio
// to the first. It leaves out what is 0 in both.
func SideBySide(names [2]string, a, b Stats) string {
	row := func(x, y figure) [][]string {
		ratio := fmt.Sprintf("%.3gx", y.value/x.value)
		switch {
		case x.value == 0 && y.value == 0:
			return nil
		case x.value == y.value:
			ratio = "same"
		case x.value == 0:
			ratio = "new"
		}
		return [][]string{{x.name, x.text(), y.text(), ratio}}
	}
	rows := [][]string{{"", names[0], names[1], "ratio"}}
	ours, theirs := a.figures(), b.figures()
	for i := range ours {
		rows = append(rows, row(ours[i], theirs[i])...)
	}
	var both Stats
	both.Add(a)
	both.Add(b)
	for _, class := range largestFirst(both.ByClass, itself) {
		rows = append(rows, row(figure{class, float64(a.ByClass[class])}, figure{class, float64(b.ByClass[class])})...)
	}
	return joinTables([][][]string{rows})
}

// joinTables lines up each table that has more than a heading, with an empty
// line between two.
func joinTables(tables [][][]string) string {
	var texts []string
	for _, rows := range tables {
		if len(rows) > 1 {
			texts = append(texts, wrap.Table(rows))
		}
	}
	return strings.Join(texts, "\n\n")
}
