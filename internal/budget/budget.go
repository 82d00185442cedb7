// Package budget turns running out of memory, which Go cannot recover from,
// into an ordinary error.
//
// The budget is the Go runtime's own memory limit: GOMEMLIMIT, or what the
// program gave debug.SetMemoryLimit. A program that sets none has no budget.
package budget

import (
	"fmt"
	"runtime"
	"runtime/metrics"
	"sync"
	"sync/atomic"
)

// batch is how many bytes small reservations may add up to before the heap is
// looked at, which costs about a microsecond.
const batch = 1 << 20

var (
	unchecked atomic.Int64 // bytes reserved since the last look
	refusals  atomic.Int64

	// mu orders the looks, and guards what follows.
	mu sync.Mutex
	// granted is what has been reserved since garbage collection number
	// grantedCycle. Another goroutine may not have allocated its share yet, so
	// the heap's size alone would let several take the same room.
	granted, grantedCycle uint64
)

// Reserve returns an error if n more bytes would not fit the budget.
func Reserve(n int) error {
	if unchecked.Add(int64(n)) < batch {
		return nil
	}
	unchecked.Store(0)
	return check(uint64(n))
}

// Check returns an error if the budget is already spent.
func Check() error { return check(0) }

// Refusals counts the errors so far. Work during which it rose may have failed
// only because of what ran beside it.
func Refusals() int64 { return refusals.Load() }

func check(n uint64) error {
	mu.Lock()
	defer mu.Unlock()
	h := readHeap()
	if h.cycle != grantedCycle {
		granted, grantedCycle = 0, h.cycle
	}
	if h.used+granted+n > h.limit {
		runtime.GC()
		h = readHeap()
		granted, grantedCycle = 0, h.cycle
	}
	if h.used+n <= h.limit {
		granted += n
		return nil
	}
	refusals.Add(1)
	need := "going on"
	if n >= batch {
		need = fmt.Sprintf("%d MiB more", n>>20)
	}
	return fmt.Errorf("out of memory: %d MiB are in use, and %s would pass the limit of %d MiB; "+
		"drop arrays, regions or runs that are no longer needed, or raise GOMEMLIMIT", h.used>>20, need, h.limit>>20)
}

// heap is the bytes in use, garbage included, their limit, and how many
// collections have ended.
type heap struct{ used, limit, cycle uint64 }

func readHeap() heap {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/gc/gomemlimit:bytes"}, {Name: "/gc/cycles/total:gc-cycles"}}
	metrics.Read(samples)
	return heap{samples[0].Value.Uint64(), samples[1].Value.Uint64(), samples[2].Value.Uint64()}
}
