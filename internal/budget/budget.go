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
)

// small is the size below which an allocation is not worth a look.
const small = 64 << 10

// Reserve returns an error if n more bytes would not fit the budget.
func Reserve(n int) error {
	if n < small {
		return nil
	}
	return check(uint64(n))
}

// Check returns an error if the budget is already spent.
func Check() error { return check(0) }

func check(n uint64) error {
	if used, limit := read(); used+n <= limit {
		return nil
	}
	runtime.GC()
	used, limit := read()
	if used+n <= limit {
		return nil
	}
	return fmt.Errorf("out of memory: %d MiB are in use, and going on would pass the limit of %d MiB; "+
		"drop arrays, regions or runs that are no longer needed, or raise GOMEMLIMIT", used>>20, limit>>20)
}

func read() (used, limit uint64) {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/gc/gomemlimit:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64(), samples[1].Value.Uint64()
}
