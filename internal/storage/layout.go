package storage

// Layout is a tile's note of how a matrix lies in it. Hardware keeps no such
// note; lxsh does, to catch a block that reads a tile in the wrong order. The
// zero Layout means that the tile has none.
type Layout struct {
	// Order is "ND", "DN", "NZ", "ZN", "ZZ" or "NN".
	Order string
	// FractalRows and FractalCols are the shape of one fractal, or 0 if the
	// order has no fractals.
	FractalRows, FractalCols int
	// Element is the size of one element in bytes.
	Element int
	// Rows and Cols are the shape of the whole tile, padding included.
	Rows, Cols int
	// Line is the line of the header that made the tile, or 0.
	Line int
}
