# The sums of the columns of 72 x 100 S32, taken 8 rows at a time, written as
# the compiler would. main keeps the matrix and the sums on its stack.

_start:
	C.BSTART.STD	DIRECT, main
	c.setret	_end, ->ra
_end:
	BSTART.SYS
	addi	zero, 94, ->x1
	acrc	1

main:
	FENTRY	[s0 ~ s0], sp!, 29216
	C.BSTART.STD
	addi	sp, 400, ->a0
	addi	zero, 400, ->a1		# the bytes in a row
	c.movi	9, ->s0
	BSTART.VPAR	VS16
	B.IOT	[], last	->m<512B>
	C.B.DIMI	100, ->lb0
	B.TEXT	_Z5clearPi
.Ltiles:
	BSTART.TMA	TLOAD, S32
	B.DATR	NORM.normal, Null
	B.IOT	[], last	->t<4KB>
	B.IOR	[a0,a1],[]
	C.B.DIMI	100, ->lb0
	C.B.DIMI	8, ->lb1
	C.B.DIMI	128, ->lb2
	BSTART.VPAR	VS16
	B.IOT	[t#1, m#1]	->u<512B>
	B.IOT	[], last	->s<512B>
	C.B.DIMI	100, ->lb0
	B.TEXT	_Z8add_rowsPiPKiS1_
	BSTART.TMA	TMOV,		# The sums go back to the queue that the loop reads.
	B.IOT	[u#1], last	->m<512B>
	C.BSTART.STD	COND, .Ltiles
	add	a0, a1<<3, ->a0
	subi	s0, 1, ->s0
	c.setc.ne	s0, zero
	C.BSTART.STD
	c.movr	sp, ->a2
	BSTART.TMA	TSTORE, S32
	B.DATR	NORM.normal, Null
	B.IOT	[m#1], last
	B.IOR	[a2,a1],[]
	C.B.DIMI	100, ->lb0
	C.B.DIMI	1, ->lb1
	C.B.DIMI	128, ->lb2
	C.BSTART.STD
	c.movr	zero, ->a0
	FRET.RA	[s0 ~ s0], sp!, 29216

_Z5clearPi:
	v.sw.local	zero.sw, [to, lc0<<2, zero.sd<<2]
	L.BSTOP

# The old sums wait in a spill slot while the rows are added up.
_Z8add_rowsPiPKiS1_:
	v.lwi.local	[tb, lc0<<2, 0], ->vt.w
	v.swi.u.local	vt#1.uw, [to1, lc0<<2, 0]
	v.lwi.local	[ta, lc0<<2, 0], ->vu.w
	addi	zero, 7, ->t
.Lrow:
	v.lw.local	[ta, lc0<<2, t#1.sd<<9], ->vt.w
	v.add	vu#1.sw, vt#1.sw, ->vu.w, nosat
	subi	t#1, 1, ->t
	b.ne	t#1, zero, .Lrow
	v.lwi.u.local	[to1, lc0<<2, 0], ->vt.w
	v.add	vu#1.sw, vt#1.sw, ->vt.w, nosat
	v.sw.local	vt#1.sw, [to, lc0<<2, zero.sd<<2]
	L.BSTOP
