package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/lxsh/machine/floats"
)

func randomProduct(m, n, k int, element func() uint32) Product {
	fill := func(count int) []uint32 {
		list := make([]uint32, count)
		for i := range list {
			list[i] = element()
		}
		return list
	}
	return Product{A: fill(m * k), B: fill(k * n), C: fill(m * n), M: m, N: n, K: k}
}

// checkProduct holds the chosen loop and its Go twin to one step at a time.
func checkProduct(t *testing.T, p Product, step func(x, y, z uint32) uint32, loops ...panelLoop) {
	t.Helper()
	want := slices.Clone(p.C)
	for at := range want {
		for k := range p.K {
			want[at] = step(p.A[at/p.N*p.K+k], p.B[k*p.N+at%p.N], want[at])
		}
	}
	for which, loop := range loops {
		got := p
		got.C = slices.Clone(p.C)
		got.eachPanel(loop)
		for at := range want {
			if got.C[at] != want[at] {
				t.Fatalf("loop %d, %d x %d x %d: element %d is %#x, want %#x", which, p.M, p.N, p.K, at, got.C[at], want[at])
			}
		}
	}
}

func fusedStep(x, y, z uint32) uint32 {
	return uint32(floats.FP32.MulAdd(&floats.Env{}, uint64(x), uint64(y), uint64(z)))
}

func TestProductsMatchOneStepAtATime(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	around := func(exponent int) func() uint32 {
		return func() uint32 { return math.Float32bits(float32(math.Ldexp(r.NormFloat64(), exponent))) }
	}
	fewBits := func() uint32 { return around(r.IntN(24)-12)() &^ 0x7FF }
	subnormalSums := func() uint32 { return around(-70 * (1 + r.IntN(2)))() }
	for _, element := range []func() uint32{r.Uint32, around(0), around(63), fewBits, subnormalSums} {
		for range 10 {
			p := randomProduct(PanelRows*r.IntN(4), PanelCols*r.IntN(4), 1+r.IntN(20), element)
			checkProduct(t, p, fusedStep, floatPanel(), floatPanelGo)
			checkProduct(t, p, func(x, y, z uint32) uint32 { return x*y + z }, integerPanel(), integerPanelGo)
		}
	}
}

// Each sum is just off halfway between two fp32 values, by less than fp64 shows.
func TestProductRoundsOnce(t *testing.T) {
	for _, c := range [][3]float32{
		{1 + 0x1p-12, 1 + 0x1p-12, 0x1p-80},
		{0x1p-75 * (1 + 0x1p-23), 0x1p-75 * (1 - 0x1p-23), 0x1p-127 + 0x1p-149},
	} {
		p := randomProduct(PanelRows, PanelCols, 1, func() uint32 { return 0 })
		p.A[0], p.B[0], p.C[0] = math.Float32bits(c[0]), math.Float32bits(c[1]), math.Float32bits(c[2])
		twice := math.Float32bits(float32(float64(c[0])*float64(c[1]) + float64(c[2])))
		if twice == fusedStep(p.A[0], p.B[0], p.C[0]) {
			t.Fatalf("%v does not tell one rounding from two", c)
		}
		checkProduct(t, p, fusedStep, floatPanel(), floatPanelGo)
	}
}

func TestProductOfNoTermsKeepsItsStart(t *testing.T) {
	p := randomProduct(PanelRows, 2*PanelCols, 0, func() uint32 { return 0x3F80_0000 })
	checkProduct(t, p, fusedStep, floatPanel(), floatPanelGo)
}
