package objects

import (
	"errors"
	"fmt"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"example.com/lxsh/internal/plural"
	"example.com/lxsh/internal/storage"
	"example.com/lxsh/internal/wrap"
	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
	"example.com/lxsh/starlib/dtype"
	"example.com/lxsh/starlib/internal/arrays"
	"example.com/lxsh/starlib/internal/bind"
	"example.com/lxsh/starlib/internal/display"
)

// tileQueues is m.tiles.
type tileQueues struct {
	bind.Object
	m *Machine
}

func (tileQueues) Type() string                               { return tilesClass.Name }
func (q tileQueues) Attr(name string) (starlark.Value, error) { return tilesClass.Attr(q, name) }
func (tileQueues) AttrNames() []string                        { return tilesClass.AttrNames() }

var tilesClass = bind.Class[tileQueues]{
	Doc: bind.Doc{
		Name: "tiles",
		Text: "A machine's four tile queues, `m.tiles`. `m.tiles[\"T#1\"]` is the newest tile of T, released or not, and `m.tiles[\"T\"]` lists that queue, newest first. Case does not matter.",
	},
	Members: []bind.Member[tileQueues]{{Call: tileQueues.push, Doc: bind.Doc{
		Name: "push", Params: "(queue, array)",
		Text:    "Copies an array into the smallest tile that holds it, makes that the newest of the queue T, U, M or N, and returns it. The rest of the tile is unwritten.",
		Example: "t = m.tiles.push(\"T\", arange(65, u32))\nassert.eq((t.name, t.size), (\"T#1\", 512))",
	}}},
}

// queue returns the tiles of a queue, newest first.
func (m *Machine) queue(q isa.TileQueue) (tiles []*memory.Tile) {
	for ref := (isa.TileRef{Queue: q, Depth: 1}); m.core.Tile(ref) != nil; ref.Depth++ {
		tiles = append(tiles, m.core.Tile(ref))
	}
	return tiles
}

func (q tileQueues) Get(key starlark.Value) (starlark.Value, bool, error) {
	name, ok := key.(starlark.String)
	if !ok {
		return nil, false, fmt.Errorf(`got %s, want the name of a tile, such as "T#1"`, key.Type())
	}
	if queue, ok := isa.ParseTileQueue(string(name)); ok && queue != isa.QueueS {
		return q.m.tileList(q.m.queue(queue)), true, nil
	}
	ref, err := asm.ParseTileRef(string(name))
	if err != nil {
		return nil, false, err
	}
	t := q.m.core.Tile(ref)
	if t == nil {
		return nil, false, fmt.Errorf("%s is empty: the queue holds %s", ref, plural.Count(len(q.m.queue(ref.Queue)), "tile"))
	}
	return q.m.tile(t), true, nil
}

// Has implements "in", for a name or a tile.
func (q tileQueues) Has(v starlark.Value) (bool, error) {
	switch v := v.(type) {
	case tile:
		_, found := q.m.core.FindTile(v.core)
		return found, nil
	case starlark.String:
		ref, err := asm.ParseTileRef(string(v))
		return q.m.core.Tile(ref) != nil, err
	}
	return false, fmt.Errorf("got %s, want a tile or the name of one", v.Type())
}

func (q tileQueues) push(c *bind.Call) (starlark.Value, error) {
	var name string
	var a arrays.Arg
	if err := c.Unpack("queue", &name, "array", &a); err != nil {
		return nil, err
	}
	queue, err := choose("queue", name, "T", "U", "M", "N")
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	t, err := tileOf(a.Array)
	if err == nil {
		t, err = q.m.core.PushTile(isa.TileQueue(queue), t)
	}
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	return q.m.tile(t), nil
}

// tileOf copies an array into a new tile. Bytes that were unwritten stay so.
func tileOf(a *arrays.Array) (*memory.Tile, error) {
	held := a.Storage()
	if err := held.Readable(); err != nil {
		return nil, err
	}
	var unwritten func(int) bool
	data, err := a.Packed()
	if err != nil { // some of it is unwritten
		size := a.DType().Size()
		at := func(off int) int { return a.Offset(off/size) + off%size }
		unwritten = func(off int) bool { return held.Unwritten(at(off), 1) }
		data = make([]byte, a.Spec().Size())
		for off := range data {
			data[off] = held.Bytes()[at(off)]
		}
	}
	t, err := memory.TileOf(data, unwritten)
	if err != nil {
		return nil, err
	}
	t.Tag = layoutOf(a)
	return t, nil
}

func (q tileQueues) String() string {
	var rows [][]string
	for queue := range isa.QueueS {
		for _, core := range q.m.queue(queue) {
			t, state := q.m.tile(core), "live"
			if core.Released() {
				state = "released"
			}
			rows = append(rows, []string{t.name(), isa.SizeText(int64(core.Size())), state, t.Spec().String(), display.Preview(t.Array)})
		}
	}
	if rows == nil {
		return "<tile queues, all empty>"
	}
	return wrap.Table(rows)
}

