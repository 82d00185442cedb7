# A whole program: row a0 of Pascal's triangle, stored as 64 words at a1.
# ../pascal.star runs it. Headers run in order; the bodies follow them.

        VPAR    .first, <LB0:64>, ->T<256B>

.again: VPAR    .next, <LB0:64>, T#1, ->T<256B>     # releases the old row
        BSTART.STD COND, .again                     # a scalar block counts the rows
        subi    a0, 1, ->a0
        setc.ne a0, zero

        TSTORE  <LB0:64, U32>, T#1, [a1]

.first: v.cmp.eqi  lc0.uh, 0, ->vt.w                # 1, 0, 0, ...
        v.swi      vt#1.uw, [to, lc0<<2, 0]
        bstop

.next:  v.lwi      [ta, lc0<<2, 0], ->vt.w
        v.shfli.up vt#1.reuse.uw, zero, 1, ->vu.w   # the neighbour to the left,
        v.csel     lc0.uh, vu#1.uw, zero.uw, ->vu.w # which lane 0 does not have
        v.add      vt#1.uw, vu#1.uw, ->vt.w
        v.swi      vt#1.uw, [to, lc0<<2, 0]
        bstop
