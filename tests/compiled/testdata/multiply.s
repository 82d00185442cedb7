# C = A x B for 96 x 128 by 128 x 64 FP16, in tiles of 32 x 32, written as the
# compiler would. main keeps A, B and C on its stack.

_start:
	C.BSTART.STD	DIRECT, main
	c.setret	_end, ->ra
_end:
	BSTART.SYS
	addi	zero, 94, ->x1
	acrc	1

main:
	FENTRY	[ra ~ s0], sp!, 32760
	C.BSTART.STD
	lui	9, ->s0			# The frame grows by 36 KB, past what FENTRY can say.
	sub	sp, s0, ->sp
	B.HINT	TRACE.begin
	C.BSTART.STD	DIRECT, _Z8multiplyPfPKDhS1_
	c.setret	.Lreturned, ->ra
	c.movr	sp, ->a0
	lui	6, ->t
	add	sp, t#1, ->a1
	lui	12, ->t
	add	sp, t#1, ->a2
.Lreturned:
	B.HINT	TRACE.end
	C.BSTART.STD
	add	sp, s0, ->sp
	c.movr	zero, ->a0
	FRET.STK	[ra ~ s0], sp!, 32760

# multiply(a0 = C, a1 = A, a2 = B)
_Z8multiplyPfPKDhS1_:
	FENTRY	[s0 ~ s2], sp!, 24
	C.BSTART.STD
	addi	zero, 256, ->a3		# the bytes in a row of A or C
	addi	zero, 128, ->a4		# and in a row of B
	c.movi	3, ->s0
.Lrows:
	C.BSTART.STD
	c.movr	zero, ->s1
.Lcolumns:
	C.BSTART.STD
	c.movr	a1, ->a5
	add	a2, s1<<1, ->a6
	c.movi	3, ->s2
	BSTART.TMA	TLOAD, FP16
	B.DATR	ND2NZ.normal, Null
	B.IOT	[], last	->t<2KB>
	B.IOR	[a5,a3],[]
	C.B.DIMI	32, ->lb0
	C.B.DIMI	32, ->lb1
	C.B.DIMI	32, ->lb2
	BSTART.TMA	TLOAD, FP16
	B.DATR	ND2ZN.normal, Null
	B.IOT	[], last	->u<2KB>
	B.IOR	[a6,a4],[]
	C.B.DIMI	32, ->lb0
	C.B.DIMI	32, ->lb1
	C.B.DIMI	32, ->lb2
	BSTART.CUBE	TMATMUL, FP16
	B.IOT	[t#1, u#1], last	->acc<4KB>
	C.B.DIMI	32, ->lb0
	C.B.DIMI	32, ->lb1
	C.B.DIMI	32, ->lb2
.Linner:
	C.BSTART.STD
	addi	a5, 64, ->a5
	add	a6, a4<<5, ->a6
	BSTART.TMA	TLOAD, FP16
	B.DATR	ND2NZ.normal, Null
	B.IOT	[], last	->t<2KB>
	B.IOR	[a5,a3],[]
	C.B.DIMI	32, ->lb0
	C.B.DIMI	32, ->lb1
	C.B.DIMI	32, ->lb2
	BSTART.TMA	TLOAD, FP16
	B.DATR	ND2ZN.normal, Null
	B.IOT	[], last	->u<2KB>
	B.IOR	[a6,a4],[]
	C.B.DIMI	32, ->lb0
	C.B.DIMI	32, ->lb1
	C.B.DIMI	32, ->lb2
	BSTART.CUBE	TMATMUL.ACC, FP16
	B.IOT	[t#1, u#1], last	->acc<4KB>
	C.B.DIMI	32, ->lb0
	C.B.DIMI	32, ->lb1
	C.B.DIMI	32, ->lb2
	C.BSTART.STD	COND, .Linner
	subi	s2, 1, ->s2
	c.setc.ne	s2, zero
	C.BSTART.STD
	add	a0, s1<<2, ->a7
	BSTART.CUBE	ACCCVT, FP32
	B.DATR	NZ2ND.canon, FP32, Null
	B.IOT	[], last	->t<4KB>
	C.B.DIMI	32, ->lb0
	C.B.DIMI	32, ->lb1
	BSTART.TMA	TSTORE, FP32
	B.DATR	NORM.normal, Null
	B.IOT	[t#1], last
	B.IOR	[a7,a3],[]
	C.B.DIMI	32, ->lb0
	C.B.DIMI	32, ->lb1
	C.B.DIMI	32, ->lb2
	C.BSTART.STD	COND, .Lcolumns
	addi	s1, 32, ->s1
	addi	zero, 64, ->t
	setc.ltu	s1, t#1
	C.BSTART.STD	COND, .Lrows
	add	a0, a3<<5, ->a0
	add	a1, a3<<5, ->a1
	subi	s0, 1, ->s0
	c.setc.ne	s0, zero
	FRET.RA	[s0 ~ s2], sp!, 24
