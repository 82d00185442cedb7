package objects_test

import (
	"encoding/json"
	"strings"
	"testing"

	starjson "go.starlark.net/lib/json"
	"go.starlark.net/starlark"

	"example.com/lxsh/starlib"
	"example.com/lxsh/starlib/internal/objects"
)

// everyKindOfValue makes values from whose attributes every type can be reached.
const everyKindOfValue = `
k = kernel()
x = k.input(f32)
k.output(f32)[k.lc0] = x[k.lc0] + 1
built = machine().vpar(k, lb=2, inputs=[arange(2, f32)], outputs=[f32[2]], trace=True)
p = asm("v.lwi.brg [ta, lc0<<2, 0], ->t.d\nv.swi.brg t#1.ud, [to, lc0<<2, 0]\nv.swi lc0.uh, [to, 0]")
race = catch(lambda: machine().vpar("v.swi zero.uw, [to, 0]", lb=(1, 2), outputs=[u32[1]]))
r = m.vpar(p, lb=2, inputs=[arange(2, u32)], outputs=[u32[2]], pause=True, trace=True)
loop = []
loop.append(struct(loop=loop))
values = [
    k, x, k.lc0, k.lc0.eq(0), built, built.why(built.out, 0), p, p.body(), race, r.break_at(line=3), r.watch(r.out), r.cont().stop, r.group.bridge, loop,
    m.mem.alloc(8), m.fifo(1), check("addi t#1, 1, ->t"), f32[4], m.measure(lambda: 1), machine().call("BSTART.STD"), machine().run("BSTART.STD\naddi a0, 1, ->a0", pause=True),
]
`

func TestEveryValuePrintsComparesAndEncodesOrFails(t *testing.T) {
	in := starlib.New(starlib.Options{})
	if err := in.RunSource(t.Context(), "main.star", strings.NewReader(everyKindOfValue)); err != nil {
		t.Fatal(err)
	}
	seen := map[string]int{}
	var visit func(v starlark.Value)
	visit = func(v starlark.Value) {
		class := v.Type()
		if named, ok := v.(interface{ ClassName() string }); ok {
			class = named.ClassName()
		}
		seen[class]++
		if seen[class] > 8 && class != "list" || seen[class] > 500 {
			return
		}
		// A stack overflow in any of these ends the test binary.
		_ = v.String()
		_, _ = starlark.Equal(v, v)
		text, err := starlark.Call(new(starlark.Thread), starjson.Module.Members["encode"], starlark.Tuple{v}, nil)
		if err == nil && !json.Valid([]byte(text.(starlark.String))) {
			t.Errorf("a %s encodes as %s", class, text)
		}
		if owner, ok := v.(starlark.HasAttrs); ok {
			for _, name := range owner.AttrNames() {
				if attr, err := owner.Attr(name); err == nil {
					visit(attr)
				}
			}
		}
		if list, ok := v.(starlark.Indexable); ok && class != "string" {
			for i := range min(list.Len(), 40) {
				visit(list.Index(i))
			}
		}
	}
	visit(in.Global("values"))
	for _, v := range starlib.Builtins(starlib.Options{}) {
		visit(v)
	}
	for _, class := range objects.Types() {
		if seen[class.Name] == 0 {
			t.Errorf("no %s was tried: make one in everyKindOfValue", class.Name)
		}
	}
}
