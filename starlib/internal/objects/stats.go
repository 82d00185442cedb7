package objects

import (
	"fmt"
	"maps"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"example.com/lxsh/machine/trace"
	"example.com/lxsh/starlib/internal/bind"
	"example.com/lxsh/starlib/internal/display"
)

// stats is a block's statistics at the time that they were asked for.
type stats struct {
	bind.Object
	*trace.Stats
}

func (r Run) stats() (starlark.Value, error) {
	record, err := r.record()
	if err != nil {
		return nil, err
	}
	return stats{Stats: new(record.Stats())}, nil
}

func (stats) Type() string                               { return statsClass.Name }
func (s stats) Attr(name string) (starlark.Value, error) { return statsClass.Attr(s, name) }
func (stats) AttrNames() []string                        { return statsClass.AttrNames() }

func (s stats) CompareSameType(op syntax.Token, y starlark.Value, _ int) (bool, error) {
	return statsClass.Compare(op, s, y)
}

var statsClass = bind.Class[stats]{
	Doc: bind.Doc{Name: "stats", Text: "The measures of one block. Traffic is in bytes; an atomic both reads and writes. Two are equal if all their fields are."},
	Members: []bind.Member[stats]{
		field("instructions", "Every instruction of every group, `bstop` included.", func(s stats) starlark.Value { return integer(s.Instructions) }),
		field("lane_ops", "The active lanes of the per-lane instructions, added up.", func(s stats) starlark.Value { return integer(s.LaneOps) }),
		field("utilization", "`lane_ops` divided by 64 for each of those instructions; 0 if there are none.", func(s stats) starlark.Value { return starlark.Float(s.Utilization()) }),
		field("global_read", "Read from global memory.", func(s stats) starlark.Value { return integer(s.Global.Read) }),
		field("global_written", "Written to global memory.", func(s stats) starlark.Value { return integer(s.Global.Written) }),
		field("tile_read", "Read from tiles and the stack.", func(s stats) starlark.Value { return integer(s.Tile.Read) }),
		field("tile_written", "Written to tiles and the stack.", func(s stats) starlark.Value { return integer(s.Tile.Written) }),
		field("bridged", "Moved by bridges, which also counts once as read and once as written.", func(s stats) starlark.Value { return integer(s.Bridged) }),
		field("vector_regs_peak", "The most vector registers that one group could still read.", func(s stats) starlark.Value { return integer(s.VectorRegsPeak) }),
		field("vector_bytes_written", "The bytes pushed on vector queues, in the lanes that exist.", func(s stats) starlark.Value { return integer(s.VectorBytesWritten) }),
		field("bridges_peak", "The most bridge entries open in one group.", func(s stats) starlark.Value { return integer(s.BridgesPeak) }),
		field("by_line", "A dict from each line that ran to its share of `instructions`.", stats.byLine),
	},
}

func (s stats) byLine() starlark.Value {
	counts := map[int]int{}
	for in, count := range s.ByInstruction {
		counts[in.Line] += count.Instructions
	}
	dict := starlark.NewDict(len(counts))
	for _, line := range slices.Sorted(maps.Keys(counts)) {
		setKey(dict, integer(line), integer(counts[line]))
	}
	dict.Freeze()
	return dict
}

func (s stats) String() string {
	var rows [][]string
	for _, m := range statsClass.Members {
		switch v, _ := m.Get(s); v := v.(type) { // every field can be read
		case starlark.Int:
			rows = append(rows, []string{m.Name, v.String()})
		case starlark.Float:
			rows = append(rows, []string{m.Name, fmt.Sprintf("%.4g", float64(v))})
		}
	}
	return display.Table(rows)
}
