//go:build !purego

#include "textflag.h"
#include "macros_amd64.h"

// Loops that fold the lanes of a register into one value.

// FOLD_HALVES folds the quadwords of y into its first, with OP(from, into).
#define FOLD_HALVES(OP, y) \
	VPERMQ  $0x4E, y, Y2; \
	OP(Y2, y); \
	VPSHUFD $0x4E, y, Y2; \
	OP(Y2, y)

#define ADD64(from, y) VPADDQ from, y, y
#define MIN32(from, y) VPMINSD from, y, y
#define MAX32(from, y) VPMAXSD from, y, y
#define MIN64(from, y) VPCMPGTQ from, y, Y3; VBLENDVPD Y3, from, y, y
#define MAX64(from, y) VPCMPGTQ y, from, Y3; VBLENDVPD Y3, from, y, y

// SUM32 adds pairs of lanes as quadwords into Y0, and their high lanes into Y1.
#define SUM32(bias, at) \
	VPXOR  (at)(SI), bias, Y2; \
	VPADDQ Y2, Y0, Y0; \
	VPSRLQ $32, Y2, Y2; \
	VPADDQ Y2, Y1, Y1

#define SUM64(y, at) ADD64((at)(SI), y)

// The least lanes so far are in Y0, and the most in Y1.
#define EXTREMES32(bias, at) VPXOR (at)(SI), bias, Y2; MIN32(Y2, Y0); MAX32(Y2, Y1)
#define EXTREMES64(bias, at) VPXOR (at)(SI), bias, Y2; MIN64(Y2, Y0); MAX64(Y2, Y1)

TEXT ·sum32(SB), NOSPLIT, $0-24
	MOVQ         src+0(FP), SI
	VPBROADCASTQ bias+8(FP), Y15
	VPXOR        Y0, Y0, Y0
	VPXOR        Y1, Y1, Y1
	EACH32(SUM32, Y15, 0)

	// Y0 counts each high lane 2^32 times, where once is due.
	VPADDQ Y1, Y0, Y0
	VPSLLQ $32, Y1, Y1
	VPSUBQ Y1, Y0, Y0
	FOLD_HALVES(ADD64, Y0)
	VMOVQ  X0, total+16(FP)
	LEAVE

TEXT ·sum64(SB), NOSPLIT, $0-16
	MOVQ  src+0(FP), SI
	VPXOR Y0, Y0, Y0
	VPXOR Y1, Y1, Y1
	EACH32(SUM64, Y0, 0)
	EACH32(SUM64, Y1, 256)
	ADD64(Y1, Y0)
	FOLD_HALVES(ADD64, Y0)
	VMOVQ X0, total+8(FP)
	LEAVE

TEXT ·extremes32(SB), NOSPLIT, $0-24
	MOVQ         src+0(FP), SI
	VPBROADCASTQ bias+8(FP), Y15
	VPXOR        (SI), Y15, Y0
	VMOVDQA      Y0, Y1
	EACH32(EXTREMES32, Y15, 0)
	FOLD_HALVES(MIN32, Y0)
	FOLD_HALVES(MAX32, Y1)
	VPSRLQ       $32, Y0, Y2
	MIN32(Y2, Y0)
	VPSRLQ       $32, Y1, Y2
	MAX32(Y2, Y1)
	VMOVSS       X0, least+16(FP)
	VMOVSS       X1, most+20(FP)
	LEAVE

TEXT ·extremes64(SB), NOSPLIT, $0-32
	MOVQ         src+0(FP), SI
	VPBROADCASTQ bias+8(FP), Y15
	VPXOR        (SI), Y15, Y0
	VMOVDQA      Y0, Y1
	EACH64(EXTREMES64, Y15, 0)
	FOLD_HALVES(MIN64, Y0)
	FOLD_HALVES(MAX64, Y1)
	VMOVQ        X0, least+16(FP)
	VMOVQ        X1, most+24(FP)
	LEAVE
