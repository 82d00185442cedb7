package storage

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestRegionsAreFarApartAndNeverReuseAnAddress(t *testing.T) {
	var g Global
	if _, err := g.Alloc(Mapping{Size: 8, Addr: 3 << 20, Fixed: true}); err != nil {
		t.Fatal(err)
	}
	used := map[uint64]bool{}
	for i, size := range []int{1, 100, 3 << 20, 7, 1 << 20} {
		r, err := g.Alloc(Mapping{Size: size})
		if err != nil {
			t.Fatal(err)
		}
		if used[r.Addr()] || g.overlapping(r.Addr()-minGap, r.Addr()) != nil || g.overlapping(r.End(), r.End()+minGap) != nil {
			t.Errorf("%s has a neighbour, or an old address", r)
		}
		if used[r.Addr()] = true; i%2 == 0 {
			if err := g.Free(r); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestAllocRefuses(t *testing.T) {
	var g Global
	if _, err := g.Alloc(Mapping{Size: 16, Addr: 0x100, Fixed: true, Name: "first"}); err != nil {
		t.Fatal(err)
	}
	for want, m := range map[string]Mapping{
		"at least 1":    {Size: -1},
		"limit":         {Size: MaxRegionSize + 1},
		`"first"`:       {Size: 2, Addr: 0xFF, Fixed: true},
		"address space": {Size: 2, Addr: 1<<64 - 1, Fixed: true},
	} {
		if _, err := g.Alloc(m); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", m, err, want)
		}
	}
}

func TestBitmapAgreesWithAFlagForEachByte(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		b, model := make(Bitmap, 8), make([]bool, 8*LineSize)
		for range 6 {
			off := rng.IntN(len(model))
			n := rng.IntN(min(len(model)-off, 200) + 1)
			want := -1
			for i := off + n - 1; i >= off; i-- {
				if !model[i] {
					want = i
				}
				model[i] = true
			}
			if got := b.FirstClear(off, n); got != want {
				t.Fatalf("FirstClear(%d, %d) = %d, want %d", off, n, got, want)
			}
			b.Set(off, n)
		}
	}
}
