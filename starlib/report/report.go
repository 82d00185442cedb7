// Package report draws one block as a web page that needs nothing else.
//
// The page is made from a run and, if it was traced, its record. Everything on
// it is bounded, so that its size does not grow with the block: groups with one
// history of masks are shown once, and time and large regions are cut into
// bins. Whatever is left out is counted on the page.
package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"strconv"
	"strings"
	"sync"

	"example.com/lxsh/internal/plural"
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
	"example.com/lxsh/machine/trace"
)

// Subject is what a page shows.
type Subject struct {
	Run    *machine.Run
	Record *trace.Record // nil if the run was not traced

	// Where says where a line of the assembly was written, such as "k.star:14".
	// It may be nil, or return "".
	Where func(line int) string

	// ElementSize gives the bytes in an element of a tile or a region, by its
	// tag. It may be nil, or return 0.
	ElementSize func(tag any) int
}

func (s Subject) elementSize(tag any) int {
	if s.ElementSize == nil {
		return 0
	}
	return s.ElementSize(tag)
}

// line names a line of the listing.
func (s Subject) line(n int) string {
	if s.Where != nil && s.Where(n) != "" {
		return fmt.Sprintf("line %d (%s)", n, s.Where(n))
	}
	return fmt.Sprintf("line %d", n)
}

//go:embed page.html
var pageText string

var pageTemplate = sync.OnceValue(func() *template.Template {
	funcs := template.FuncMap{"n": grouped, "percent": percent, "count": counted}
	return template.Must(template.New("page").Funcs(funcs).Parse(pageText))
})

// page is all that the template is given.
type page struct {
	Kind, Status string
	Header       []string
	Groups       int
	Origin       string // where the body was written
	Stopped      string // where a block that did not fault stands, or why it ended
	Fault        *faultView
	Stats        *trace.Stats
	Listing      listing
	Masks        *masks
	Maps         []*byteMap
	MoreMaps     int
	Bridges      *bridges
	Traced       bool
	Move         bool
}

// Write writes the page of a block as it stands.
func Write(w io.Writer, s Subject) error {
	r := s.Run
	kind := r.Block().Kind
	p := page{
		Kind: kind.String(), Status: r.Status().String(), Header: describeHeader(r), Groups: r.Groups(),
		Stopped: describeStop(s), Fault: viewFault(s), Traced: s.Record != nil, Move: kind.MovesTiles(),
	}
	if body := r.Block().Entry.Body; body != nil && s.Where != nil {
		p.Origin = s.Where(body.Instructions[r.Block().Entry.Start].Line)
	}
	if s.Record != nil {
		p.Stats = new(s.Record.Stats(nil))
		p.Masks = viewMasks(s)
	}
	p.Listing = viewListing(r, s.Record, p.Fault)
	p.Maps, p.MoreMaps = viewMaps(s, p.Fault)
	p.Bridges = viewBridges(s)
	return pageTemplate().Execute(w, p)
}

func describeHeader(r *machine.Run) []string {
	b := r.Block()
	parts := []string{fmt.Sprintf("lb = (%d, %d, %d)", b.Bounds[0], b.Bounds[1], b.Bounds[2])}
	if b.DR {
		parts = append(parts, "DR")
	}
	if b.VS8 {
		parts = append(parts, "VS8")
	}
	for i, arg := range b.Args {
		parts = append(parts, fmt.Sprintf("ri%d = %#x", i, arg.Value))
	}
	if r.Current() != nil || r.Status() == machine.Committed {
		for i, v := range r.Results() {
			parts = append(parts, fmt.Sprintf("ro%d = %#x", i, v))
		}
	}
	return parts
}

func describeStop(s Subject) string {
	switch r, g := s.Run, s.Run.Current(); {
	case r.Status() == machine.Aborted && r.Err() != nil:
		return "The block was aborted: " + r.Err().Error()
	case r.Status() == machine.Paused && g != nil:
		return fmt.Sprintf("Group %d stands before %s. The page shows the block so far.", g.ID(), s.line(g.Next().Line))
	}
	return ""
}

// faultView is an exception, and the one or two places that it names.
type faultView struct {
	*machine.Exception
	Space   memory.Space // of the address
	Place   string       // the address, by name
	Parties []party
}

type party struct {
	fault.Site
	Class, Role          string
	Who, Counters, Where string
}

func viewFault(s Subject) *faultView {
	x, ok := s.Run.Err().(*machine.Exception)
	if !ok || s.Run.Status() != machine.Faulted {
		return nil
	}
	v := &faultView{Exception: x, Space: faultSpace(x)}
	if x.HasAddress && v.Space != 0 {
		v.Place = s.Run.Binding().Name(v.Space, x.Address)
	}
	add := func(site fault.Site, class, role string) {
		p := party{Site: site, Class: class, Role: role, Who: who(site)}
		if site.Line != 0 {
			p.Where = s.line(site.Line)
		}
		v.Parties = append(v.Parties, p)
	}
	add(x.Site, "fault", "raised")
	if x.Lane != fault.None {
		v.Parties[0].Counters = fmt.Sprintf("(lc0=%d lc1=%d lc2=%d)", x.LC[0], x.LC[1], x.LC[2])
	}
	if x.Other != nil {
		add(*x.Other, "rival", "against")
	}
	return v
}

// faultSpace returns the space of an exception's address, or 0 if it is of code.
func faultSpace(x *machine.Exception) memory.Space {
	if x.State == nil {
		return memory.GlobalSpace
	}
	in := x.State.Next()
	switch regs, _ := x.State.Registers(); { // an exception's group keeps them
	case x.Rule == fault.BridgeSourceChanged:
		for _, e := range regs.Bridge() {
			if e.Index == regs.Slot(in.Src[0].Reg).Handle.Index {
				return e.Src.Space
			}
		}
	case in.Op.Addressing == isa.NoAddress:
		return 0
	case in.Local:
		return memory.TileSpace
	}
	return memory.GlobalSpace
}

func who(s fault.Site) string {
	switch {
	case s.Group == fault.None:
		return ""
	case s.Lane == fault.None:
		return fmt.Sprintf("group %d", s.Group)
	}
	return fmt.Sprintf("group %d, lane %d", s.Group, s.Lane)
}

// grouped spells a count with commas between its thousands.
func grouped(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", grouped(n/1000), n%1000)
}

func counted(n int, noun string) string {
	return grouped(n) + strings.TrimLeft(plural.Count(n, noun), "0123456789")
}

// percent never rounds a part up to the whole.
func percent(share float64) string {
	return strconv.FormatFloat(float64(int(share*1000))/10, 'f', -1, 64) + "%"
}

// span spells a range of numbers, or the one that it holds.
func span(first, last int) string {
	if first == last {
		return strconv.Itoa(first)
	}
	return fmt.Sprintf("%d–%d", first, last)
}
