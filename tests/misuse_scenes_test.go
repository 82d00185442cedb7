package tests

import (
	"cmp"
	"context"
	"io"
	"reflect"
	"strings"
	"sync"

	"go.starlark.net/starlark"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/check"
	"example.com/lxsh/machine/cover"
	"example.com/lxsh/machine/elffile"
	"example.com/lxsh/machine/event"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/floats"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
	"example.com/lxsh/machine/trace"
	"example.com/lxsh/machine/why"
	"example.com/lxsh/starlib"
	"example.com/lxsh/starlib/builder"
	"example.com/lxsh/starlib/dtype"
	"example.com/lxsh/starlib/report"
)

// functions holds every exported function of the promised packages.
var functions = []any{
	machine.FindBody, machine.FunctionName, machine.New, machine.PlaceOf,
	asm.Assemble, asm.AssembleDisassembly, asm.Body, asm.ParseOperand, asm.ParseTileOut, asm.ParseTileRef, asm.Print,
	check.Headless, check.Instruction, check.ParseBlock, check.Program, check.ProgramAs,
	elffile.Disassemble, elffile.Is, elffile.IsListing, elffile.Read, elffile.ReadBytes, elffile.Write, elffile.WriteBytes,
	event.LinesIn,
	fault.First, fault.Kinds, fault.New, fault.ParseIgnore, fault.ParseKind, fault.ParseRule, fault.ParseTraps, fault.Rules,
	fault.SetOf,
	floats.Formats,
	isa.BlockKinds, isa.Classes, isa.DynamicMode, isa.ElementTypes, isa.ExcludedOp, isa.FormOf, isa.GGPRNames, isa.HeaderTypes,
	isa.KindsOf, isa.Lookup, isa.Ops, isa.ParseBlockKind, isa.ParseElementType, isa.ParseGGPR, isa.ParseOrder, isa.ParseReg,
	isa.ParseRounding, isa.ParseSSR, isa.ParseTileQueue, isa.ParseType, isa.ProductType, isa.Regs, isa.SSRs, isa.SignExtend,
	isa.SizeText, isa.Truncate, isa.UndecodableOp, isa.Unsigned, isa.WidthName,
	memory.BytesOf[float32], memory.Elements[float32, *memory.Tile], memory.TileOf, memory.TileSizeFor,
	trace.Diff, trace.NewWriter, trace.SideBySide,
	why.Element, why.Register,
	starlib.ArrayOf[float32], starlib.Builtins, starlib.ExecFile, starlib.FileOptions, starlib.KernelOf, starlib.Loader,
	starlib.MachineOf, starlib.New, starlib.NewArray[float32], starlib.NewArrayAs[float32], starlib.ProgramOf, starlib.RunOf,
	starlib.SetContext,
	builder.Float, builder.Int, builder.New, builder.Number,
	dtype.All, dtype.Of,
	report.Write, report.WriteContext,
}

// plainValues holds a value of each type that has methods and needs no scene.
var plainValues = []any{
	machine.Config{}, machine.Order{Kind: machine.Shuffle}, machine.Committed, &machine.StaleError{},
	&asm.Error{Line: 1, Column: 1, Source: "nop"}, asm.ErrorList{{}}, check.Finding{}, cover.Line{}, cover.Summary{}, &elffile.EncodeError{},
	&event.Counter{}, fault.Race, fault.LaneOverlap, fault.SetOf(fault.LaneOverlap), fault.Place{Line: 1}, fault.ScriptLine{},
	floats.FP32, floats.Inexact, memory.TileSpace, &trace.Difference{}, trace.Count{}, &starlib.Error{}, starlib.Frame{},
	isa.MPAR, isa.Compute, isa.Count{}, isa.Dest{Reg: isa.Reg{File: isa.VT}, Size: 4}, isa.ParseElementType("fp32"), isa.VectorFamily,
	isa.VT, isa.Cond, isa.Vector, isa.Frame{First: isa.A0, Last: isa.RA}, isa.A0, isa.KindsOf(isa.MPAR), isa.Layout{}, isa.Neg, isa.Lookup("v.add"),
	isa.Operand{Reg: isa.Reg{File: isa.VT, Index: 1}, Type: isa.UW}, isa.NZ, isa.PadMax, isa.ReadsACC, isa.Reg{File: isa.VT, Index: 1}, isa.RNE, isa.GP,
	isa.Symbol{}, isa.TileOut{}, isa.QueueT, isa.TileRef{Depth: 1}, isa.SW, isa.AllTypes, isa.Value{},
	make([]byte, 8), builder.Position{}, &builder.StackError{}, dtype.I32,
}

