package objects

import (
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"example.com/lxsh/internal/plural"
	"example.com/lxsh/internal/wrap"
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/internal/bind"
	"example.com/lxsh/starlib/internal/display"
)

// Machine is a machine as scripts see it.
type Machine struct {
	bind.Object
	core      *machine.Machine
	host      *Session
	assembled programCache
	// These two hold the observers of the host's coverage and statistics.
	covering, metering sourceObservers
	paused             Run // the latest to be started with a pause
}

// M returns the predeclared name m, for a machine.
func M(core *machine.Machine, session *Session) bind.Global {
	return bind.Global{
		Doc:   bind.Doc{Name: "m", Text: "The machine. Each REPL, script and test has a fresh one; a loaded module has none, so its functions take one as an argument."},
		Value: NewMachine(core, session),
	}
}

func (*Machine) Type() string                               { return machineClass.Name }
func (m *Machine) Attr(name string) (starlark.Value, error) { return machineClass.Attr(m, name) }
func (*Machine) AttrNames() []string                        { return machineClass.AttrNames() }

const blockParams = "(body, lb=1, inputs=[], outputs=[], args=[], results=[], dr=False, vs=16, pause=False, trace=False, stats=False)"

var machineClass = bind.Class[*Machine]{
	Doc: bind.Doc{Name: "machine", Text: "A LinxISA machine: global memory, GGPRs, system registers and tile queues, and the methods that run blocks on them."},
	Members: slices.Concat([]bind.Member[*Machine]{
		{Call: blockMethod(isa.VPAR), Doc: bind.Doc{
			Name: "vpar", Params: blockParams,
			Text: "Runs a vector block whose groups may run in any order, and returns its run.\n\n" +
				"`body` is one body without a header, as assembly text or a program, or else `p.body(label)` or a built kernel. `lb` is one to three loop bounds.\n\n" +
				"`inputs` become `ta`, `tb` and so on. Each is an array (a tile for this block only), a tile (kept), or text such as `\"T#1\"` (released) or `\"T#1.reuse\"`.\n\n" +
				"`outputs` become `to`, `to1` and so on. Each is such as `f32[256]` (pushed on T), `\"U<1KB>\"` (read back as `u8`) or `\"S<256B>\"` (a stack).\n\n" +
				"`args` become `ri0`, `ri1` and so on: integers, regions (their address) and names of GGPRs. `results` names the GGPRs that become `ro0`, `ro1` and so on. " +
				"Either may be a dict from GGPRs to values, which are set only if the block commits.\n\n" +
				"`dr` lays all iterations end to end before they are cut into groups. `vs=8` leaves only the queues `vt` and `vu`.\n\n" +
				"`pause` stops before the first instruction. `trace=True` records what the block does, and `trace=[763]` what those groups do, while the others run at full speed. " +
				"`stats` counts what it does, with no trace.",
			Example: `r = m.vpar("""
    v.lw   [ta, lc0<<2], ->vt.w
    v.mul  vt#1.sw, ri0.sw, ->vt.w
    v.sw   vt#1.sw, [to, lc0<<2]
""", lb=4, inputs=[arange(4, i32)], outputs=[i32[4]], args=[-3])
assert.eq(r.out, [0, -3, -6, -9])`,
		}},
		{Call: blockMethod(isa.VSEQ), Doc: bind.Doc{Name: "vseq", Params: blockParams, Text: "Runs a vector block whose groups run one after another, each seeing what the earlier ones wrote. The arguments are those of `vpar`."}},
		{Call: blockMethod(isa.MPAR), Doc: bind.Doc{Name: "mpar", Params: blockParams, Text: "Runs a memory block, which may reach global memory, with its groups in any order. The arguments are those of `vpar`."}},
		{Call: blockMethod(isa.MSEQ), Doc: bind.Doc{Name: "mseq", Params: blockParams, Text: "Runs a memory block whose groups run one after another. The arguments are those of `vpar`."}},
		{Call: (*Machine).runProgram, Doc: bind.Doc{
			Name: "run", Params: "(program, pause=False, trace=False, stats=False)",
			Text: "Runs every header of a program or a text in order, and returns a run for each block. " +
				"With `pause` it returns one run, which stands before the first instruction and follows the program from block to block.",
			Example: "runs = m.run(\"\"\"\n    VPAR .sum, <LB0:10>, ->[a0]\n.sum: v.rdadd lc0.uh, ->a0.d\n\"\"\")\nassert.eq(runs[0].results, [45])",
		}},
		callMember(),
		measureMember(),
		field("mem", "Global memory.", func(m *Machine) starlark.Value { return globalMemory{m: m} }),
		field("reg", "The GGPRs, as in `m.reg.a0`.", func(m *Machine) starlark.Value { return registers[ggprs]{m: m} }),
		field("ssr", "The system registers, as in `m.ssr[\"tp\"]`.", func(m *Machine) starlark.Value { return registers[ssrs]{m: m} }),
		field("tiles", "The tile queues, as in `m.tiles[\"T#1\"]`.", func(m *Machine) starlark.Value { return tileQueues{m: m} }),
		{Call: (*Machine).newFIFO, Doc: bind.Doc{Name: "fifo", Params: "(slots)", Text: "Sets up an empty FIFO for `v.qpush` and `v.qpop`, with room for 1 to 128 words."}},
		field("paused", "The run that is paused, or None. The machine takes no other block until it ends.", (*Machine).pausedRun),
		fallible("bridge", "The bridge table of the group that is running, or was the last to run.", (*Machine).bridge),
		{Call: (*Machine).clone, Doc: bind.Doc{
			Name: "copy", Params: "()",
			Text:    "Returns an independent machine with the same options, memory, registers, tiles and accumulator. No block may be paused. Its regions have the same addresses.",
			Example: "buf = m.mem.alloc(arange(4, i32))\nother = m.copy()\nbuf[0] = 7\nassert.eq(other.mem.view(buf.addr, i32[4]), [0, 1, 2, 3])",
		}},
		{Call: (*Machine).reset, Doc: bind.Doc{Name: "reset", Params: "()", Text: "Aborts a paused run, frees all memory, empties the tile queues and clears the registers. The options stay."}},
	}, tileMoveMembers(), matrixMembers()),
}

