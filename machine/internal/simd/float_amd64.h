// The float loops, for any format. The file of a format defines:
//
//	LANES, STRIDE  the lanes in a vector, and the bytes they take in memory
//	LOAD(mem, y)   read a vector, widened to the working format
//	STORE(mem)     round Y0 to the format and write it; Y1 to Y5 are free
//	BEGIN, END     start any flags kept in software, and OR them into AX
//	ADDP, ...      the instructions of the working format
//	FMADD, FMSUB   Y0 = Y0*Y1 ± Y2, fused
//	one, sign      constants of the working format, as is infinity
//	safeLow        a magnitude from which up nothing has underflowed
//	safeHigh       and one from which down nothing has overflowed
//	laneBits       a vector with bit i in each doubleword of lane i
//
// An operation reads its sources with GET and leaves its result in Y0.
//
//	Y0 to Y5  temporaries
//	Y6 to Y9  the format's own
//	Y10, Y11  the largest and the smallest magnitude of a result
//	Y12       all ones in the lanes that are on
//	Y13       laneBits
//	Y14       one
//	Y15       sign

#define GET_TWO(GET, at)   GET(SI, at, Y0); GET(DX, at, Y1)
#define GET_THREE(GET, at) GET_TWO(GET, at); GET(CX, at, Y2)

#define ADD(GET, at)         GET_TWO(GET, at); ADDP Y1, Y0, Y0
#define SUB(GET, at)         GET_TWO(GET, at); SUBP Y1, Y0, Y0
#define MUL(GET, at)         GET_TWO(GET, at); MULP Y1, Y0, Y0
#define DIV(GET, at)         GET_TWO(GET, at); DIVP Y1, Y0, Y0
#define MUL_ADD(GET, at)     GET_THREE(GET, at); FMADD
#define MUL_SUB(GET, at)     GET_THREE(GET, at); FMSUB
#define NEG_MUL_ADD(GET, at) MUL_ADD(GET, at); VPXOR Y15, Y0, Y0
#define NEG_MUL_SUB(GET, at) MUL_SUB(GET, at); VPXOR Y15, Y0, Y0
#define SQRT(GET, at)        GET(SI, at, Y0); SQRTP Y0, Y0
#define RECIP(GET, at)       GET(SI, at, Y0); DIVP Y0, Y14, Y0
#define ABS(GET, at)         GET(SI, at, Y0); VPANDN Y0, Y15, Y0
#define MAX(GET, at)         GET_TWO(GET, at); EXTREME(MAXP, VPAND)
#define MIN(GET, at)         GET_TWO(GET, at); EXTREME(MINP, VPOR)

// MAXP and MINP give one fixed source for two zeros, so both orders are taken
// and their signs merged. A NaN in either source makes the result a NaN.
#define EXTREME(ins, merge) \
	CMPP  UNORDERED, Y1, Y0, Y2; \
	ins   Y0, Y1, Y3; \
	ins   Y1, Y0, Y0; \
	merge Y3, Y0, Y0; \
	VPOR  Y2, Y0, Y0

// GET_ON gives 1 to the lanes that are off: no operation raises a flag on that.
#define GET_ALL(p, at, y) LOAD((at)(p)(AX*1), y)
#define GET_ON(p, at, y)  GET_ALL(p, at, y); BLENDP Y12, y, Y14, y

// Magnitudes are in the order of their bits, with the NaNs on top.
#define NOTE_RANGE VPANDN Y0, Y15, Y1; VPMAXSD Y1, Y10, Y10; VPMINSD Y1, Y11, Y11

#define PUT(at) STORE((at)(DI)(AX*1))

// ALL_LANES and MASKED_LANES each make one pass over the register.
#define ALL_LANES(OP) \
all: \
	OP(GET_ALL, 0*STRIDE); NOTE_RANGE; PUT(0*STRIDE); \
	OP(GET_ALL, 1*STRIDE); NOTE_RANGE; PUT(1*STRIDE); \
	OP(GET_ALL, 2*STRIDE); NOTE_RANGE; PUT(2*STRIDE); \
	OP(GET_ALL, 3*STRIDE); NOTE_RANGE; PUT(3*STRIDE); \
	ADDQ $(4*STRIDE), AX; \
	CMPQ AX, $(64/LANES*STRIDE); \
	JB   all

#define MASKED_LANES(OP) \
	VMOVDQU      laneBits<>(SB), Y13; \
some: \
	VMOVD        BX, X12; \
	VPBROADCASTD X12, Y12; \
	VPAND        Y13, Y12, Y12; \
	VPCMPEQD     Y13, Y12, Y12; \
	OP(GET_ON, 0); \
	NOTE_RANGE; \
	VPAND        Y12, Y0, Y0; \
	PUT(0); \
	SHRQ         $LANES, BX; \
	ADDQ         $STRIDE, AX; \
	CMPQ         AX, $(64/LANES*STRIDE); \
	JB           some

