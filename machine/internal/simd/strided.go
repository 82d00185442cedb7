package simd

import "unsafe"

// Rows is a matrix in Data whose rows are contiguous. The first starts at Start,
// and each other one Stride bytes after the one before. Stride may be negative.
type Rows struct {
	Data          []byte
	Start, Stride int
}

// rawRows is a [Rows] whose bounds have been checked.
type rawRows struct {
	first  Ptr
	stride int
}

// checked panics unless count rows of size bytes, at least one of each, are in Data.
func (r Rows) checked(count, size int) rawRows {
	last := r.Start + (count-1)*r.Stride
	_, _, _ = r.Data[r.Start+size-1], r.Data[last], r.Data[last+size-1]
	return rawRows{Ptr(&r.Data[r.Start]), r.Stride}
}

func (r rawRows) at(row, off int) Ptr { return unsafe.Add(r.first, row*r.stride+off) }

// CopyRows copies count rows of size bytes each, the first row first.
func CopyRows(dst, src Rows, count, size int) {
	const fractalRow = 32
	to, from := dst.checked(count, size), src.checked(count, size)
	switch {
	case to.stride == size && from.stride == size:
		copy(dst.Data[dst.Start:], src.Data[src.Start:][:count*size])
	case size == fractalRow: // A call to copy would cost more than these bytes.
		for i := range count {
			halves := (*[2][fractalRow / 2]byte)(from.at(i, 0))
			row := (*[2][fractalRow / 2]byte)(to.at(i, 0))
			row[0] = halves[0]
			row[1] = halves[1]
		}
	default:
		for i := range count {
			copy(unsafe.Slice((*byte)(to.at(i, 0)), size), unsafe.Slice((*byte)(from.at(i, 0)), size))
		}
	}
}

// Transpose makes element j of src's row i element i of dst's row j. src has
// the given rows and columns, of size bytes an element. The elements are
// written in no particular order, so dst's rows must not overlap.
func Transpose(dst, src Rows, rows, cols, size int) {
	to, from := dst.checked(cols, rows*size), src.checked(rows, cols*size)
	switch size {
	case 1:
		transposeElements[uint8](to, from, rows, cols)
	case 2:
		transposeElements[uint16](to, from, rows, cols)
	case 4:
		transposeElements[uint32](to, from, rows, cols)
	default:
		transposeElements[uint64](to, from, rows, cols)
	}
}

// transposeElements reads 8 rows side by side, which keeps few enough cache
// lines in use when the stride is a power of two.
func transposeElements[T unsigned](dst, src rawRows, rows, cols int) {
	const band = 8
	size := int(unsafe.Sizeof(T(0)))
	i := 0
	for ; i+band <= rows; i += band {
		transposeBand[T](rawRows{dst.at(0, i*size), dst.stride}, rawRows{src.at(i, 0), src.stride}, cols)
	}
	for ; i < rows; i++ {
		for j := range cols {
			*(*T)(dst.at(j, i*size)) = *(*T)(src.at(i, j*size))
		}
	}
}

func transposeBand[T unsigned](dst, src rawRows, cols int) {
	size, one, three := int(unsafe.Sizeof(T(0))), src.stride, 3*src.stride
	for j := range cols {
		to := (*[8]T)(dst.at(j, 0))
		upper := unsafe.Add(src.first, j*size)
		lower := unsafe.Add(upper, 4*one)
		to[0] = *(*T)(upper)
		to[1] = *(*T)(unsafe.Add(upper, one))
		to[2] = *(*T)(unsafe.Add(upper, 2*one))
		to[3] = *(*T)(unsafe.Add(upper, three))
		to[4] = *(*T)(lower)
		to[5] = *(*T)(unsafe.Add(lower, one))
		to[6] = *(*T)(unsafe.Add(lower, 2*one))
		to[7] = *(*T)(unsafe.Add(lower, three))
	}
}
