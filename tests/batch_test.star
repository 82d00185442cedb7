# A straight body runs for many groups at once. These blocks are long enough to
# be cut into slices in the middle of a group, and to be spread over threads.

N = 65536
STEPS = 59
BODY = "v.lw [ta, lc0<<2, lc1.uh<<8], ->vt.w\n" + "v.madd vt#1.uw, ri0.uw, ri1.uw, ->vt.w\n" * STEPS + """
    v.rdadd vt#1.reuse.uw, ->ro0.d
    v.sw    vt#1.uw, [to, lc0<<2, lc1.uh<<8]"""

def run(threads, length):
    m = machine(threads = threads)
    return m.vpar(BODY, lb = (64, N // 64), inputs = [arange(length, u32)], args = [3, 7], outputs = [u32[N]], results = {"a0": 0})

def every_group_runs_once(threads):
    scale, offset = 1, 0
    for _ in range(STEPS):
        scale, offset = 3 * scale, 3 * offset + 7
    want = [(scale * i + offset) % (1 << 32) for i in range(N)]
    r = run(threads, N)
    assert.eq(r.out, want)
    assert.eq(r.results, [sum(want)])
    assert.eq(r.steps, (STEPS + 4) * N // 64)

test_every_group_runs_once = cases(every_group_runs_once, threads = [1, 2])

def test_a_fault_inside_a_batch_names_its_group_and_lane():
    e = assert.raises(lambda: run(1, 700 * 64 + 9), rule = "uninitialized-read")
    assert.eq((e.group, e.lane), (700, 9))
