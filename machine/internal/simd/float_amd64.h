// The float loops, for any format. The file of a format defines:
//
//	LANES, STRIDE  the lanes in a vector, and the bytes they take in memory
//	LOAD(mem, y)   read a vector, widened to the working format
//	STORE(mem)     round Y0 to the format and write it; Y1 to Y5 are free
//	BEGIN, END     start any flags kept in software, and OR them into AX
//	ADDP, ...      the instructions of the working format
//	FMADD, FMSUB   Y0 = Y0*Y1 ± Y2, fused
//	one, sign      constants of the working format
//	laneBits       a vector with bit i in each doubleword of lane i
//
// An operation reads its sources with GET and leaves its result in Y0.
//
//	Y0 to Y5  temporaries
//	Y6 to Y9  the format's own
//	Y10, Y11  all ones in a lane that has had a NaN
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

// PUT notes NaNs in one instruction, as all ones are themselves a NaN.
#define PUT(at, nans) CMPP UNORDERED, Y0, nans, nans; STORE((at)(DI)(AX*1))

// ALL_LANES and MASKED_LANES each make one pass over the register.
#define ALL_LANES(OP) \
all: \
	OP(GET_ALL, 0*STRIDE); PUT(0*STRIDE, Y10); \
	OP(GET_ALL, 1*STRIDE); PUT(1*STRIDE, Y11); \
	OP(GET_ALL, 2*STRIDE); PUT(2*STRIDE, Y10); \
	OP(GET_ALL, 3*STRIDE); PUT(3*STRIDE, Y11); \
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
	VPAND        Y12, Y0, Y0; \
	PUT(0, Y10); \
	SHRQ         $LANES, BX; \
	ADDQ         $STRIDE, AX; \
	CMPQ         AX, $(64/LANES*STRIDE); \
	JB           some

// The bits of floats.Flags. MXCSR has these four one place higher. Invalid is
// never needed: it comes with a NaN, and the loop then declines.
#define DZ 0x02
#define OF 0x04
#define UF 0x08
#define NX 0x10

// FLOAT_LOOP_UNLESS is the body of a FloatLoop, with a frame of 8 bytes. It
// declines if a result is a NaN or the hardware raises a flag in fatal.
//
// The flags of MXCSR are sticky, other code on the thread sets them too, and
// clearing them is slow. So the loop runs first. Only if MXCSR then shows a flag
// that matters (R8) is that cleared and the loop run again; R9 is R8 on the
// first pass and 0 on the second. Go itself neither reads the flags nor changes
// the control bits, and it does not preempt assembly.
#define FLOAT_LOOP_UNLESS(OP, fatal) \
	MOVQ      dst+0(FP), DI; \
	MOVQ      a+8(FP), SI; \
	MOVQ      b+16(FP), DX; \
	MOVQ      c+24(FP), CX; \
	MOVBLZX   known+40(FP), R8; \
	NOTL      R8; \
	ORL       $(fatal), R8; \
	ANDL      $(DZ|OF|UF|NX), R8; \
	ADDL      R8, R8; \
	MOVL      R8, R9; \
	SPLAT(one, Y14); \
	SPLAT(sign, Y15); \
pass: \
	BEGIN; \
	VPXOR     Y10, Y10, Y10; \
	VPXOR     Y11, Y11, Y11; \
	XORL      AX, AX; \
	MOVQ      mask+32(FP), BX; \
	CMPQ      BX, $-1; \
	JNE       masked; \
	ALL_LANES(OP); \
status: \
	VSTMXCSR  (SP); \
	MOVL      (SP), AX; \
	TESTL     R9, AX; \
	JNE       again; \
	ANDL      R8, AX; \
	SHRL      $1, AX; \
	VPOR      Y10, Y11, Y10; \
	VPMOVMSKB Y10, BX; \
	MOVL      AX, CX; \
	ANDL      $(fatal), CX; \
	ORL       CX, BX; \
	SETEQ     ok+49(FP); \
	END; \
	MOVB      AX, raised+48(FP); \
	LEAVE; \
masked: \
	MASKED_LANES(OP); \
	JMP       status; \
again: \
	ANDL      AX, R9; \
	XORL      R9, (SP); \
	VLDMXCSR  (SP); \
	XORL      R9, R9; \
	JMP       pass

#define FLOAT_LOOP(OP) FLOAT_LOOP_UNLESS(OP, 0)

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
