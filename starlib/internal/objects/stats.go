package objects

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"example.com/lxsh/machine/trace"
	"example.com/lxsh/starlib/internal/bind"
)

// stats is statistics as they were when the script asked for them.
type stats struct {
	bind.Object
	*trace.Stats
}

var errNotCounted = errors.New("nothing was counted: run it with stats=True or trace=True, or inside m.measure")

func (r Run) stats() (starlark.Value, error) {
	switch {
	case !r.counted:
		return nil, errNotCounted
	case r.recorder == nil || r.recorder.Of(r.core()) == nil:
		return nil, errors.New("a call keeps only the total of its blocks: ask the call itself, which after a fault is e.call")
	}
	return stats{Stats: new(r.recorder.Of(r.core()).Stats(r.source.Row))}, nil
}

func (f functionCall) stats() (starlark.Value, error) {
	if !f.counted {
		return nil, errNotCounted
	}
	return stats{Stats: new(f.meter.Stats())}, nil
}

func (stats) Type() string                               { return statsClass.Name }
func (s stats) Attr(name string) (starlark.Value, error) { return statsClass.Attr(s, name) }
func (stats) AttrNames() []string                        { return statsClass.AttrNames() }

func (s stats) CompareSameType(op syntax.Token, y starlark.Value, _ int) (bool, error) {
	return equalFields(&statsClass, op, s, y)
}

// Binary implements +. Adding 0 changes nothing, so that sum works on a list.
func (s stats) Binary(op syntax.Token, y starlark.Value, _ starlark.Side) (starlark.Value, error) {
	other, isStats := y.(stats)
	n, isInt := y.(starlark.Int)
	switch {
	case op == syntax.PLUS && isInt && n.Sign() == 0:
		return s, nil
	case op != syntax.PLUS || !isStats:
		return nil, nil // Starlark words the error.
	}
	total := new(trace.Stats)
	total.Add(*s.Stats)
	total.Add(*other.Stats)
	return stats{Stats: total}, nil
}

func (s *stats) Unpack(v starlark.Value) error {
	switch v := v.(type) {
	case stats:
		*s = v
	case measurement:
		*s = v.stats
	default:
		return fmt.Errorf("got %s, want statistics, such as the .stats of a run", v.Type())
	}
	return nil
}

