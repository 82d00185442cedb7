"""A tiled matrix multiply, C = max(A x B + bias, 0), as a compiler would write it.

Scalar blocks loop over the tiles, the matrix unit multiplies them, and a vector
block is the epilogue. A and B hold f16, the sums are f32, and C is f16 again.
"""

PROGRAM = asm("""
# layer(a0 = A, a1 = B, a2 = bias, a3 = C, a4 = M, a5 = N, a6 = K)
# M and N are multiples of 64. K is a multiple of 32, and 64 at least.
layer:  FENTRY  [s0 ~ s5], sp!, 48
        BSTART
        slli    a6, 1, ->s0             # the bytes in a row of A
        slli    a5, 1, ->s1             # and in a row of B or C

.rows:  BSTART
        addi    zero, 0, ->s2           # the first column of this tile of C

.cols:  BSTART
        slli    s2, 1, ->t
        add     a1, t#1, ->s4           # s3 walks along A, and s4 down B
        addi    a0, 0, ->s3
        subi    a6, 32, ->s5            # what is left of K after the first step
        TLOAD.ND2NZ <LB0:32, LB1:64, FP16>, [s3, s0], ->T<4KB>
        TLOAD.ND2ZN <LB0:64, LB1:32, FP16>, [s4, s1], ->U<4KB>
        TMATMUL     <LB0:64, LB1:64, LB2:32, FP16>, T#1, U#1, ->ACC<16KB>

.inner: BSTART
        addi    s3, 64, ->s3
        slli    s1, 5, ->t
        add     s4, t#1, ->s4
        TLOAD.ND2NZ <LB0:32, LB1:64, FP16>, [s3, s0], ->T<4KB>
        TLOAD.ND2ZN <LB0:64, LB1:32, FP16>, [s4, s1], ->U<4KB>
        TMATMUL.ACC <LB0:64, LB1:64, LB2:32, FP16>, T#1, U#1, ACC, ->ACC<16KB>
        BSTART  COND, .inner
        subi    s5, 32, ->s5
        setc.ne s5, zero

        BSTART
        add     a2, s2<<2, ->x0         # this tile's part of the bias
        add     a3, s2<<1, ->x1         # and of C
        ACCCVT  NZ2ND, <LB0:64, LB1:64, FP32>, ACC, ->T<16KB>
        TLOAD   <LB0:64, FP32>, [x0], ->U<256B>
        VPAR    .epilogue, <LB0:64, LB1:64>, T#1, U#1, ->T<8KB>
        TSTORE  <LB0:64, LB1:64, FP16>, T#1, [x1, s1]
        BSTART  COND, .cols
        addi    s2, 64, ->s2
        setc.lt s2, a5

        BSTART  COND, .rows
        add     a0, s0<<6, ->a0
        add     a3, s1<<6, ->a3
        subi    a4, 64, ->a4
        setc.ne a4, zero
        FEXIT   [s0 ~ s5], sp!, 48
        BSTART  RET
        setc.tgt ra

# A group takes one row of the tile, and a lane one column.
.epilogue:
        v.lw    [ta, lc0<<2, lc1.uh<<8], ->vt.w
        v.lw    [tb, lc0<<2], ->vu.w
        v.fadd  vt#1.fs, vu#1.fs, ->vt.w
        v.fmax  vt#1.fs, zero.fs, ->vt.w
        v.fcvt.fp322fp16 vt#1.fs, ->vt.h
        v.sh    vt#1.uh, [to, lc0<<1, lc1.uh<<7]
        bstop
""")

M, N, K = 128, 128, 96

# Small whole numbers keep every sum exact, so plain arithmetic gives the answer.
a = [[(i * 7 + k * k) % 9 - 4 for k in range(K)] for i in range(M)]
b = [[(k * j + j) % 7 - 3 for j in range(N)] for k in range(K)]
bias = [j % 5 - 2 for j in range(N)]

c = m.mem.alloc(f16[M * N], name = "C")
buffers = [m.mem.alloc(array(a, f16), name = "A"), m.mem.alloc(array(b, f16), name = "B"), m.mem.alloc(array(bias, f32), name = "bias"), c]
call = m.call(PROGRAM, "layer", args = buffers + [M, N, K])
print("%d x %d x %d took %d blocks. C starts with" % (M, N, K, call.blocks), c[:6].tolist())

columns = list(zip(*b))
assert.eq(c, [max(sum([x * y for x, y in zip(row, column)]) + start, 0) for row in a for column, start in zip(columns, bias)])
