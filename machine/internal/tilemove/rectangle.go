package tilemove

import (
	"example.com/lxsh/internal/storage"
	"example.com/lxsh/internal/tilelayout"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/access"
	"example.com/lxsh/machine/internal/elements"
	"example.com/lxsh/machine/internal/exec"
	"example.com/lxsh/machine/isa"
)

// rectangle is the valid region of a TLOAD or TSTORE in global memory. It is
// made of contiguous lines, which are its rows or its columns.
type rectangle struct {
	base, stride     uint64
	rows, cols, size int
	columnMajor      bool
}

func (op *Operation) rectangle(b *exec.Block, order isa.Order) rectangle {
	r := rectangle{base: b.ArgValues[0], rows: op.plan.Rows, cols: op.plan.Cols, size: b.Data.Type.Size(), columnMajor: order == isa.DN}
	count, lineBytes := r.lines()
	r.stride = uint64(lineBytes)
	if len(b.ArgValues) > 1 && count > 1 {
		r.stride = b.ArgValues[1]
	}
	return r
}

// lines returns the number of lines, and the bytes in each.
func (r *rectangle) lines() (count, bytes int) {
	if r.columnMajor {
		return r.cols, r.rows * r.size
	}
	return r.rows, r.cols * r.size
}

func (r *rectangle) address(i, j int) uint64 {
	if r.columnMajor {
		i, j = j, i
	}
	return r.base + uint64(i)*r.stride + uint64(j*r.size)
}

// report tells each line to note, if anybody looks.
func (r *rectangle) report(b *exec.Block, note func(addr uint64, n int)) {
	if !b.Observed() {
		return
	}
	count, bytes := r.lines()
	for line := range count {
		note(r.base+uint64(line)*r.stride, bytes)
	}
}

// inOneRegion returns the region that holds the whole rectangle, and the
// rectangle as a matrix of its bytes. The region is nil if there is none.
func (r *rectangle) inOneRegion(g *storage.Global) (*storage.Region, elements.Matrix) {
	region, stride := g.At(r.base), int64(r.stride)
	if region == nil || stride < -storage.MaxRegionSize || stride > storage.MaxRegionSize {
		return nil, elements.Matrix{}
	}
	count, bytes := r.lines()
	start, reach := int64(r.base-region.Addr()), int64(max(count-1, 0))*stride
	if start+min(reach, 0) < 0 || start+max(reach, 0)+int64(bytes) > int64(len(region.Data())) {
		return nil, elements.Matrix{}
	}
	m := elements.Matrix{
		Data: region.Data(), Start: int(start), Rows: r.rows, Cols: r.cols, Size: r.size,
		Down: tilelayout.EvenAxis(int(stride)), Across: tilelayout.EvenAxis(r.size),
	}
	if r.columnMajor {
		m.Down, m.Across = m.Across, m.Down
	}
	return region, m
}

// linesOverlap reports whether the order of stores can matter.
func (r *rectangle) linesOverlap() bool {
	_, bytes := r.lines()
	return min(r.stride, -r.stride) < uint64(bytes)
}

// load runs TLOAD.
func (op *Operation) load(b *exec.Block) *fault.Exception {
	r, global := op.rectangle(b, b.Data.Layout.From), b.State.Global
	region, from := r.inOneRegion(global)
	if region == nil || !mayRead(b, region, &from) {
		if x := checkElements(b, access.Read, r.rows, r.cols, r.address); x != nil {
			return x
		}
		from = op.dense(&op.staged, b.Data.Type)
		for i, j := range from.Positions {
			global.Load(r.address(i, j), from.Data[from.Offset(i, j):][:r.size])
		}
	}
	r.report(b, b.NoteLoad)
	for k := range b.OutputTiles {
		to, part := op.destination(b, k)
		elements.Copy(to, from.Part(part.Row, part.Col, part.Rows, part.Cols))
	}
	return nil
}

// mayRead reports whether a matrix in a region can be loaded without raising.
func mayRead(b *exec.Block, region *storage.Region, m *elements.Matrix) bool {
	if region.Written() == nil || b.State.Ignore.Has(fault.UninitializedRead) {
		return true
	}
	for off, n := range m.Spans {
		if region.FirstUnwritten(off, n) >= 0 {
			return false
		}
	}
	return true
}

// store runs TSTORE.
func (op *Operation) store(b *exec.Block) *fault.Exception {
	r, global := op.rectangle(b, b.Data.Layout.To), b.State.Global
	region, to := r.inOneRegion(global)
	inPlace := region != nil && !region.ReadOnly() && !r.linesOverlap()
	if !inPlace {
		if x := checkElements(b, access.Write, r.rows, r.cols, r.address); x != nil {
			return x
		}
		to = op.dense(&op.staged, b.Data.Type)
	}
	if x := op.checkWritten(b); x != nil {
		return x
	}
	for k := range b.InputTiles {
		from, part := op.source(b, k)
		elements.Copy(to.Part(part.Row, part.Col, part.Rows, part.Cols), from)
	}
	if inPlace {
		for off, n := range to.Spans {
			region.Change(off, n)
		}
	} else {
		for i, j := range to.Positions {
			global.Store(r.address(i, j), to.Data[to.Offset(i, j):][:r.size])
		}
	}
	r.report(b, b.NoteStore)
	return nil
}

// checkWritten raises for the first valid element of a TSTORE that has an unwritten byte.
func (op *Operation) checkWritten(b *exec.Block) (x *fault.Exception) {
	if b.State.Ignore.Has(fault.UninitializedRead) {
		return nil
	}
	var first elements.Hole
	for k, t := range b.InputTiles {
		part := op.plan.Part(&op.plan.From, k)
		valid := elements.In(t.Data(), op.plan.From.Layout, part.Rows, part.Cols)
		hole, found := valid.FirstHole(t)
		hole.Row, hole.Col = hole.Row+part.Row, hole.Col+part.Col
		// Within a row, an earlier tile has the earlier columns.
		if found && (x == nil || hole.Row < first.Row) {
			first, x = hole, unwritten(b, k, hole)
		}
	}
	return x
}

// checkElements returns the first exception that loading or storing the
// elements at the given addresses raises.
func checkElements(b *exec.Block, kind access.Kind, rows, cols int, address func(i, j int) uint64) (first *fault.Exception) {
	global, size := b.State.Global, b.Data.Type.Size()
	for i := range rows {
		for j := range cols {
			addr := address(i, j)
			region := global.At(addr)
			mapped := region != nil && uint64(size) <= region.End()-addr
			if mapped && (first != nil || kind == access.Write && !region.ReadOnly()) {
				continue // Once something has raised, only an unmapped byte can come before it.
			}
			x := access.CheckRange(global, addr, size, kind, b.State.Ignore)
			if x == nil || fault.First(first, x) != x {
				continue
			}
			first = x.Add(" (row %d, column %d)", i, j)
			if x.Rule == fault.UnmappedLoad || x.Rule == fault.UnmappedStore {
				return first
			}
		}
	}
	return first
}
