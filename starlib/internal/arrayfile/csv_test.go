package arrayfile

import (
	"strconv"
	"testing"

	"example.com/lxsh/starlib/dtype"
)

// Each of these holds the same table.
var savedTables = map[string]string{
	"clean":            "1.5,2\n-3,4\n",
	"no last newline":  "1.5,2\n-3,4",
	"BOM and CRLF":     "\ufeff1.5,2\r\n-3,4\r\n",
	"CR":               "1.5,2\r-3,4\r",
	"UTF-16":           "\xff\xfe1\x00.\x005\x00\t\x002\x00\n\x00-\x003\x00\t\x004\x00",
	"tabs":             "a b\tc, d\n1.5\t2\n-3\t4\n",
	"spaces":           "  1.5e+00   2.0e+00 \n -3.0e+00   4.0e+00\n",
	"padding":          "1.5 ,\t2\n -3,\t4 \n",
	"semicolons":       "1.5;2\n-3;4\n",
	"decimal commas":   "sep=;\nx;y\n1,5;2\n-3;4,000\n",
	"quoted commas":    "\"1,5\",2\n-3,4\n",
	"quotes":           "\"x\",\"two\nlines\"\n\"1.5\",\"2\"\n\"-3\",\"4\"\n",
	"title and header": "Results; final\n\nx1,Item #\n1.5,2\n-3,4\n",
	"padded title":     "Results,\n,\n1.5,2\n-3,4\n",
	"minus sign":       "1.5,2\n\u22123,4\n",
	"empty rows":       "\n,\n1.5,2,\n  \n\n-3,4,\n,,\n\n",
	"comments above":   "#####\n#x,y\n#1,2\n#\n1.5,2\n-3,4\n",
	"stated separator": "sep=|\nx, y|z\n1,5|2\n-3|4\n",
	"trailing tabs":    "1.5,2\t\n\t\n-3,4\t\n",
	"comments":         "# 权重, \"第1层\n1.5,2 # 注释\n  # 3,4\n-3,4\n",
	"Chinese header":   "第1列，第2列\n1.5，2\n-3，4\n",
	"GBK header":       "\xb5\xda1,\xb5\xda2\n1.5,2\n-3,4\n",
}

func TestCSVAsPeopleSaveIt(t *testing.T) {
	for name, text := range savedTables {
		t.Run(name, func(t *testing.T) {
			expect(t, folderWith(t, "X.CSV", text), `read_array("X.CSV", f32)`, "array([1.5, 2.0, -3.0, 4.0], f32).reshape(2, 2)")
		})
	}
}

