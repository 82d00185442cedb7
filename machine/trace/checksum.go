package trace

import (
	"hash/crc32"

	"example.com/lxsh/internal/storage"
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// checksum stands for the data of a block without a body, which has just run.
// The format fixes which bytes those are for each kind, so that another model
// can write the same number.
func checksum(r *machine.Run, ev *machine.Event) uint32 {
	switch kind := r.Kind(); {
	case len(r.Outputs()) > 0:
		return checksumOfTiles(r.Outputs())
	case kind.Reaches(isa.FillsACC):
		acc, _ := r.Machine().ACC() // The block has filled it.
		return crc32.ChecksumIEEE(memory.BytesOf(acc.Values))
	case len(r.Inputs()) > 0:
		return checksumOfTiles(r.Inputs())
	case kind.Reaches(isa.WritesMemory):
		return checksumOfRanges(r.Machine().Memory(), ev.Writes)
	}
	return checksumOfRanges(r.Machine().Memory(), ev.Reads)
}

func checksumOfTiles(tiles []*memory.Tile) (sum uint32) {
	for _, t := range tiles {
		sum = crc32.Update(sum, crc32.IEEETable, (*storage.Tile)(t).Data())
	}
	return sum
}

func checksumOfRanges(global *memory.Global, ranges []machine.Touch) (sum uint32) {
	for _, t := range ranges {
		data := make([]byte, t.Size)
		readGlobal(global, t.Address, data)
		sum = crc32.Update(sum, crc32.IEEETable, data)
	}
	return sum
}
