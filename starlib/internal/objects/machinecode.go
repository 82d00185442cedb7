package objects

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/elffile"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
	"example.com/lxsh/starlib/dtype"
	"example.com/lxsh/starlib/internal/arrays"
	"example.com/lxsh/starlib/internal/bind"
	"example.com/lxsh/starlib/internal/positions"
)

func readELFGlobal(host *bind.Host) bind.Global {
	doc := bind.Doc{
		Name: "read_elf", Params: "(path)",
		Text: "Reads a LinxISA executable, and returns its program with the data and the symbols. " +
			"The program's `source` is the listing that `lxsh disasm` prints. The file is looked for as by `asm`.",
		Example: "write_elf(\"k.elf\", \"BSTART\\naddi zero, 7, ->a0\")\nm.run(read_elf(\"k.elf\"))\nassert.eq(m.reg.a0, 7)",
	}
	return bind.Global{Doc: doc, Call: func(c *bind.Call) (starlark.Value, error) {
		var name string
		if err := c.Unpack("path", &name); err != nil {
			return nil, err
		}
		name, data, err := readProgramFile(c, name, func(name string) (string, error) {
			data, err := readELFBytes(host, name)
			return string(data), err
		})
		if err != nil {
			return nil, c.Errorf("%w", err)
		}
		source := positions.OfFile(name)
		source.Program, err = elffile.Read(name, []byte(data))
		if err != nil {
			return nil, c.Errorf("%w", err)
		}
		return program{Source: source}, nil
	}}
}

