package compiled

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// expectation is how to run one real program, and what must come of it.
type expectation struct {
	setup
	// raises is the rule that ends the program, or 0 if it runs to its end.
	raises fault.Rule
	// check looks at a program that ran to its end.
	check func(*testing.T, *outcome)
	// lostData stands in for the data of a program whose ELF file is not published.
	lostData func(*testing.T, *isa.Program) []memory.Mapping
	// slow leaves the program out of a short test.
	slow bool
}

const megabyte = 1 << 20

// families gives the expectation of each program whose file name matches a
// pattern. It is made from the parts in brackets.
var families = map[string]func(parts []string) expectation{
	`matmul_MASK_MASK_(FP\d+)_`:     realMultiply,
	`fa_2d_unroll_Sq(\d+)_Skv(\d+)`: realAttention,
	`gelu_`:                         realGelu,
	`gather_gather_`:                realGather,
	`topk`:                          realTopK,

	`broadcast_broadcast_(vec_)?.*IN_SHAPE([\d_]+)_OUT_SHAPE([\d_]+)`: realBroadcast,
	`concat_(gather|scatter)_DType(.*)_tM.*IN_SHAPE(\d+)_(\d+)_`:      realConcatenation,
	`reduce(sum|max)_col_DType(.*)_tM.*_GM(\d+)_GN(\d+)`:              realReduction,
	`hashtable_lookup_(simd|simt)_.*_debug_(on|off)`:                  realLookup,

	// The kernel adds into a tile that is one of its inputs.
	`reducesum_row_`: raising(fault.StoreToInputTile),
	// B holds 4-bit floats, but the compiler names only A's type in the header.
	`matmul_A16W4_`: raising(fault.TileLayout),
	// The manual does not say what the scales of HiF4 look like.
	`matmul_HIF4_`: raising(fault.MatrixType),
	// The scales are loaded row-major, and the manual wants them in fractals.
	`fa_HIF4_`: raising(fault.TileLayout),
}

// number reads the digits that a pattern has matched.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

var cppTypes = map[string]string{"__half": "FP16", "int32_t": "S32"}

func raising(rule fault.Rule) func([]string) expectation {
	return func([]string) expectation {
		return expectation{setup: setup{stackBytes: 32 * megabyte}, raises: rule}
	}
}

// realMultiply takes multiples of 1/8, which E4M3 holds and whose sums are exact.
func realMultiply(parts []string) expectation {
	const side = 256
	elem := parts[0]
	return expectation{
		setup: setup{elem: elem, value: steps(-15, 15, 0.125), stackBytes: 2 * megabyte},
		check: func(t *testing.T, o *outcome) {
			a, b := o.input(t, "TLOAD ND2NZ", elem, side*side), o.input(t, "TLOAD ND2ZN", elem, side*side)
			o.expect(t, "TSTORE NORM", "FP32", product(a, b, side), 0, 0)
		},
	}
}

// realAttention allows for the weights and the result, which the kernel rounds to FP16.
func realAttention(parts []string) expectation {
	const depth = 128
	queries, keys := number(parts[0]), number(parts[1])
	return expectation{
		setup: setup{elem: "FP16", value: uniform(2), stackBytes: 2 * megabyte},
		check: func(t *testing.T, o *outcome) {
			q := o.input(t, "TLOAD ND2NZ", "FP16", queries*depth)
			k, v := o.input(t, "TLOAD DN2ZN", "FP16", keys*depth), o.input(t, "TLOAD ND2ZN", "FP16", keys*depth)
			o.expect(t, "TSTORE NORM", "FP16", transposed(attention(q, k, v, depth), depth), 0x1p-10, 0x1p-11)
		},
	}
}

// realGelu allows for one step of BF16, and for the kernel's polynomial.
func realGelu([]string) expectation {
	return expectation{
		setup: setup{elem: "BF16", value: uniform(6), stackBytes: megabyte},
		check: func(t *testing.T, o *outcome) {
			x := o.input(t, "TLOAD NORM", "BF16", 24*8*1024)
			o.expect(t, "TSTORE NORM", "BF16", generate(len(x), func(i int) float64 { return gelu(x[i]) }), 0x1p-8, 1e-6)
		},
	}
}

