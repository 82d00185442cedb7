MPAR .copy, <LB0:3>, [a0], ->T<256B>, [a1]
TLOAD <LB0:4, LB1:1, U8, Zero>, [a0], ->U<256B>
VPAR .read, <LB0:3>, T#1
.copy:
v.sub zero, lc0.ud, ->vt.d
l.lbui [ri0.ud, 3], ->u.d
v.cmp.lti lc0.sw, 2, ->p
v.lbi.brg [ri0.ud, lc0, 0], ->t.d
v.sbi.brg t#1.ud, [to, lc0, 0]
v.rdadd lc0.uw, ->ro0.d
bstop
.read:
v.lb [ta, lc0], ->vt.b
