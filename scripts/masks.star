"""A loop that each lane leaves in its own time: counting Collatz steps.

A group has one program counter, so lanes part ways only through the mask p.
"""

COLLATZ = """
          v.lwi      [ta, lc0<<2, 0], ->vt.w          # n
          v.addi     zero.sw, 0, ->vu.w               # steps
          l.addi     p, 0, ->u                        # save the mask
.again:   v.cmp.nei  vt#1.reuse.sw, 1, ->p            # a lane that has reached 1 turns off
          b.z        .done                            # taken once no lane is on
          v.andi     vt#1.reuse.sw, 1, ->vm.w
          v.srli     vt#1.reuse.sw, 1, ->vn.w         # n / 2
          v.add      vt#1.reuse.sw, vt#1.sw<<1, ->vt.w
          v.addi     vt#1.sw, 1, ->vt.w               # 3n + 1
          v.csel     vm#1.sw, vt#1.sw, vn#1.sw, ->vt.w
          v.addi     vu#1.reuse.sw, 1, ->vu.w         # a lane that is off gets 0 here,
          v.psel     p, vu#1.sw, vu#2.sw, ->vu.w      # so it takes its old count back
          j          .again
.done:    l.addi     u#1, 0, ->p                      # restore the mask
          v.swi      vu#1.sw, [to, lc0<<2, 0]
"""

def steps(n):
    return 0 if n == 1 else 1 + steps(3 * n + 1 if n % 2 else n // 2)

starts = range(1, 17)
r = m.vpar(COLLATZ, lb = len(starts), inputs = [array(starts, i32)], outputs = [i32[len(starts)]], pause = True)

print("The lanes that are on, each time the mask changes (lane 0 first):")
last = None
while not r.done:
    if r.group.p != last:
        last = r.group.p
        print("  " + " ".join(["#" if lane.active else "." for lane in r.group.lanes]))
    r.step()

assert.eq(r.out, [steps(n) for n in starts])
print("Steps from 1, 2, ... 16 down to 1:", list(r.out))
