//go:build !purego

#include "textflag.h"
#include "macros_amd64.h"
#include "half_amd64.h"

// No result of fp16 sources overflows or underflows in fp32, and the conversion
// back raises OF, UF and NX in MXCSR as fp16 has them.
#define LOAD(mem, y) VCVTPH2PS mem, y
#define STORE(mem)   VCVTPS2PH $0, Y0, mem
#define BEGIN
#define END

CONST(safeLow, 0x3880000038800000)  // 2^-14
CONST(safeHigh, 0x477FE000477FE000) // 65504

#include "float_amd64.h"

TEXT ·addFP16(SB), NOSPLIT, $8-50
	FLOAT_LOOP(ADD, OF|NX)

TEXT ·subFP16(SB), NOSPLIT, $8-50
	FLOAT_LOOP(SUB, OF|NX)

TEXT ·mulFP16(SB), NOSPLIT, $8-50
	FLOAT_LOOP(MUL, OF|UF|NX)

TEXT ·divFP16(SB), NOSPLIT, $8-50
	FLOAT_LOOP(DIV, DZ|OF|UF|NX)

TEXT ·mulAddFP16(SB), NOSPLIT, $8-50
	FLOAT_LOOP(MUL_ADD, OF|UF|NX)

TEXT ·mulSubFP16(SB), NOSPLIT, $8-50
	FLOAT_LOOP(MUL_SUB, OF|UF|NX)

TEXT ·negMulAddFP16(SB), NOSPLIT, $8-50
	FLOAT_LOOP(NEG_MUL_ADD, OF|UF|NX)

TEXT ·negMulSubFP16(SB), NOSPLIT, $8-50
	FLOAT_LOOP(NEG_MUL_SUB, OF|UF|NX)

TEXT ·sqrtFP16(SB), NOSPLIT, $8-50
	FLOAT_LOOP(SQRT, NX)

TEXT ·recipFP16(SB), NOSPLIT, $8-50
	FLOAT_LOOP(RECIP, DZ|OF|UF|NX)

TEXT ·absFP16(SB), NOSPLIT, $8-50
	FLOAT_LOOP(ABS, 0)

TEXT ·maxFP16(SB), NOSPLIT, $8-50
	FLOAT_LOOP(MAX, 0)

TEXT ·minFP16(SB), NOSPLIT, $8-50
	FLOAT_LOOP(MIN, 0)

TEXT ·orderFP16(SB), NOSPLIT, $0-33
	ORDER_LOOP
