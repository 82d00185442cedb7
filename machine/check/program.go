package check

import (
	"slices"

	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// maxRounds is how often a loop over blocks is followed with exact values.
const maxRounds = 64

// number is a GGPR, a bound or an argument, if it is known.
type number struct {
	n     uint64
	known bool
}

// tile is what is known of a place in a tile queue. The host may have filled
// any place before the program starts, so none is known to be empty.
type tile struct {
	size     int64 // or 0
	released bool  // on some path
	kept     bool  // not released on some other
}

// world is what is known between two blocks.
type world struct {
	ggprs [isa.GGPRCount]number
	tiles [isa.QueueS][isa.TileQueueDepth]tile
}

func (w *world) at(ref isa.TileRef) *tile { return &w.tiles[ref.Queue][ref.Depth-1] }

func (w *world) read(v isa.Value) number {
	r := w.ggprs[v.Reg]
	if !r.known {
		return number{}
	}
	return number{r.n + uint64(v.Imm), true}
}

// join keeps what also holds in o.
func (w *world) join(o *world) {
	for i, r := range o.ggprs {
		if w.ggprs[i] != r {
			w.ggprs[i] = number{}
		}
	}
	for q := range w.tiles {
		for i, b := range o.tiles[q] {
			a := &w.tiles[q][i]
			if a.size != b.size {
				a.size = 0
			}
			released := a.released || b.released
			a.released, a.kept = released, released && (a.kept || b.kept || a.released != b.released)
		}
	}
}

// evaluate gives what is not known the least value, which breaks no rule.
func (w *world) evaluate(h *isa.Header) legal.Header {
	return legal.Evaluate(h, func(v isa.Value, isSize bool) int64 {
		switch r := w.read(v); {
		case r.known:
			return int64(r.n)
		case isSize:
			return memory.MinTileSize
		}
		return 1
	})
}

// sizes returns those of a header's tiles, with 0 for the unknown.
func (w *world) sizes(h *isa.Header) (inputs, outputs []int64) {
	for _, ref := range h.Inputs {
		inputs = append(inputs, w.at(ref).size)
	}
	for _, o := range h.Outputs {
		size := int64(w.read(o.Size).n)
		if size > memory.MaxTileSize || size != memory.TileSizeFor(size) {
			size = 0
		}
		outputs = append(outputs, size)
	}
	return inputs, outputs
}

// commit releases, pushes and writes what a block with a body or a tile move does.
func (w *world) commit(h *isa.Header) {
	_, sizes := w.sizes(h)
	for _, ref := range h.Inputs {
		if t := w.at(ref); !ref.Reuse {
			t.released, t.kept = true, false
		}
	}
	for i, o := range h.Outputs {
		if o.Queue != isa.QueueS {
			push(w.tiles[o.Queue][:], tile{size: sizes[i]})
		}
	}
	for _, r := range h.Results {
		w.ggprs[r] = number{}
	}
}

// tour follows a program from header to header.
type tour struct {
	headers []*isa.Header
	tiles   tiles
	bodies  map[bodyKey][]Finding
	found   map[*isa.Header][]Finding
}

type bodyKey struct {
	body *isa.Body
	setting
}

// checkHeaders follows the program exactly for as long as its way is known,
// and from there on with what holds on every path. Users counts the headers
// of each body.
func checkHeaders(p *isa.Program, users map[*isa.Body]int) []Finding {
	t := tour{headers: p.Headers, tiles: newTiles(), bodies: map[bodyKey][]Finding{}, found: map[*isa.Header][]Finding{}}
	var w world
	w.ggprs[0].known = true
	rounds, next := make([]int, len(p.Headers)), []int{0}
	for len(next) == 1 && next[0] < len(p.Headers) && rounds[next[0]] < maxRounds {
		rounds[next[0]]++
		t.check(p.Headers[next[0]], &w)
		next = t.run(next[0], &w)
	}
	for i, w := range t.settle(next, &w) {
		if w != nil {
			t.check(p.Headers[i], w)
		}
	}
	return t.collect(users)
}

// settle returns what holds before each header that can follow the first ones.
func (t *tour) settle(first []int, start *world) []*world {
	before := make([]*world, len(t.headers))
	var pending []int
	reach := func(next []int, w *world) {
		for _, i := range next {
			if i == len(t.headers) {
				continue
			}
			joined := *w
			if before[i] != nil {
				if joined.join(before[i]); joined == *before[i] {
					continue
				}
			}
			before[i] = &joined
			if at, found := slices.BinarySearch(pending, i); !found {
				pending = slices.Insert(pending, at, i)
			}
		}
	}
	for reach(first, start); len(pending) > 0; {
		i, w := pending[0], *before[pending[0]]
		pending = pending[1:]
		reach(t.run(i, &w), &w)
	}
	return before
}

// run applies block i to w, and returns the headers that can follow it.
func (t *tour) run(i int, w *world) []int {
	h := t.headers[i]
	if h.Kind != isa.STD {
		w.commit(h)
		return []int{i + 1}
	}
	scalar := t.scalarBlock(h, w)
	for r := 1; r < isa.GGPRCount; r++ {
		w.ggprs[r] = scalar.ggprs[r].number()
	}
	switch condition := scalar.condition.number(); {
	case h.Flow == isa.Cond && !condition.known:
		return []int{i + 1, h.Target}
	case h.Flow == isa.Direct, h.Flow == isa.Cond && condition.n != 0:
		return []int{h.Target}
	}
	return []int{i + 1}
}

func (t *tour) scalarBlock(h *isa.Header, w *world) *walker {
	return newWalker(isa.Entry{Body: h.Body}, setting{sig: legal.Signature{Kind: isa.STD}, ggprs: w.ggprs}, t.tiles)
}

// check records the findings of a header and its body.
func (t *tour) check(h *isa.Header, w *world) {
	if h.Kind == isa.STD {
		t.record(h, t.scalarBlock(h, w).findings()...)
		return
	}
	known := w.evaluate(h)
	inputs, outputs := w.sizes(h)
	broken := known.Check()
	if broken != nil {
		t.record(h, Finding{Line: h.Line, Rule: broken.Rule, Message: broken.Message})
	} else {
		t.checkInputs(h, w)
	}
	var bounds [3]number
	for i, b := range h.Bounds {
		bounds[i] = w.read(b)
	}
	switch {
	case h.Body != nil && broken != nil:
		sig := headless(h.Body, h.Kind)
		sig.DR, sig.VS8 = h.DR, h.VS8
		t.checkBody(h, setting{sig: sig})
	case h.Body != nil:
		s := settingOf(&known, inputs)
		s.bounds = bounds
		for i, size := range outputs {
			s.sizes[known.OutputSlot(i)] = size
		}
		for i, r := range h.Args {
			s.args[i] = w.ggprs[r]
		}
		t.checkBody(h, s)
	case broken == nil && !slices.Contains(bounds[:], number{}):
		var x *fault.Exception
		if h.Kind != isa.TLOAD && !slices.Contains(inputs, 0) {
			_, x = known.Shape(h.Data, inputs, true)
		}
		if h.Kind != isa.TSTORE && !slices.Contains(outputs, 0) && x == nil {
			_, x = known.Shape(h.Data, outputs, false)
		}
		if x != nil {
			t.record(h, Finding{Line: h.Line, Rule: x.Rule, Message: x.Message})
		}
	}
}

func (t *tour) checkInputs(h *isa.Header, w *world) {
	for _, ref := range h.Inputs {
		if in := w.at(ref); in.released {
			ref.Reuse = false
			x := legal.Released(ref.String())
			f := Finding{Line: h.Line, Rule: x.Rule, Message: x.Message, Conditional: in.kept}
			if in.kept {
				f.remark("only on some paths through the program's COND blocks")
			}
			t.record(h, f)
		}
	}
}

func (t *tour) checkBody(h *isa.Header, s setting) {
	key := bodyKey{h.Body, s}
	found, ok := t.bodies[key]
	if !ok {
		found = newWalker(isa.Entry{Body: h.Body}, s, t.tiles).findings()
		t.bodies[key] = found
	}
	t.record(h, found...)
}

// record keeps, of all the times that a header runs, the first finding of each
// line and rule.
func (t *tour) record(h *isa.Header, found ...Finding) {
	earlier := map[Finding]bool{}
	for _, f := range t.found[h] {
		earlier[Finding{Line: f.Line, Rule: f.Rule}] = true
	}
	for _, f := range found {
		if !earlier[Finding{Line: f.Line, Rule: f.Rule}] {
			t.found[h] = append(t.found[h], f)
		}
	}
}

// collect names the header in each finding that a shared body has under only
// some of its headers.
func (t *tour) collect(users map[*isa.Body]int) (all []Finding) {
	count := map[Finding]int{}
	for _, found := range t.found {
		for _, f := range found {
			count[f]++
		}
	}
	for h, found := range t.found {
		for _, f := range found {
			if f.Line != h.Line && count[f] < users[h.Body] {
				f.remark("under the header on line %d", h.Line)
			}
			all = append(all, f)
		}
	}
	return all
}
