// Package report writes a web page on which people explore what blocks did. The
// page is one file, and needs no network.
//
// [Write] shows one block. A [Collector] watches a whole script or program, and
// shows its blocks in order.
//
// A block's events go through a capture, which keeps two things: every step of
// some groups (steps.go), and for each element of its tiles and regions the last
// access to write it and the last to read it (spaces.go). Those are packed into
// the page, whose script, in the folder assets, answers questions from them. Both
// are bounded, and whatever a bound leaves out is named on the page.
package report

import (
	"context"
	"errors"
	"fmt"
	"io"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/trace"
	"example.com/lxsh/starlib/dtype"
)

// Subject is a block to show. Only Run is needed.
type Subject struct {
	Run *machine.Run
	// Record is the block's trace. Unless it has every group, the block is run
	// again on the side, if [machine.Run.Replayable] allows that.
	Record *trace.Record

	// Where says where a line of the assembly was written, such as "k.star:14",
	// or returns "". A block without any assembly has the line 0.
	Where func(line int) string
	Hints Hints
}

// Hints is what only the host knows of a block. Any field may be left out.
type Hints struct {
	// Groups lists groups whose steps the page should keep before any others.
	Groups []int
	// Name words the places that an exception's message mentions.
	Name fault.Namer
	// ScriptText returns the line of a script that built some instructions.
	ScriptText func(fault.ScriptLine) string
	// ArrayOf says how to read a tile or a region, by its tag.
	ArrayOf func(tag any) Array
	// Inputs says how to read those input tiles of which ArrayOf knows nothing.
	Inputs []Array
}

// Array says how to read bytes. The page guesses whatever is zero.
type Array struct {
	Elem  dtype.Type
	Shape []int
}

// Write writes the page of a block as it stands.
func Write(w io.Writer, s Subject) error { return WriteContext(context.Background(), w, s) }

// WriteContext is [Write] with a context, which can stop a block that is being
// run again.
func WriteContext(ctx context.Context, w io.Writer, s Subject) error {
	if s.Run == nil {
		return errors.New("the subject has no run")
	}
	c, err := captureOf(ctx, s)
	if err != nil {
		return err
	}
	p := newPage()
	block := summarize(s, 0)
	block.Detail = p.addDetail(c, blockAllowance)
	p.Title = fmt.Sprintf("%s block, %s", block.Kind, block.Status)
	p.Blocks, p.BlockCount = []*blockView{block}, 1
	return p.write(w)
}

// where names a line of the assembly as the terminal would.
func (s Subject) where(line int) string {
	if s.Where != nil && s.Where(line) != "" {
		return s.Where(line)
	}
	if line == 0 {
		return ""
	}
	return fmt.Sprintf("line %d", line)
}

func (s Subject) arrayOf(tag any) Array {
	if s.Hints.ArrayOf == nil {
		return Array{}
	}
	return s.Hints.ArrayOf(tag)
}
