package tests

import (
	"os"
	"path/filepath"
	"testing"
)

const greeting = `
_start: BSTART.SYS
        addi    zero, 1, ->a0
        addtpc  text, ->a1
        addi    zero, 3, ->a2
        addi    zero, 64, ->x1
        acrc    1
leave:  BSTART.SYS
        addi    zero, 7, ->a0
        addi    zero, 93, ->x1
        acrc    1
        .rodata
text:   .ascii  "hi\n"
`

func TestAWrittenFileRuns(t *testing.T) {
	s := newShell(t, map[string]string{"hi.s": greeting})
	s.lxsh("asm", "hi.s", "-o", "hi.elf").want(0, "", "")
	s.lxsh("run", "hi.elf").want(7, "hi", "")
	s.lxsh("check", "hi.elf").want(0, "", "")
	s.write("hi.diss", s.lxsh("disasm", "hi.elf").stdout)
	s.lxsh("asm", "-o", "again.elf", "hi.diss").want(0, "", "")
	s.lxsh("disasm", "again.elf").want(0, "...\n      20: 00700115     \taddi\tzero, 7, ->a0\n...", "")
}

func TestAsmWritesNothingWhenItFails(t *testing.T) {
	s := newShell(t, map[string]string{"hi.s": greeting, "bad.s": "bstop\naddi p, 0, ->t\n", "old.elf": "old", "k.txt": "bstop"})
	s.lxsh("asm", "bad.s", "-o", "old.elf").want(1, "", "bad.s:2: cannot encode addi p, 0, ->t")
	s.lxsh("asm", "missing.s", "-o", "old.elf").want(1, "", "missing.s: no such file")
	s.lxsh("asm", "hi.s").want(2, "", "needs -o")
	s.lxsh("asm", "-o", "hi.s", "bad.s").want(2, "", "would replace a source file")
	s.lxsh("asm", "k.txt", "-o", "./k.txt").want(2, "", "would replace a source file")
	s.lxsh("asm", "hi.s", "-o", "nowhere/k.elf").want(1, "", "nowhere/k.elf: ")
	s.lxsh("disasm", "hi.s").want(1, "", "hi.s: this is not an ELF file")
	if s.read("old.elf") != "old" || s.read("hi.s") != greeting {
		t.Error("a file was changed")
	}
}

func TestAnUnknownWordRaisesOnlyWhenItRuns(t *testing.T) {
	const listing = `
0000000000001000 <main>:
    1000: 0054      C.BSTART.STD COND, 0x100a
    1002: 00a6      c.setc.eq a0, zero
    1004: 0800      C.BSTART.STD
    1006: fffffffb  <unknown>
    100a: 3800      C.BSTART.STD RET
    100c: 029c      c.setc.tgt ra
`
	s := newShell(t, map[string]string{"k.diss": listing})
	s.lxsh("asm", "k.diss", "-o", "k.elf").want(0, "", "")
	s.lxsh("-c", `
p = read_elf("k.elf")
m.call(p, "main", args=[0])
assert.raises(lambda: m.call(p, "main", args=[1]), rule="bad-encoding")`).want(0, "", "")
}

func TestScriptsWriteKernelsAndBodies(t *testing.T) {
	s := newShell(t, map[string]string{"k.star": `
k = kernel()
x, y, out, n = k.input(i32), k.input(i32), k.output(i32), k.arg(i32)
out[k.lc0] = k.loop(n, lambda i, sum: sum + y[k.lc0], x[k.lc0])
write_elf("k.elf", k, lb=4, inputs=[i32[4], i32[4]], outputs=[i32[4]], args=["s3"])

for values in [[1, 2, 3, 4], [10, 20, 30, 40]]:
    m.tload(m.mem.alloc(array(values, i32)), 1, 4)
m.reg.s3 = 3
m.run(read_elf("k.elf"))
assert.eq(list(m.tiles["T#1"].view(i32)[:4]), [31, 62, 93, 124])

bridge = "v.lwi.brg [ri0.ud, lc0<<2, 0], ->t.d\nv.swi.brg t#1.ud, [to, lc0<<2, 0]"
write_elf("b.elf", bridge, block="mpar", lb=4, outputs=["U<256B>"], args=["a0"])
m.reg.a0 = m.mem.alloc(array([5, 6, 7, 8], i32)).addr
m.run(read_elf("b.elf"))
assert.eq(list(m.tiles["U#1"].view(i32)[:4]), [5, 6, 7, 8])

assert.fails(lambda: write_elf("no.elf", k, lb=4, inputs=[i32[4], i32[4]], outputs=[i32[4]], args=[3]), "holds no values")
assert.fails(lambda: write_elf("no.elf", k, inputs=[arange(4, i32)]), "holds no tiles")
assert.fails(lambda: write_elf("no.elf", k, block="tload"), "block is vpar")
assert.fails(lambda: write_elf("no.elf", "VPAR k\nk: bstop", lb=4), "a header of its own")
assert.fails(lambda: write_elf("no.elf", "bstop", outputs=["T<300B>"]), "powers of two")
assert.fails(lambda: write_elf("no.elf", "addi lb0, 0, ->t"), "k.star:24: cannot encode addi")
assert.fails(lambda: read_elf("k.star"), "not an ELF file")
`})
	s.lxsh("run", "k.star").want(0, "", "")
	if _, err := os.Stat(filepath.Join(s.dir, "no.elf")); err == nil {
		t.Error("a refused program was written")
	}
}
