//go:build !purego

#include "textflag.h"
#include "macros_amd64.h"

// A panel of C, 4 rows of 16 elements, stays in Y0..Y7 while k runs.
//
//	DI, SI, DX  the panel of C, its rows of A, and its columns of B
//	R8, R9      the bytes in a row of B and C, and three times that
//	R10, R11    the bytes in a row of A, and three times that
//	CX          the steps that are left
//	Y8, Y9      row k of the strip of B

CONST(defaultNaN, 0x7FC000007FC00000)

#define EACH_VECTOR(DO) \
	DO(0(DI), Y0); DO(32(DI), Y1); \
	DO(0(DI)(R8*1), Y2); DO(32(DI)(R8*1), Y3); \
	DO(0(DI)(R8*2), Y4); DO(32(DI)(R8*2), Y5); \
	DO(0(DI)(R9*1), Y6); DO(32(DI)(R9*1), Y7)

#define LOAD(mem, y)  VMOVUPS mem, y
#define STORE(mem, y) VMOVUPS y, mem

// STORE_FLOATS replaces each NaN by the default one, which is in Y8.
#define STORE_FLOATS(mem, y) \
	VCMPPS    UNORDERED, y, y, Y9; \
	VBLENDVPS Y9, Y8, y, y; \
	VMOVUPS   y, mem

#define FLOAT_ROW(element, left, right) \
	VBROADCASTSS element, Y10; \
	VFMADD231PS  Y8, Y10, left; \
	VFMADD231PS  Y9, Y10, right

#define INTEGER_ROW(element, left, right) \
	VPBROADCASTD element, Y10; \
	VPMULLD      Y8, Y10, Y11; \
	VPMULLD      Y9, Y10, Y12; \
	VPADDD       Y11, left, left; \
	VPADDD       Y12, right, right

#define PANEL(ROW) \
	MOVQ  c_base+0(FP), DI; \
	MOVQ  a_base+24(FP), SI; \
	MOVQ  b_base+48(FP), DX; \
	MOVQ  n+72(FP), R8; \
	MOVQ  k+80(FP), CX; \
	SHLQ  $2, R8; \
	LEAQ  (R8)(R8*2), R9; \
	LEAQ  (CX*4), R10; \
	LEAQ  (R10)(R10*2), R11; \
	EACH_VECTOR(LOAD); \
	TESTQ CX, CX; \
	JZ    done; \
step: \
	VMOVUPS (DX), Y8; \
	VMOVUPS 32(DX), Y9; \
	ROW((SI), Y0, Y1); \
	ROW((SI)(R10*1), Y2, Y3); \
	ROW((SI)(R10*2), Y4, Y5); \
	ROW((SI)(R11*1), Y6, Y7); \
	ADDQ $4, SI; \
	ADDQ R8, DX; \
	DECQ CX; \
	JNZ  step; \
done:

TEXT ·floatPanelAVX2(SB), NOSPLIT, $0-88
	PANEL(FLOAT_ROW)
	SPLAT(defaultNaN, Y8)
	EACH_VECTOR(STORE_FLOATS)
	LEAVE

TEXT ·integerPanelAVX2(SB), NOSPLIT, $0-88
	PANEL(INTEGER_ROW)
	EACH_VECTOR(STORE)
	LEAVE
