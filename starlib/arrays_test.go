package starlib

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"example.com/lxsh/starlib/dtype"
)

func TestArraysCrossBothWays(t *testing.T) {
	type weight float32
	x, errX := NewArray([]weight{1, 2, 3, 4, 5, 6.5}, 2, 3)
	narrow, errNarrow := NewArrayAs(dtype.BF16, []int32{257, -3})
	in := New(Options{})
	in.SetGlobal("x", x)
	in.SetGlobal("narrow", narrow)
	const script = `
assert.eq((x.dtype, x[1, 2], narrow.dtype, list(narrow)), (f32, 6.5, bf16, [256, -3]))
y = x.transpose().to(f16)
region = m.mem.alloc(arange(4, i64))[::-2]
tenth = array([0.1], f64)
gappy = m.vpar("v.swi zero.uw, [to, 0]", outputs = [u32[2]]).out`
	if err := errors.Join(errX, errNarrow, in.RunSource(t.Context(), "main.star", strings.NewReader(script))); err != nil {
		t.Fatal(err)
	}
	if y, shape, err := ArrayOf[float32](in.Global("y")); !slices.Equal(y, []float32{1, 4, 2, 5, 3, 6.5}) || !slices.Equal(shape, []int{3, 2}) {
		t.Errorf("got %v of the shape %v, %v", y, shape, err)
	}
	if got, _, err := ArrayOf[uint8](in.Global("region")); !slices.Equal(got, []uint8{3, 1}) {
		t.Errorf("got %v, %v", got, err)
	}
	for name, want := range map[string]string{"tenth": "exactly", "gappy": "element 1 is unwritten", "m": "want an array", "missing": "no value"} {
		_, _, err := ArrayOf[float32](in.Global(name))
		wantError(t, err, want)
	}
	_, err := NewArray([]int8{1, 2, 3}, 2, 2)
	wantError(t, err, "do not make the shape")
	_, err = NewArrayAs(dtype.U8, []int16{256})
	wantError(t, err, "does not fit")
	_, err = NewArrayAs(0, []int16{1})
	wantError(t, err, "no element type")
}
