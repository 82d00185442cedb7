package objects

import (
	"bufio"

	"go.starlark.net/starlark"

	"example.com/lxsh/internal/safefile"
	"example.com/lxsh/starlib/internal/arrays"
	"example.com/lxsh/starlib/internal/bind"
	"example.com/lxsh/starlib/report"
)

func reportMember[T any](write func(T, *bind.Call) (starlark.Value, error)) bind.Member[T] {
	return bind.Member[T]{Call: write, Doc: bind.Doc{
		Name: "report", Params: "(path)",
		Text: "Writes a web page on which to explore the block: its listing, masks, registers, bridges, tiles and memory, step by step. " +
			"A block that was not traced is run again for it, unless memory that it read has changed since. " +
			"Of a large block the page keeps the steps of some groups, and first those of `trace=[...]`.",
	}}
}

func (e exception) report(c *bind.Call) (starlark.Value, error) {
	if e.core.Run.Err() != e.core {
		return nil, c.Errorf("the run has been stepped back since this exception; .run.report shows it as it stands now")
	}
	return e.launch.run(e.core.Run).report(c)
}

func (r Run) report(c *bind.Call) (starlark.Value, error) {
	var name string
	if err := c.Unpack("path", &name); err != nil {
		return nil, err
	}
	path, err := r.m.host.Path(name)
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	subject := report.Subject{Run: r.core(), Where: r.source.Label, Hints: r.reportHints()}
	if r.recorder != nil {
		subject.Record = r.recorder.Of(r.core())
	}
	err = safefile.Replace(path, func(w *bufio.Writer) error { return report.WriteContext(c.Context(), w, subject) })
	if err != nil {
		return nil, c.Errorf("%s: %w", name, safefile.Cause(err))
	}
	return starlark.None, nil
}

// reportHints returns what a page needs to speak of blocks as the script does.
func (l *launch) reportHints() report.Hints {
	hints := report.Hints{Name: l.source.Name, ScriptText: l.source.ScriptText, ArrayOf: arrayOfTag}
	if l.recorder != nil {
		hints.Groups = l.recorder.Groups
	}
	for i, elem := range l.inputTypes {
		hints.Inputs = append(hints.Inputs, report.Array{Elem: elem, Shape: l.inputShapes[i]})
	}
	return hints
}

// shapesOf returns the shape of each value that is an array, and nil for any other.
func shapesOf(values list) [][]int {
	shapes := make([][]int, len(values))
	for i, v := range values {
		if array, ok := v.(arrays.Holder); ok {
			shapes[i] = array.AsArray().Shape()
		}
	}
	return shapes
}

func arrayOfTag(tag any) report.Array {
	l, _ := tag.(layout)
	return report.Array{Elem: l.elem, Shape: l.shape}
}
