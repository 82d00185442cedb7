package objects

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"go.starlark.net/starlark"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/dtype"
	"example.com/lxsh/starlib/internal/arrays"
	"example.com/lxsh/starlib/internal/bind"
	"example.com/lxsh/starlib/internal/positions"
)

// Kernel is a body that writes its own assembly, and knows its parameters.
type Kernel interface {
	starlark.Value
	// Prepare checks a call against the kernel's parameters, and returns the
	// code for it. It is called for every launch, and should return the same
	// Program while nothing has changed, which saves decoding it again.
	Prepare(*KernelCall) (KernelCode, error)
	// Code returns the code for no call in particular, as the kernel prints.
	Code() (KernelCode, error)
}

// KernelCall is what a call such as m.vpar(k, ...) gives a kernel.
type KernelCall struct {
	Kind    isa.BlockKind
	DR, VS8 bool

	// Inputs and Outputs have the element type 0 where it is not known: for a
	// tile that text such as "U<1KB>" asks for or made, and for an empty place
	// in a queue. The Len of such an output is in bytes.
	Inputs  []dtype.Type
	Outputs []arrays.Spec

	// Args holds numbers, regions and, as strings, the names of GGPRs; of a
	// dict, its values. Prepare replaces each plain number with its bits.
	Args    []starlark.Value
	Results int
}

// KernelCode is a kernel that is ready to run.
type KernelCode struct {
	Program *isa.Program // one body
	Stack   int          // the size of the stack to add to the outputs, or 0

	// Cause, if set, tells an exception that the kernel raised on purpose from
	// any other. It returns what went wrong, and the line that is to blame.
	Cause func(*fault.Exception) (reason string, at fault.ScriptLine, ok bool)

	// ResultTypes holds the type of each result, or 0 if it has none. A typed
	// result starts from a plain number and is read back as one.
	ResultTypes []dtype.Type
	// FloatResults holds, for each untyped result that takes a reduction of
	// floats, the type of those floats, and 0 for any other result.
	FloatResults []dtype.Type
}

// prepareKernel fits a kernel to a call, and adds its stack to the block.
func (m *Machine) prepareKernel(c *bind.Call, k Kernel, call *blockCall) (*positions.Source, error) {
	b := &call.block
	kc := KernelCall{Kind: b.Kind, DR: b.DR, VS8: b.VS8, Inputs: call.inputTypes, Args: call.args.values, Results: len(call.results.values)}
	for _, o := range b.Outputs {
		if o.Queue == isa.QueueS {
			return nil, c.Errorf("a built kernel brings its own stack: leave it out of the outputs")
		}
		spec := arrays.Spec{Len: int(o.Bytes)}
		if tag, ok := o.Tag.(layout); ok {
			spec = arrays.Spec{Elem: tag.elem, Len: spec.Len / tag.elem.Size()}
		}
		kc.Outputs = append(kc.Outputs, spec)
	}
	code, err := k.Prepare(&kc)
	if _, explains := errors.AsType[bind.Explainer](err); explains {
		return nil, err
	} else if err != nil {
		return nil, c.Errorf("%w", err)
	}
	call.args.values, call.kernel = kc.Args, code
	if code.Stack > 0 {
		stack := machine.Output{Queue: isa.QueueS, Bytes: int64(code.Stack), Exact: true}
		b.Outputs = slices.Insert(b.Outputs, min(1, len(b.Outputs)), stack)
	}
	if err := call.encodeStarts(&code); err != nil {
		return nil, c.Errorf("%w", err)
	}
	return positions.OfKernel(c.Thread, code.Program), nil
}

// nameTrap words an exception that a kernel raised on purpose as what it stands for.
func (l *launch) nameTrap(x *fault.Exception) {
	if l.kernel.Cause == nil {
		return
	}
	if reason, at, ok := l.kernel.Cause(x); ok {
		x.Message, x.HasAddress, x.Script = reason, false, cmp.Or(at, x.Script)
		x.Hint = "the machine has no trap for this, so a built kernel stores outside its tiles instead"
	}
}

// blameStack adds to an exception that the stack of a kernel may have caused,
// since the caller never asked for one.
func (call *blockCall) blameStack(err error) {
	x, ok := errors.AsType[*fault.Exception](err)
	if !ok || call.kernel.Stack == 0 {
		return
	}
	groups := int64(machine.MaxStackBytes / call.kernel.Stack)
	if x.Rule == fault.TileSize && call.block.Groups() > groups {
		x.Message += fmt.Sprintf("; the kernel spills to a stack of %s for each group, which leaves it three outputs and %d groups", isa.SizeText(int64(call.kernel.Stack)), groups)
		x.Hint = "keep fewer values alive at once, or split the work over several blocks"
	}
}
