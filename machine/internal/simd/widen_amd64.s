//go:build !purego

#include "textflag.h"
#include "macros_amd64.h"

// The exact steps of a conversion, and integer division, which is exact in fp64.

CONST(belowSign8, 0x3F803F803F803F80) // where the magnitude of an e4m3 goes in an fp16
CONST(sign16, 0x8000800080008000)
CONST(e4m3Scale, 0x4380000043800000)  // 256: the bias of fp16 is 8 more than that of e4m3
CONST(shifter, 0x4338000000000000)    // 1.5 × 2^52: an integer added to it lies in the low bits
CONST(above51, 0xFFF8000000000000)

#define ARGS MOVQ dst+0(FP), DI; MOVQ src+8(FP), SI; VPXOR Y15, Y15, Y15

// A step leaves in Y0 the fp32 lanes that go to offset at. Y15 gathers the NaNs.
#define WIDEN(STEP, at) \
	STEP(at); \
	VMOVUPS Y0, (at)(DI); \
	VCMPPS  UNORDERED, Y0, Y0, Y1; \
	VPOR    Y1, Y15, Y15

#define FP16(at) VCVTPH2PS ((at)/2)(SI), Y0
#define BF16(at) VPMOVZXWD ((at)/2)(SI), Y0; VPSLLD $16, Y0, Y0

// An e5m2 is the top byte of an fp16.
#define E5M2(at) VPMOVZXBW ((at)/4)(SI), X0; VPSLLW $8, X0, X0; VCVTPH2PS X0, Y0

// An e4m3 is read as an fp16 whose top exponent bit is 0, and then scaled. Its
// one NaN is given all the bits of an fp16 NaN.
#define E4M3(at) \
	VPMOVSXBW ((at)/4)(SI), X0; \
	VPSLLW    $7, X0, X0; \
	VPAND     X12, X0, X1; \
	VPAND     X13, X0, X0; \
	VPCMPEQW  X12, X1, X2; \
	VPOR      X1, X0, X0; \
	VPOR      X2, X0, X0; \
	VCVTPH2PS X0, Y0; \
	VMULPS    Y14, Y0, Y0

#define SINGLE_TO_DOUBLE(nans, at) \
	VCVTPS2PD ((at)/2)(SI), Y0; \
	VMOVUPS   Y0, (at)(DI); \
	VCMPPD    UNORDERED, Y0, Y0, Y1; \
	VPOR      Y1, nans, nans

#define INT_TO_SINGLE(y, at) VCVTDQ2PS (at)(SI), y; VMOVUPS y, (at)(DI)

// TO_DOUBLE and TO_INT take the shifter in Y14, and integers within ±2^51.
#define TO_DOUBLE(from, y) VPADDQ from, Y14, y; VSUBPD Y14, y, y
#define TO_INT(y)          VADDPD Y14, y, y; VPSUBQ Y14, y, y

#define INT_TO_DOUBLE(offset, at) \
	VPADDQ  (at)(SI), offset, Y1; \
	VPOR    Y1, Y15, Y15; \
	TO_DOUBLE((at)(SI), Y0); \
	VMOVUPS Y0, (at)(DI)

// The quotient of two 33-bit integers is too far from the next integer for the
// rounding of fp64 to reach it, so cutting it off is exact. A divisor of 0 is
// replaced by 1, and Y3 marks its lane.
#define DIVIDE(FINISH, at) \
	VPCMPEQQ (at)(DX), Y15, Y3; \
	VMOVDQU  (at)(DX), Y1; \
	VPSUBQ   Y3, Y1, Y1; \
	TO_DOUBLE(Y1, Y1); \
	TO_DOUBLE((at)(SI), Y0); \
	VDIVPD   Y1, Y0, Y2; \
	VROUNDPD $0x0B, Y2, Y2; \
	FINISH; \
	VMOVDQU  Y0, (at)(DI)

#define QUOTIENT  TO_INT(Y2); VPOR Y3, Y2, Y0
#define REMAINDER VPANDN Y2, Y3, Y2; VFNMADD231PD Y2, Y1, Y0; TO_INT(Y0)

#define DIVIDE_LOOP(FINISH) \
	MOVQ  dst+0(FP), DI; \
	MOVQ  a+8(FP), SI; \
	MOVQ  b+16(FP), DX; \
	VPXOR Y15, Y15, Y15; \
	SPLAT(shifter, Y14); \
	EACH64(DIVIDE, FINISH, 0); \
	LEAVE

TEXT ·widenFP16(SB), NOSPLIT, $0-17
	ARGS
	EACH32(WIDEN, FP16, 0)
	VPTEST Y15, Y15
	SETEQ  ok+16(FP)
	LEAVE

TEXT ·widenBF16(SB), NOSPLIT, $0-17
	ARGS
	EACH32(WIDEN, BF16, 0)
	VPTEST Y15, Y15
	SETEQ  ok+16(FP)
	LEAVE

TEXT ·widenE5M2(SB), NOSPLIT, $0-17
	ARGS
	EACH32(WIDEN, E5M2, 0)
	VPTEST Y15, Y15
	SETEQ  ok+16(FP)
	LEAVE

TEXT ·widenE4M3(SB), NOSPLIT, $0-17
	ARGS
	SPLAT(belowSign8, Y12)
	SPLAT(sign16, Y13)
	SPLAT(e4m3Scale, Y14)
	EACH32(WIDEN, E4M3, 0)
	VPTEST Y15, Y15
	SETEQ  ok+16(FP)
	LEAVE

TEXT ·singleToDouble(SB), NOSPLIT, $0-17
	ARGS
	EACH64(SINGLE_TO_DOUBLE, Y15, 0)
	VPTEST Y15, Y15
	SETEQ  ok+16(FP)
	LEAVE

TEXT ·intToSingle(SB), NOSPLIT, $0-16
	ARGS
	EACH32(INT_TO_SINGLE, Y0, 0)
	LEAVE

TEXT ·intToDouble(SB), NOSPLIT, $0-25
	ARGS
	SPLAT(shifter, Y14)
	VPBROADCASTQ offset+16(FP), Y13
	EACH64(INT_TO_DOUBLE, Y13, 0)
	SPLAT(above51, Y0)
	VPTEST       Y0, Y15
	SETEQ        ok+24(FP)
	LEAVE

TEXT ·quotient64(SB), NOSPLIT, $0-32
	DIVIDE_LOOP(QUOTIENT)

TEXT ·remainder64(SB), NOSPLIT, $0-32
	DIVIDE_LOOP(REMAINDER)