// tile is a read-only array over a tile. Its slices and views are plain arrays
// over the same bytes, which still know what is unwritten.
type tile struct {
	*arrays.Array
	m    *Machine
	core *memory.Tile
}

func (m *Machine) tile(t *memory.Tile) tile {
	tag, _ := t.Tag.(layout)
	note := noteOf(t)
	switch {
	case note.Known() && note.Order != isa.ND:
		return tile{matrixOf(t, elementsOf(t)), m, t}
	case note.Known() && tag.elem == 0:
		tag = layout{elementsOf(t), []int{note.ValidRows, note.Cols}}
		return tile{tag.over(tileStorage{t}, note.ValidRows*note.Cols*tag.elem.Size()), m, t}
	}
	return tile{tag.over(tileStorage{t}, t.Length()), m, t}
}

// elementsOf returns the type of a tile's elements, or 0 if it is bare bytes.
func elementsOf(t *memory.Tile) dtype.Type {
	if tag, ok := t.Tag.(layout); ok {
		return tag.elem
	}
	if note := noteOf(t); note.Known() {
		return scriptType(note.Type)
	}
	return 0
}

// stored returns the tile's elements in the order of its bytes.
func (t tile) stored() *arrays.Array {
	tag, _ := t.core.Tag.(layout)
	return tag.over(tileStorage{t.core}, t.core.Length())
}

func (m *Machine) tileList(tiles []*memory.Tile) *starlark.List {
	return bind.FrozenList(tiles, func(t *memory.Tile) starlark.Value { return m.tile(t) })
}

func (tile) ClassName() string     { return tileClass.Name }
func (t tile) AttrNames() []string { return arrayAttrNames(&tileClass, t) }

func (t tile) Attr(name string) (starlark.Value, error) {
	// These two are about bytes, so they take them as they lie, whatever the layout.
	if note := noteOf(t.core); note.Known() && (name == "view" || name == "hexdump") {
		return t.stored().Attr(name)
	}
	return arrayAttr(&tileClass, t, name)
}

var tileClass = bind.Class[tile]{
	Doc: bind.Doc{
		Name: "tile",
		Text: "A tile, as a read-only array of the type and length that it was made with. An element with a byte that nothing wrote reads as None. " +
			"The script can read a tile for as long as it holds it.\n\n" +
			"A tile with a `layout` is indexed and printed as its matrix, row by row, whatever the order of its bytes. " +
			"`raw`, `view` and `hexdump` show the bytes as they lie, and so does a block that takes the tile as an input.",
	},
	Members: []bind.Member[tile]{
		field("name", "Its place, such as `\"T#1\"`, or None if it is in no queue.", func(t tile) starlark.Value { return textOrNone(t.name()) }),
		field("size", "The size of the whole tile, in bytes.", func(t tile) starlark.Value { return integer(t.core.Size()) }),
		field("released", "Whether a block has released it, so that no other can read it.", func(t tile) starlark.Value { return starlark.Bool(t.core.Released()) }),
		field("raw", "All its bytes, as an array of `u8`.", func(t tile) starlark.Value { return layout{}.over(tileStorage{t.core}, t.core.Size()) }),
		field("layout", "The order in which a tile move or `ACCCVT` laid it out, such as `\"NZ\"` or `\"ND\"`, or None if that is not known.", tile.order),
	},
}

func (t tile) name() string {
	if ref, ok := t.m.core.FindTile(t.core); ok {
		return ref.String()
	}
	return ""
}

func (t tile) order() starlark.Value {
	if note := noteOf(t.core); note.Known() {
		return str(note.Order.String())
	}
	return starlark.None
}

// CompareSameType makes a tile equal to itself, even where it is unwritten.
func (t tile) CompareSameType(op syntax.Token, y starlark.Value, depth int) (bool, error) {
	if other, ok := y.(tile); ok && other.core == t.core {
		y = t
	}
	return t.Array.CompareSameType(op, y, depth)
}

func (t tile) String() string {
	text := "<tile"
	if name := t.name(); name != "" {
		text += " " + name
	}
	if t.core.Released() {
		text += " (released)"
	}
	if note, shape := noteOf(t.core), t.Shape(); note.Known() && len(shape) == 2 {
		return fmt.Sprintf("%s, %s, %d x %d %s:%s>", text, note.Order, shape[0], shape[1], t.DType(), matrixText(t.Array))
	}
	return fmt.Sprintf("%s, %s: %s>", text, t.Spec(), t.Elements())
}

// tileStorage implements [arrays.Storage].
type tileStorage struct{ core *memory.Tile }

func (s tileStorage) Bytes() []byte             { return (*storage.Tile)(s.core).Data() }
func (tileStorage) Readable() error             { return nil }
func (s tileStorage) Unwritten(off, n int) bool { return s.core.FirstUnwritten(off, n) >= 0 }

func (tileStorage) Write(int, []byte) error {
	return errors.New("a tile is read-only, since only the block that creates it writes it: change a copy() of it")
}
