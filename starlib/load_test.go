package starlib

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"

	"example.com/lxsh/starlib/internal/bind"
)

func TestLoadIsRelativeAndRunsOnce(t *testing.T) {
	dir := folder(t, map[string]string{
		"lib/a.star": "load('b.star', 'b')\nload('../lib/b.star', again='b')\na = b + again",
		"lib/b.star": "print('b runs')\nb = 2",
	})
	got, err := run(t, Options{Dir: dir}, "load('lib/a.star', 'a')\nload('./lib/b.star', 'b')\nprint(a, b)")
	if want := "b runs\n4 2\n"; got != want || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestLoadErrors(t *testing.T) {
	options := Options{Dir: folder(t, map[string]string{
		"main.star": "", "back.star": "load('main.star', 'x')",
		"a.star": "load('b.star', 'b')", "b.star": "load('a.star', 'a')",
		"uses_m.star": "def f(): return m", "bad.star": "x = 1\ny = x // 0", "ok.star": "value = 1", "dir/x": "",
	})}
	for script, want := range map[string]string{
		"load('a.star', 'a')":           "load cycle: a.star -> b.star -> a.star",
		"load('back.star', 'x')":        "load cycle: main.star -> back.star -> main.star",
		"load('none.star', 'x')":        "main.star:1: cannot load none.star: ",
		"load('dir', 'x')":              "main.star:1: cannot load dir: ",
		"load('@lxsh//none.star', 'x')": "the library has no such module",
		"load('ok.star', 'valu')":       "did you mean value?",
		"load('ok.star', 'sum')":        "sum not found",
		"load('uses_m.star', 'f')":      "hint: a loaded module has no machine",
		"\nload('bad.star', 'y')":       "bad.star:2: floored division by zero\n      y = x // 0\n  called from main.star:2",
	} {
		_, err := run(t, options, script)
		wantError(t, err, want)
	}
	if err := New(options).RunFile(t.Context(), "none.star"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing script gives %v", err)
	}
}

func TestLimits(t *testing.T) {
	endless := Options{Load: func(name string) ([]byte, error) { return fmt.Appendf(nil, "load('%sx', 'x')", name), nil }}
	_, err := run(t, endless, "load('x', 'x')")
	wantError(t, err, "deeper than the limit of 100")

	_, err = run(t, Options{}, strings.Repeat("#", MaxSource+1))
	wantError(t, err, "limit of 16 MB")
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "# 注释\nif True:\n\ttext = '''a\nb'''\nprint(text, '行')\nfail('here')\n"
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{"BOM": "\ufeff" + clean, "CRLF": crlf, "UTF-16LE": little, "UTF-16BE": big} {
		got, err := run(t, Options{}, text)
		if got != "a\nb 行\n" || err == nil || err.Error() != "main.star:6: fail: here\n      fail('here')" {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestAHostWithholdsFiles(t *testing.T) {
	options := Options{NoFiles: true, Dir: folder(t, map[string]string{"a.star": "a = 1", "a.csv": "1"})}
	for _, script := range []string{"load('a.star', 'a')", "read_array('a.csv', u8)", "write_array('b.csv', zeros(1, u8))"} {
		if _, err := run(t, options, script); !errors.Is(err, bind.ErrNoFiles) {
			t.Errorf("%s: got %v", script, err)
		}
	}
	options.Load = fstest.MapFS{"a.star": {Data: []byte("a = 2")}}.ReadFile
	if got, err := run(t, options, "load('a.star', 'a')\nprint(a)"); got != "2\n" {
		t.Errorf("the host's loader gave %q, %v", got, err)
	}
}

func TestHereIsBesideTheCallingFile(t *testing.T) {
	dir := folder(t, map[string]string{
		"lib/data.star": `def table(): return read_array(here("data/x.csv"), u8)`, "lib/data/x.csv": "1\n2\n", "data/x.csv": "3\n",
	})
	out, err := run(t, Options{Dir: dir}, `load("lib/data.star", "table"); print(table(), read_array(here("data/x.csv"), u8))`)
	if want := "array([1, 2], u8) array([3], u8)\n"; out != want || err != nil {
		t.Errorf("got %q, %v; want %q", out, err, want)
	}
}
