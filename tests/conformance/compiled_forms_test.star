"""The instructions and the spellings that compiled programs need."""

load("helpers.star", "ONES", "flags", "raises", "rows")

def scalar_float(row):
    """Checks a row such as "fadd.fs 1.5 2.25 = 0x40700000", in an FP block. A number with a point is an f32."""
    instruction, _, result = row.partition(" = ")
    mnemonic, sources = instruction.split()[0], instruction.split()[1:]
    bits = lambda text: f32.bits(float(text)) if "." in text else int(text, 0) & ONES
    m.reg.a1, m.reg.a2, m.reg.a3 = [bits(s) for s in (sources + ["0", "0"])[:3]]
    text = "%s %s, ->a0" % (mnemonic, ", ".join(["a1", "a2", "a3"][:len(sources)]))
    m.run("BSTART.FP\n" + text)
    assert.eq((hex(m.reg.a0), flags(m)), (hex(bits(result.split()[0])), result.split()[1:]))
    for other in ["BSTART.STD\n", "BSTART.SYS\n", "MSEQ .k, [a1, a2, a3], ->[a0]\n.k: "]:
        raises(lambda: m.run(other + text), "not-allowed-in-block")

test_scalar_float = cases(scalar_float, row = rows("""
    fadd.fs   1.5 2.25 = 0x40700000
    fadd.fs   0xFFFFFFFF3F800000 0x33800000 = 0x3F800000 NX
    fadd.fh   0x7BFF 0x4C00 = 0x7C00 OF NX
    fsub.fd   0x4008000000000000 0x3FF0000000000000 = 0x4000000000000000
    fmul.fb   0x7E 0x40 = 0x7F OF NX
    fdiv.fs   1.0 0x80000000 = 0xFF800000 DZ
    fmadd.fs  2.0 3.0 1.0 = 7.0
    fmsub.fs  0x3F800001 0x3F800001 0x3F800002 = 0x28800000
    fnmadd.fs 1.0 1.0 -1.0 = 0x80000000
    fnmsub.fs 2.0 3.0 1.0 = 0xC0A00000
    fmax.fs   0x80000000 0 = 0
    fmin.fs   0x7F800001 1.0 = 1.0 NV
    fabs.fs   -2.5 = 2.5
    fsqrt.fh  0x4000 = 0x3DA8 NX
    frecip.fs 3.0 = 0x3EAAAAAB NX
    fclass.fs 0x80000000 = 0x20
    feq.fs    0x80000000 0 = 1
    fne.fs    0x7FC00000 1.0 = 0
    flt.fs    -1.0 1.0 = 1
    fge.fs    -1.0 1.0 = 0
    feqs.fs   0x7FC00000 1.0 = 0 NV
    fnes.fs   0x7FC00000 1.0 = 0 NV
    flts.fs   1.0 2.0 = 1
    fges.fs   2.0 2.0 = 1
    fcvt.fs2fh  65520.0 = 0x7C00 OF NX
    scvtf.sd2fs -3 = 0xC0400000
    scvtf.sb2fs 0x1FF = -1.0
    ucvtf.ud2fs 0x8000008000000001 = 0x5F000001 NX
    fcvtz.fs2sw -2.5 = -2 NX
    fcvtm.fs2sw -2.5 = -3 NX
    fcvta.fs2sw -2.5 = -3 NX
    fcvtn.fs2sw -2.5 = -2 NX
    fcvtp.fs2sw 2.25 = 3 NX
    fcvtz.fs2ub 300.0 = 0xFF NV
    max  -1 1 = 1
    min  -1 1 = -1
    maxu -1 1 = -1
    minu -1 1 = 1
"""))

def test_frm_rounds_scalar_floats_but_not_the_conversions_that_name_a_mode():
    m.ssr["cstate"] = 3 << 37  # upward
    m.reg.a0, m.reg.a1, m.reg.a2 = f32.bits(1.0), 0x33800000, f32.bits(2.5)
    m.run("BSTART.FP\nfadd.fs a0, a1, ->a0\nfcvtn.fs2sw a2, ->a2")
    assert.eq((m.reg.a0, m.reg.a2), (0x3F800001, 2))

def test_bytes_are_inserted_with_wrapping():
    m.reg.a0, m.reg.a1 = 0x55555555, 0xAABBCC
    m.run("BSTART\nhl.bfi a0, a0, 4, 4, ->a2\nhl.bfi a2, a1, 7, 2, ->a3")
    assert.eq((hex(m.reg.a2), hex(m.reg.a3)), ("0x5555555555555555", "0xcc555555555555bb"))