// BEYOND tests for a lane where x > y, judged by its top doubleword.
#define BEYOND(x, y) VPCMPGTD y, x, Y0; MOVMSKP Y0, BX; TESTL BX, BX

// FLOAT_LOOP_UNLESS is the body of a FloatLoop, with a frame of 8 bytes. The hardware
// can raise the flags in can, and the loop declines on those in fatal or a NaN.
// R8 holds the flags that matter: those that are not known, and the fatal ones.
//
// Reading MXCSR costs more than the arithmetic. So it is left alone if NX does
// not matter and the results are too far from the ends of the range to have
// raised anything else.
//
// Clearing MXCSR costs more still, but its flags are sticky and other code on
// the thread sets them too. So only if it shows a flag that matters is that
// cleared and the loop run again; R9 is all ones on the first pass and 0 on the
// second. Go neither reads the flags nor changes the control bits, and it does
// not preempt assembly.
#define FLOAT_LOOP_UNLESS(OP, can, fatal) \
	MOVQ     dst+0(FP), DI; \
	MOVQ     a+8(FP), SI; \
	MOVQ     b+16(FP), DX; \
	MOVQ     c+24(FP), CX; \
	MOVBLZX  known+40(FP), R8; \
	NOTL     R8; \
	ANDL     $(can), R8; \
	ORL      $(fatal), R8; \
	MOVL     $-1, R9; \
	SPLAT(one, Y14); \
	SPLAT(sign, Y15); \
pass: \
	BEGIN; \
	VPXOR    Y10, Y10, Y10; \
	VMOVDQA  Y14, Y11; \
	XORL     AX, AX; \
	MOVQ     mask+32(FP), BX; \
	CMPQ     BX, $-1; \
	JNE      masked; \
	ALL_LANES(OP); \
range: \
	XORL     AX, AX; \
	TESTL    $(NX|fatal), R8; \
	JNE      status; \
	SPLAT(safeHigh, Y1); \
	BEYOND(Y10, Y1); \
	JNE      status; \
	TESTL    $UF, R8; \
	JEQ      accept; \
	SPLAT(safeLow, Y1); \
	BEYOND(Y1, Y11); \
	JNE      status; \
accept: \
	END; \
	MOVB     AX, raised+48(FP); \
	MOVB     $1, ok+49(FP); \
	LEAVE; \
masked: \
	MASKED_LANES(OP); \
	JMP      range; \
status: \
	SPLAT(infinity, Y1); \
	BEYOND(Y10, Y1); \
	JNE      decline; \
	VSTMXCSR (SP); \
	MOVL     (SP), BX; \
	SHRL     $1, BX; \
	ANDL     R8, BX; \
	JEQ      accept; \
	TESTL    R9, R9; \
	JNE      again; \
	MOVL     BX, AX; \
	TESTL    $(fatal), AX; \
	JEQ      accept; \
decline: \
	MOVB     $0, raised+48(FP); \
	MOVB     $0, ok+49(FP); \
	LEAVE; \
again: \
	ADDL     BX, BX; \
	XORL     BX, (SP); \
	VLDMXCSR (SP); \
	XORL     R9, R9; \
	JMP      pass

#define FLOAT_LOOP(OP, can) FLOAT_LOOP_UNLESS(OP, can, 0)

// ORDER_LOOP compares a with b, from the last vector down.
#define ORDER_LOOP \
	MOVQ   a+0(FP), SI; \
	MOVQ   b+8(FP), DX; \
	MOVQ   $((64/LANES-1)*STRIDE), AX; \
	VPXOR  Y10, Y10, Y10; \
next: \
	GET_TWO(GET_ALL, 0); \
	GATHER(EQUAL, R8); \
	GATHER(LESS, R9); \
	CMPP   UNORDERED, Y1, Y0, Y2; \
	VPOR   Y2, Y10, Y10; \
	SUBQ   $STRIDE, AX; \
	JGE    next; \
	MOVQ   R8, equal+16(FP); \
	MOVQ   R9, less+24(FP); \
	VPTEST Y10, Y10; \
	SETEQ  ok+32(FP); \
	LEAVE

// GATHER shifts the outcome for each lane of Y0 and Y1 into bits.
#define GATHER(predicate, bits) \
	CMPP    predicate, Y1, Y0, Y2; \
	MOVMSKP Y2, BX; \
	SHLQ    $LANES, bits; \
	ORQ     BX, bits
