//go:build !purego

package simd

func vectorInt(op IntOp, size int) IntLoop {
	if !useAVX2 {
		return nil
	}
	return intLoops[op][sizeIndex(size)]
}

// intLoops has gaps where AVX2 has no instruction that comes near.
var intLoops = [intOps][4]IntLoop{
	Add:              {add8, add16, add32, add64},
	Sub:              {sub8, sub16, sub32, sub64},
	Mul:              {nil, mul16, mul32, mul64},
	MulAdd:           {nil, mulAdd16, mulAdd32, mulAdd64},
	And:              {and8, and16, and32, and64},
	Or:               {or8, or16, or32, or64},
	Xor:              {xor8, xor16, xor32, xor64},
	ShiftLeft:        {nil, nil, shiftLeft32, shiftLeft64},
	ShiftRight:       {nil, nil, shiftRight32, shiftRight64},
	ShiftRightSigned: {nil, nil, shiftRightSigned32, shiftRightSigned64},
	Min:              {min8, min16, min32, nil},
	Max:              {max8, max16, max32, nil},
	MinSigned:        {minSigned8, minSigned16, minSigned32, minSigned64},
	MaxSigned:        {maxSigned8, maxSigned16, maxSigned32, maxSigned64},
	Quotient:         {3: quotient64},
	Remainder:        {3: remainder64},
}

func add8(dst, a, b, c Ptr)
func add16(dst, a, b, c Ptr)
func add32(dst, a, b, c Ptr)
func add64(dst, a, b, c Ptr)
func sub8(dst, a, b, c Ptr)
func sub16(dst, a, b, c Ptr)
func sub32(dst, a, b, c Ptr)
func sub64(dst, a, b, c Ptr)
func mul16(dst, a, b, c Ptr)
func mul32(dst, a, b, c Ptr)
func mul64(dst, a, b, c Ptr)
func mulAdd16(dst, a, b, c Ptr)
func mulAdd32(dst, a, b, c Ptr)
func mulAdd64(dst, a, b, c Ptr)
func and8(dst, a, b, c Ptr)
func and16(dst, a, b, c Ptr)
func and32(dst, a, b, c Ptr)
func and64(dst, a, b, c Ptr)
func or8(dst, a, b, c Ptr)
func or16(dst, a, b, c Ptr)
func or32(dst, a, b, c Ptr)
func or64(dst, a, b, c Ptr)
func xor8(dst, a, b, c Ptr)
func xor16(dst, a, b, c Ptr)
func xor32(dst, a, b, c Ptr)
func xor64(dst, a, b, c Ptr)
func shiftLeft32(dst, a, b, c Ptr)
func shiftLeft64(dst, a, b, c Ptr)
func shiftRight32(dst, a, b, c Ptr)
func shiftRight64(dst, a, b, c Ptr)
func shiftRightSigned32(dst, a, b, c Ptr)
func shiftRightSigned64(dst, a, b, c Ptr)
func min8(dst, a, b, c Ptr)
func min16(dst, a, b, c Ptr)
func min32(dst, a, b, c Ptr)
func max8(dst, a, b, c Ptr)
func max16(dst, a, b, c Ptr)
func max32(dst, a, b, c Ptr)
func minSigned8(dst, a, b, c Ptr)
func minSigned16(dst, a, b, c Ptr)
func minSigned32(dst, a, b, c Ptr)
func minSigned64(dst, a, b, c Ptr)
func maxSigned8(dst, a, b, c Ptr)
func maxSigned16(dst, a, b, c Ptr)
func maxSigned32(dst, a, b, c Ptr)
func maxSigned64(dst, a, b, c Ptr)
func quotient64(dst, a, b, c Ptr)
func remainder64(dst, a, b, c Ptr)
