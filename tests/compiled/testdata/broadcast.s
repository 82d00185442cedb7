# Repeats each of 200 FP16 values 5 times, by gathering tiles of 256, written as
# the compiler would. The last tile is ragged, and the 5 is a constant in memory.

_start:
	C.BSTART.STD	DIRECT, main
	c.setret	_end, ->ra
_end:
	BSTART.SYS
	addi	zero, 94, ->x1
	acrc	1

main:
	FENTRY	[s0 ~ s1], sp!, 2416
	C.BSTART.STD
	addtpc	times, ->t
	lwi	[t#1, 0], ->a3
	addi	sp, 2000, ->a0		# the input
	c.movr	sp, ->a1		# the output
	c.movr	zero, ->s0		# how many are done
	addi	zero, 1000, ->s1	# and how many are left
.Ltiles:
	BSTART.FP
	addi	zero, 256, ->t
	minu	s1, t#1, ->a2
	BSTART.VPAR	VS16
	B.IOT	[], last	->t<1KB>
	B.IOR	[s0,a3],[]
	B.DIM	a2, 0, ->lb0
	B.TEXT	_Z7offsetsPjmm
	BSTART.TMA	MGATHER, FP16
	B.DIM	a2, 0, ->lb0
	C.B.DIMI	1, ->lb1
	B.IOT	[t#1], last	->u<512B>
	B.IOR	[a0],[]
	BSTART.TMA	TSTORE, FP16
	B.DATR	NORM.normal, Null
	B.IOT	[u#1], last
	B.IOR	[a1,a3],[]
	B.DIM	a2, 0, ->lb0
	C.B.DIMI	1, ->lb1
	B.DIM	zero, 256, ->lb2
	C.BSTART.STD	COND, .Ltiles
	addi	a1, 512, ->a1
	add	s0, a2, ->s0
	sub	s1, a2, ->s1
	c.setc.ne	s1, zero
	C.BSTART.STD
	c.movr	zero, ->a0
	FRET.RA	[s0 ~ s1], sp!, 2416

_Z7offsetsPjmm:
	v.add	lc0.uh, ri0.sd, ->vt.d, nosat
	v.div	vt#1.ud, ri1.ud, ->vt.d
	v.icvt.s642s32	vt#1.sd, ->vt.w, RNONE, nosat
	v.slli	vt#1.sw, 1, ->vt.w
	v.sw.local	vt#1.sw, [to, lc0<<2, zero.sd<<2]
	L.BSTOP

	.rodata
times:
	.long	5
