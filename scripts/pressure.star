# Copies a region into a tile twice, through registers and through bridges, and
# compares the pressure on the vector registers. Each group keeps four rows in
# flight, as a kernel does to hide the latency of memory.

ROWS = 4
LANES = 256
ROW_BYTES = LANES * f32.size

def copy(load_text, store_text):
    loads = [load_text % (row * ROW_BYTES) for row in range(ROWS)]
    stores = [store_text % (ROWS - row, row * ROW_BYTES) for row in range(ROWS)]
    r = m.mpar("\n".join(loads + stores), lb = LANES, args = [source], outputs = [f32[len(source)]], trace = True)
    assert.eq(r.out, source)
    return r.stats

source = m.mem.alloc(random(ROWS * LANES, f32, seed = 1))
plain = copy("v.lwi [ri0.ud, lc0<<2, %d], ->vt.w", "v.swi vt#%d.uw, [to, lc0<<2, %d]")
bridged = copy("v.lwi.brg [ri0.ud, lc0<<2, %d], ->t.d", "v.swi.brg t#%d.ud, [to, lc0<<2, %d]")

def show(name, left, right):
    pad = lambda text, width: " " * (width - len(str(text)))
    print(name + pad(name, 20) + pad(left, 7) + str(left) + pad(right, 9) + str(right))

show("", "plain", "bridged")
for name in ["instructions", "global_read", "tile_written", "bridged", "vector_regs_peak", "vector_bytes_written", "bridges_peak"]:
    show(name, getattr(plain, name), getattr(bridged, name))

size = ROWS * ROW_BYTES
for s in (plain, bridged):
    assert.eq((s.instructions, s.global_read, s.tile_written), (plain.instructions, size, size), "both do the same work")
assert.eq((plain.vector_regs_peak, plain.vector_bytes_written, plain.bridges_peak), (ROWS, size, 0))
assert.eq((bridged.vector_regs_peak, bridged.vector_bytes_written, bridged.bridges_peak), (0, 0, ROWS))
