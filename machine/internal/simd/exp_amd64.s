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

// Past these e^x rounds to 0 and to infinity, so sources are clamped to them.
CONST(lowest, 0xC2D00000C2D00000)  // -104
CONST(highest, 0x42B2000042B20000) // 89

// The flags depend only on the largest finite source of each sign. Adding wrap
// to the bits of x carries infinities and NaNs round to the bottom of the other
// sign's range. The signed maximum, Y14, is then that of the positive sources
// and the unsigned maximum, Y15, that of the negative. These include wrap:
CONST(wrap, 0x0080000000800000)       // also +0
CONST(lastFinite, 0x4331721743317217) // 88.72283: above it, e^x overflows
CONST(minusZero, 0x8080000080800000)
CONST(lastNormal, 0xC32EAC4FC32EAC4F) // -87.33654: below it, e^x is tiny

#define RAISE_IF_ABOVE(max, y, limit, flag) \
	SPLAT(limit, Y0); \
	max   y, Y0, Y1; \
	VPXOR Y0, Y1, Y1; \
	RAISE_IF_ANY(Y1, flag)

// To hide the latency of the polynomial, four vectors of fp64 go side by side.
// Each has registers for f, for k and for the sum. Y12 and Y13 are temporaries.
#define FOUR(STEP) \
	STEP(Y0, Y4, Y8); \
	STEP(Y1, Y5, Y9); \
	STEP(Y2, Y6, Y10); \
	STEP(Y3, Y7, Y11)

// WIDEN reads eight sources into two vectors. A NaN passes the clamps.
#define WIDEN(at, xLow, low, xHigh, high) \
	VMOVUPS      at(SI)(AX*1), low; \
	SPLAT(wrap, Y12); \
	VPADDD       low, Y12, Y12; \
	VPMAXSD      Y12, Y14, Y14; \
	VPMAXUD      Y12, Y15, Y15; \
	SPLAT(lowest, Y12); \
	VMAXPS       low, Y12, low; \
	SPLAT(highest, Y12); \
	VMINPS       low, Y12, low; \
	VEXTRACTF128 $1, low, xHigh; \
	VCVTPS2PD    xLow, low; \
	VCVTPS2PD    xHigh, high

// REDUCE turns x into f. It takes log2e in Y12 and shifter in Y13.
#define REDUCE(x, k, t) \
	VMOVAPD     Y13, k; \
	VFMADD231PD Y12, x, k; \
	VSUBPD      Y13, k, t; \
	VFMSUB213PD t, Y12, x

#define COEFFICIENT(n)     VBROADCASTSD ·expPolynomial+(8*n)(SB), Y12
#define START(f, k, sum)   VMOVAPD Y12, sum
#define HORNER(f, k, sum)  VFMADD213PD Y12, f, sum
#define SCALE(f, k, sum)   VPSLLQ $52, k, k; VPADDQ k, sum, sum

// ROUND moves two sums by the margin in Y12 and rounds them into y.
#define ROUND(move, low, high, x, y) \
	move        Y12, low, y; \
	move        Y12, high, Y2; \
	VCVTPD2PSY  y, x; \
	VCVTPD2PSY  Y2, X2; \
	VINSERTF128 $1, X2, y, y

// SETTLE writes eight results, and shifts into BX which of them are sure.
#define SETTLE(at, low, high) \
	ROUND(VPSUBQ, low, high, X0, Y0); \
	ROUND(VPADDQ, low, high, X1, Y1); \
	VMOVUPS   Y0, at(DI)(AX*1); \
	VCMPPS    EQUAL, Y0, Y1, Y1; \
	VMOVMSKPS Y1, CX; \
	SHLQ      $8, BX; \
	ORQ       CX, BX

TEXT ·estimateExp(SB), NOSPLIT, $0-25
	MOVQ  dst+0(FP), DI
	MOVQ  src+8(FP), SI
	MOVQ  $192, AX
	VPXOR Y14, Y14, Y14
	VPXOR Y15, Y15, Y15

next:
	WIDEN(0, X0, Y0, X1, Y1)
	WIDEN(32, X2, Y2, X3, Y3)
	SPLAT(log2e, Y12)
	SPLAT(shifter, Y13)
	FOUR(REDUCE)
	COEFFICIENT(8); FOUR(START)
	COEFFICIENT(7); FOUR(HORNER)
	COEFFICIENT(6); FOUR(HORNER)
	COEFFICIENT(5); FOUR(HORNER)
	COEFFICIENT(4); FOUR(HORNER)
	COEFFICIENT(3); FOUR(HORNER)
	COEFFICIENT(2); FOUR(HORNER)
	COEFFICIENT(1); FOUR(HORNER)
	COEFFICIENT(0); FOUR(HORNER)
	FOUR(SCALE)
	SPLAT(margin, Y12)
	SETTLE(32, Y10, Y11)
	SETTLE(0, Y8, Y9)
	SUBQ $64, AX
	JGE  next

	NOTQ BX
	MOVQ BX, hard+16(FP)
	XORL AX, AX
	RAISE_IF_ABOVE(VPMAXSD, Y14, wrap, NX)
	RAISE_IF_ABOVE(VPMAXSD, Y14, lastFinite, OF)
	RAISE_IF_ABOVE(VPMAXUD, Y15, minusZero, NX)
	RAISE_IF_ABOVE(VPMAXUD, Y15, lastNormal, UF)
	MOVB AX, raised+24(FP)
	LEAVE
