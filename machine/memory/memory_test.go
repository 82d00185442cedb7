package memory

import (
	"slices"
	"strings"
	"testing"
)

func TestTypedDataGoesInAndComesOut(t *testing.T) {
	var g Global
	values := []float32{1, -2.5}
	region, err := g.Alloc(Mapping{Data: BytesOf(values)})
	if err != nil {
		t.Fatal(err)
	}
	if got, err := Elements[uint32](region); err != nil || !slices.Equal(got, []uint32{0x3F800000, 0xC0200000}) {
		t.Errorf("got %#x, %v", got, err)
	}
	tile, _ := TileOf(BytesOf(values), nil)
	if got, err := Elements[float32](tile); err != nil || !slices.Equal(got, values) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestElementsRefusesGapsAndPieces(t *testing.T) {
	tile, _ := TileOf(make([]byte, 12), func(off int) bool { return off == 9 })
	if _, err := Elements[int32](tile); err == nil || !strings.Contains(err.Error(), "nothing wrote element 2") {
		t.Errorf("got %v", err)
	}
	if _, err := Elements[float64](tile); err == nil || !strings.Contains(err.Error(), "whole elements") {
		t.Errorf("got %v", err)
	}
	if _, err := Elements[int8]((*Region)(nil)); err == nil {
		t.Error("no region has elements")
	}
}

func TestAHostCannotWriteThroughBytes(t *testing.T) {
	var g Global
	region, _ := g.Alloc(Mapping{Data: []byte{1}})
	tile, _ := TileOf([]byte{1}, nil)
	region.Bytes()[0], tile.Bytes()[0] = 2, 2
	if region.Bytes()[0] != 1 || tile.Bytes()[0] != 1 {
		t.Error("the storage changed")
	}
}

func TestQuestionsAboutBytesOutsideDoNotPanic(t *testing.T) {
	tile, _ := TileOf([]byte{1, 2}, nil)
	if tile.FirstUnwritten(-5, 7) != -1 || tile.FirstUnwritten(1, 1<<40) != 2 || tile.FirstUnwritten(1<<40, 1) != -1 || tile.Read(300, make([]byte, 1)) != 0 {
		t.Error("only the bytes inside the tile count")
	}
}

func TestAHostFillsAndDrainsAFIFO(t *testing.T) {
	var g Global
	f, _ := g.NewFIFO(3)
	if err := f.Push(1, 2); err != nil {
		t.Fatal(err)
	}
	if err := f.Push(3, 4); err == nil || !strings.Contains(err.Error(), "room for 1 word") {
		t.Errorf("got %v", err)
	}
	if word, ok := f.Pop(); !ok || word != 1 || !slices.Equal(f.Words(), []uint64{2}) {
		t.Errorf("popped %d, which leaves %v", word, f.Words())
	}
	if found, ok := g.FIFOAt(f.Addr()); !ok || found != f || g.At(f.Addr()) != nil {
		t.Error("its address must name the FIFO, and no region")
	}
}
