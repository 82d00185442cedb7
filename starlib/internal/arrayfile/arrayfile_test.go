package arrayfile

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"example.com/lxsh/starlib/dtype"
	"example.com/lxsh/starlib/internal/arrays"
	"example.com/lxsh/starlib/internal/bind"
)

// eval returns how an expression prints, or "error: " and its message.
func eval(host bind.Host, expr string) string {
	globals := starlark.StringDict{}
	bind.Declare(globals, append(arrays.Globals(), Globals(&host)...))
	v, err := starlark.EvalOptions(&syntax.FileOptions{}, &starlark.Thread{}, "test", expr, globals)
	if err != nil {
		return "error: " + err.Error()
	}
	return v.String()
}

// expect checks a value exactly, or a part of an error: want starts with "error: ".
func expect(t *testing.T, dir, expr, want string) {
	t.Helper()
	got := eval(bind.Host{Dir: dir}, expr)
	part, isError := strings.CutPrefix(want, "error: ")
	if got != want && !(isError && strings.HasPrefix(got, "error: ") && strings.Contains(got, part)) {
		t.Errorf("%s\n got %s\nwant %s", expr, got, want)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contents(t testing.TB, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return string(data)
}

// folderWith returns a new folder that holds one file.
func folderWith(t *testing.T, name, text string) string {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	return dir
}

func TestRoundTrip(t *testing.T) {
	dir := t.TempDir()
	for _, typ := range dtype.All() {
		for _, name := range []string{"x.NPY", "x.csv", "x.tsv", "x.bin"} {
			a := fmt.Sprintf("random(60, %s)[::-2].reshape(5, 6)", typ)
			expr, want := fmt.Sprintf("write_array(%q, %s) or read_array(%[1]q, %[3]s)", name, a, typ), eval(bind.Host{}, a)
			switch {
			case name == "x.bin":
				want = strings.TrimSuffix(want, ".reshape(5, 6)")
			case name == "x.NPY" && npyCodes[typ] == "":
				want = "error: there is no " + typ.String() + " in NumPy"
			}
			expect(t, dir, expr, want)
		}
	}
}

func TestBadPaths(t *testing.T) {
	dir := folderWith(t, "odd.bin", "12345")
	must(t, os.Mkdir(filepath.Join(dir, "d.npy"), 0o777))
	for expr, want := range map[string]string{
		`read_array("gone.npy")`:                 "error: read_array: gone.npy: ",
		`read_array("d.npy")`:                    "error: d.npy: is a directory",
		`read_array("odd.bin")`:                  "error: does not record a type",
		`read_array("odd.bin", u16)`:             "error: 5 bytes are not a whole number of u16",
		`write_array("d.npy", zeros(1, u8))`:     "error: d.npy: is a directory",
		`write_array("no/x.npy", zeros(1, u8))`:  "error: write_array: no/x.npy: ",
		`write_array("x.xlsx", zeros(1, u8))`:    "error: must end in .npy",
		`write_array("x.npy", [1])`:              "error: got list, want an array",
		`read_array("x.csv", u8, decimal = ";")`: `error: want "." or ","`,
	} {
		expect(t, dir, expr, want)
	}
	for _, expr := range []string{`read_array("odd.bin", u8)`, `write_array("x.bin", zeros(1, u8))`} {
		if got := eval(bind.Host{Dir: dir, NoFiles: true}, expr); !strings.Contains(got, bind.ErrNoFiles.Error()) {
			t.Errorf("%s without files: %s", expr, got)
		}
	}
}

func TestLimitsNeedNoReading(t *testing.T) {
	for name, size := range map[string]int64{"x.bin": arrays.MaxBytes + 1, "x.csv": maxCSVBytes + 1} {
		format, err := formatOf(name)
		must(t, err)
		if _, err := format.read(t.Context(), source{size: size, dtype: dtype.U8}); err == nil || !strings.Contains(err.Error(), "past the limit") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestFailedWriteKeepsOldFile(t *testing.T) {
	dir := folderWith(t, "x.csv", "old")
	expect(t, dir, `write_array("x.csv", zeros((2, 2, 2), u8))`, "error: cannot keep the shape (2, 2, 2)")
	if entries, _ := os.ReadDir(dir); len(entries) != 1 || contents(t, dir, "x.csv") != "old" {
		t.Errorf("the folder holds %v, and x.csv %.20q", entries, contents(t, dir, "x.csv"))
	}
}

func TestCSVIsWrittenARowToALine(t *testing.T) {
	dir := folderWith(t, "x.csv", "old")
	expect(t, dir, `write_array("x.csv", array([[0.1, 2], [3, -4]], f16))`, "None")
	if got := contents(t, dir, "x.csv"); got != "0.1,2.0\n3.0,-4.0\n" {
		t.Errorf("got %q", got)
	}
}

// fuzzReader checks that a reader never panics, and that what it accepts comes
// back the same once written.
func fuzzReader(t *testing.T, name string, file []byte, typ dtype.Type) {
	format, err := formatOf(name)
	must(t, err)
	read := func(file []byte) (*arrays.Array, error) {
		return format.read(t.Context(), source{Reader: bytes.NewReader(file), size: int64(len(file)), dtype: typ})
	}
	a, err := read(file)
	if err != nil {
		return
	}
	data, err := a.Packed()
	must(t, err)
	var out bytes.Buffer
	w := bufio.NewWriter(&out)
	must(t, format.write(t.Context(), w, a, data))
	must(t, w.Flush())
	b, err := read(out.Bytes())
	must(t, err)
	if equal, _ := starlark.Equal(a, b); !equal || a.String() != b.String() {
		t.Errorf("%s came back as %s", a, b)
	}
}