func realBroadcast(parts []string) expectation {
	load, ignore := "MGATHER NORM", []fault.Rule{fault.InputGGPRRepeated}
	if parts[0] != "" {
		load, ignore = "TLOAD NORM", nil
	}
	// One dimension grows from 1, and inner elements lie below it.
	from, to := strings.Split(parts[1], "_"), strings.Split(parts[2], "_")
	count, inner, times := 1, 1, 1
	for d := range from {
		count, inner = count*number(from[d]), inner*number(from[d])
		if from[d] != to[d] {
			inner, times = 1, number(to[d])
		}
	}
	return expectation{
		setup: setup{elem: "FP16", value: uniform(1000), stackBytes: 2 * megabyte, ignore: ignore},
		check: func(t *testing.T, o *outcome) {
			o.expect(t, "TSTORE NORM", "FP16", broadcast(o.input(t, load, "FP16", count), inner, times), 0, 0)
		},
	}
}

func realConcatenation(parts []string) expectation {
	const matrices = 1000
	elem, rows, cols := cppTypes[parts[1]], number(parts[2]), number(parts[3])
	e := expectation{setup: setup{elem: elem, value: uniform(60000), stackBytes: 24 * megabyte}}
	e.check = func(t *testing.T, o *outcome) {
		o.expect(t, "TSTORE NORM", elem, concatenation(o.input(t, "MGATHER NORM", elem, matrices*rows*cols), rows, cols), 0, 0)
	}
	if parts[0] == "gather" {
		return e
	}
	// This kernel has a fault that breaks no rule. It computes byte offsets in
	// 16 bits, so all its output lands on the first 64 KB, where the last store wins.
	e.check = func(t *testing.T, o *outcome) {
		input := o.input(t, "TLOAD NORM", elem, matrices*rows*cols)
		wrapped := make([]float64, 1<<16/isa.ParseElementType(elem).Size())
		for n, x := range input {
			matrix, i, j := n/(rows*cols), n/cols%rows, n%cols
			wrapped[((i*matrices+matrix)*cols+j)%len(wrapped)] = x
		}
		o.expect(t, "MSCATTER NORM", elem, wrapped, 0, 0)
	}
	return e
}

// realReduction sums numbers so small that FP16 adds them exactly in any order.
func realReduction(parts []string) expectation {
	elem, rows, cols := cppTypes[parts[1]], number(parts[2]), number(parts[3])
	value, combine := steps(-3, 3, 1), add
	if parts[0] == "max" {
		value, combine = uniform(1e9), math.Max
		rows, cols = 256, 256 // The source fixes these, whatever the file's name says.
	}
	return expectation{
		setup: setup{elem: elem, value: value, stackBytes: 4*rows*cols + megabyte},
		check: func(t *testing.T, o *outcome) {
			o.expect(t, "TSTORE NORM", elem, foldColumns(o.input(t, "TLOAD NORM", elem, rows*cols), cols, combine), 0, 0)
		},
	}
}

// realGather fills the stack with row numbers, which serve as the table's bits too.
func realGather([]string) expectation {
	const tableRows, rows, cols = 131072, 32, 256
	return expectation{
		setup: setup{elem: "U32", value: steps(0, tableRows-1, 1), stackBytes: 130 * megabyte, ignore: []fault.Rule{fault.TileSize}},
		check: func(t *testing.T, o *outcome) {
			// The least row that was chosen shows where the table starts.
			chosen := o.input(t, "TLOAD NORM", "U32", rows)
			table := o.before[o.extents["MGATHER NORM FP32"].start-o.stackAddr-4*cols*uint64(slices.Min(chosen)):]
			o.expect(t, "TSTORE NORM", "FP32", generate(rows*cols, func(n int) float64 {
				at := 4 * (int(chosen[n/cols])*cols + n%cols)
				return float64(math.Float32frombits(binary.LittleEndian.Uint32(table[at:])))
			}), 0, 0)
			if got := o.printed.String(); got != "j = 0\n" {
				t.Errorf("the program printed %q", got)
			}
		},
	}
}

