// The working format of fp32, fp16 and bf16: eight fp32 lanes to a vector.

#define LANES   8
#define ADDP    VADDPS
#define SUBP    VSUBPS
#define MULP    VMULPS
#define DIVP    VDIVPS
#define SQRTP   VSQRTPS
#define MAXP    VMAXPS
#define MINP    VMINPS
#define CMPP    VCMPPS
#define BLENDP  VBLENDVPS
#define MOVMSKP VMOVMSKPS

CONST(one, 0x3F8000003F800000)
CONST(sign, 0x8000000080000000)
CONST(infinity, 0x7F8000007F800000)
VECTOR(laneBits, 0x0200000001, 0x0800000004, 0x2000000010, 0x8000000040)