func TestCSV(t *testing.T) {
	for _, c := range []struct{ text, args, want string }{
		{"# no elements\n", "u8", "array([], u8)"},
		{"my values\n1\n0xff\n", "u8", "array([1, 255], u8)"},
		{"1,2,3\n", "u8", "array([1, 2, 3], u8).reshape(1, 3)"},
		{"nan\n-inf\n", "f16", "array([nan, -inf], f16)"},
		{"1,5\n2\n", `f32, decimal = ","`, "array([1.5, 2.0], f32)"},
		{"1,125;2\n", `f32, decimal = ","`, "array([1.125, 2.0], f32).reshape(1, 2)"},
		{"1.125;2\n", `f32, decimal = "."`, "array([1.125, 2.0], f32).reshape(1, 2)"},
		{"2,05\n", `u8, decimal = "."`, "array([2, 5], u8).reshape(1, 2)"},
		{"a,b\n2,05\n", "u8", "array([2, 5], u8).reshape(1, 2)"},
		{"2;05\n", "u8", "array([2, 5], u8).reshape(1, 2)"},
		{"1.125,2\n", "f32", "array([1.125, 2.0], f32).reshape(1, 2)"},

		{"\ufeff\r\n", "u8", "error: x.csv: the file is empty"},
		{"a,b\n", "u8", "error: no row of numbers"},
		{"1\x00,\x002\x00", "u8", "error: UTF-16 without a byte-order mark"},
		{"1,2\n\n3,256\n", "u8", "error: x.csv:3:2: 256 does not fit u8"},
		{"1,2\r\n3,x\r\n", "u8", `error: x.csv:2:2: "x" is not a number`},
		{"1,2\na,b\n", "u8", `error: x.csv:2:1: "a" is not a number`},
		{"1\t\t3\n", "u8", "error: x.csv:1:2: the cell is empty"},
		{"1,2\n3\n", "u8", "error: x.csv:2:2: the row ends after column 1, and the first row (line 1) after column 2"},
		{"1,2\n3,4,5\n", "u8", "error: x.csv:2:3: the row ends after column 3"},

		// None of these may lose a row, or change a number, in silence.
		{"x,2\n3,4\n", "u8", "error: partly numbers"},
		{"NA\n1\n", "u8", `error: x.csv:1:1: "NA" is not a number`},
		{"x\nabout 2\n1\n", "u8", `error: x.csv:2:1: "about 2" is not a number`},
		{"x\n\"\"\n1\n", "u8", "error: x.csv:2:1: the cell is empty"},
		{"$5\n1\n", "u8", `error: x.csv:1:1: "$5" is not a number`},
		{"1,2\n#N/A,4\n", "u8", `error: x.csv:2:1: "#N/A" is not a number`},
		{"1\n#DIV/0!\n", "u8", `error: x.csv:2:1: "#DIV/0!" is not a number`},
		{"1\n#¡VALOR!\n", "u8", `error: x.csv:2:1: "#¡VALOR!" is not a number`},
		{"1\n#N/D\n", "u8", `error: x.csv:2:1: "#N/D" is not a number`},
		{"1\n#YOK\n3\n", "u8", `error: x.csv:2:1: "#YOK" is not a number`},
		{"1\n####\n3\n", "u8", `error: x.csv:2:1: "####" is not a number`},
		{"1\n#\n3\n", "u8", `error: x.csv:2:1: "#" is not a number`},
		{"1\n#note\n3\n", "u8", `error: start it with "# "`},
		{"1 2\n3 #YOK\n", "u8", `error: x.csv:2:2: "#YOK" is not a number`},
		{"#YOK\n3\n", "u8", `error: x.csv:1:1: "#YOK" is not a number`},
		{"a;b\n#ЗНАЧ!;1\n3;4\n", "u8", `error: x.csv:2:1: "#ЗНАЧ!" is not a number`},
		{"x\n#Wert!\n3\n", "u8", `error: x.csv:2:1: "#Wert!" is not a number`},
		{"a,b\nErr:502,Err:502\n3,4\n", "u8", `error: x.csv:2:1: "Err:502" is not a number`},
		{"a,b\n<NA>,<NA>\n3,4\n", "u8", `error: x.csv:2:1: "<NA>" is not a number`},
		{"a,b\n.,–\n3,4\n", "u8", `error: x.csv:2:1: "." is not a number`},
		{"title\n\n3\n", "u8", "array([3], u8)"},
		{"x\n\n3\n", "u8, header = True", "error: x.csv:2:1: the cell is empty"},
		{"x\n\n3\n", "u8, empty = 9", "array([9, 3], u8)"},
		{"\n3\n", "u8, empty = 9", "array([9, 3], u8)"},
		{"# note\n\n3\n", "u8, empty = 9", "array([3], u8)"},
		{"a,b\n\n3,4\n", "u8, empty = 9", "array([3, 4], u8).reshape(1, 2)"},
		{"#N/A\n", "u8", "error: no row of numbers"},
		{"1\nsep=;\n3\n", "u8", `error: x.csv:2:1: "sep=;" is not a number`},
		{"sep=;\n1,5\n2,5\n", "f32", "array([1.5, 2.5], f32)"},
		{"1\n# note\n3\n\n\n", "u8", "array([1, 3], u8)"},
		{"1\n\n3\n", `u8, empty = "nan"`, "error: x.csv:2:1: the cell is empty, and nan does not fit u8"},
		{"1\n\n3\n", `u8, empty = 9`, "array([1, 9, 3], u8)"},
		{"1\n", `u8, empty = "zero"`, `error: want "skip", "nan" or a number`},
		{"1,2\n3\n", `f32, empty = "nan"`, "error: x.csv:2:2: the row ends after column 1"},
		{",0,1\n0,5,6\n", `u8, empty = "skip"`, "error: x.csv:1:1: the first column has no heading"},
		{"0,1\n0.5,2.0\n", "f32", "error: x.csv:1:1: the row counts from 0"},
		{"0,1\n0.5,2.0\n", "f32, header = True", "array([0.5, 2.0], f32).reshape(1, 2)"},
		{"0,1\n0.5,2.0\n", "f32, header = False", "array([0.0, 1.0, 0.5, 2.0], f32).reshape(2, 2)"},
		{"0,1\n,\n0.5,\n", `f32, empty = "nan"`, "error: x.csv:1:1: the row counts from 0"},
		{",0,1\n0,,\n", `f32, empty = "nan"`, "error: x.csv:1:1: the first column has no heading"},
		{"0,1\n2,3\n", "u8", "array([0, 1, 2, 3], u8).reshape(2, 2)"},
		{"x,2024\n3,4\n", "u8, header = True", "array([3, 4], u8).reshape(1, 2)"},
		{"a,b\n3,4\n", "u8, header = True", "array([3, 4], u8).reshape(1, 2)"},
		{"1\n", "u8, header = 0", "error: want True or False"},
		{",a,b\n0,5,6\n", "u8", "error: x.csv:1:1: the first column has no heading"},
		{"1,50\n2,05\n", "f32", `error: x.csv:2:2: "2,05" may be one number or two`},
		{"x\n1,5\n2,5\n", "f32", `error: decimal=","`},
		{"1,234;5\n", "f32", "error: x.csv:1:1: the \",\" in 1,234 may be a decimal mark or a thousands separator"},
		{"5;1.234\n", "f32", "error: x.csv:1:2: the \".\" in 1.234 may be"},
		{"\"1,234\",0.5\n", "f32", "error: differ in their decimal mark"},
		{"1.234,5;1\n", "f32", "error: without thousands separators"},
		{"1.234;1\n", `f32, decimal = ","`, "error: does not have the decimal mark"},
	} {
		expect(t, folderWith(t, "x.csv", c.text), `read_array("x.csv", `+c.args+`)`, c.want)
	}
}

