package dtype

import (
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for _, c := range []struct {
		typ  Type
		text string
		want uint64
	}{
		{I8, "-128", 0x80}, {U8, "+255", 0xff}, {U8, "010", 10}, {U16, "0xFFff", 0xffff}, {I16, "-0x1", 0xffff},
		{U64, "18446744073709551615", math.MaxUint64}, {I64, "9007199254740993.0", 1<<53 + 1},
		{I32, "3.000000000000000000e+00", 3}, {U8, "-0.0e-999999999", 0},
		{F32, "1", 0x3f800000}, {F32, "-0", 0x80000000}, {F32, "-Inf", 0xff800000}, {F32, "1e-60", 0},
		{F32, "NaN", 0x7fc00000}, {F64, "-nan", 0x7ff8000000000000}, {E4M3, "nan", 0x7f},
		{F16, "65519.99", 0x7bff}, {E4M3, "464", 0x7e}, {BF16, "0x101", 0x4380},
		// Ties go to even; a hair off a tie, which a float64 cannot hold, does not.
		{F16, "2049", 0x6800}, {F16, "2049.00000000000000000001", 0x6801},
		{F16, "2051", 0x6802}, {F16, "2050.99999999999999999999", 0x6801},
		{F16, "-2049.00000000000000000001", 0xe801}, {F16, "65519.99999999999999999999", 0x7bff},
		{F16, "2.98023223876953125e-8", 0}, {F16, "2.98023223876953125000001e-8", 1},
	} {
		if got, err := c.typ.Parse(c.text); got != c.want || err != nil {
			t.Errorf("%s.Parse(%s) = %#x, %v; want %#x", c.typ, c.text, got, err, c.want)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for typ, texts := range map[Type][]string{
		U8:   {"256", "-1", "1.5", "1.00000000000000000001", "1e-999", "nan", "inf", "0x100"},
		I8:   {"128", "-129"},
		U64:  {"18446744073709551616"},
		I64:  {"9223372036854775808", "-9223372036854775809"},
		F16:  {"65520", "-1e5"},
		F32:  {"3.5e38"},
		F64:  {"1e309"},
		E4M3: {"465", "inf"},
	} {
		for _, text := range texts {
			if _, err := typ.Parse(text); err == nil || !strings.Contains(err.Error(), text+" does not fit "+typ.String()) {
				t.Errorf("%s.Parse(%s): %v", typ, text, err)
			}
		}
	}
	for _, text := range []string{"", "x", "1_000", "1,5", "1/2", "1 2", "--1", "0x"} {
		if _, err := F32.Parse(text); !errors.Is(err, ErrSyntax) {
			t.Errorf("Parse(%q): %v", text, err)
		}
	}
}

func TestIntegersRoundOnce(t *testing.T) {
	// 2^k + 2^(k-24) lies halfway between two f32s.
	for _, k := range []uint{30, 60, 63, 64, 100} {
		tie := new(big.Int).Lsh(big.NewInt(1<<24+1), k-24)
		below := uint64(127+k) << 23
		for extra, want := range map[int64]uint64{-1: below, 0: below, 1: below + 1} {
			v := new(big.Int).Add(tie, big.NewInt(extra))
			if got, ok := F32.FromBig(v); got != want || !ok {
				t.Errorf("%v: got %#x, want %#x", v, got, want)
			}
			if got, ok := F32.FromBig(v.Neg(v)); got != want|1<<31 || !ok {
				t.Errorf("%v: got %#x, want %#x", v, got, want|1<<31)
			}
		}
	}
	for typ, k := range map[Type]uint{E4M3: 60, F16: 60, F32: 128, F64: 1024, U64: 64} {
		if _, ok := typ.FromBig(new(big.Int).Lsh(big.NewInt(1), k)); ok {
			t.Errorf("2^%d fits %s", k, typ)
		}
	}
}

func TestText(t *testing.T) {
	for _, c := range []struct {
		typ  Type
		bits uint64
		want string
	}{
		{I8, 0x80, "-128"}, {U64, math.MaxUint64, "18446744073709551615"},
		{F32, 0x3dcccccd, "0.1"}, {F16, 0x2e66, "0.1"}, {BF16, 0x3dcd, "0.1"}, {F16, 0x3555, "0.3333"},
		{F16, 0x7bff, "65504.0"}, {F32, 0x7f7fffff, "3.4028235e+38"}, {F32, 1, "1e-45"}, {F64, 1, "5e-324"},
		{F32, 0x80000000, "-0.0"}, {E5M2, 0xfc, "-inf"}, {E4M3, 0xff, "nan"},
	} {
		if got := c.typ.Text(c.bits); got != c.want {
			t.Errorf("%s.Text(%#x) = %s, want %s", c.typ, c.bits, got, c.want)
		}
	}
}

func TestTextReadsBack(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, typ := range All() {
		for i := range min(typ.Mask(), 1<<16-1) + 1 {
			bits := i
			if typ.Size() > 2 {
				bits = rng.Uint64() & typ.Mask()
			}
			got, err := typ.Parse(typ.Text(bits))
			if err != nil || got != bits && !(typ.IsNaN(got) && typ.IsNaN(bits)) {
				t.Fatalf("%s %#x prints as %s, which reads as %#x, %v", typ, bits, typ.Text(bits), got, err)
			}
		}
	}
}