def packed(row):
    """Checks a row such as "v.add shx2 1 2 = 3" on scalar sources, on vector registers, and as its l. twin."""
    instruction, _, result = row.partition(" = ")
    instruction, comma, options = instruction.partition(",")
    mnemonic, suffix, values = instruction.split()[0], instruction.split()[1], [int(v, 0) for v in instruction.split()[2:]]
    element_bytes = 1 if suffix[:-2] in ["ub", "sb", "fb", "flb"] else 2
    width = {2: "h", 4: "w", 8: "d"}[element_bytes * int(suffix[-1])]
    spread = "".join(["v.mov ri%d, ->%s.%s\n" % (i, q, width) for i, q in enumerate(["vu", "vm", "vn"][:len(values)])])
    for prefix, names, dest in [("v", ["ri0", "ri1", "ri2"], "vt"), ("v", ["vu#1", "vm#1", "vn#1"], "vt"), ("l", ["ri0", "ri1", "ri2"], "t")]:
        m = machine()
        sources = ", ".join([name + "." + suffix for name in names[:len(values)]])
        text = "%s%s %s, ->%s.%s%s" % (prefix, mnemonic[1:], sources, dest, width, comma + options)
        r = m.vpar(spread + text + "\nv.sdi %s#1.u%s, [to, lc0<<3, 0]" % (dest, width), lb = 64, args = values, outputs = [u64[64]])
        assert.eq((r.out, flags(m)), (full(64, int(result.split()[0], 0), u64), result.split()[1:]), text)

test_packed = cases(packed, row = rows("""
    v.fadd   bfx2 0x40003F80 0x40403F00 = 0x40A03FC0
    v.fmul   fbx4 0x7E384000 0x40404040 = 0x7F404800 OF NX
    v.fmul   fbx2 0x7E38 0x4040, sat = 0x7E40 OF NX
    v.fmadd  fhx2 0x40003C00 0x42004000 0x3C003C00 = 0x47004200
    v.fsqrt  fhx4 0x4400BC003C004000 = 0x40007E003C003DA8 NV NX
    v.fexp   bfx2 0xFF800000 = 0x00003F80
    v.fmax   flbx2 0x3CBC 0x403C = 0x403C
    v.add    ubx4 0xFF00FF01 0x01010101 = 0x00010002
    v.add    sbx4 0x7FFF0180 0x010101FF, sat = 0x7F000280
    v.sub    uhx2 0x00010000 0x00000001 = 0x0001FFFF
    v.mul    shx2 0xFFFF0100 0x00020100 = 0xFFFE0000
    v.madd   ubx2 0x0310 0x0310 0x0101 = 0x0A01
    v.max    shx2 0x80000001 0x0001FFFF = 0x00010001
    v.min    uhx2 0x80000001 0x0001FFFF = 0x00010001
"""))

def test_a_packed_lane_that_is_off_sets_no_flag():
    x = array([0x3F803F80, 0x7F803F80], u32)  # the second lane holds an infinity
    body = "v.lw [ta, lc0<<2], ->vt.w\nv.cmp.eqi lc0.uh, 0, ->p\nv.fsub vt#1.reuse.bfx2, vt#1.bfx2, ->vt.w"
    m.vpar(body, lb = 2, inputs = [x])
    assert.eq(flags(m), [])

def test_a_packed_register_is_read_at_its_whole_width():
    raises(lambda: m.vpar("v.mov zero, ->vt.h\nv.fabs vt#1.bfx2, ->vt.w"), "register-width-mismatch")
    raises(lambda: m.vpar("v.fadd zero.bfx2, zero.fhx2, ->vt.w"), "bad-operand")

def exponential(row):
    x, options, want = row.split(" | ")
    body = "v.mov ri0, ->vt.w\nv.fexp vt#1.fs, ->vt.w, %s\nv.sw vt#1.uw, [to, lc0<<2]" % options
    assert.eq(m.vpar(body, lb = 64, args = [f32.bits(float(x))], outputs = [u32[64]]).out, full(64, int(want, 0), u32))

test_exponential = cases(exponential, row = rows("""
    1.0  | RNONE, nosat | 0x402DF854
    1.0  | rup          | 0x402DF855
    89.0 | nosat        | 0x7F800000
    89.0 | rne, sat     | 0x7F7FFFFF
    89.0 | rtz          | 0x7F7FFFFF
"""))

def test_a_handle_may_have_any_width():
    for width, suffix in [("b", "ub"), ("h", "sd"), ("w", "sw"), ("d", "uh")]:
        body = "v.lwi.brg [ta, lc0<<2, 0], ->t.%s\nv.swi.brg t#1.%s, [to, lc0<<2, 0]" % (width, suffix)
        assert.eq(m.vpar(body, lb = 4, inputs = [arange(4, u32)], outputs = [u32[4]]).out, [0, 1, 2, 3])

def test_the_mnemonic_gives_a_conversions_format():
    body = "v.fcvt.bf162fp32 ri0.fh, ->vt.w, RNONE, nosat\nv.sw vt#1.fs, [to, lc0<<2]"
    assert.eq(m.vpar(body, args = [bf16.bits(1.5)], outputs = [f32[1]]).out, [1.5])

def test_setret_and_addtpc_give_addresses():
    p = asm("BSTART\nsetret .next, ->ra\nhl.setret -4, ->a0\naddtpc word, ->t\nlwi [t#1, 0], ->a1\n.next: BSTART\n.rodata\nword: .long -7")
    m.run(p)
    assert.eq((m.reg.ra, m.reg.a0, m.reg.a1, p.symbols["word"]), (22, 4, ONES - 6, 4096))

def test_where_the_system_instructions_are_allowed():
    raises(lambda: m.run("BSTART.FP\nebreak 0"), "system-call")
    raises(lambda: m.run("BSTART.SYS\nacrc 2"), "system-call")
    raises(lambda: m.run("BSTART.STD\nacrc 2"), "not-allowed-in-block")
    raises(lambda: m.mseq("ebreak 0"), "not-allowed-in-block")