// realTopK brings its own data and answer.
func realTopK([]string) expectation {
	return expectation{
		setup: setup{stackBytes: megabyte, ignore: []fault.Rule{fault.GlobalAccessInVectorBlock}},
		slow:  true,
		check: func(t *testing.T, o *outcome) {
			printed := o.printed.String()
			if o.call.Results()[0] != 0 || !strings.Contains(printed, "Match: 2048/2048 (100.0%)") || !strings.HasSuffix(printed, "PASS\n") {
				t.Errorf("main returned %d and printed:\n%s", o.call.Results()[0], printed)
			}
		},
	}
}

func expectationOf(t testing.TB, name string) expectation {
	for pattern, expect := range families {
		if parts := regexp.MustCompile(pattern).FindStringSubmatch(name); parts != nil {
			return expect(parts[1:])
		}
	}
	t.Fatalf("no family has the program %s", name)
	return expectation{}
}

// listings returns the paths of the real programs' listings, or skips the test.
func listings(t testing.TB) (paths []string) {
	root := os.Getenv("LXSH_PROGRAMS")
	if root == "" {
		t.Skip("skipped, since LXSH_PROGRAMS does not name a copy of SuperNPUBench")
	}
	must(t, filepath.WalkDir(filepath.Join(root, "output", "kernel"), func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".elf.diss") {
			paths = append(paths, path)
		}
		return err
	}))
	if len(paths) != 48 {
		t.Fatalf("%s has %d listings, want 48", root, len(paths))
	}
	return paths
}

// TestRealPrograms runs each program from its listing, with its constants mapped
// by hand, and then from its ELF file, which must make no difference.
func TestRealPrograms(t *testing.T) {
	for _, listing := range listings(t) {
		name := strings.TrimSuffix(filepath.Base(listing), ".elf.diss")
		t.Run(name, func(t *testing.T) {
			want, p, elfPath := expectationOf(t, name), assemble(t, listing), strings.TrimSuffix(listing, ".diss")
			var constants []memory.Mapping
			if want.lostData != nil {
				constants = want.lostData(t, p)
			} else {
				constants = constantsOf(t, elfPath)
			}
			want.needsEachIgnoredRule(t, p, constants)
			if want.slow && testing.Short() {
				t.Skip("the program takes many seconds to end")
			}
			o := want.run(t, p, constants)
			want.hold(t, o)
			if want.lostData == nil {
				data, err := os.ReadFile(elfPath)
				must(t, err)
				o.expectSame(t, want.run(t, decode(t, data), nil))
			}
		})
	}
}

// needsEachIgnoredRule fails unless the program raises each rule that it is
// allowed to ignore, in the order listed.
func (e *expectation) needsEachIgnoredRule(t *testing.T, p *isa.Program, constants []memory.Mapping) {
	for i, rule := range e.ignore {
		stricter := expectation{setup: e.setup, raises: rule}
		stricter.ignore = e.ignore[:i]
		stricter.hold(t, stricter.run(t, p, constants))
	}
}

// hold fails unless a call came out as expected.
func (e *expectation) hold(t *testing.T, o *outcome) {
	t.Logf("%d blocks in %v", o.call.Blocks(), o.took)
	var x *machine.Exception
	switch {
	case errors.As(o.err, &x) && x.Rule == e.raises:
		t.Log(x)
	case x != nil:
		t.Errorf("%v\n%s%s", x, x.Details(nil), &o.printed)
	case o.err != nil:
		t.Error(o.err)
	case e.raises != 0:
		t.Errorf("the program ran to its end, want %s", e.raises)
	default:
		e.check(t, o)
	}
}
