//go:build !purego

#include "textflag.h"
#include "macros_amd64.h"

// Loops that make lanes or move them. The macros come first so that go vet does
// not take their arguments for those of the function above them.

VECTOR(index16, 0x0003000200010000, 0x0007000600050004, 0x000B000A00090008, 0x000F000E000D000C)
VECTOR(index32, 0x0100000000, 0x0300000002, 0x0500000004, 0x0700000006)

CONST(low8, 0x00FF00FF00FF00FF)
CONST(low16, 0x0000FFFF0000FFFF)

// The bit of the mask that each lane tests, and for bytes the byte it is in.
CONST(bit8, 0x8040201008040201)
VECTOR(byte8, 0, 0x0101010101010101, 0x0202020202020202, 0x0303030303030303)
VECTOR(bit16, 0x0008000400020001, 0x0080004000200010, 0x0800040002000100, 0x8000400020001000)

// The shifts that bring the top bits of a mask to the signs of the lanes.
VECTOR(toSign32, 0x0600000007, 0x0400000005, 0x0200000003, 0x0000000001)
VECTOR(toSign64, 3, 2, 1, 0)

#define PUT(y, at) VMOVDQU y, (at)(DI)

// RAMP writes Y0 and steps it by Y1.
#define RAMP(add, at) PUT(Y0, at); add Y1, Y0, Y0

// EXTEND writes a register of lanes of size to from one of size from.
#define EXTEND(zeroExtend, signExtend, from, to) \
	MOVQ dst+0(FP), DI; \
	MOVQ src+8(FP), SI; \
	MOVQ $to, CX; \
	CMPB signed+16(FP), $0; \
	JNE  signs; \
zeros: \
	EXTEND_TWO(zeroExtend, 32*from/to); \
	JNE  zeros; \
	LEAVE; \
signs: \
	EXTEND_TWO(signExtend, 32*from/to); \
	JNE  signs; \
	LEAVE

#define EXTEND_TWO(ins, stride) \
	ins  (SI), Y0; \
	ins  (stride)(SI), Y1; \
	PUT(Y0, 0); \
	PUT(Y1, 32); \
	ADDQ $(2*stride), SI; \
	ADDQ $64, DI; \
	DECQ CX

// PACK and PACK64 make one vector of the low halves of the lanes of two. The
// instructions work within each 128 bits, so VPERMQ then sorts the quarters.
#define PACK(ins, at) \
	VPAND  (2*(at))(SI), Y15, Y0; \
	VPAND  (2*(at)+32)(SI), Y15, Y1; \
	ins    Y1, Y0, Y0; \
	VPERMQ $0xD8, Y0, Y0; \
	PUT(Y0, at)

#define PACK64(evens, at) \
	VMOVDQU (2*(at))(SI), Y0; \
	VSHUFPS $evens, (2*(at)+32)(SI), Y0, Y0; \
	VPERMQ  $0xD8, Y0, Y0; \
	PUT(Y0, at)

// INTERLEAVE8 and INTERLEAVE16 extend a and b, and put b in the upper halves.
#define INTERLEAVE(extend, shift, bits, at) \
	extend ((at)/2)(SI), Y0; \
	extend ((at)/2)(DX), Y1; \
	shift  $bits, Y1, Y1; \
	VPOR   Y1, Y0, Y0; \
	PUT(Y0, at)

#define INTERLEAVE8(bits, at)  INTERLEAVE(VPMOVZXBW, VPSLLW, bits, at)
#define INTERLEAVE16(bits, at) INTERLEAVE(VPMOVZXWD, VPSLLD, bits, at)

#define BLEND_ARGS \
	MOVQ dst+0(FP), DI; \
	MOVQ a+8(FP), SI; \
	MOVQ b+16(FP), DX; \
	MOVQ mask+24(FP), BX

// BLEND takes a where the sign in Y1 is set, and b elsewhere.
#define BLEND(ins, at) \
	VMOVDQU (at)(DX), Y0; \
	ins     Y1, (at)(SI), Y0, Y0; \
	PUT(Y0, at)

// BLEND8 and BLEND16 test the low bits of BX, and use them up.
#define BLEND8(bits, at) \
	VMOVD        BX, X1; \
	VPBROADCASTD X1, Y1; \
	VPSHUFB      byte8<>(SB), Y1, Y1; \
	VPAND        bits, Y1, Y1; \
	VPCMPEQB     bits, Y1, Y1; \
	BLEND(VPBLENDVB, at); \
	SHRQ         $32, BX

#define BLEND16(bits, at) \
	VMOVD        BX, X1; \
	VPBROADCASTW X1, Y1; \
	VPAND        bits, Y1, Y1; \
	VPCMPEQW     bits, Y1, Y1; \
	BLEND(VPBLENDVB, at); \
	SHRQ         $16, BX

// BLEND32 and BLEND64 count at down from the last vector, as the mask in Y1
// moves up through the signs.
#define BLEND32(last, at) BLEND(VBLENDVPS, last-(at)); VPSLLD $8, Y1, Y1
#define BLEND64(last, at) BLEND(VBLENDVPD, last-(at)); VPSLLQ $4, Y1, Y1

