package positions_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.starlark.net/starlark"

	"example.com/lxsh/internal/tooling"
	"example.com/lxsh/starlib"
)

func TestAnUncaughtExceptionReadsLikeACompilersMessage(t *testing.T) {
	const script = `x = arange(64, u32)
m.vpar("""
    v.addi lc0.uh, 0, ->vt.w
    v.sw   vt#1.sw, [ta, lc0<<2, lc1.uh<<8]
""", lb=64, inputs=[x], outputs=[f32[256]])`
	const want = `main.star:4: out_of_bounds [store-to-input-tile]: store of 4 bytes at ta+0x0, and ta is an input
      v.sw vt#1.sw, [ta, lc0<<2, lc1.uh<<8]
  in VPAR, group 0, lane 0 (lc0=0 lc1=0 lc2=0)
  hint: a block may store only to its outputs: to (1KB)`
	if got := run(t, starlib.Options{}, script, nil); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

// In these scripts BAD stands for an instruction that raises and LIT for a
// literal of four lines, with BAD on the third. Each test says how the report
// starts, and whether it has to add the line in the assembly.
func TestWhereAnExceptionPoints(t *testing.T) {
	expand := strings.NewReplacer("LIT", "'''\naddi zero, 1, ->t\naddi u#1, 1, ->t\n'''", "BAD", "addi u#1, 1, ->t").Replace
	modules := map[string]string{"k.star": expand("# A module.\nK = LIT\ndef go(m, text = None):\n    m.vpar(text or K)")}
	for name, test := range map[string]struct{ script, at, inAssembly string }{
		"argument":          {"\nm.vpar(LIT)", "main.star:4", ""},
		"keyword":           {"x = LIT\nm.vpar(lb=1, body=(LIT))", "main.star:7", ""},
		"constant":          {"K = LIT\nm.vpar(K)", "main.star:3", ""},
		"twin constants":    {"A = LIT\nB = LIT\nm.vpar(B)", "main.star:7", ""},
		"twin arguments":    {"catch(lambda: m.vpar(LIT))\nm.vpar(LIT)", "main.star:7", ""},
		"twins by a helper": {"def go(n, k):\n    m.vpar(k)\ncatch(lambda: go(1, LIT))\ngo(2, k=LIT)", "main.star:9", ""},
		"twins in a list":   {"for k in [LIT, LIT]:\n    m.vpar(k)", "main.star:8", "3"},
		"reassigned twin":   {"k = LIT\nk = LIT\nm.vpar(k)", "main.star:9", "3"},
		"in a dict":         {"ks = {'a': LIT}\nm.vpar(ks['a'])", "main.star:3", ""},
		"returned":          {"def k():\n    return LIT\nm.vpar(k())", "main.star:4", ""},
		"another block's":   {"catch(lambda: m.vpar('BAD'))\nfor k in ['addi %s#1, 1, ->t' % 'u']:\n    m.vpar(k)", "main.star:3", "1"},
		"another test's":    {"def test():\n    k = 'BAD'\nfor k in ['addi %s#1, 1, ->t' % 'u']:\n    m.vpar(k)", "main.star:4", "1"},
		"through asm":       {"p = asm(LIT)\nq = asm(LIT)\nm.vpar(q.body())", "main.star:7", ""},
		"paused":            {"r = m.vpar(LIT, pause=True)\nr.cont()", "main.star:3", ""},
		"loaded":            {"load('k.star', 'K')\nm.vpar(K)", "k.star:4", ""},
		"run by a module":   {"load('k.star', 'go')\ngo(m)", "k.star:4", ""},
		"raw":               {"m.vpar(rLIT)", "main.star:3", ""},
		"one line":          {"m.vpar(\n'BAD')", "main.star:2", ""},
		"opening backslash": {"m.vpar('''\\\nBAD''')", "main.star:2", ""},
		"escaped tab":       {"m.vpar('''\n\\tBAD''')", "main.star:2", ""},
		"CRLF":              {"\r\nm.vpar('''\r\n\r\nBAD\r\n''')\r\n", "main.star:4", ""},
		"escaped newline":   {"m.vpar('''\n\\n\nBAD''')", "main.star:1", "4"},
		"escaped return":    {"m.vpar('''\n\\r \nBAD''')", "main.star:1", "4"},
		"escapes cancel":    {"m.vpar('''\n\\nBAD\n\\\n''')", "main.star:1", "3"},
		"formatted":         {"K = LIT\nm.vpar('%s' % K)", "main.star:5", "3"},
		"formatted earlier": {"K = LIT\ntext = '{}'.format(K)\nm.vpar(text)", "main.star:6", "3"},
		"formatted outside": {"K = LIT\ndef go(k):\n    m.vpar(k)\ngo('' + K)", "main.star:6", "3"},
		"header":            {"m.run('''\nVPAR .k, T#1\n.k: bstop''')", "main.star:2", ""},
		"no line":           {"m.vpar(LIT,\n    lb=1 << 20)", "main.star:1", ""},
	} {
		got := run(t, starlib.Options{}, expand(test.script), modules)
		adds := strings.Contains(got, " at line "+test.inAssembly+" of the assembly")
		if !strings.HasPrefix(got, test.at+": illegal_") || adds != (test.inAssembly != "") || !adds && strings.Contains(got, "of the assembly") {
			t.Errorf("%s: want %s and line %q of the assembly, got\n%s", name, test.at, test.inAssembly, got)
		}
	}
}

func TestLinesInMessagesSayWhatTheyCountIn(t *testing.T) {
	const released = "'''\nv.addi lc0.uh, 0, ->vt.w\nv.addi vt#1.sw, 0, ->vu.w\nv.addi vt#1.sw, 0, ->vu.w'''"
	for script, want := range map[string]string{
		"\n\nm.vpar(" + released + ")":                                           "released by its read on line 5 of main.star\n",
		"\n\nm.vpar('' + " + released + ")":                                      "released by its read on line 3 of the assembly\n",
		"\nm.vpar('''\nv.swi zero.uw, [to, 0]''', lb=65, outputs=[u32[1]])":      "against group 0, lane 63 at line 3 of main.star\n",
		"\n\nasm('''\n.a: bstop\n.a: bstop''')":                                  "already defined on line 4 of main.star\n",
		"\n\n\n\nr = m.vpar(" + released + ", pause=True)\nr.break_at(line = 7)": "where main.star:7 is line 3",
		"\n\n\n\nprint(m.vpar(" + released + ", pause=True))":                    "(line 2 of the assembly is at main.star:6)",
	} {
		if got := run(t, starlib.Options{}, script, nil); !strings.Contains(got, want) {
			t.Errorf("want %q in\n%s", want, got)
		}
	}
}

func TestWhereAnAssemblerErrorPoints(t *testing.T) {
	const excerpt = "undefined label .x\n      j .x\n        ^"
	for script, want := range map[string]string{
		"\nasm('''\n  j .x''')":        "main.star:3:5: " + excerpt,
		"p = asm('j .x')":              "main.star:1:12: " + excerpt,
		"m.vpar('''\n\\tj .x''')":      "main.star:2: " + excerpt,
		"\nm.run('\\n  j .x')":         "main.star:2: " + excerpt + "\n  at line 2, column 5 of the assembly",
		"asm('''\nj .x\n  j .x''')":    "main.star:2:3: " + excerpt + "\nmain.star:3:5: " + excerpt,
		"K = '''\nj .x'''\n\nm.run(K)": "main.star:2:3: " + excerpt + "\n  called from main.star:4",
	} {
		if got := run(t, starlib.Options{}, script, nil); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestAssemblyFilesKeepTheirOwnLines(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"k.s": "\ufeff\r\n\r\naddi u#1, 1, ->t\r\n", "bad.s": "\n j .x"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for script, want := range map[string]string{
		`m.vpar(asm(file="k.s"))`: "k.s:3: illegal_instruction [register-empty]",
		`asm(file="bad.s")`:       "bad.s:2:4: undefined label",
		`asm(file="none.s")`:      "main.star:1: asm: none.s: ",
	} {
		if got := run(t, starlib.Options{Dir: dir}, script, nil); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s, want %s", script, got, want)
		}
	}
	if got := run(t, starlib.Options{Dir: dir, NoFiles: true}, `asm(file="k.s")`, nil); !strings.Contains(got, "does not allow file access") {
		t.Errorf("without files, got %s", got)
	}
}

func TestAnIndentedEntryKeepsItsLines(t *testing.T) {
	err := tooling.Of(starlib.New(starlib.Options{})).Eval(t.Context(), "  m.vpar('''\n  addi u#1, 1, ->t''')\n", func(starlark.Value) {})
	if err == nil || !strings.HasPrefix(err.Error(), "<input 1>:2: illegal_instruction") {
		t.Errorf("got %v", err)
	}
}
