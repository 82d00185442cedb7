// fp16 and bf16 work in fp32 and round a second time.
//
// For +, -, *, / and square root that is harmless, because fp32 has at least
// 2p+2 bits where they have p: the first rounding cannot carry a result onto a
// point halfway between two of their values. It holds for tininess too, which
// is the same rounding with no bound on the exponent. What is inexact in fp32
// is inexact in them, so its NX stands.
//
// A fused sum can come that near. Its product is exact in fp32 (range apart),
// so the sum is rounded to odd, which the second rounding cannot mistake.

#include "single_amd64.h"

#define STRIDE 16
#define FMADD  VMULPS Y1, Y0, Y0; ADD_TO_ODD
#define FMSUB  VPXOR Y15, Y2, Y2; FMADD

// ADD_TO_ODD sets Y0 to Y0 + Y2, rounded to odd. It finds the error of the
// nearest sum by Knuth's two-sum; if there is one, it steps to the neighbour
// toward zero and sets the last bit. An infinite sum has a NaN for its error,
// and is left alone.
#define ADD_TO_ODD \
	VADDPS Y2, Y0, Y1; /* the nearest sum */ \
	VSUBPS Y0, Y1, Y3; \
	VSUBPS Y3, Y1, Y4; \
	VSUBPS Y3, Y2, Y3; \
	VSUBPS Y4, Y0, Y4; \
	VADDPS Y4, Y3, Y3; /* its error */ \
	VPXOR  Y4, Y4, Y4; \
	VCMPPS DIFFERENT, Y4, Y3, Y4; \
	VPSRLD $31, Y4, Y4; /* 1 if it is inexact */ \
	VPXOR  Y1, Y3, Y3; \
	VPSRLD $31, Y3, Y3; \
	VPAND  Y4, Y3, Y3; /* 1 if it was rounded away from zero */ \
	VPSUBD Y3, Y1, Y0; \
	VPOR   Y4, Y0, Y0
