//go:build unix

package storage

import (
	"fmt"
	"runtime"

	"golang.org/x/sys/unix"
)

// makeSparse gives r zeros that cost memory and time only where they are
// touched. The Go heap cannot: it clears all the bytes that it uses again.
func (r *Region) makeSparse(size int) error {
	data, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		return fmt.Errorf("out of memory for a region of %d bytes: %w", size, err)
	}
	// The cleanup serves a machine that is dropped with the region still mapped.
	cleanup := runtime.AddCleanup(r, unmap, data)
	r.data = data
	r.unmap = func() {
		cleanup.Stop()
		unmap(data)
	}
	return nil
}

// unmap cannot fail, as its argument came from Mmap.
func unmap(data []byte) { _ = unix.Munmap(data) }
