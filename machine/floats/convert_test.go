package floats_test

import (
	"math"
	"testing"

	"example.com/lxsh/machine/floats"
)

func checkConvert(t *testing.T, to, from *model, a uint64) {
	want := to.convert(from, a)
	check(t, from.name+" to "+to.name, want, func(e *floats.Env) uint64 { return to.Convert(e, from.Format, a) }, a)
	if from.Format == floats.FP64 {
		check(t, "float64 to "+to.name, want, func(e *floats.Env) uint64 { return to.FromFloat64(e, math.Float64frombits(a)) }, a)
	}
}

func TestConvert(t *testing.T) {
	forEachFormat(t, func(t *testing.T, from source) {
		n := 1000
		if from.bits == 16 {
			n = 1 << 16
		}
		for _, to := range models() {
			for a := range from.values(effort(n)) {
				checkConvert(t, to, from.model, a)
			}
		}
	})
}

// Rounding changes its mind at each value of the target, halfway to the next,
// and, for Underflow, three quarters of the way. Try just around those points.
func TestConvertAtBoundaries(t *testing.T) {
	forEachFormat(t, func(t *testing.T, to source) {
		for _, wide := range models()[:4] {
			from := source{wide, to.Rand}
			for a := range to.values(effort(500)) {
				x := math.Abs(to.value(a))
				if !isFinite(x) {
					continue
				}
				step := math.Ldexp(1, to.step(math.Ilogb(x)))
				for range 1 + effort(3) {
					for _, part := range []float64{0, 0.5, 0.75} {
						checkConvert(t, to.model, wide, from.near(x+part*step))
					}
				}
			}
		}
	})
}

func TestFromInt(t *testing.T) {
	forEachFormat(t, func(t *testing.T, s source) {
		values := []uint64{0, 1, 1<<63 - 1, 1 << 63, 1<<64 - 1}
		for i := range uint64(effort(2000)) {
			v := s.runs() >> (s.IntN(2) * s.IntN(64))
			values = append(values, i, v, -v)
		}
		for _, v := range values {
			check(t, "from unsigned", s.fromInt(v, false), func(e *floats.Env) uint64 { return s.FromInt(e, v, false) }, v)
			check(t, "from signed", s.fromInt(v, true), func(e *floats.Env) uint64 { return s.FromInt(e, v, true) }, v)
		}
	})
}

func TestToInt(t *testing.T) {
	forEachFormat(t, func(t *testing.T, s source) {
		n := 1000
		if s.bits == 16 {
			n = 1 << 16
		}
		for _, bits := range []int{4, 8, 16, 32, 64} {
			try := func(a uint64) {
				check(t, "to unsigned", s.toInt(a, bits, false), func(e *floats.Env) uint64 { return s.ToInt(e, a, bits, false) }, a, uint64(bits))
				check(t, "to signed", s.toInt(a, bits, true), func(e *floats.Env) uint64 { return s.ToInt(e, a, bits, true) }, a, uint64(bits))
			}
			for a := range s.values(effort(n)) {
				try(a)
			}
			for range effort(25 * s.m) {
				limit := math.Ldexp(float64(s.IntN(3)), bits-1)
				try(s.near(limit + float64(s.IntN(7)-3)/2))
			}
		}
	})
}