var statsClass = bind.Class[stats]{
	Doc: bind.Doc{
		Name: "stats",
		Text: "What one or more blocks did. They count work and not time, since the architecture fixes no cycle counts. Traffic is in bytes; an atomic both reads and writes.\n\n" +
			"Statistics add with `+`, which keeps the higher of two peaks, and `compare` prints two side by side. Two are equal if all their fields are, apart from the sources and `tile_bytes_peak`.",
		Example: `s = m.vpar("v.div lc0.uh, lb0.uh, ->vt.w\nbstop", lb=100, stats=True).stats
assert.eq(((s + s).instructions, s.by_class), (8, {"scalar stop": 2, "vector divide": 2}))`,
	},
	Members: []bind.Member[stats]{
		countField("instructions", "Every instruction of every group, `bstop` included.", func(s stats) int { return s.Instructions }),
		countField("lane_ops", "The active lanes of the per-lane instructions, added up.", func(s stats) int { return s.LaneOps }),
		field("utilization", "`lane_ops` divided by 64 for each of those instructions; 0 if there are none.", func(s stats) starlark.Value { return starlark.Float(s.Utilization()) }),
		countField("global_read", "Read from global memory.", func(s stats) int { return s.Global.Read }),
		countField("global_written", "Written to global memory. A byte that several lanes of one store write counts once.", func(s stats) int { return s.Global.Written }),
		countField("tile_read", "Read from tiles and the stack.", func(s stats) int { return s.Tile.Read }),
		countField("tile_written", "Written to tiles and the stack.", func(s stats) int { return s.Tile.Written }),
		countField("bridged", "Moved by bridges, which also counts once as read and once as written.", func(s stats) int { return s.Bridged }),
		countField("vector_regs_peak", "The most vector registers that one group could still read.", func(s stats) int { return s.VectorRegsPeak }),
		countField("vector_bytes_written", "The bytes pushed on vector queues, in the lanes that exist.", func(s stats) int { return s.VectorBytesWritten }),
		countField("bridges_peak", "The most bridge entries open in one group.", func(s stats) int { return s.BridgesPeak }),
		countField("memory_lines", "The 64-byte lines that each access touched, added up. Loading 64 adjacent words touches 4, and a strided load up to 64.", func(s stats) int { return s.MemoryLines }),
		countField("tile_bytes_peak", "The most bytes in live tiles while a block ran: its own inputs and outputs, and the queued tiles that nothing has released. "+
			"Printing marks more than the 512 KB that hardware has.", func(s stats) int { return s.TileBytesPeak }),
		countField("multiply_adds", "The work of the matrix unit: M * N * K for each multiply.", func(s stats) int { return s.MultiplyAdds }),
		countField("blocks", "How many blocks started.", func(s stats) int { return s.Blocks() }),
		field("by_kind", "A dict from each kind of block, such as `\"TLOAD\"`, to its share of `blocks`.", func(s stats) starlark.Value { return countDict(s.ByKind, str, itself) }),
		field("by_class", "A dict from each class, such as `\"vector divide\"` or `\"scalar load\"`, to its share of `instructions`. After `vector` or `scalar` comes one of "+
			"`integer`, `multiply`, `float`, `divide` (also remainders and square roots), `exp`, `convert`, `compare`, `move`, `reduce`, `shuffle`, `load`, `store`, `bridge`, `atomic`, `fifo`, `branch`, `system` and `stop`.",
			func(s stats) starlark.Value { return countDict(s.ByClass, str, itself) }),
		field("by_line", "A dict from each line of the assembly that ran to its share of `instructions`. Over several programs, use `by_source`.",
			func(s stats) starlark.Value { return countDict(s.ByLine, integer, instructionsOf) }),
		field("by_source", "A dict from each line of the script, or each function of compiled code, to its share of `instructions`.",
			func(s stats) starlark.Value { return countDict(s.BySource, str, instructionsOf) }),
		field("memory_lines_by_source", "A dict from the same sources to their shares of `memory_lines`.",
			func(s stats) starlark.Value {
				return countDict(s.BySource, str, func(c trace.Count) int { return c.MemoryLines })
			}),
	},
}

func countField(name, text string, get func(stats) int) bind.Member[stats] {
	return field(name, text, func(s stats) starlark.Value { return integer(get(s)) })
}

func itself(n int) int                 { return n }
func instructionsOf(c trace.Count) int { return c.Instructions }

// countDict returns a number for each row, by rising key. It leaves out those that are 0.
func countDict[K cmp.Ordered, V any](rows map[K]V, key func(K) starlark.Value, number func(V) int) starlark.Value {
	dict := starlark.NewDict(len(rows))
	for _, k := range slices.Sorted(maps.Keys(rows)) {
		if n := number(rows[k]); n != 0 {
			setKey(dict, key(k), integer(n))
		}
	}
	dict.Freeze()
	return dict
}

func compareGlobal() bind.Global {
	doc := bind.Doc{
		Name: "compare", Params: `(a, b, names=("a", "b"))`,
		Text: "Prints two statistics side by side, with the ratio of `b` to `a`. Either may also be what `m.measure` returns.",
		Example: `count = lambda n: m.vpar("v.addi lc0.uh, 1, ->vt.w", lb=n, stats=True).stats
compare(count(64), count(65), names=("even", "odd"))`,
	}
	return bind.Global{Doc: doc, Call: func(c *bind.Call) (starlark.Value, error) {
		var a, b stats
		var titles names
		if err := c.Unpack("a", &a, "b", &b, "names??", &titles); err != nil {
			return nil, err
		}
		if titles == nil {
			titles = names{"a", "b"}
		}
		if len(titles) != 2 {
			return nil, c.Errorf("names: got %d, want two", len(titles))
		}
		text := trace.SideBySide([2]string(titles), *a.Stats, *b.Stats)
		return starlark.Call(c.Thread, starlark.Universe["print"], starlark.Tuple{str(text)}, nil)
	}}
}
