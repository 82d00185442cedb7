package asserts

import (
	"fmt"
	"math"
	"strings"

	"go.starlark.net/starlark"

	"example.com/lxsh/starlib/internal/arrays"
)

const (
	maxShown = 6   // differences in one failure
	maxBrief = 200 // characters of one value
	maxDepth = 64  // of containers inside containers
)

var errTooDeep = fmt.Errorf("the values nest more than %d deep, or contain themselves", maxDepth)

// path leads from the compared values to a part of them. The values themselves
// have a nil path.
type path struct {
	parent *path
	step   any // an index, coordinates, a dict's key, or the name of a struct's field
	depth  int
}

func (p *path) child(step any) *path {
	if p == nil {
		return &path{nil, step, 1}
	}
	return &path{p, step, p.depth + 1}
}

func (p *path) tooDeep() bool { return p != nil && p.depth > maxDepth }

func (p *path) String() string {
	if p == nil {
		return ""
	}
	if field, ok := p.step.(string); ok {
		return p.parent.String() + "." + field
	}
	return fmt.Sprintf("%s[%v]", p.parent, p.step)
}

// label returns the path as the start of a line.
func (p *path) label() string {
	if p == nil {
		return ""
	}
	return p.String() + ": "
}

// report gathers the differences between two values.
type report struct {
	// tolerance is what assert.close allows; it is zero for assert.eq.
	rtol, atol tolerance

	compared, differing int // elements
	// nans and unwritten count the differing elements of got that are such.
	nans, unwritten int
	worst           difference // the number that lies furthest outside the tolerance
	worstExcess     float64

	lines  []string // the first differences, of elements, lengths or shapes
	hidden int      // the differences after those
}

// note records a difference. Describe runs only if it will be shown.
func (r *report) note(at *path, describe func() string) {
	if len(r.lines) == maxShown {
		r.hidden++
		return
	}
	r.lines = append(r.lines, at.label()+describe())
}

// differ records an element that differs, and is not a number.
func (r *report) differ(at *path, describe func() string) {
	r.differing++
	r.note(at, describe)
}

// differElement records an element that differs, and may be a number. Millions
// may, so it allocates only for those that are shown.
func (r *report) differElement(d difference) {
	r.differing++
	if len(r.lines) < maxShown {
		r.lines = append(r.lines, d.path().label()+d.String())
	} else {
		r.hidden++
	}
	got, gotNumber := approximate(d.got, d.index)
	want, wantNumber := approximate(d.want, d.index)
	switch {
	case !gotNumber && isArray(d.got):
		r.unwritten++
	case gotNumber && math.IsNaN(got):
		r.nans++
	case gotNumber && wantNumber && !math.IsNaN(want):
		excess := math.Abs(got - want)
		if !math.IsInf(want, 0) {
			excess -= r.allowed(want)
		}
		if excess > r.worstExcess {
			r.worst, r.worstExcess = d, excess
		}
	}
}

// allowed returns how far from want a number may lie.
func (r *report) allowed(want float64) float64 {
	// The conversion keeps arm64 from fusing the product with the sum.
	return float64(r.atol) + float64(float64(r.rtol)*math.Abs(want))
}

// common returns how many elements of two sequences can be paired, and records
// it if their shapes or lengths differ.
func (r *report) common(at *path, got, want starlark.Indexable) int {
	if arrays.ShapesDisagree(got, want) {
		r.note(at, func() string {
			return fmt.Sprintf("the shape is %s, want %s", arrays.ShapeText(shapeOf(got)), arrays.ShapeText(shapeOf(want)))
		})
		return 0
	}
	if got.Len() != want.Len() {
		r.note(at, func() string {
			return fmt.Sprintf("the length is %d, want %d: %s", got.Len(), want.Len(), gotWant(brief(got), brief(want)))
		})
	}
	return min(got.Len(), want.Len())
}

func (r *report) found() bool { return len(r.lines) > 0 }

func (r *report) String() string {
	if len(r.lines) == 1 && (r.compared <= 1 || r.differing == 0) {
		return r.lines[0]
	}
	lines := append([]string{r.heading()}, r.lines...)
	if r.hidden > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", r.hidden))
	}
	if r.differing > 1 && r.worstExcess > 0 {
		lines = append(lines, r.worst.asWorst())
	}
	return strings.Join(lines, "\n  ")
}

func (r *report) heading() string {
	switch r.differing {
	case 0:
		return "the lengths or shapes differ"
	case 1:
		return fmt.Sprintf("1 of %d elements differs", r.compared)
	}
	var counts []string
	if r.nans > 0 {
		counts = append(counts, fmt.Sprintf("%d NaN", r.nans))
	}
	if r.unwritten > 0 {
		counts = append(counts, fmt.Sprintf("%d unwritten", r.unwritten))
	}
	heading := fmt.Sprintf("%d of %d elements differ", r.differing, r.compared)
	if counts != nil {
		heading += ", among them " + strings.Join(counts, " and ")
	}
	return heading
}

func gotWant(got, want string) string { return "got " + got + ", want " + want }

// brief returns a value as it prints, cut to fit a message.
func brief(v starlark.Value) string {
	text := v.String()
	if short := fmt.Sprintf("%.*s", maxBrief, text); short != text {
		return short + "..."
	}
	return text
}

func isArray(seq starlark.Indexable) bool {
	_, ok := seq.(*arrays.Array)
	return ok
}

// sequences returns both values as sequences, if both are.
func sequences(got, want starlark.Value) (g, w starlark.Indexable, ok bool) {
	g, gotOK := arrays.AsSequence(got)
	w, wantOK := arrays.AsSequence(want)
	if !gotOK || !wantOK {
		return nil, nil, false
	}
	return arrays.Against(g, w), arrays.Against(w, g), true
}
