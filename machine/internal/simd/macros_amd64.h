// Macros for all the assembly. Registers, unless a loop says otherwise:
//
//	DI          dst
//	SI, DX, CX  the sources a, b and c
//	AX          the offset of the vector in hand
//	BX          a bit for each lane
//
// Operands stand in Go's order, the reverse of Intel's: VSUBPS Y1, Y0, Y2 is
// Y2 = Y0 - Y1, and VPCMPGTD Y1, Y0, Y2 is Y2 = Y0 > Y1.

// CONST defines 8 bytes, which SPLAT copies all over a vector.
#define CONST(name, v) \
	DATA  name<>(SB)/8, $v; \
	GLOBL name<>(SB), RODATA|NOPTR, $8

#define SPLAT(name, y) VPBROADCASTQ name<>(SB), y

// VECTOR defines 32 bytes, lowest first.
#define VECTOR(name, v0, v1, v2, v3) \
	DATA  name<>+0(SB)/8, $v0; \
	DATA  name<>+8(SB)/8, $v1; \
	DATA  name<>+16(SB)/8, $v2; \
	DATA  name<>+24(SB)/8, $v3; \
	GLOBL name<>(SB), RODATA|NOPTR, $32

// EACHn unrolls STEP(arg, offset) over the vectors of a register whose lanes
// have n bits, which starts at offset at.
#define EACH8(STEP, arg, at)  STEP(arg, at); STEP(arg, at+32)
#define EACH16(STEP, arg, at) EACH8(STEP, arg, at); EACH8(STEP, arg, at+64)
#define EACH32(STEP, arg, at) EACH16(STEP, arg, at); EACH16(STEP, arg, at+128)
#define EACH64(STEP, arg, at) EACH32(STEP, arg, at); EACH32(STEP, arg, at+256)

// Predicates of VCMPPS and VCMPPD. None signals on a quiet NaN.
#define EQUAL     $0x00
#define UNORDERED $0x03
#define UNEQUAL   $0x04 // true for a NaN
#define DIFFERENT $0x0C // false for a NaN
#define LESS      $0x11
#define GREATER   $0x1E

// The bits of floats.Flags. MXCSR has these four one place higher. Invalid is
// never needed: it comes with a NaN, and NaNs are left to package floats.
#define DZ 0x02
#define OF 0x04
#define UF 0x08
#define NX 0x10

// RAISE_IF_ANY sets flag in AX if y has a bit set. It overwrites BX.
#define RAISE_IF_ANY(y, flag) \
	MOVL    AX, BX; \
	ORL     $flag, BX; \
	VPTEST  y, y; \
	CMOVLNE BX, AX

// LEAVE spares the SSE code that Go compiles the cost of dirty upper halves.
#define LEAVE VZEROUPPER; RET
