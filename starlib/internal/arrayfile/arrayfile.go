// Package arrayfile gives scripts read_array and write_array.
//
// A file's extension picks its format: NumPy's .npy, .csv, or .bin for bare
// little-endian elements. Readers check sizes before they allocate, and refuse
// what they could only guess at. A file is replaced whole or not at all.
package arrayfile

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"go.starlark.net/starlark"

	"example.com/lxsh/internal/safefile"
	"example.com/lxsh/starlib/dtype"
	"example.com/lxsh/starlib/internal/arrays"
	"example.com/lxsh/starlib/internal/bind"
)

// Globals returns read_array and write_array, which reach files through host,
// and here.
func Globals(host *bind.Host) []bind.Global {
	return []bind.Global{{
		Doc: bind.Doc{
			Name: "read_array", Params: "(path, dtype=None, decimal=None, empty=None, header=None)",
			Text: "Reads an array from a `.npy`, `.csv` or `.bin` file, and keeps its dimensions in `.shape`. " +
				"A `.csv` or `.bin` needs `dtype`; for a `.npy` it converts the values, or names the type of a `bf16` or 8-bit float file. " +
				"A CSV file may have a title, a header row and `# ` comments, and commas, semicolons, tabs or spaces between values. " +
				"`decimal` is `\".\"` or `\",\"`, for a file that leaves its decimal mark in doubt. " +
				"An empty cell is an error, unless `empty` is `\"skip\"` to leave out its row, `\"nan\"` to read it as NaN, or a number to put in its place. " +
				"`header=True` takes the first row for the header even if it is numbers, and `header=False` settles that such a row is data.",
			Example: "write_array(\"x.csv\", arange(6, i32).reshape(2, 3))\nx = read_array(\"x.csv\", f32)\nassert.eq((x.shape, x[5]), ((2, 3), 5.0))",
		},
		Call: func(c *bind.Call) (starlark.Value, error) { return callRead(host, c) },
	}, {
		Doc: bind.Doc{
			Name: "write_array", Params: "(path, array)",
			Text: "Writes an array, a region or a tile to a `.npy`, `.csv` or `.bin` file. " +
				"Floats read back as the same values. An unwritten element is an error, and a write that fails leaves the old file whole.",
			Example: "y = random(8, f16)\nwrite_array(\"y.npy\", y)\nassert.eq(read_array(\"y.npy\"), y)",
		},
		Call: func(c *bind.Call) (starlark.Value, error) { return callWrite(host, c) },
	}, {
		Doc: bind.Doc{
			Name: "here", Params: "(path=\".\")",
			Text: "Returns the name of a file that lies beside the script or module that calls it. " +
				"A plain relative name starts at the working directory, so a test that uses `here` finds its data wherever it is run from.",
			Example: "write_array(here(\"x.npy\"), arange(3, u8))\nassert.eq(read_array(here(\"x.npy\")), [0, 1, 2])",
		},
		Call: callHere,
	}}
}

func callHere(c *bind.Call) (starlark.Value, error) {
	name := "."
	if err := c.Unpack("path?", &name); err != nil {
		return nil, err
	}
	if filepath.IsAbs(name) {
		return starlark.String(name), nil
	}
	for depth := range c.Thread.CallStackDepth() {
		if caller := c.Thread.CallFrame(depth).Pos; caller.Line > 0 { // A builtin has no line.
			return starlark.String(filepath.Join(filepath.Dir(caller.Filename()), name)), nil
		}
	}
	return nil, c.Errorf("no script is calling")
}

// source is an open file and how the script asked to read it.
type source struct {
	io.Reader
	size    int64
	dtype   dtype.Type // zero if not given
	decimal string     // "" if not given
	empty   emptyCells
	header  starlark.Value // True, False, or nil if not given
	// separator is what the file's extension says stands between cells, or 0.
	separator rune
}

