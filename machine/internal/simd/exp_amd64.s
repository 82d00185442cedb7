//go:build !purego

#include "textflag.h"
#include "macros_amd64.h"

// e^x = 2^k × 2^f, where k is the integer nearest to x log2(e). In fp64, f is
// off by under 2^-45 and evaluating the polynomial adds under 2^-50 to its own
// relative error of 2^-39.2. So the estimate is within 2^14 units in the last
// place of fp64 of e^x, and package floats is within one. Rounding is monotonic:
// if the estimate rounds to the same fp32 with twice that margin on either side,
// floats gives that too, subnormal or not.

CONST(log2e, 0x3FF71547652B82FE)
CONST(shifter, 0x4338000000000000) // 1.5 × 2^52: adding it leaves an integer in the low bits
CONST(margin, 0x8000)

CONST(magnitude, 0x7FFFFFFF7FFFFFFF)
CONST(infinity, 0x7F8000007F800000)
CONST(vanishing, 0xC2D00000C2D00000) // -104: from here down, e^x rounds to 0
CONST(firstTiny, 0xC2AEAC50C2AEAC50) // -87.33655: from here down, e^x is tiny
CONST(huge, 0x42B1000042B10000)      // 88.5: soon after this, e^x overflows

// REDUCE turns x into f, and leaves k in the exponent field of scale.
#define REDUCE(x, scale, t) \
	VMOVAPD     Y14, scale; \
	VFMADD231PD Y15, x, scale; \
	VSUBPD      Y14, scale, t; \
	VFMSUB213PD t, Y15, x; \
	VPSLLQ      $52, scale, scale

// HORNER takes in coefficient n, for f in Y0 and Y1 and sums in Y4 and Y5.
#define HORNER(n) \
	VBROADCASTSD ·expPolynomial+(8*n)(SB), Y6; \
	VFMADD213PD  Y6, Y0, Y4; \
	VFMADD213PD  Y6, Y1, Y5

// ROUND moves Y4 and Y5 by the margin and rounds them into the eight lanes of y.
#define ROUND(move, x, y) \
	move        Y13, Y4, y; \
	move        Y13, Y5, Y6; \
	VCVTPD2PSY  y, x; \
	VCVTPD2PSY  Y6, X6; \
	VINSERTF128 $1, X6, y, y

// Y7 marks the lanes that do not vanish and Y8 those that are not huge. Y9 is
// the OR of the finite sources and Y10 the least of them.
TEXT ·estimateExp(SB), NOSPLIT, $0-26
	MOVQ  dst+0(FP), DI
	MOVQ  src+8(FP), SI
	MOVQ  $224, AX
	VPXOR Y9, Y9, Y9
	VPXOR Y10, Y10, Y10
	SPLAT(infinity, Y11)
	SPLAT(magnitude, Y12)
	SPLAT(margin, Y13)
	SPLAT(shifter, Y14)
	SPLAT(log2e, Y15)

next:
	VMOVUPS  (SI)(AX*1), Y0
	VPAND    Y12, Y0, Y1
	VPCMPGTD Y1, Y11, Y1
	VPAND    Y0, Y1, Y1
	VPOR     Y1, Y9, Y9
	VPMAXUD  Y1, Y10, Y10 // the lower a negative number, the higher its bits
	SPLAT(huge, Y8)
	VCMPPS   LESS, Y8, Y0, Y8
	SPLAT(vanishing, Y7)
	VCMPPS   GREATER, Y7, Y0, Y7
	VPAND    Y7, Y0, Y0

	VEXTRACTF128 $1, Y0, X1
	VCVTPS2PD    X0, Y0
	VCVTPS2PD    X1, Y1
	REDUCE(Y0, Y2, Y4)
	REDUCE(Y1, Y3, Y5)
	VBROADCASTSD ·expPolynomial+64(SB), Y4
	VMOVAPD      Y4, Y5
	HORNER(7)
	HORNER(6)
	HORNER(5)
	HORNER(4)
	HORNER(3)
	HORNER(2)
	HORNER(1)
	HORNER(0)
	VPADDQ       Y2, Y4, Y4
	VPADDQ       Y3, Y5, Y5

	ROUND(VPSUBQ, X0, Y0)
	ROUND(VPADDQ, X1, Y1)
	VPCMPEQD  Y0, Y1, Y1
	VPAND     Y8, Y1, Y1
	VMOVMSKPS Y1, CX // the lanes that are sure
	SHLQ      $8, BX
	ORQ       CX, BX
	VPAND     Y7, Y0, Y0
	VMOVUPS   Y0, (DI)(AX*1)
	SUBQ      $32, AX
	JGE       next

	NOTQ     BX
	MOVQ     BX, hard+16(FP)
	VPTEST   Y12, Y9
	SETNE    inexact+24(FP)
	SPLAT(firstTiny, Y0)
	VPMAXUD  Y10, Y0, Y0
	VPCMPEQD Y10, Y0, Y0
	VPTEST   Y0, Y0
	SETNE    tiny+25(FP)
	LEAVE
