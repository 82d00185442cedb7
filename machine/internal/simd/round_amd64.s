//go:build !purego

#include "textflag.h"
#include "go_asm.h"
#include "macros_amd64.h"

// The loops that round, to a float format or to an integer. DX points to the
// constants of the type and the mode.

#define SPLAT32(name, v) VECTOR(name, ((v)<<32|(v)), ((v)<<32|(v)), ((v)<<32|(v)), ((v)<<32|(v)))

SPLAT32(one32, 1)
SPLAT32(two32, 2)
SPLAT32(thirtyTwo, 32)
SPLAT32(leadingBit, 0x40000000)
SPLAT32(topExponentSingle, 0xFF)
SPLAT32(topExponentDouble, 0x7FF)

CONST(signSingle, 0x8000000080000000)
CONST(oneSingle, 0x3F8000003F800000)
CONST(shifterSingle, 0x4B4000004B400000) // 1.5 × 2^23: an integer added to it lies in the low bits
CONST(signDouble, 0x8000000000000000)
CONST(oneDouble, 0x3FF0000000000000)
CONST(shifterDouble, 0x4338000000000000)

// Rounding to a float format works on the fields of eight sources:
//
//	Y0   has the sign in bit 31
//	Y1   the biased exponent
//	Y2   the fraction in bits 29 to 0; bit 0 stands for all that lies below
//	Y8   the exponent of infinities and NaNs
//	Y9   the sign bit
//	Y10  zero
//
// and gathers over all lanes:
//
//	Y11  the parts that were cut off
//	Y12  the finite lanes that overflowed
//	Y13  the lanes that are not finite
//	Y14  their fractions, which only a NaN has
//	Y15  the least code of an inexact lane

#define SPLIT_SINGLE \
	VMOVDQU (SI)(AX*1), Y0; \
	VPSRLD  $23, Y0, Y1; \
	VPAND   Y8, Y1, Y1; \
	VPSLLD  $9, Y0, Y2; \
	VPSRLD  $2, Y2, Y2

#define SPLIT_DOUBLE \
	VMOVDQU (SI)(AX*2), Y1; \
	VSHUFPS $0x88, 32(SI)(AX*2), Y1, Y3; \
	VSHUFPS $0xDD, 32(SI)(AX*2), Y1, Y0; \
	VPERMQ  $0xD8, Y3, Y3; /* the low halves */ \
	VPERMQ  $0xD8, Y0, Y0; /* the high halves */ \
	VPSRLD  $20, Y0, Y1; \
	VPAND   Y8, Y1, Y1; \
	VPSLLD  $12, Y0, Y2; \
	VPSRLD  $2, Y2, Y2; \
	VPSRLD  $22, Y3, Y4; \
	VPOR    Y4, Y2, Y2; \
	VPSLLD  $10, Y3, Y3; \
	VPMINUD one32<>(SB), Y3, Y3; \
	VPOR    Y3, Y2, Y2

// ROUND follows Format.round of package floats. A subnormal source has the
// exponent 1 and no leading bit. A significand that loses 32 bits is less than
// half a unit, so none need lose more.
#define ROUND \
	VPCMPEQD  Y8, Y1, Y7; /* not finite */ \
	VPOR      Y7, Y13, Y13; \
	VPAND     Y7, Y2, Y3; \
	VPOR      Y3, Y14, Y14; \
	VPSIGND   Y1, Y6, Y3; \
	VPOR      Y3, Y2, Y2; /* the significand */ \
	VPMAXSD   one32<>(SB), Y1, Y1; \
	VPMAXSD   floatRounding_minExponent(DX), Y1, Y3; \
	VPSUBD    Y1, Y3, Y1; \
	VPADDD    floatRounding_dropped(DX), Y1, Y1; \
	VMOVDQU   thirtyTwo<>(SB), Y4; \
	VPMINSD   Y4, Y1, Y1; /* the bits that it loses */ \
	VPSUBD    Y1, Y4, Y4; \
	VPSLLVD   Y4, Y2, Y4; /* the part that is cut off */ \
	VPSRLVD   Y1, Y2, Y2; \
	VPMINSD   floatRounding_maxExponent(DX), Y3, Y3; \
	VPSUBD    floatRounding_minExponent(DX), Y3, Y3; \
	VPSLLVD   floatRounding_fraction(DX), Y3, Y3; \
	VPADDD    Y3, Y2, Y2; /* the code, cut short */ \
	VPSRAD    $31, Y0, Y0; \
	VPAND     two32<>(SB), Y0, Y1; \
	VPAND     one32<>(SB), Y2, Y3; \
	VPOR      Y1, Y3, Y3; \
	VMOVDQU   floatRounding_thresholds(DX), Y5; \
	VPERMILPS Y3, Y5, Y3; \
	VPXOR     Y9, Y4, Y5; \
	VPCMPGTD  Y3, Y5, Y3; \
	VPSUBD    Y3, Y2, Y2; /* the code, rounded */ \
	VPOR      Y4, Y11, Y11; \
	VPCMPEQD  Y10, Y4, Y4; \
	VPOR      Y2, Y4, Y4; \
	VPMINUD   Y4, Y15, Y15; \
	VPMINUD   floatRounding_largest(DX), Y2, Y3; \
	VPCMPEQD  Y2, Y3, Y4; /* it fits */ \
	VPXOR     Y2, Y3, Y3; \
	VPANDN    Y3, Y7, Y3; \
	VPOR      Y3, Y12, Y12; \
	VPSLLVD   floatRounding_unused(DX), Y2, Y2; \
	VPAND     floatRounding_sign(DX), Y0, Y0; \
	VPOR      Y0, Y2, Y2; \
	VPSUBD    Y7, Y1, Y1; \
	VMOVDQU   floatRounding_beyond(DX), Y5; \
	VPERMILPS Y1, Y5, Y1; \
	VBLENDVPS Y4, Y2, Y1, Y2; \
	VMOVDQU   Y2, (DI)(AX*1)

