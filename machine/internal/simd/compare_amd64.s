//go:build !purego

#include "textflag.h"
#include "macros_amd64.h"

// Comparing integers. The vectors go from the last down, so that each shifts
// its bits in at the bottom.

// BITSn moves a bit for each n-bit lane of Y0 to CX.
#define BITS8  VPMOVMSKB Y0, CX
#define BITS16 VEXTRACTI128 $1, Y0, X1; VPACKSSWB X1, X0, X0; VPMOVMSKB X0, CX
#define BITS32 VMOVMSKPS Y0, CX
#define BITS64 VMOVMSKPD Y0, CX

// COMPARE flips the bits of bias in each 8 bytes of both sources, then compares
// b with a.
#define COMPARE(ins, BITS, size) \
	MOVQ         a+0(FP), SI; \
	MOVQ         b+8(FP), DX; \
	VPBROADCASTQ bias+16(FP), Y15; \
	MOVQ         $(64*size-32), AX; \
next: \
	VPXOR        (SI)(AX*1), Y15, Y0; \
	VPXOR        (DX)(AX*1), Y15, Y1; \
	ins          Y0, Y1, Y0; \
	BITS; \
	SHLQ         $(32/size), BX; \
	ORQ          CX, BX; \
	SUBQ         $32, AX; \
	JGE          next; \
	MOVQ         BX, bits+24(FP); \
	LEAVE

TEXT ·equal8(SB), NOSPLIT, $0-32
	COMPARE(VPCMPEQB, BITS8, 1)

TEXT ·equal16(SB), NOSPLIT, $0-32
	COMPARE(VPCMPEQW, BITS16, 2)

TEXT ·equal32(SB), NOSPLIT, $0-32
	COMPARE(VPCMPEQD, BITS32, 4)

TEXT ·equal64(SB), NOSPLIT, $0-32
	COMPARE(VPCMPEQQ, BITS64, 8)

TEXT ·less8(SB), NOSPLIT, $0-32
	COMPARE(VPCMPGTB, BITS8, 1)

TEXT ·less16(SB), NOSPLIT, $0-32
	COMPARE(VPCMPGTW, BITS16, 2)

TEXT ·less32(SB), NOSPLIT, $0-32
	COMPARE(VPCMPGTD, BITS32, 4)

TEXT ·less64(SB), NOSPLIT, $0-32
	COMPARE(VPCMPGTQ, BITS64, 8)
