package storage

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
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
		used[r.Addr()] = true
		if i%2 == 0 {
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

func TestRegionsAreFoundWhateverTheOrderOfAllocAndFree(t *testing.T) {
	var g Global
	rng, live := rand.New(rand.NewPCG(5, 6)), map[uint64]*Region{}
	for range 5000 {
		addr := 16 * rng.Uint64N(400)
		old := live[addr]
		if g.At(addr+7) != old || g.At(addr+8) != nil {
			t.Fatalf("at %#x: got %v, want %v", addr, g.At(addr+7), old)
		}
		var err error
		if old != nil {
			delete(live, addr)
			err = g.Free(old)
		} else {
			live[addr], err = g.Alloc(Mapping{Size: 8, Addr: addr, Fixed: true})
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	byAddress := func(a, b *Region) int { return cmp.Compare(a.Addr(), b.Addr()) }
	if !slices.Equal(g.Regions(), slices.SortedFunc(maps.Values(live), byAddress)) {
		t.Error("the list of regions is not the live ones by address")
	}
}

func TestASparseRegionIsZeroEachTimeAndCanBeCopied(t *testing.T) {
	var g Global
	for range 100 {
		r, err := g.Alloc(Mapping{Size: 1 << 20, Sparse: true})
		if err != nil {
			t.Fatal(err)
		}
		top := r.End() - 1
		if g.Readable(top, 1)[0] != 0 {
			t.Fatal("a new region holds an old byte")
		}
		g.Store(top, []byte{7})
		c, err := g.Copy(nil)
		if err := errors.Join(err, g.Free(r)); err != nil {
			t.Fatal(err)
		}
		if g.Readable(top, 1) != nil || c.Readable(top, 1)[0] != 7 {
			t.Fatal("freeing must unmap the region and leave its copy alone")
		}
	}
}

func TestRangesCrossRegionsThatTouch(t *testing.T) {
	var g Global
	for _, addr := range []uint64{0x100, 0x104} {
		if _, err := g.Alloc(Mapping{Size: 4, Addr: addr, Fixed: true, Unwritten: true}); err != nil {
			t.Fatal(err)
		}
	}
	g.Store(0x102, []byte{1, 2, 3})
	got := make([]byte, 8)
	g.Load(0x100, got)
	if !slices.Equal(got, []byte{0, 0, 1, 2, 3, 0, 0, 0}) {
		t.Errorf("got %v", got)
	}
	if g.Readable(0x102, 2) == nil || g.Readable(0x101, 2) != nil || g.Readable(0x103, 2) != nil || g.Writable(0x103, 2) != nil {
		t.Error("only written bytes within one region can be had at once")
	}
}

func TestASmallTileKnowsItsWrittenBytes(t *testing.T) {
	from, to := NewTile(32, 32), NewTile(32, 32)
	from.Write(0, []byte{1, 2})
	from.Write(3, []byte{4})
	to.Write(0, bytes.Repeat([]byte{9}, 32))
	if to.Solid() != 32 {
		t.Errorf("%d bytes are solid, want all 32", to.Solid())
	}
	to.Carry(8, from, 0, 4)
	if to.Solid() != 10 || to.FirstUnwritten(11, 21) >= 0 || !bytes.Equal(to.Data()[7:13], []byte{9, 1, 2, 0, 4, 9}) {
		t.Errorf("got %v, with %d solid", to.Data(), to.Solid())
	}
}

// BenchmarkRegions allocates at falling addresses and frees at rising ones,
// which is the worst order for a sorted list.
func BenchmarkRegions(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			for b.Loop() {
				var g Global
				for i := range n {
					_, _ = g.Alloc(Mapping{Size: 8, Addr: uint64(16 * (n - i)), Fixed: true})
				}
				for _, r := range g.Regions() {
					_ = g.Free(r)
				}
			}
		})
	}
}
