//go:build !purego

#include "textflag.h"
#include "macros_amd64.h"
#include "half_amd64.h"

// bf16 is the top half of fp32, so it shares its range, and fp32 may overflow
// or underflow first. For the unfused operations bf16 then does so too, and the
// second rounding stays harmless among the subnormals: a sum is exact there, a
// product is exact unless it is below half the least bf16, and a quotient is
// over 2^-143 from any halfway point that it does not hit. The fused operations
// need their product exact, so they decline when fp32 raises OF or UF.

CONST(safeLow, 0x0080000100800001)
CONST(safeHigh, 0x7F7F00007F7F0000)
CONST(belowHalf, 0x00007FFF00007FFF)
CONST(lastFinite, 0x7F7F7FFF7F7F7FFF) // the largest magnitude that rounds to a finite bf16
CONST(lastTiny, 0x007FBFFF007FBFFF)   // the largest that 8 bits round to less than 2^-126

#define LOAD(mem, y) VPMOVZXWD mem, y; VPSLLD $16, y, y

// The second rounding is done in integers, so its flags are kept in software:
// Y6 and Y7 are the largest and the smallest magnitude that was inexact.
#define BEGIN \
	VPXOR    Y6, Y6, Y6; \
	VPCMPEQD Y7, Y7, Y7; \
	VPXOR    Y8, Y8, Y8; \
	SPLAT(belowHalf, Y9)

#define STORE(mem) \
	VPSLLD       $16, Y0, Y1; \
	VPCMPEQD     Y8, Y1, Y1; /* exact */ \
	VPANDN       Y0, Y15, Y2; /* the magnitude */ \
	VPANDN       Y2, Y1, Y3; \
	VPMAXUD      Y3, Y6, Y6; \
	VPOR         Y2, Y1, Y3; \
	VPMINUD      Y3, Y7, Y7; \
	VPSLLD       $15, Y0, Y1; \
	VPSRLD       $31, Y1, Y1; /* odd, so a tie goes up */ \
	VPADDD       Y9, Y0, Y0; \
	VPADDD       Y1, Y0, Y0; \
	VPSRLD       $16, Y0, Y0; \
	VEXTRACTI128 $1, Y0, X1; \
	VPACKUSDW    X1, X0, X0; \
	VMOVDQU      X0, mem

#define END \
	RAISE_IF_ANY(Y6, NX); \
	SPLAT(lastFinite, Y0); \
	VPCMPGTD Y0, Y6, Y0; \
	RAISE_IF_ANY(Y0, OF); \
	SPLAT(lastTiny, Y0); \
	VPMINUD  Y7, Y0, Y0; \
	VPCMPEQD Y7, Y0, Y0; \
	RAISE_IF_ANY(Y0, UF)

#include "float_amd64.h"

TEXT ·addBF16(SB), NOSPLIT, $8-50
	FLOAT_LOOP(ADD, OF|NX)

TEXT ·subBF16(SB), NOSPLIT, $8-50
	FLOAT_LOOP(SUB, OF|NX)

TEXT ·mulBF16(SB), NOSPLIT, $8-50
	FLOAT_LOOP(MUL, OF|UF|NX)

TEXT ·divBF16(SB), NOSPLIT, $8-50
	FLOAT_LOOP(DIV, DZ|OF|UF|NX)

TEXT ·mulAddBF16(SB), NOSPLIT, $8-50
	FLOAT_LOOP_UNLESS(MUL_ADD, OF|UF|NX, OF|UF)

TEXT ·mulSubBF16(SB), NOSPLIT, $8-50
	FLOAT_LOOP_UNLESS(MUL_SUB, OF|UF|NX, OF|UF)

TEXT ·negMulAddBF16(SB), NOSPLIT, $8-50
	FLOAT_LOOP_UNLESS(NEG_MUL_ADD, OF|UF|NX, OF|UF)

TEXT ·negMulSubBF16(SB), NOSPLIT, $8-50
	FLOAT_LOOP_UNLESS(NEG_MUL_SUB, OF|UF|NX, OF|UF)

TEXT ·sqrtBF16(SB), NOSPLIT, $8-50
	FLOAT_LOOP(SQRT, NX)

TEXT ·recipBF16(SB), NOSPLIT, $8-50
	FLOAT_LOOP(RECIP, DZ|OF|UF|NX)

TEXT ·absBF16(SB), NOSPLIT, $8-50
	FLOAT_LOOP(ABS, 0)

TEXT ·maxBF16(SB), NOSPLIT, $8-50
	FLOAT_LOOP(MAX, 0)

TEXT ·minBF16(SB), NOSPLIT, $8-50
	FLOAT_LOOP(MIN, 0)

TEXT ·orderBF16(SB), NOSPLIT, $0-33
	ORDER_LOOP
