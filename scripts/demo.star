"""A matrix multiply on the machine, and then a rule broken on purpose. `lxsh demo` runs this."""

ROWS, INNER, COLS = 8, 16, 64

# Only memory blocks (MPAR) may touch global memory. A bridge pair copies a word
# for each lane, and the data never enters a register.
BRIDGE_IN = """
    v.lwi.brg [ri0.ud, lc0<<2, 0], ->t.d
    v.swi.brg t#1.ud, [to, lc0<<2, 0]
"""
BRIDGE_OUT = """
    v.lwi.brg [ta, lc0<<2, 0], ->t.d
    v.swi.brg t#1.ud, [ri0.ud, lc0<<2, 0]
"""

# One lane for each element of C: lc1 is its row and lc0 its column. Registers
# are queues: ->vt pushes, vt#1 is the newest value, vt#2 the one before it.
MATMUL = """
    addi    zero, 0, ->t                       # j = 0
    v.addi  zero.sw, 0, ->vu.w                 # sum = 0
.j: madd    lc1, ri0, t#1, ->u
    v.lw    [ta, u#1.ud<<2], ->vt.w            # A[row][j]
    mul     t#1, lb0, ->u
    v.lw    [tb, lc0<<2, u#1.ud<<2], ->vt.w    # B[j][col]
    v.fmadd vt#2.fs, vt#1.fs, vu#1.fs, ->vu.w  # sum += A * B
    addi    t#1, 1, ->t
    b.lt    t#1, ri0, .j
    mul     lc1, lb0, ->u
    v.sw    vu#1.sw, [to, lc0<<2, u#1.ud<<2]   # C[row][col]
"""

def bridge_in(region):
    return m.mpar(BRIDGE_IN, lb = len(region), args = [region], outputs = [f32[len(region)]]).out

def multiply(a_tile, b_tile, rows):
    return m.vpar(MATMUL, lb = (COLS, rows), inputs = [a_tile, b_tile], args = [INNER], outputs = [f32[ROWS * COLS]])

print("C = A x B, for A of %d x %d and B of %d x %d, in f32\n" % (ROWS, INNER, INNER, COLS))
a = m.mem.alloc(random(ROWS * INNER, f32, seed = 1))
b = m.mem.alloc(random(INNER * COLS, f32, seed = 2))
c = m.mem.alloc(f32[ROWS * COLS])

a_tile, b_tile = bridge_in(a), bridge_in(b)
print("1. MPAR blocks bridge A and B from global memory into the tiles %s and %s." % (a_tile.name, b_tile.name))

r = multiply(a_tile, b_tile, ROWS)
print("2. A VPAR block runs this body in %d groups of %d lanes:" % (len(r.groups), len(r.groups[0].lanes)))
print(MATMUL.replace("\n", "\n   ").rstrip(" "))

m.mpar(BRIDGE_OUT, lb = len(c), inputs = [r.out], args = [c])
print("3. An MPAR block bridges C back. It starts %s." % [round(x, 3) for x in c[:4]])

want = [sum([a[row * INNER + j] * b[j * COLS + col] for j in range(INNER)]) for row in range(ROWS) for col in range(COLS)]
assert.close(c, want, atol = 1e-5)
print("\nThe result matches plain Starlark in all %d elements.\n" % len(c))

print("Now a mistake on purpose: the same block, with one row more than A has.\n")
print(assert.raises(lambda: multiply(a_tile, b_tile, ROWS + 1), rule = "local-load-out-of-range"))

print("""
Try next:
  lxsh                                open the REPL; m is your machine
  lxsh help local-load-out-of-range   read about that rule
  lxsh help v.fmadd                   read about an instruction
  lxsh help library                   list the ready-made kernels""")