var sceneProgram = sync.OnceValue(func() *isa.Program {
	return must(asm.Assemble("scene.s", `
		main:	BSTART
			addi zero, 4, ->a1
			addi a1, 4, ->a1
			MSET [a0, zero, a1]
			MPAR .k, <LB0:4, LB1:2>, [a0], ->T<256B>, [a2]
			BSTART RET
			c.setc.tgt ra
		.k:	v.lw [ri0.ud, lc0<<2], ->vt.w
			v.sw vt#1.reuse.uw, [to, lc0<<2, lc1.uh<<4]
			v.rdadd vt#1.uw, ->ro0.d
			bstop`))
})

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// scene is a machine in some state, with everything that a host may hold of it.
type scene struct {
	m        *machine.Machine
	region   *memory.Region
	fifo     memory.FIFO
	block    machine.Block
	recorder *trace.Recorder
	meter    *trace.Meter
	profile  *cover.Profile
	// run is the latest block to start.
	run *machine.Run
	// program is nil unless the scene ran one.
	program *machine.ProgramRun
	kernel  *builder.Kernel
}

// stages holds the ways to bring a new scene to its state.
var stages = map[string]func(*scene){
	"committed": func(s *scene) { must(s.m.Run(context.Background(), s.block)) },
	"paused": func(s *scene) {
		run := must(s.m.Start(s.block))
		must(run.Step())
		must(run.Step())
	},
	"faulted": func(s *scene) {
		s.block.Args = []machine.Binding{{Value: 8}}
		must(s.m.Start(s.block)).Continue(context.Background())
	},
	"faulted at the header": func(s *scene) {
		s.block.Bounds = []int64{1 << 20}
		s.m.Run(context.Background(), s.block)
	},
	"without groups": func(s *scene) {
		s.block.Bounds = []int64{0}
		must(s.m.Start(s.block))
	},
	"paused in a scalar block":         func(s *scene) { s.call(1) },
	"paused at a block without a body": func(s *scene) { s.call(2) },
	"returned": func(s *scene) {
		s.call(0)
		must(s.program.Continue(context.Background()))
	},
	"reset": func(s *scene) {
		s.call(4)
		s.run = s.m.Last()
		s.m.Reset()
	},
}

func newScene(stage func(*scene)) *scene {
	s := &scene{recorder: new(trace.Recorder), meter: new(trace.Meter), profile: new(cover.Profile), kernel: builder.New(builder.Options{})}
	s.m = machine.New(machine.Config{Observers: []machine.Observer{s.recorder, s.meter.Observer(nil), s.profile.Observer(nil)}})
	s.region = must(s.m.Memory().Alloc(memory.Mapping{Size: 64}))
	s.block = machine.Block{
		Kind: isa.MPAR, Entry: must(sceneProgram().Entry(".k")), Bounds: []int64{4, 2},
		Inputs: []machine.Input{{Data: []byte{1}}}, Outputs: []machine.Output{{Bytes: 32}},
		Args: []machine.Binding{{Value: s.region.Addr()}}, Results: []machine.Binding{{Reg: isa.A0 + 2}},
	}
	s.fifo = must(s.m.Memory().NewFIFO(4))
	stage(s)
	s.run = cmp.Or(s.m.Last(), s.run)
	return s
}

// call starts the scene's program, and takes some steps in it.
func (s *scene) call(steps int) {
	s.program = must(s.m.StartCall(sceneProgram(), s.callOptions()))
	for range steps {
		must(s.program.Current().Step())
	}
}

// callWith runs the scene's program to its end under an observer.
func (s *scene) callWith(pausable bool, observer machine.Observer) {
	options := s.callOptions()
	options.Observers = []machine.Observer{observer}
	if pausable {
		must(s.m.StartCall(sceneProgram(), options)).Continue(context.Background())
	} else {
		s.m.Call(context.Background(), sceneProgram(), options)
	}
}

func (s *scene) callOptions() machine.CallOptions {
	return machine.CallOptions{Entry: "main", Args: []uint64{s.region.Addr()}, StackSize: 4096}
}

// finish ends whatever is paused and runs one more block, which would stumble
// over any damage that a call had done.
func (s *scene) finish() {
	if run := s.m.Paused(); run != nil {
		run.Back(1)
		run.Continue(context.Background())
	}
	s.m.Run(context.Background(), s.block)
}