func TestEmptyCells(t *testing.T) {
	for _, c := range []struct{ text, at, skipped, filled string }{
		{"1,2\n,\n3,4\n", "2:1", "[[1, 2], [3, 4]]", "[[1, 2], [nan, nan], [3, 4]]"},
		{"1\t2\n\t\n3\t4\n\t\n", "2:1", "[[1, 2], [3, 4]]", "[[1, 2], [nan, nan], [3, 4]]"},
		{"a,b\n,\n3,4\n", "2:1", "[[3, 4]]", "[[nan, nan], [3, 4]]"},
		{",\n,\n3,4\n", "1:1", "[[3, 4]]", "[[nan, nan], [nan, nan], [3, 4]]"},
		{"1,\n3,4\n,6\n", "1:2", "[[3, 4]]", "[[1, nan], [3, 4], [nan, 6]]"},
		{"1\t\n3\t4\n", "1:2", "[[3, 4]]", "[[1, nan], [3, 4]]"},
		{"a,b\n1,\n3,\n", "2:2", "[]", "[[1, nan], [3, nan]]"},
		{"1\n\n \n3\n", "2:1", "[1, 3]", "[1, nan, nan, 3]"},
		{"1\n\"\"\n", "2:1", "[1]", "[1, nan]"},
	} {
		dir := folderWith(t, "x.csv", c.text)
		expect(t, dir, `read_array("x.csv", f32)`, "error: x.csv:"+c.at+": the cell is empty")
		expect(t, dir, `read_array("x.csv", u8, empty = "skip").tolist()`, c.skipped)
		expect(t, dir, `str(read_array("x.csv", f32, empty = "nan").tolist()).replace(".0", "")`, strconv.Quote(c.filled))
	}
}

func TestTheExtensionTSVMeansTabs(t *testing.T) {
	expect(t, folderWith(t, "x.TSV", "1,5\n2,5\n"), `read_array("x.TSV", f32)`, "array([1.5, 2.5], f32)")
	expect(t, folderWith(t, "x.tsv", "1,2,3\n"), `read_array("x.tsv", f32)`, `error: cells are split at '\t'`)
	expect(t, folderWith(t, "x.tsv", "sep=;\n1;2\n"), `read_array("x.tsv", u8).shape`, "(1, 2)")
}

func FuzzCSV(f *testing.F) {
	for _, text := range savedTables {
		for typ := range dtype.All() {
			f.Add([]byte(text), uint8(typ))
		}
	}
	f.Fuzz(func(t *testing.T, file []byte, typ uint8) {
		all := dtype.All()
		fuzzReader(t, "x.csv", file, all[int(typ)%len(all)])
	})
}
