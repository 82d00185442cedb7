"""Runs programs/pascal.s, a whole program that loops over blocks."""

N = 12

row = m.mem.alloc(u32[64])
m.reg.a0, m.reg.a1 = N, row
blocks = m.run(asm(file = "programs/pascal.s"))

def choose(n, k):
    return 1 if k == 0 else choose(n - 1, k - 1) * n // k

assert.eq(row, [choose(N, k) for k in range(64)])
print("After %d blocks, row %d of Pascal's triangle is %s." % (len(blocks), N, list(row[:N + 1])))
