package memory

import (
	"encoding/binary"
	"errors"
	"fmt"

	"example.com/lxsh/internal/plural"
)

// Number is a Go type that the machine has too. The narrow floats, such as
// bf16, travel as their bits in a uint16 or a uint8.
type Number interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~float32 | ~float64
}

// BytesOf returns values as the machine stores them: side by side and
// little-endian. It suits [Mapping], [Region.Write], [TileOf] and a block's inputs.
func BytesOf[T Number](values []T) []byte {
	// Append fails only for a type without a fixed size, which no Number is.
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	return data
}

// Elements returns a copy of a region, or of the part of a tile that was asked
// for, as numbers. It fails if the bytes are not whole elements, or if nothing
// wrote one of them, so that a gap is never taken for a zero.
func Elements[T Number, Source *Region | *Tile](from Source) ([]T, error) {
	if from == nil {
		return nil, errors.New("there is no region or tile to read")
	}
	var data []byte
	var gap int
	switch from := any(from).(type) {
	case *Region:
		if from.Freed() {
			return nil, fmt.Errorf("%s was freed", from)
		}
		data, gap = from.stored().Data(), from.FirstUnwritten(0, from.Size())
	case *Tile:
		data, gap = from.stored().Data()[:from.Length()], from.FirstUnwritten(0, from.Length())
	}
	size := binary.Size(T(0))
	if len(data)%size != 0 {
		return nil, fmt.Errorf("%s cannot be read as whole elements of %T", plural.Count(len(data), "byte"), T(0))
	}
	if gap >= 0 {
		return nil, fmt.Errorf("nothing wrote element %d", gap/size)
	}
	values := make([]T, len(data)/size)
	_, err := binary.Decode(data, binary.LittleEndian, values)
	return values, err
}
