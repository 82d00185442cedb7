package elements

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"example.com/lxsh/internal/storage"
	"example.com/lxsh/internal/tilelayout"
	"example.com/lxsh/machine/floats"
	"example.com/lxsh/machine/isa"
)

var orders = []isa.Order{isa.ND, isa.DN, isa.NZ, isa.ZN, isa.ZZ, isa.NN}

// index is the architecture's formula for the place of element (i, j).
func index(order isa.Order, t *isa.ElementType, rows, cols, i, j int) int {
	c := 32 / t.Size()
	if t.Name == "e8m0" && (order == isa.ZZ || order == isa.NN) {
		c = 2
	}
	return map[isa.Order]int{
		isa.ND: i*cols + j,
		isa.DN: j*rows + i,
		isa.NZ: (j/c*rows+i)*c + j%c,
		isa.ZN: (i/c*cols+j)*c + i%c,
		isa.ZZ: i/16*16*cols + j/c*16*c + i%16*c + j%c,
		isa.NN: j/16*16*rows + i/c*16*c + j%16*c + i%c,
	}[order]
}

func TestOffsetsOfTheWorkedExample(t *testing.T) {
	for order, want := range map[isa.Order][4]int{
		isa.NZ: {1193, 1202, 3236, 5288}, isa.ZN: {2341, 4394, 8500, 18728},
		isa.ZZ: {2217, 4274, 8868, 17576}, isa.NN: {805, 1322, 2356, 4904},
	} {
		for i, name := range []string{"u8", "u16", "u32", "u64"} {
			if got := tilelayout.New(order, isa.ParseElementType(name), 64, 64).Offset(37, 9); got != want[i] {
				t.Errorf("%s of %s: (37, 9) is at byte %d, want %d", order, name, got, want[i])
			}
		}
	}
}

func randomBytes(r *rand.Rand, n int) []byte {
	data := make([]byte, n)
	for i := range data {
		data[i] = byte(r.Uint32())
	}
	return data
}

func TestCopiesBetweenAllOrders(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for _, name := range []string{"u8", "e8m0", "u16", "u32", "u64"} {
		elem := isa.ParseElementType(name)
		size := elem.Size()
		for _, from := range orders {
			for _, to := range orders {
				fromRows, toRows, cols := 32<<r.IntN(2), 32*(1+r.IntN(3)), 32*(1+r.IntN(3))
				validRows, validCols := r.IntN(min(fromRows, toRows)+1), min(r.IntN(cols+20), cols)
				source, got := randomBytes(r, fromRows*cols*size), make([]byte, toRows*cols*size)
				dst := In(got, tilelayout.New(to, elem, toRows, cols), validRows, validCols)
				Copy(dst, In(source, tilelayout.New(from, elem, fromRows, cols), validRows, validCols))

				want, taken, spanned := make([]byte, len(got)), make([]byte, len(got)), make([]byte, len(got))
				for i, j := range dst.Positions {
					at := size * index(to, elem, toRows, cols, i, j)
					copy(want[at:at+size], source[size*index(from, elem, fromRows, cols, i, j):])
					copy(taken[at:], bytes.Repeat([]byte{1}, size))
				}
				for off, n := range dst.Spans {
					for at := range n {
						spanned[off+at]++
					}
				}
				if !bytes.Equal(got, want) || !bytes.Equal(spanned, taken) {
					t.Fatalf("%d x %d %s from %s to %s: the bytes or their spans are wrong", validRows, validCols, name, from, to)
				}
			}
		}
	}
}

func TestConversionsMatchOneElementAtATime(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	var c Converter
	for _, from := range isa.HeaderTypes() {
		for _, to := range isa.HeaderTypes() {
			if to.Packed() {
				continue
			}
			how := Conversion{From: from, To: to, Mode: floats.Mode(r.IntN(6)), Sat: r.IntN(2) == 0}
			count := r.IntN(200)
			source, got := randomBytes(r, count*from.Size()), make([]byte, count*to.Size())
			c.Convert(got, source, how)
			for i := range count {
				v := storage.Get(source[i*from.Size():], from.Size())
				want := isa.Truncate(to.Convert(&floats.Env{Mode: how.Mode, Sat: how.Sat}, from, v), to.Size())
				if have := storage.Get(got[i*to.Size():], to.Size()); have != want {
					t.Fatalf("%+v of %#x gives %#x, want %#x", how, v, have, want)
				}
			}
		}
	}
}
