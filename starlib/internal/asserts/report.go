package asserts

import (
	"fmt"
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
	step   any // an index, a dict's key, or the name of a struct's field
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

// report gathers the differences between two values.
type report struct {
	compared, differing int      // elements
	lines               []string // the first differences, of elements or lengths
	hidden              int      // the others
}

// note records a difference. Describe runs only if it will be shown.
func (r *report) note(at *path, describe func() string) {
	switch {
	case len(r.lines) == maxShown:
		r.hidden++
	case at == nil:
		r.lines = append(r.lines, describe())
	default:
		r.lines = append(r.lines, at.String()+": "+describe())
	}
}

// differ records an element that differs.
func (r *report) differ(at *path, describe func() string) {
	r.differing++
	r.note(at, describe)
}

// common returns how many elements two sequences both have, and records it if
// one has more.
func (r *report) common(at *path, got, want starlark.Indexable) int {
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
	head := fmt.Sprintf("%d of %d elements differ", r.differing, r.compared)
	switch r.differing {
	case 0:
		head = "the lengths differ"
	case 1:
		head = fmt.Sprintf("1 of %d elements differs", r.compared)
	}
	text := head + "\n  " + strings.Join(r.lines, "\n  ")
	if r.hidden > 0 {
		text += fmt.Sprintf("\n  and %d more", r.hidden)
	}
	return text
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

// elementText returns element i as its sequence prints it.
func elementText(seq starlark.Indexable, i int) string {
	a, ok := seq.(*arrays.Array)
	if !ok {
		return brief(seq.Index(i))
	}
	if _, written := a.Bits(i); !written {
		return "None (unwritten)"
	}
	return a.Text(i)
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

// differElement records that element i of two sequences differs.
func (r *report) differElement(at *path, got, want starlark.Indexable, i int) {
	if len(r.lines) < maxShown { // millions may differ, so allocate only for those shown
		at = at.child(i)
	}
	r.differ(at, func() string { return gotWant(elementText(got, i), elementText(want, i)) })
}