func (m *Machine) pausedRun() starlark.Value {
	block := m.core.Paused()
	if block == nil {
		return starlark.None
	}
	if m.paused.launch == nil || m.paused.core() != block { // Go code started it
		return m.Adopt(block)
	}
	return m.paused.value()
}

func (m *Machine) bridge() (starlark.Value, error) {
	if r := m.core.Last(); r != nil && r.Current() != nil {
		return bridgeTable(*r.Current())
	}
	return bind.FrozenList(nil, unsigned), nil
}

func (m *Machine) clone(c *bind.Call) (starlark.Value, error) {
	if err := c.Unpack(); err != nil {
		return nil, err
	}
	core, err := m.core.Copy()
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	return NewMachine(core, m.host), nil
}

func (m *Machine) reset(c *bind.Call) (starlark.Value, error) {
	if err := c.Unpack(); err != nil {
		return nil, err
	}
	return nothing(c, m.core.Reset())
}

// nothing finishes a call that has no result.
func nothing(c *bind.Call, err error) (starlark.Value, error) {
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	return starlark.None, nil
}

// String sums up all the machine's state.
func (m *Machine) String() string {
	var set []string
	for r := range isa.GGPR(isa.GGPRCount) {
		if v := m.core.Reg(r); v != 0 {
			set = append(set, fmt.Sprintf("%s=%s", r, display.Word(v)))
		}
	}
	regions, size := m.core.Memory().Regions(), 0
	for _, r := range regions {
		size += r.Size()
	}
	var held []string
	for q := range isa.QueueS {
		if n := len(m.queue(q)); n > 0 {
			held = append(held, fmt.Sprintf("%d on %s", n, q))
		}
	}
	rows := [][]string{
		{"  mem", fmt.Sprintf("%s, %s", plural.Count(len(regions), "region"), plural.Count(size, "byte"))},
		{"  reg", display.JoinOr(set, "all 0")},
		{"  tiles", display.JoinOr(held, "none")},
	}
	if r := m.core.Paused(); r != nil {
		rows = append(rows, []string{"  paused", display.Standing(r)})
	}
	return "machine(" + strings.Join(optionTexts(m.core.Config()), ", ") + ")\n" + wrap.Table(rows)
}
