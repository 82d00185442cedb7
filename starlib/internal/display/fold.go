package display

import (
	"fmt"
	"slices"
	"strings"

	"example.com/lxsh/internal/plural"
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/memory"
)

// foldWidth is what an 80-column terminal leaves beside a register's name.
const foldWidth = 60

// foldHeight is the most lines for one register, so that values with no
// pattern do not push the listing off the screen.
const foldHeight = 4

// shortestFold is the fewest lanes that are worth folding.
const shortestFold = 4

// laneValues is one value for each lane, to print.
type laneValues struct {
	n    int
	text func(lane int) string
	// step returns what is added from a lane to the next, in any comparable
	// form, or nil if nothing is, as when one of them is off.
	step func(lane int) any
	all  string // the expression that gives all of them
}

// stretch returns where the lanes end that are equal to a first one, or step
// evenly from it, and how they print. If too few do, the text is empty.
func (v laneValues) stretch(first int) (end int, text string) {
	for end = first + 1; end < v.n && v.text(end) == v.text(first); {
		end++
	}
	if end-first >= shortestFold {
		return end, "all " + v.text(first)
	}
	for end = first + 1; end < v.n && v.step(first) != nil && v.step(end-1) == v.step(first); {
		end++
	}
	if end-first >= shortestFold {
		return end, fmt.Sprintf("%s, %s .. %s", v.text(first), v.text(first+1), v.text(end-1))
	}
	return first + 1, ""
}

// fold returns the values in lines of foldWidth. Each stretch follows its
// lanes in brackets, and each row of odd values follows its first lane.
func (v laneValues) fold() string {
	var lines []string
	line, inRow := "", false
	for lane := 0; lane < v.n; {
		end, text := v.stretch(lane)
		piece := fmt.Sprintf("[%d-%d] %s", lane, end-1, text)
		if text == "" {
			piece = fmt.Sprintf("[%d] %s", lane, v.text(lane))
		}
		joined := line + "  " + piece
		if inRow && text == "" {
			joined = line + ", " + v.text(lane)
		}
		switch {
		case line == "":
			line = piece
		case len(joined) > foldWidth && len(lines) == foldHeight-2 && v.n-lane > shortestFold:
			return strings.Join(append(lines, line, fmt.Sprintf("[%d-%d] see %s", lane, v.n-1, v.all)), "\n")
		case len(joined) > foldWidth:
			lines, line = append(lines, line), piece
		default:
			line = joined
		}
		lane, inRow = end, text == ""
	}
	return strings.Join(append(lines, line), "\n")
}

func (r Register) fold() string {
	return laneValues{
		n:    len(r.Values),
		all:  fmt.Sprintf("the group's reg(%q)", r.Operand),
		text: func(lane int) string { return r.Text(r.Values[lane]) },
		step: func(lane int) any {
			a, b := r.Values[lane], r.Values[lane+1]
			if !r.Elem.IsFloat() {
				return b - a
			}
			if step := r.Elem.Float64(b) - r.Elem.Float64(a); step != 0 { // 0.0 and -0.0 differ
				return step
			}
			return nil
		},
	}.fold()
}

// Addresses spells the address of each lane of an access, folded like a register.
func Addresses(g *machine.Group, a *memory.Access) string {
	binding := g.Run().Binding()
	return laneValues{
		n:   g.Lanes(),
		all: "the entry's src and dst",
		text: func(lane int) string {
			if a.Mask>>lane&1 == 0 {
				return "off"
			}
			return binding.Name(a.Space, a.Address(lane))
		},
		step: func(lane int) any {
			if a.Mask>>lane&3 != 3 {
				return nil
			}
			return a.Address(lane+1) - a.Address(lane)
		},
	}.fold()
}

// Mask returns a mask in hexadecimal, and says which lanes it has on.
func Mask(p uint64, lanes int) string {
	var ranges []string
	on := 0
	for lane := 0; lane < lanes; lane++ {
		first := lane
		for ; lane < lanes && p>>lane&1 != 0; lane++ {
			on++
		}
		if lane > first+1 {
			ranges = append(ranges, fmt.Sprintf("%d-%d", first, lane-1))
		} else if lane > first {
			ranges = append(ranges, fmt.Sprint(first))
		}
	}
	text := fmt.Sprintf("%#x: %d of %s on", p, on, plural.Count(lanes, "lane"))
	if which := " (" + strings.Join(ranges, ", ") + ")"; on > 0 && on < lanes && len(text+which) <= foldWidth {
		text += which
	}
	return text
}

// Ranges sums up what a block without a body touched, in a line for what it read
// and one for what it wrote in each space.
func Ranges(r *machine.Run, ev *machine.Event) []string {
	var lines []string
	for _, side := range []struct {
		verb    string
		touches []machine.Touch
	}{{"reads ", ev.Reads}, {"writes", ev.Writes}} {
		for _, space := range []memory.Space{memory.GlobalSpace, memory.TileSpace} {
			ranges := slices.DeleteFunc(slices.Clone(side.touches), func(t machine.Touch) bool { return t.Space != space })
			if len(ranges) == 0 {
				continue
			}
			bytes := 0
			for _, t := range ranges {
				bytes += t.Size
			}
			lines = append(lines, fmt.Sprintf("  %s  %s in %s, from %s",
				side.verb, plural.Count(bytes, "byte"), plural.Count(len(ranges), "range"), r.Binding().Name(space, ranges[0].Address)))
		}
	}
	return lines
}
