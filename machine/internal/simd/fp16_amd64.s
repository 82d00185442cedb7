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

#include "float_amd64.h"

TEXT ·addFP16(SB), NOSPLIT, $8-50
	FLOAT_LOOP(ADD)

TEXT ·subFP16(SB), NOSPLIT, $8-50
	FLOAT_LOOP(SUB)

TEXT ·mulFP16(SB), NOSPLIT, $8-50
	FLOAT_LOOP(MUL)

TEXT ·divFP16(SB), NOSPLIT, $8-50
	FLOAT_LOOP(DIV)

TEXT ·mulAddFP16(SB), NOSPLIT, $8-50
	FLOAT_LOOP(MUL_ADD)

TEXT ·mulSubFP16(SB), NOSPLIT, $8-50
	FLOAT_LOOP(MUL_SUB)

TEXT ·negMulAddFP16(SB), NOSPLIT, $8-50
	FLOAT_LOOP(NEG_MUL_ADD)

TEXT ·negMulSubFP16(SB), NOSPLIT, $8-50
	FLOAT_LOOP(NEG_MUL_SUB)

TEXT ·sqrtFP16(SB), NOSPLIT, $8-50
	FLOAT_LOOP(SQRT)

TEXT ·recipFP16(SB), NOSPLIT, $8-50
	FLOAT_LOOP(RECIP)

TEXT ·absFP16(SB), NOSPLIT, $8-50
	FLOAT_LOOP(ABS)

TEXT ·maxFP16(SB), NOSPLIT, $8-50
	FLOAT_LOOP(MAX)

TEXT ·minFP16(SB), NOSPLIT, $8-50
	FLOAT_LOOP(MIN)

TEXT ·orderFP16(SB), NOSPLIT, $0-33
	ORDER_LOOP