#define ROUND_LOOP(SPLIT, topExponent) \
	MOVQ     dst+0(FP), DI; \
	MOVQ     src+8(FP), SI; \
	MOVQ     r+16(FP), DX; \
	VMOVDQU  leadingBit<>(SB), Y6; \
	VMOVDQU  topExponent<>(SB), Y8; \
	SPLAT(signSingle, Y9); \
	VPXOR    Y10, Y10, Y10; \
	VPXOR    Y11, Y11, Y11; \
	VPXOR    Y12, Y12, Y12; \
	VPXOR    Y13, Y13, Y13; \
	VPXOR    Y14, Y14, Y14; \
	VPCMPEQD Y15, Y15, Y15; \
	XORL     AX, AX; \
next: \
	SPLIT; \
	ROUND; \
	ADDQ     $32, AX; \
	CMPQ     AX, $256; \
	JB       next; \
	XORL     AX, AX; \
	RAISE_IF_ANY(Y11, const_metInexact); \
	RAISE_IF_ANY(Y12, const_metOverflow); \
	RAISE_IF_ANY(Y13, const_metInfinity); \
	RAISE_IF_ANY(Y14, const_metNaN); \
	MOVL     AX, met+24(FP); \
	VEXTRACTI128 $1, Y15, X0; \
	VPMINUD  X0, X15, X0; \
	VPSHUFD  $0x4E, X0, X1; \
	VPMINUD  X1, X0, X0; \
	VPSHUFD  $0xB1, X0, X1; \
	VPMINUD  X1, X0, X0; \
	VMOVSS   X0, leastInexact+28(FP); \
	LEAVE

// Rounding to an integer works in the source's own format, for lanes of either
// width: the arguments name its instructions. The parity that the shifter gives
// is wrong only for values so large that they are clamped.
//
//	Y6 to Y9  the thresholds
//	Y10       the shifter
//	Y11, Y12  one, and the sign bit
//	Y14       the parts that were cut off lanes in range
//	Y15       the lanes out of range
#define TO_INT_LOOP(bytes, TRUNCATE, ADDP, SUBP, MINP, MAXP, CMPP, BLENDP, PSLL, PSUB) \
	MOVQ     dst+0(FP), DI; \
	MOVQ     src+8(FP), SI; \
	MOVQ     r+16(FP), DX; \
	VMOVDQU  (integerRounding_thresholds+0)(DX), Y6; \
	VMOVDQU  (integerRounding_thresholds+32)(DX), Y7; \
	VMOVDQU  (integerRounding_thresholds+64)(DX), Y8; \
	VMOVDQU  (integerRounding_thresholds+96)(DX), Y9; \
	VPXOR    Y14, Y14, Y14; \
	VPXOR    Y15, Y15, Y15; \
	XORL     AX, AX; \
next: \
	VMOVDQU  (SI)(AX*1), Y0; \
	TRUNCATE $0x0B, Y0, Y1; \
	SUBP     Y1, Y0, Y2; \
	VPANDN   Y2, Y12, Y2; /* the part that is cut off */ \
	ADDP     Y10, Y1, Y3; \
	PSLL     $(8*bytes-1), Y3, Y3; /* odd */ \
	BLENDP   Y0, Y8, Y6, Y4; \
	BLENDP   Y0, Y9, Y7, Y5; \
	BLENDP   Y3, Y5, Y4, Y4; \
	CMPP     GREATER, Y4, Y2, Y4; \
	VPAND    Y12, Y0, Y5; \
	VPOR     Y11, Y5, Y5; \
	VPAND    Y4, Y5, Y5; \
	ADDP     Y5, Y1, Y1; /* rounded */ \
	MAXP     integerRounding_lowest(DX), Y1, Y3; \
	MINP     integerRounding_highest(DX), Y3, Y3; \
	CMPP     UNEQUAL, Y1, Y3, Y4; \
	VPOR     Y4, Y15, Y15; \
	VPANDN   Y2, Y4, Y2; \
	VPOR     Y2, Y14, Y14; \
	ADDP     Y10, Y3, Y3; \
	PSUB     Y10, Y3, Y3; \
	CMPP     UNORDERED, Y0, Y0, Y4; \
	VPANDN   Y3, Y4, Y3; \
	VMOVDQU  Y3, (DI)(AX*1); \
	ADDQ     $32, AX; \
	CMPQ     AX, $(64*bytes); \
	JB       next; \
	XORL     AX, AX; \
	RAISE_IF_ANY(Y14, const_metInexact); \
	RAISE_IF_ANY(Y15, const_metOverflow); \
	MOVL     AX, met+24(FP); \
	LEAVE

