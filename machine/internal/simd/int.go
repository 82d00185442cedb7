package simd

// IntOp names an operation on integer lanes. Results wrap.
type IntOp uint8

// The integer operations. MulAdd is a*b + c. The shifts move a by the low 6
// bits of b, and shift everything out at or past the lane's width.
//
// Quotient and Remainder are for 8-byte lanes that hold 32-bit integers of
// either sign. A divisor of 0 gives all ones, and leaves a as the remainder.
const (
	Add IntOp = iota
	Sub
	Mul
	MulAdd
	And
	Or
	Xor
	ShiftLeft
	ShiftRight
	ShiftRightSigned
	Min
	Max
	MinSigned
	MaxSigned
	Quotient
	Remainder
	intOps
)

// IntLoop computes all lanes of dst from sources of the same size. Only MulAdd
// reads c.
type IntLoop func(dst, a, b, c Ptr)

// Int returns the loop for op on lanes of size bytes. It is never nil for a
// size that op takes.
func Int(op IntOp, size int) IntLoop {
	if loop := vectorInt(op, size); loop != nil {
		return loop
	}
	return intGo(op, size)
}

func intGo(op IntOp, size int) IntLoop {
	return intLoopsGo[op][sizeIndex(size)]
}

var intLoopsGo = [intOps][4]IntLoop{
	Add:              {add[uint8], add[uint16], add[uint32], add[uint64]},
	Sub:              {sub[uint8], sub[uint16], sub[uint32], sub[uint64]},
	Mul:              {mul[uint8], mul[uint16], mul[uint32], mul[uint64]},
	MulAdd:           {mulAdd[uint8], mulAdd[uint16], mulAdd[uint32], mulAdd[uint64]},
	And:              {and[uint8], and[uint16], and[uint32], and[uint64]},
	Or:               {or[uint8], or[uint16], or[uint32], or[uint64]},
	Xor:              {xor[uint8], xor[uint16], xor[uint32], xor[uint64]},
	ShiftLeft:        {left[uint8], left[uint16], left[uint32], left[uint64]},
	ShiftRight:       {right[uint8], right[uint16], right[uint32], right[uint64]},
	ShiftRightSigned: {right[int8], right[int16], right[int32], right[int64]},
	Min:              {lesser[uint8], lesser[uint16], lesser[uint32], lesser[uint64]},
	Max:              {greater[uint8], greater[uint16], greater[uint32], greater[uint64]},
	MinSigned:        {lesser[int8], lesser[int16], lesser[int32], lesser[int64]},
	MaxSigned:        {greater[int8], greater[int16], greater[int32], greater[int64]},
	Quotient:         {3: quotient},
	Remainder:        {3: remainder},
}

// zip sets each lane of dst to f of the lanes of a and b. The compiler inlines
// it and f with it, so each caller becomes one plain loop.
func zip[T integer](dst, a, b Ptr, f func(x, y T) T) {
	d, x, y := (*[lanes]T)(dst), (*[lanes]T)(a), (*[lanes]T)(b)
	for i := range d {
		d[i] = f(x[i], y[i])
	}
}

func add[T integer](dst, a, b, _ Ptr)     { zip(dst, a, b, func(x, y T) T { return x + y }) }
func sub[T integer](dst, a, b, _ Ptr)     { zip(dst, a, b, func(x, y T) T { return x - y }) }
func mul[T integer](dst, a, b, _ Ptr)     { zip(dst, a, b, func(x, y T) T { return x * y }) }
func and[T integer](dst, a, b, _ Ptr)     { zip(dst, a, b, func(x, y T) T { return x & y }) }
func or[T integer](dst, a, b, _ Ptr)      { zip(dst, a, b, func(x, y T) T { return x | y }) }
func xor[T integer](dst, a, b, _ Ptr)     { zip(dst, a, b, func(x, y T) T { return x ^ y }) }
func left[T integer](dst, a, b, _ Ptr)    { zip(dst, a, b, func(x, y T) T { return x << (y & 63) }) }
func right[T integer](dst, a, b, _ Ptr)   { zip(dst, a, b, func(x, y T) T { return x >> (y & 63) }) }
func lesser[T integer](dst, a, b, _ Ptr)  { zip(dst, a, b, func(x, y T) T { return min(x, y) }) }
func greater[T integer](dst, a, b, _ Ptr) { zip(dst, a, b, func(x, y T) T { return max(x, y) }) }

func mulAdd[T integer](dst, a, b, c Ptr) {
	d, x, y, z := view[T](dst), view[T](a), view[T](b), view[T](c)
	for i := range d {
		d[i] = x[i]*y[i] + z[i]
	}
}

func quotient(dst, a, b, _ Ptr) {
	zip(dst, a, b, func(x, y int64) int64 {
		if y == 0 {
			return -1
		}
		return x / y
	})
}

func remainder(dst, a, b, _ Ptr) {
	zip(dst, a, b, func(x, y int64) int64 {
		if y == 0 {
			return x
		}
		return x % y
	})
}
