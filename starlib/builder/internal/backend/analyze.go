package backend

// facts are what analyze finds out about an instruction. They hold until the
// code changes.
type facts struct {
	// id is the value's index in the list that analyze returns.
	id valueID
	// at is the instruction's place in the code, and end is the last place that
	// needs its value. A value that a loop reads from outside is needed until the
	// loop's end.
	at, end int
	// readers counts the reads of the value. readWeight estimates how many of them
	// a group runs.
	readers    int
	readWeight float64

	// masked means that some lanes may be off when the instruction runs.
	masked bool
	// stretch numbers the run of code, between regions and changes of the mask,
	// that holds the instruction. A value that leavesStretch is read outside it.
	stretch       int
	leavesStretch bool
}

// valueID numbers the values of a kernel from 1.
type valueID int32

// hole stands for a place in a queue whose contents nothing will read.
const hole valueID = 0

// mayPushVector reports whether the instruction may push its value on a vector
// queue. Under a mask that fills only the active lanes, which is enough for a
// uniform value only if nothing reads it under another mask.
func (in *Inst) mayPushVector() bool {
	if in.Class == PerLane {
		return true
	}
	return !in.ScalarOnly && !(in.masked && (in.leavesStretch || in.Whole))
}

// analyzer walks the code in order.
type analyzer struct {
	values  []*Inst
	at      int
	stretch int
	masked  bool
}

// analyze fills in the facts of every instruction, and returns the values by id.
func analyze(root *Region) []*Inst {
	a := &analyzer{values: []*Inst{hole: nil}}
	root.weight = 1
	a.number(root)
	noteReads(root)
	return a.values
}

func (a *analyzer) define(in *Inst) {
	in.facts = facts{at: a.at, masked: a.masked, stretch: a.stretch}
	if in.Class != NoValue {
		in.id = valueID(len(a.values))
		a.values = append(a.values, in)
	}
}

// number gives a place to each end of a region and to each instruction in it.
func (a *analyzer) number(r *Region) {
	a.at++
	a.stretch++
	r.start = a.at
	a.masked = a.masked || r.Masked
	for _, c := range r.Carries {
		a.define(c.Param)
	}
	for _, in := range r.Body {
		if in.Inner != nil {
			in.Inner.weight = r.weight * max(in.Inner.Rounds, 1)
			a.number(in.Inner)
			continue
		}
		a.at++
		a.define(in)
		if in.Mask != KeepsMask {
			a.masked = in.Mask == SetsSomeLanes
			a.stretch++
		}
	}
	a.at++
	a.stretch++
	r.end = a.at
	for _, c := range r.Carries {
		a.define(c.Result)
	}
}

// betweenStretches is the stretch of the reads at a region's ends.
const betweenStretches = -1

func noteReads(r *Region) {
	for _, c := range r.Carries {
		c.Init.noteRead(r.Parent, r.start, betweenStretches)
		c.Next.noteRead(r, r.end, betweenStretches)
	}
	for _, o := range r.testOperands() {
		if o.Inst != nil {
			o.Inst.noteRead(r, r.start, betweenStretches)
		}
	}
	for _, in := range r.Body {
		if in.Inner != nil {
			noteReads(in.Inner)
		}
		for _, o := range in.operands() {
			if o.Inst != nil {
				o.Inst.noteRead(r, in.at, in.stretch)
			}
		}
	}
}

// noteRead records that the value is read at a place in r.
func (in *Inst) noteRead(r *Region, at, stretch int) {
	in.readers++
	in.readWeight += r.weight
	in.leavesStretch = in.leavesStretch || stretch != in.stretch
	in.end = max(in.end, at)
	for ; r != in.Region; r = r.Parent {
		if r.Loop {
			in.end = max(in.end, r.end)
		}
	}
}

// widenUniforms gives each uniform value the greatest width at which it is read,
// so that a stay in a vector queue loses nothing. A branch, for one, reads all 64
// bits of a condition.
func widenUniforms(root *Region) {
	var carries []*Carry
	widen := func(operands []Operand) {
		for _, o := range operands {
			if o.Inst != nil && o.Inst.Class == Uniform {
				o.Inst.Size = max(o.Inst.Size, o.Type.Size())
			}
		}
	}
	root.eachRegion(func(r *Region) {
		carries = append(carries, r.Carries...)
		widen(r.testOperands())
		for _, in := range r.Body {
			widen(in.operands())
		}
	})
	// The four values of a carry share a place, and one carry may feed another.
	for changed := true; changed; {
		changed = false
		for _, c := range carries {
			size := max(c.Init.Size, c.Param.Size, c.Next.Size, c.Result.Size)
			for _, v := range []*Inst{c.Init, c.Param, c.Next, c.Result} {
				changed = changed || v.Size != size
				v.Size = size
			}
		}
	}
}