// makers says how to get a sound value of a type from a scene. One that gives
// nil says that the scene has no such value.
var makers = byResultType(
	func(s *scene) *machine.Machine { return s.m },
	func(s *scene) *machine.Run { return s.run },
	func(s *scene) *machine.ProgramRun { return s.program },
	func(s *scene) *machine.Group { return cmp.Or(s.run.Current(), s.run.Group(0)) },
	func(s *scene) *machine.Registers {
		if s.run.Current() == nil {
			return nil
		}
		return must(s.run.Current().Registers())
	},
	func(s *scene) machine.Block { return s.block },
	func(s *scene) *machine.Block { return new(s.block) },
	func(s *scene) *machine.Breakpoint { return &machine.Breakpoint{Line: 10} },
	func(s *scene) machine.Span { return machine.Span{Region: s.region, Size: 4} },
	func(s *scene) *machine.Watch {
		return &machine.Watch{Spans: []machine.Span{{Region: s.region, Size: 4}}}
	},
	(*scene).callOptions,
	func(s *scene) *machine.Exception {
		return &machine.Exception{Exception: fault.New(fault.TileEmpty, "empty")}
	},
	func(s *scene) *fault.Exception { return fault.New(fault.TileEmpty, "empty") },
	func(s *scene) *floats.Env { return new(floats.Env) },
	func(s *scene) *event.Event { return new(event.Event) },
	func(s *scene) *event.Counts { return new(s.run.Counts()) },
	func(s *scene) *isa.Program { return sceneProgram() },
	func(s *scene) *isa.Header { return sceneProgram().Headers[2] },
	func(s *scene) isa.Entry { return s.block.Entry },
	func(s *scene) *isa.Body { return s.block.Entry.Body },
	func(s *scene) *isa.Instruction { return &s.block.Entry.Body.Instructions[0] },
	func(s *scene) *memory.Global { return s.m.Memory() },
	func(s *scene) *memory.Region { return s.region },
	func(s *scene) memory.FIFO { return s.fifo },
	func(s *scene) memory.Mapping { return memory.Mapping{Size: 8} },
	func(s *scene) *memory.Tile { return append(s.run.Outputs(), must(memory.TileOf([]byte{1}, nil)))[0] },
	func(s *scene) *memory.Binding { return s.run.Binding() },
	func(s *scene) *memory.Access { return &memory.Access{Listed: true} },
	func(s *scene) *cover.Profile { return s.profile },
	func(s *scene) *trace.Recorder { return s.recorder },
	func(s *scene) *trace.Record { return s.recorder.Of(s.run) },
	func(s *scene) *trace.Event { return &trace.Event{Lanes: 4, P: 15, PerLane: true} },
	func(s *scene) *trace.Meter { return s.meter },
	func(s *scene) *trace.Stats { return new(s.meter.Stats()) },
	func(s *scene) *trace.Writer { return trace.NewWriter(io.Discard) },
	func(s *scene) trace.Source { return trace.Source{Reader: strings.NewReader("{}")} },
	func(s *scene) why.Question { return why.Question{Element: machine.Span{Region: s.region, Size: 4}} },
	func(s *scene) *why.Answer {
		answer, _ := why.Register(context.Background(), s.run, "vt#1", 0, nil)
		return answer
	},
	func(s *scene) report.Subject { return report.Subject{Run: s.run} },
	func(s *scene) *report.Collector { return new(report.Collector) },
	func(s *scene) *starlib.Interpreter { return starlib.New(starlib.Options{Machine: s.m, NoFiles: true}) },
	func(s *scene) *starlark.Thread { return new(starlark.Thread) },
	func(s *scene) starlark.Value { return starlark.None },
	func(s *scene) *builder.Kernel { return s.kernel },
	func(s *scene) builder.Value { return s.kernel.To(s.kernel.LC(0), dtype.I32) },
	func(s *scene) builder.Buffer { return s.kernel.Pointer(dtype.I32) },
	func(s *scene) *builder.Result { result, _ := s.kernel.Result(); return result },
	func(s *scene) builder.Instruction { return builder.Instruction{Mnemonic: "v.add"} },
	func(s *scene) *builder.Program { return must(builder.New(builder.Options{}).Compile(builder.Target{})) },
	func(s *scene) context.Context { return context.Background() },
	func(s *scene) io.Writer { return io.Discard },
	func(s *scene) io.Reader { return strings.NewReader("") },
	func(s *scene) machine.Observer { return s.recorder },
)

func byResultType(makers ...any) map[reflect.Type]reflect.Value {
	byType := map[reflect.Type]reflect.Value{}
	for _, maker := range makers {
		byType[reflect.TypeOf(maker).Out(0)] = reflect.ValueOf(maker)
	}
	for _, value := range plainValues {
		v := reflect.ValueOf(value)
		makerType := reflect.FuncOf([]reflect.Type{reflect.TypeFor[*scene]()}, []reflect.Type{v.Type()}, false)
		byType[v.Type()] = reflect.MakeFunc(makerType, func([]reflect.Value) []reflect.Value { return []reflect.Value{v} })
	}
	return byType
}