// format is one kind of file. A writer gets the array's packed bytes, and leaves
// w's errors to whoever flushes it.
type format struct {
	read      func(context.Context, source) (*arrays.Array, error)
	write     func(ctx context.Context, w *bufio.Writer, a *arrays.Array, data []byte) error
	needsType bool
	separator rune
}

func formatOf(name string) (format, error) {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".npy":
		return format{read: readNPY, write: writeNPY}, nil
	case ".csv":
		return format{read: readCSV, write: csvWriter(','), needsType: true}, nil
	case ".tsv":
		return format{read: readCSV, write: csvWriter('\t'), needsType: true, separator: '\t'}, nil
	case ".bin":
		return format{read: readBin, write: writeBin, needsType: true}, nil
	}
	return format{}, errors.New("the name must end in .npy, .csv, .tsv or .bin, which picks the format")
}

func callRead(host *bind.Host, c *bind.Call) (starlark.Value, error) {
	var name, decimal string
	var t arrays.DType
	var empty emptyCells
	var header starlark.Value
	if err := c.Unpack("path", &name, "dtype??", &t, "decimal??", &decimal, "empty??", &empty, "header??", &header); err != nil {
		return nil, err
	}
	if header != nil && header != starlark.True && header != starlark.False {
		return nil, c.Errorf("header is %s, want True or False", header)
	}
	if decimal != "" && decimal != "." && decimal != "," {
		return nil, c.Errorf(`decimal is %q, want "." or ","`, decimal)
	}
	path, err := host.Path(name)
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	a, err := readFile(c.Context(), path, source{dtype: t.Elem, decimal: decimal, empty: empty, header: header})
	if err != nil {
		return nil, fileError(c, name, err)
	}
	return a, nil
}

func readFile(ctx context.Context, path string, src source) (*arrays.Array, error) {
	info, err := safefile.Stat(path)
	if err != nil {
		return nil, err
	}
	format, err := formatOf(path)
	if err != nil {
		return nil, err
	}
	if format.needsType && src.dtype == 0 {
		return nil, errors.New("this format does not record a type: give one, as in read_array(path, f32)")
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	src.Reader, src.size, src.separator = f, info.Size(), format.separator
	return format.read(ctx, src)
}

func callWrite(host *bind.Host, c *bind.Call) (starlark.Value, error) {
	var name string
	var a arrays.Arg
	if err := c.Unpack("path", &name, "array", &a); err != nil {
		return nil, err
	}
	path, err := host.Path(name)
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	if err := writeFile(c.Context(), path, a.Array); err != nil {
		return nil, fileError(c, name, err)
	}
	return starlark.None, nil
}

func writeFile(ctx context.Context, path string, a *arrays.Array) error {
	format, err := formatOf(path)
	if err != nil {
		return err
	}
	data, err := a.Packed()
	if err != nil {
		return err
	}
	return safefile.Replace(path, func(w *bufio.Writer) error { return format.write(ctx, w, a, data) })
}

// fileError names the file once, as the script did.
func fileError(c *bind.Call, name string, err error) error {
	err = safefile.Cause(err)
	if _, ok := errors.AsType[*positionError](err); ok {
		return c.Errorf("%s:%w", name, err)
	}
	return c.Errorf("%s: %w", name, err)
}

func readBin(_ context.Context, src source) (*arrays.Array, error) {
	size := int64(src.dtype.Size())
	if src.size%size != 0 {
		return nil, fmt.Errorf("%d bytes are not a whole number of %s elements", src.size, src.dtype)
	}
	data, err := readElements(src, src.dtype, int(src.size/size))
	if err != nil {
		return nil, err
	}
	return arrays.FromBytes(src.dtype, data), nil
}

func readElements(r io.Reader, t dtype.Type, n int) ([]byte, error) {
	if err := arrays.Reserve(t, n); err != nil {
		return nil, err
	}
	data := make([]byte, n*t.Size())
	_, err := io.ReadFull(r, data)
	return data, err
}

func writeBin(_ context.Context, w *bufio.Writer, _ *arrays.Array, data []byte) error {
	_, err := w.Write(data)
	return err
}
