package vector

import (
	"sync"
	"sync/atomic"

	"example.com/lxsh/machine/floats"
	"example.com/lxsh/machine/internal/simd"
	"example.com/lxsh/machine/isa"
)

// An instruction whose sources have at most 16 bits together has so few cases
// that its results are looked up. The element function itself fills the table,
// an entry when it is first wanted, so a table cannot disagree with it. That
// serves 8-bit arithmetic and the rarer 16-bit kinds in every rounding mode, on
// any processor.

// lookupTable has an entry for each value of the sources, the first lowest:
//
//	bits 0 to 31   the result
//	bits 32 to 36  the flags that computing it raises
//	bit 63         set once the entry is filled
//
// Threads and machines share tables. Two that fill one entry write the same bits.
type lookupTable []atomic.Uint64

const (
	entryFlagsShift = 32
	entryFilled     = 1 << 63
)

// lookupKey is all that an element function can know besides its arguments.
type lookupKey struct {
	op       *isa.Op
	sources  [2]isa.Operand // The registers are left out.
	imm      [2]int64
	from, to *isa.ElementType
	size     int
	env      floats.Env
}

// maxLookupTables bounds the cache, whose largest tables take 512 KB each.
const maxLookupTables = 64

var lookupTables = struct {
	sync.Mutex
	byKey map[lookupKey]lookupTable
}{byKey: map[lookupKey]lookupTable{}}

// tableFor returns the table of a key. Instructions that do the same share one,
// so that an unrolled kernel needs few.
func tableFor(key lookupKey, entries int) lookupTable {
	lookupTables.Lock()
	defer lookupTables.Unlock()
	table := lookupTables.byKey[key]
	if table != nil {
		return table
	}
	if len(lookupTables.byKey) == maxLookupTables {
		clear(lookupTables.byKey)
	}
	table = make(lookupTable, entries)
	lookupTables.byKey[key] = table
	return table
}

// lookup is the loop of one instruction in one environment.
type lookup struct {
	in    *isa.Instruction
	env   isa.Env
	table func() lookupTable // The table is made when the loop first runs.
}

func lookupLoop(in *isa.Instruction, env floats.Env) (elementLoop, int) {
	bits := 0
	for _, o := range in.Src {
		bits += 8 * o.Type.Size()
	}
	if bits > 16 || in.Dest.Size > 4 {
		return nil, 0
	}
	key := lookupKey{op: in.Op, imm: in.Imm, from: in.From, to: in.To, size: in.Dest.Size, env: env}
	for k, o := range in.Src {
		key.sources[k] = isa.Operand{Type: o.Type, Modifier: o.Modifier, Shift: o.Shift}
	}
	l := &lookup{in: in, env: in.Env(0), table: sync.OnceValue(func() lookupTable { return tableFor(key, 1<<bits) })}
	l.env.Env = env
	return l.run, in.Dest.Size
}

func (l *lookup) run(work *loopScratch, dst, a, b, _ simd.Ptr, mask uint64, _ floats.Flags) (floats.Flags, bool) {
	indexes := simd.Ptr(&work.sources[0])
	if len(l.in.Src) == 2 {
		simd.Pair(indexes, a, b, 8)
	} else {
		simd.Resize(indexes, 2, a, l.in.Src[0].Type.Size(), false)
	}
	if mask != allLanes {
		// The idle lanes repeat an active one, and so raise no flag of their own.
		filler := simd.Ptr(&work.sources[1])
		simd.Broadcast(filler, uint64((*[isa.Lanes]uint16)(indexes)[lowestLane(mask)]), 2)
		simd.Select(indexes, indexes, filler, mask, 2)
	}
	table, results := l.table(), (*[isa.Lanes]uint32)(simd.Ptr(&work.result))
	var all uint64
	for lane, index := range (*[isa.Lanes]uint16)(indexes) {
		entry := table[index].Load()
		if entry == 0 {
			entry = l.compute(work, index)
			table[index].Store(entry)
		}
		results[lane] = uint32(entry)
		all |= entry
	}
	simd.Resize(dst, l.in.Dest.Size, simd.Ptr(results), 4, false)
	if mask != allLanes {
		simd.Keep(dst, dst, mask, l.in.Dest.Size)
	}
	return choose(mask == 0, 0, floats.Flags(all>>entryFlagsShift)), true
}

// compute returns the entry for an index.
func (l *lookup) compute(work *loopScratch, index uint16) uint64 {
	var args [sourceCount]uint64
	for k, o := range l.in.Src {
		args[k] = o.Type.Extend(uint64(index >> (8 * k)))
	}
	for k, imm := range l.in.Imm[:sourceCount-len(l.in.Src)] {
		args[len(l.in.Src)+k] = uint64(imm)
	}
	work.env = l.env
	result := l.in.Op.Fn(&work.env, args[0], args[1], args[2])
	return entryFilled | uint64(work.env.Flags)<<entryFlagsShift | uint64(uint32(result))
}
