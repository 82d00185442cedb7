package arrayfile

import (
	"fmt"
	"path/filepath"
	"testing"
)

// NumPy made the files in testdata; see make.py there.

func TestNPYMatchesNumPyByteForByte(t *testing.T) {
	dir := t.TempDir()
	for code, typ := range map[string]string{
		"u1": "u8", "u2": "u16", "u4": "u32", "u8": "u64", "i1": "i8", "i2": "i16", "i4": "i32", "i8": "i64",
		"f2": "f16", "f4": "f32", "f8": "f64",
	} {
		name, a := code+".npy", fmt.Sprintf("array([[0, 1, 2], [3, 100, 127]], %s)", typ)
		expect(t, "testdata", fmt.Sprintf("str(read_array(%q)) == str(%s)", name, a), "True")
		expect(t, dir, fmt.Sprintf("write_array(%q, %s)", name, a), "None")
		if got, want := contents(t, dir, name), contents(t, "testdata", name); got != want {
			t.Errorf("%s:\n got %q\nwant %q", name, got, want)
		}
	}
}

func TestReadNPY(t *testing.T) {
	for expr, want := range map[string]string{
		`read_array("bool.npy")`:                              "array([1, 0, 1], u8)",
		`read_array("big_fortran.npy").shape`:                 "(2, 3, 4)",
		`read_array("big_fortran.npy").equals(range(-5, 19))`: "True",
		`read_array("big_fortran.npy", u8)`:                   "error: element 0: -5 does not fit u8",
		`read_array("scalar.npy", bf16)`:                      "array([0.1], bf16).reshape()",
		`read_array("empty.npy")`:                             "array([], f32).reshape(0, 3)",
		`read_array("v2.npy")`:                                "array([0.5, -2.0], f16)",
		`read_array("v3.npy")`:                                "array([0.5, -2.0], f16)",
		`read_array("bfloat16.npy", bf16)`:                    "array([0.5, -3.0], bf16)",
		`read_array("float8_e4m3fn.npy", e4m3)`:               "array([0.5, -3.0], e4m3)",
		`read_array("float8_e5m2.npy", e5m2)`:                 "array([0.5, -3.0], e5m2)",
		`read_array("bfloat16.npy")`:                          "error: write read_array(path, bf16)",
		`read_array("bfloat16.npy", f16)`:                     "error: write read_array(path, bf16)",
		`read_array("float8_e4m3fn.npy", f32)`:                "error: read_array(path, e4m3) or read_array(path, e5m2)",
		`read_array("float8_e5m2.npy", e4m3)`:                 "error: write read_array(path, e5m2)",
		`read_array("complex.npy")`:                           `error: the NumPy type "<c8"`,
		`read_array("records.npy")`:                           "error: records with named fields",
	} {
		expect(t, "testdata", expr, want)
	}
}

func TestDamagedNPY(t *testing.T) {
	good := contents(t, "testdata", "i2.npy")
	for n := range len(good) {
		expect(t, folderWith(t, "x.npy", good[:n]), `read_array("x.npy")`, "error: x.npy: the file is truncated")
	}
	withShape := func(shape string) string {
		header := "{'descr': '<f4', 'fortran_order': False, 'shape': " + shape + "}"
		return npyMagic + "\x01\x00" + string(rune(len(header))) + "\x00" + header
	}
	for file, want := range map[string]string{
		good + "x":                            "1 bytes follow the array",
		"1,2":                                 "not a NumPy file",
		npyMagic + "\x09\x00":                 "version 9.0",
		npyMagic + "\x02\x00\xff\xff\xff\xff": "the header claims 4294967295 bytes",
		withShape("(100000000,)"):             "truncated",
		withShape("(300000000,)"):             "past the limit",
		withShape("(4294967296, 4294967296)"): "past the limit",
		withShape("(-1,)"):                    "malformed",
		withShape("[1"):                       "malformed",
	} {
		expect(t, folderWith(t, "x.npy", file), `read_array("x.npy")`, "error: "+want)
	}
}

func FuzzNPY(f *testing.F) {
	names, err := filepath.Glob("testdata/*.npy")
	must(f, err)
	for _, name := range names {
		f.Add([]byte(contents(f, name)))
	}
	f.Fuzz(func(t *testing.T, file []byte) { fuzzReader(t, "x.npy", file, 0) })
}
