package simd

import (
	"math"

	"example.com/lxsh/machine/floats"
)

// The matrix products work on panels of their result, so its rows and columns
// must be multiples of these.
const (
	PanelRows = 4
	PanelCols = 16
)

// defaultNaN32 is the only NaN that a product leaves.
const defaultNaN32 = 0x7FC0_0000

// Product is the dense row-major matrices of C += A*B, with 32 bits for an
// element. A has M by K elements, B has K by N, and C has M by N.
type Product struct {
	A, B, C []uint32
	M, N, K int
}

// AddFloats adds A*B to C in fp32. Each element takes its terms in rising k,
// fused and rounded to nearest even once a step, as a loop of v.fmadd does.
func (p *Product) AddFloats() { p.eachPanel(floatPanel()) }

// AddIntegers adds A*B to C, wrapping at 32 bits.
func (p *Product) AddIntegers() { p.eachPanel(integerPanel()) }

// A panelLoop computes the panel of C that starts at c[0], from the rows of A
// that start at a[0] and the columns of B that start at b[0].
type panelLoop func(c, a, b []uint32, n, k int)

// eachPanel goes down the columns, so that a strip of B stays in the cache.
func (p *Product) eachPanel(loop panelLoop) {
	a, b, c := p.A[:p.M*p.K], p.B[:p.K*p.N], p.C[:p.M*p.N]
	for j := 0; j+PanelCols <= p.N; j += PanelCols {
		strip := b[min(j, len(b)):] // B is empty if K is 0.
		for i := 0; i+PanelRows <= p.M; i += PanelRows {
			loop(c[i*p.N+j:], a[i*p.K:], strip, p.N, p.K)
		}
	}
}

func floatPanelGo(c, a, b []uint32, n, k int) {
	for i := range PanelRows {
		sums := (*[PanelCols]uint32)(c[i*n:])
		for step, x := range a[i*k : (i+1)*k] {
			for j, y := range (*[PanelCols]uint32)(b[step*n:]) {
				sums[j] = fusedStep32(x, y, sums[j])
			}
		}
		for j, sum := range sums {
			if math.IsNaN(float64(math.Float32frombits(sum))) {
				sums[j] = defaultNaN32
			}
		}
	}
}

// fusedStep32 returns x*y + z, rounded once. The product is exact in fp64. Rounding
// the sum there and again to fp32 goes wrong only if the first rounding lands
// halfway between two fp32 values, which lie further apart among the subnormals.
func fusedStep32(x, y, z uint32) uint32 {
	const dropped, halfway = 1<<29 - 1, 1 << 28
	product := float64(math.Float32frombits(x)) * float64(math.Float32frombits(y))
	addend := float64(math.Float32frombits(z))
	sum := product + addend
	mayTie := math.Float64bits(sum)&dropped == halfway || math.Abs(sum) < 0x1p-126
	if mayTie && sumInexact(sum, product, addend) != 0 {
		return uint32(floats.FP32.MulAdd(&floats.Env{}, uint64(x), uint64(y), uint64(z)))
	}
	return math.Float32bits(float32(sum))
}

func integerPanelGo(c, a, b []uint32, n, k int) {
	for i := range PanelRows {
		sums := (*[PanelCols]uint32)(c[i*n:])
		for step, x := range a[i*k : (i+1)*k] {
			for j, y := range (*[PanelCols]uint32)(b[step*n:]) {
				sums[j] += x * y
			}
		}
	}
}