func readELFBytes(host *bind.Host, name string) ([]byte, error) {
	path, err := host.Path(name)
	if err != nil {
		return nil, err
	}
	data, err := elffile.ReadBytes(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return data, nil
}

func writeELFGlobal(host *bind.Host) bind.Global {
	doc := bind.Doc{
		Name: "write_elf", Params: `(path, program, block="vpar", lb=1, inputs=[], outputs=[], args=[], results=[], dr=False, vs=16)`,
		Text: "Writes a program or assembly text as a LinxISA executable. A line that has no machine code is an error, and then nothing is written.\n\n" +
			"The other arguments make a header for a built kernel, or for a body that has none. They are those of `m.vpar`, but the file holds no values: " +
			"`args` and `results` name GGPRs, and each input is a type and a length such as `f32[64]`. " +
			"The inputs are the newest tiles of the queue T, in the order in which they were pushed, unless one is text such as `\"U#1\"`.",
		Example: "k = kernel()\nx, out = k.input(f32), k.output(f32)\nout[k.lc0] = x[k.lc0] * 2\n" +
			"write_elf(\"k.elf\", k, lb=64, inputs=[f32[64]], outputs=[f32[64]])\n" +
			"assert.eq(read_elf(\"k.elf\").headers[0], \"VPAR .kernel, <LB0:64>, T#1, ->T<256B>\")",
	}
	return bind.Global{Doc: doc, Call: func(c *bind.Call) (starlark.Value, error) { return starlark.None, writeELF(c, host) }}
}

func writeELF(c *bind.Call, host *bind.Host) error {
	var name string
	var code starlark.Value
	h := headerArguments{block: "vpar", vs: 16}
	if err := c.Unpack("path", &name, "program", &code, "block?", &h.block, "lb?", &h.lb, "inputs?", &h.inputs, "outputs?", &h.outputs,
		"args?", &h.args, "results?", &h.results, "dr?", &h.dr, "vs?", &h.vs); err != nil {
		return err
	}
	path, err := host.Path(name)
	if err != nil {
		return c.Errorf("%w", err)
	}
	var source *positions.Source
	var p *isa.Program
	if _, isKernel := code.(Kernel); isKernel || slices.ContainsFunc(c.Kwargs, describesHeader) || len(c.Args) > 2 {
		source, p, err = h.putAbove(c, code)
	} else {
		source, err = toSource(c, code, nil)
	}
	if err != nil {
		return err
	}
	p = cmp.Or(p, source.Program)
	data, err := elffile.Write(p)
	if refusal, ok := errors.AsType[*elffile.EncodeError](err); ok {
		return c.Errorf("%s", explainRefusal(refusal, source))
	} else if err != nil {
		return c.Errorf("%w", err)
	}
	if err := elffile.WriteBytes(path, data); err != nil {
		return c.Errorf("%s: %w", name, err)
	}
	return nil
}

func describesHeader(keyword starlark.Tuple) bool {
	return keyword[0] != starlark.String("path") && keyword[0] != starlark.String("program")
}

// explainRefusal points from a line that has no machine code to where it was written.
func explainRefusal(refusal *elffile.EncodeError, source *positions.Source) string {
	message := fmt.Sprintf("cannot encode %s: %s", refusal.Text, refusal.Reason)
	switch at := source.WrittenAt(refusal.Line); {
	case refusal.Line > strings.Count(source.Program.Source, "\n")+1:
		return message // The line is that of the header which the arguments made.
	case at != "":
		return at + ": " + message
	}
	return source.Name(fault.Place{Line: refusal.Line}) + ": " + message
}

// headerArguments are the arguments of write_elf that describe a header.
type headerArguments struct {
	block                          string
	lb                             bounds
	inputs, outputs, args, results list
	dr                             bool
	vs                             count
}

// kernelLabel names the body under a header that write_elf made.
const kernelLabel = ".kernel"

// putAbove returns the source of a kernel or a body, and the program in which a
// header runs it.
func (a *headerArguments) putAbove(c *bind.Call, code starlark.Value) (*positions.Source, *isa.Program, error) {
	h, call, err := a.header()
	if err != nil {
		return nil, nil, c.Errorf("%w", err)
	}
	source, err := bodyUnder(c, code, h, call)
	if err != nil {
		return nil, nil, err
	}
	if headers := source.Program.Headers; len(headers) > 0 {
		return nil, nil, c.Errorf("the assembly has a header of its own, %q: leave out the arguments that would make another", headers[0].Text)
	}
	// The header goes last, so that every line of the body keeps its number.
	text := fmt.Sprintf("%s: %s\n_start: %v\nBSTOP\n", kernelLabel, source.Program.Source, h)
	p, err := asm.Assemble("", text)
	return source, p, source.Explain(err)
}

// bodyUnder returns the source of a body. A built kernel may add a stack to the header.
func bodyUnder(c *bind.Call, code starlark.Value, h *isa.Header, call *KernelCall) (*positions.Source, error) {
	k, isKernel := code.(Kernel)
	if !isKernel {
		return toSource(c, code, nil)
	}
	built, err := k.Prepare(call)
	if _, explains := errors.AsType[bind.Explainer](err); explains {
		return nil, err
	} else if err != nil {
		return nil, c.Errorf("%w", err)
	}
	if built.Stack > 0 {
		stack := isa.TileOut{Queue: isa.QueueS, Size: isa.Value{Imm: int64(built.Stack)}}
		h.Outputs = slices.Insert(h.Outputs, min(1, len(h.Outputs)), stack)
	}
	return positions.OfKernel(c.Thread, built.Program), nil
}

// header returns the header, and what a built kernel needs to know of it.
func (a *headerArguments) header() (*isa.Header, *KernelCall, error) {
	kind, ok := isa.ParseBlockKind(a.block)
	if !ok || kind.Family() != isa.VectorFamily {
		return nil, nil, fmt.Errorf("block is vpar, vseq, mpar or mseq, not %q", a.block)
	}
	if a.vs != 8 && a.vs != 16 {
		return nil, nil, fmt.Errorf("vs is 8 or 16, not %d", a.vs)
	}
	h := &isa.Header{Kind: kind, DR: a.dr, VS8: a.vs == 8, Body: &isa.Body{Name: kernelLabel}, Bounds: [3]isa.Value{{Imm: 1}, {Imm: 1}, {Imm: 1}}}
	for i, bound := range a.lb {
		h.Bounds[i].Imm = bound
	}
	call := &KernelCall{Kind: kind, DR: h.DR, VS8: h.VS8, Args: slices.Clone(a.args), Results: len(a.results)}
	var errs [4]error
	h.Inputs, call.Inputs, errs[0] = inputPlaces(a.inputs)
	h.Outputs, call.Outputs, errs[1] = outputSizes(a.outputs)
	h.Args, errs[2] = namedGGPRs("args", a.args)
	h.Results, errs[3] = namedGGPRs("results", a.results)
	return h, call, cmp.Or(errs[:]...)
}

func inputPlaces(inputs list) ([]isa.TileRef, []dtype.Type, error) {
	places, types := make([]isa.TileRef, len(inputs)), make([]dtype.Type, len(inputs))
	depth := 0
	for i, v := range slices.Backward(inputs) {
		var err error
		switch v := v.(type) {
		case arrays.Spec:
			depth++
			places[i], types[i] = isa.TileRef{Queue: isa.QueueT, Depth: depth}, v.Elem
		case starlark.String:
			places[i], err = asm.ParseTileRef(string(v))
		default:
			err = fmt.Errorf(`got %s, but the file holds no tiles: give a type and a length such as f32[64], or text such as "T#1"`, v.Type())
		}
		if err != nil {
			return nil, nil, fmt.Errorf("inputs[%d]: %w", i, err)
		}
	}
	return places, types, nil
}

func outputSizes(outputs list) ([]isa.TileOut, []arrays.Spec, error) {
	tiles, specs := make([]isa.TileOut, len(outputs)), make([]arrays.Spec, len(outputs))
	for i, v := range outputs {
		var err error
		switch v := v.(type) {
		case arrays.Spec:
			tiles[i].Size.Imm, specs[i] = memory.TileSizeFor(int64(v.Size())), v
		case starlark.String:
			tiles[i], err = asm.ParseTileOut(string(v))
			specs[i].Len = int(tiles[i].Size.Imm)
		default:
			err = fmt.Errorf(`got %s, want a type and a length such as f32[64], or text such as "U<1KB>"`, v.Type())
		}
		if err != nil {
			return nil, nil, fmt.Errorf("outputs[%d]: %w", i, err)
		}
	}
	return tiles, specs, nil
}

func namedGGPRs(param string, names list) ([]isa.GGPR, error) {
	ggprs := make([]isa.GGPR, len(names))
	for i, name := range names {
		var err error
		ggprs[i], err = toGGPR(name)
		if err != nil {
			return nil, fmt.Errorf("%s[%d]: %w, since the file holds no values", param, i, err)
		}
	}
	return ggprs, nil
}
