//go:build !purego

package simd

import (
	"flag"
	"math"
	"math/bits"
	"testing"

	"example.com/lxsh/machine/floats"
)

var expStride = flag.Uint64("exp-stride", 4099, "try every nth fp32 value on FExp; 1 takes minutes")

func expSubject(t *testing.T) subject {
	if !useAVX2 {
		t.Skip("no AVX2")
	}
	return subject{FExp, formats[0], expFP32}
}

func TestExpPolynomialBound(t *testing.T) {
	for f := -0.5; f <= 0.5; f += 0x1p-12 {
		var y float64
		for n := len(expPolynomial) - 1; n >= 0; n-- {
			y = y*f + expPolynomial[n]
		}
		if err := math.Abs(y/math.Exp2(f) - 1); err > math.Exp2(-39.2) {
			t.Fatalf("error %g at %g", err, f)
		}
	}
}

func TestExpSweep(t *testing.T) {
	s := expSubject(t)
	for first := uint64(0); first < 1<<32; first += lanes * *expStride {
		a := newRegister(4, func(i int) uint64 { return first + uint64(i)**expStride })
		if !s.check(t, a, a, a, allLanes, 0) {
			t.Fatal("declined")
		}
	}
}

func TestExpThresholds(t *testing.T) {
	s := expSubject(t)
	for _, x := range []float64{-104, -150 * math.Ln2, -126 * math.Ln2, -0x1p-25, 0x1p-24, 128 * math.Ln2, 89} {
		a := newRegister(4, func(i int) uint64 { return s.f.of(x) + uint64(i) - lanes/2 })
		for i := range lanes {
			s.check(t, a, a, a, 1<<i, 0)
		}
	}
}

// Softmax sources must seldom fall back, and those that do must still be right.
func TestExpSeldomHard(t *testing.T) {
	s, rng := expSubject(t), seeded()
	const registers = 2000
	hardLanes := 0
	for range registers {
		a := newRegister(4, func(int) uint64 {
			return s.f.of([]float64{0, math.Inf(-1), -1e9, -120 * rng.Float64(), -10 * rng.Float64()}[rng.IntN(5)])
		})
		if hard, _ := estimateExp(blank(4).ptr(), a.ptr()); hard != 0 {
			hardLanes += bits.OnesCount64(hard)
			s.check(t, a, a, a, allLanes, floats.Inexact)
		}
	}
	if hardLanes > registers*lanes/4096 {
		t.Errorf("%d hard lanes in %d registers", hardLanes, registers)
	}
}
