package objects

import (
	"fmt"

	"go.starlark.net/starlark"

	"example.com/lxsh/internal/suggest"
	"example.com/lxsh/internal/wrap"
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/internal/bind"
	"example.com/lxsh/starlib/internal/display"
)

var (
	ggprsDoc = bind.Doc{
		Name:    "ggprs",
		Text:    "A machine's 24 GGPRs, `m.reg`, as attributes or keys. They read as unsigned 64-bit numbers; a negative number or a region may be assigned.",
		Example: "m.reg.a0 = -1\nassert.eq(m.reg[\"a0\"], 0xffffffffffffffff)",
	}
	ssrsDoc = bind.Doc{
		Name:    "ssrs",
		Text:    "A machine's system registers, `m.ssr`, as attributes, or as keys by name or id. Printing it says what each is for.",
		Example: "m.ssr[\"gp\"] = 41\nassert.eq((m.ssr.gp, m.ssr[0x1]), (41, 41))",
	}
)

// registerFile is what differs between the GGPRs and the SSRs.
type registerFile interface {
	typeName() string
	names() []string
	read(m *machine.Machine, key starlark.Value) (uint64, error)
	write(m *machine.Machine, key starlark.Value, v uint64) error
	table(m *machine.Machine) string
}

// registers is m.reg or m.ssr.
type registers[F registerFile] struct {
	bind.Object
	file F
	m    *Machine
}

func (r registers[F]) String() string      { return r.file.table(r.m.core) }
func (r registers[F]) Type() string        { return r.file.typeName() }
func (r registers[F]) AttrNames() []string { return r.file.names() }

func (r registers[F]) Attr(name string) (starlark.Value, error) {
	v, _, err := r.Get(str(name))
	return v, err
}

func (r registers[F]) SetField(name string, v starlark.Value) error { return r.SetKey(str(name), v) }

func (r registers[F]) Get(key starlark.Value) (starlark.Value, bool, error) {
	v, err := r.file.read(r.m.core, key)
	if err != nil {
		return nil, false, err
	}
	return unsigned(v), true, nil
}

func (r registers[F]) SetKey(key, v starlark.Value) error {
	word, err := r.m.word(v)
	if err != nil {
		return err
	}
	return r.file.write(r.m.core, key, word)
}

// Iterate yields the names, as a dict does.
func (r registers[F]) Iterate() starlark.Iterator {
	return bind.FrozenList(r.file.names(), str).Iterate()
}

// Items lets dict(m.reg) take a snapshot.
func (r registers[F]) Items() (items []starlark.Tuple) {
	for _, name := range r.file.names() {
		v, _ := r.Attr(name) // each name is a register's
		items = append(items, starlark.Tuple{str(name), v})
	}
	return items
}

type ggprs struct{}

func (ggprs) typeName() string { return ggprsDoc.Name }
func (ggprs) names() []string  { return isa.GGPRNames() }

func (ggprs) read(m *machine.Machine, key starlark.Value) (uint64, error) {
	r, err := toGGPR(key)
	return m.Reg(r), err
}

func (ggprs) write(m *machine.Machine, key starlark.Value, v uint64) error {
	r, err := toGGPR(key)
	if err != nil {
		return err
	}
	return m.SetReg(r, v)
}

func (ggprs) table(m *machine.Machine) string {
	const height = 8
	rows := make([][]string, height)
	for r := range isa.GGPR(isa.GGPRCount) {
		rows[r%height] = append(rows[r%height], fmt.Sprintf("%-4s %s", r, display.Word(m.Reg(r))))
	}
	return wrap.Table(rows)
}

type ssrs struct{}

func (ssrs) typeName() string { return ssrsDoc.Name }

func (ssrs) names() (names []string) {
	for _, s := range isa.SSRs() {
		names = append(names, s.Name)
	}
	return names
}

func (f ssrs) find(key starlark.Value) (isa.SSR, error) {
	switch key := key.(type) {
	case starlark.String:
		if id, ok := isa.ParseSSR(string(key)); ok {
			return id, nil
		}
		return 0, fmt.Errorf("no system register is named %s%s", key, suggest.Hint(string(key), f.names()))
	case starlark.Int:
		var id uint16
		if starlark.AsInt(key, &id) != nil {
			return 0, fmt.Errorf("no system register has the id %s", key)
		}
		return isa.SSR(id), nil
	}
	return 0, fmt.Errorf("got %s, want the name or the id of a system register", key.Type())
}

func (f ssrs) read(m *machine.Machine, key starlark.Value) (uint64, error) {
	id, err := f.find(key)
	if err != nil {
		return 0, err
	}
	return m.SSR(id)
}

func (f ssrs) write(m *machine.Machine, key starlark.Value, v uint64) error {
	id, err := f.find(key)
	if err != nil {
		return err
	}
	return m.SetSSR(id, v)
}

func (ssrs) table(m *machine.Machine) string {
	var rows [][]string
	for _, s := range isa.SSRs() {
		v, _ := m.SSR(s.ID) // the id is from the table
		rows = append(rows, []string{s.Name, display.Word(v), wrap.Fill("", s.Doc, 48)})
	}
	return wrap.Table(rows)
}