TEXT ·fill(SB), NOSPLIT, $0-24
	MOVQ         dst+0(FP), DI
	VPBROADCASTQ pattern+8(FP), Y0
	MOVQ         size+16(FP), CX

next:
	EACH8(PUT, Y0, 0)
	ADDQ $64, DI
	DECQ CX
	JNE  next
	LEAVE

TEXT ·ramp16(SB), NOSPLIT, $0-12
	MOVQ         dst+0(FP), DI
	VPBROADCASTW base+8(FP), Y0
	VPBROADCASTW stride+10(FP), Y1
	VPMULLW      index16<>(SB), Y1, Y2
	VPADDW       Y2, Y0, Y0
	VPSLLW       $4, Y1, Y1
	EACH16(RAMP, VPADDW, 0)
	LEAVE

TEXT ·ramp32(SB), NOSPLIT, $0-16
	MOVQ         dst+0(FP), DI
	VBROADCASTSS base+8(FP), Y0
	VBROADCASTSS stride+12(FP), Y1
	VPMULLD      index32<>(SB), Y1, Y2
	VPADDD       Y2, Y0, Y0
	VPSLLD       $3, Y1, Y1
	EACH32(RAMP, VPADDD, 0)
	LEAVE

TEXT ·ramp64(SB), NOSPLIT, $0-24
	MOVQ         dst+0(FP), DI
	VPBROADCASTQ base+8(FP), Y0
	VPBROADCASTQ stride+16(FP), Y1
	VPADDQ       Y1, Y0, Y2
	VPBLENDD     $0xCC, Y2, Y0, Y0 // lanes 1 and 3 gain a stride
	VPADDQ       Y1, Y1, Y1
	VPADDQ       Y1, Y0, Y2
	VPBLENDD     $0xF0, Y2, Y0, Y0 // lanes 2 and 3 gain two
	VPADDQ       Y1, Y1, Y1
	EACH64(RAMP, VPADDQ, 0)
	LEAVE

TEXT ·extend8to16(SB), NOSPLIT, $0-17
	EXTEND(VPMOVZXBW, VPMOVSXBW, 1, 2)

TEXT ·extend8to32(SB), NOSPLIT, $0-17
	EXTEND(VPMOVZXBD, VPMOVSXBD, 1, 4)

TEXT ·extend8to64(SB), NOSPLIT, $0-17
	EXTEND(VPMOVZXBQ, VPMOVSXBQ, 1, 8)

TEXT ·extend16to32(SB), NOSPLIT, $0-17
	EXTEND(VPMOVZXWD, VPMOVSXWD, 2, 4)

TEXT ·extend16to64(SB), NOSPLIT, $0-17
	EXTEND(VPMOVZXWQ, VPMOVSXWQ, 2, 8)

TEXT ·extend32to64(SB), NOSPLIT, $0-17
	EXTEND(VPMOVZXDQ, VPMOVSXDQ, 4, 8)

TEXT ·halve16(SB), NOSPLIT, $0-16
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	SPLAT(low8, Y15)
	EACH8(PACK, VPACKUSWB, 0)
	LEAVE

TEXT ·halve32(SB), NOSPLIT, $0-16
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	SPLAT(low16, Y15)
	EACH16(PACK, VPACKUSDW, 0)
	LEAVE

TEXT ·halve64(SB), NOSPLIT, $0-16
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	EACH32(PACK64, 0x88, 0)
	LEAVE

TEXT ·interleave8(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ a+8(FP), SI
	MOVQ b+16(FP), DX
	EACH16(INTERLEAVE8, 8, 0)
	LEAVE

TEXT ·interleave16(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ a+8(FP), SI
	MOVQ b+16(FP), DX
	EACH32(INTERLEAVE16, 16, 0)
	LEAVE

TEXT ·blend8(SB), NOSPLIT, $0-32
	BLEND_ARGS
	SPLAT(bit8, Y15)
	EACH8(BLEND8, Y15, 0)
	LEAVE

TEXT ·blend16(SB), NOSPLIT, $0-32
	BLEND_ARGS
	VMOVDQU bit16<>(SB), Y15
	EACH16(BLEND16, Y15, 0)
	LEAVE

TEXT ·blend32(SB), NOSPLIT, $0-32
	BLEND_ARGS
	VMOVQ        BX, X2
	VPBROADCASTD X2, Y1
	VPSLLVD      toSign32<>(SB), Y1, Y1
	EACH16(BLEND32, 96, 0)
	VPSRLQ       $32, X2, X2
	VPBROADCASTD X2, Y1
	VPSLLVD      toSign32<>(SB), Y1, Y1
	EACH16(BLEND32, 224, 0)
	LEAVE

TEXT ·blend64(SB), NOSPLIT, $0-32
	BLEND_ARGS
	VMOVQ        BX, X1
	VPBROADCASTQ X1, Y1
	VPSLLVQ      toSign64<>(SB), Y1, Y1
	EACH64(BLEND64, 480, 0)
	LEAVE