// A HALVE step rounds Y0 to the nearest 16-bit float, stores it, and leaves in
// Y1 the lanes that were exact. Y13 gathers the largest magnitude, and Y14 the
// least inexact one. Each lastTiny is the largest magnitude that the format's
// precision rounds to less than its smallest normal value.
CONST(largestFP16, 0x477FE000477FE000)
CONST(lastTinyFP16, 0x387FEFFF387FEFFF)
CONST(largestBF16, 0x7F7F00007F7F0000)
CONST(lastTinyBF16, 0x007FBFFF007FBFFF)
SPLAT32(belowHalfBF16, 0x7FFF)

#define HALVE_FP16(at) \
	VCVTPS2PH $0, Y0, X1; \
	VMOVDQU   X1, (at)(DI); \
	VCVTPH2PS X1, Y1; \
	VPCMPEQD  Y0, Y1, Y1

#define HALVE_BF16(at) \
	VPSRLD       $16, Y0, Y1; \
	VPAND        one32<>(SB), Y1, Y1; /* odd, so a tie goes up */ \
	VPADDD       belowHalfBF16<>(SB), Y1, Y1; \
	VPADDD       Y0, Y1, Y1; \
	VPSRLD       $16, Y1, Y1; \
	VEXTRACTI128 $1, Y1, X2; \
	VPACKUSDW    X2, X1, X2; \
	VMOVDQU      X2, (at)(DI); \
	VPSLLD       $16, Y1, Y1; \
	VPCMPEQD     Y0, Y1, Y1

#define HALVE_VECTOR(HALVE, at) \
	VMOVDQU (at)(SI), Y0; \
	HALVE((at)/2); \
	VPANDN  Y0, Y12, Y0; \
	VPMAXUD Y0, Y13, Y13; \
	VPOR    Y0, Y1, Y1; \
	VPMINUD Y1, Y14, Y14

#define HALVE_LOOP(HALVE, largest, lastTiny) \
	MOVQ     dst+0(FP), DI; \
	MOVQ     src+8(FP), SI; \
	SPLAT(signSingle, Y12); \
	VPXOR    Y13, Y13, Y13; \
	VPCMPEQD Y14, Y14, Y14; \
	EACH32(HALVE_VECTOR, HALVE, 0); \
	XORL     AX, AX; \
	VPANDN   Y12, Y14, Y0; \
	RAISE_IF_ANY(Y0, NX); \
	SPLAT(lastTiny, Y0); \
	VPMINUD  Y14, Y0, Y0; \
	VPCMPEQD Y14, Y0, Y0; \
	RAISE_IF_ANY(Y0, UF); \
	MOVB     AX, raised+16(FP); \
	SPLAT(largest, Y0); \
	VPCMPGTD Y0, Y13, Y0; \
	VPTEST   Y0, Y0; \
	SETEQ    ok+17(FP); \
	LEAVE

TEXT ·narrowFP16(SB), NOSPLIT, $0-18
	HALVE_LOOP(HALVE_FP16, largestFP16, lastTinyFP16)

TEXT ·narrowBF16(SB), NOSPLIT, $0-18
	HALVE_LOOP(HALVE_BF16, largestBF16, lastTinyBF16)

TEXT ·roundSingle(SB), NOSPLIT, $0-32
	ROUND_LOOP(SPLIT_SINGLE, topExponentSingle)

TEXT ·roundDouble(SB), NOSPLIT, $0-32
	ROUND_LOOP(SPLIT_DOUBLE, topExponentDouble)

TEXT ·singleToInt(SB), NOSPLIT, $0-28
	SPLAT(shifterSingle, Y10)
	SPLAT(oneSingle, Y11)
	SPLAT(signSingle, Y12)
	TO_INT_LOOP(4, VROUNDPS, VADDPS, VSUBPS, VMINPS, VMAXPS, VCMPPS, VBLENDVPS, VPSLLD, VPSUBD)

TEXT ·doubleToInt(SB), NOSPLIT, $0-28
	SPLAT(shifterDouble, Y10)
	SPLAT(oneDouble, Y11)
	SPLAT(signDouble, Y12)
	TO_INT_LOOP(8, VROUNDPD, VADDPD, VSUBPD, VMINPD, VMAXPD, VCMPPD, VBLENDVPD, VPSLLQ, VPSUBQ)
