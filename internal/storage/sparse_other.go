//go:build !unix

package storage

// makeSparse gives r zeros from the Go heap, as this system has no mmap.
func (r *Region) makeSparse(size int) error {
	r.data = make([]byte, size)
	return nil
}
