"""Float arithmetic and conversions, with their flags. helpers.star explains the rows."""

load("helpers.star", "example", "flags", "lanes", "raises", "rows", "scalar")

test_arithmetic = cases(example, row = rows("""
    v.fadd   0x3F800000.fs, 0x33800000.fs, ->w         = 0x3F800000 NX
    v.fadd   0x3F800000.fs, 0x33800000.fs, ->w, rna    = 0x3F800001 NX
    v.fadd   0x3F800000.fs, 0x33800000.fs, ->w, rup    = 0x3F800001 NX
    v.fadd   0x3F800000.fs, 0x33800000.fs, ->w, rto    = 0x3F800001 NX
    v.fadd   0x7BFF.fh, 0x4C00.fh, ->h                 = 0x7C00 OF NX
    v.fadd   0x7BFF.fh, 0x4C00.fh, ->h, sat            = 0x7BFF OF NX
    v.fadd   0x7BFF.fh, 0x4C00.fh, ->h, rtz            = 0x7BFF NX
    v.fadd   1.5.fs, 2.25.fs, ->d                      = 0x0000000040700000
    v.fadd   1.0.bf, 1.0.bf, ->h                       = 0x4000
    v.fadd   0x3C.flb, 0x3C.flb, ->b                   = 0x40
    v.fsub   0x7F800000.fs, 0x7F800000.fs, ->w         = 0x7FC00000 NV
    v.fmul   0x7E.fb, 0x40.fb, ->b                     = 0x7F OF NX
    v.fmul   0x7E.fb, 0x40.fb, ->b, sat                = 0x7E OF NX
    v.fmul   0x00000003.fs, 0x3F000000.fs, ->w         = 0x00000002 UF NX
    v.fdiv   0x3F800000.fs, 0x80000000.fs, ->w         = 0xFF800000 DZ
    v.fdiv   0.fs, 0.fs, ->w                           = 0x7FC00000 NV
    v.fmadd  4097.0.fs, 4097.0.fs, 0x21800000.fs, ->w  = 0x4B801001 NX
    v.fmsub  0x3F800001.fs, 0x3F800001.fs, 0x3F800002.fs, ->w = 0x28800000
    v.fnmadd 1.0.fs, 1.0.fs, -1.0.fs, ->w              = 0x80000000
    v.fnmadd 1.0.fs, 1.0.fs, -1.0.fs, ->w, rdn         = 0x00000000
    v.fnmsub 2.0.fs, 3.0.fs, 1.0.fs, ->w               = 0xC0A00000
    v.fsqrt  2.0.fh, ->h                               = 0x3DA8 NX
    v.fsqrt  -1.0.fh, ->h                              = 0x7E00 NV
    v.fsqrt  0x8000.fh, ->h                            = 0x8000
    v.frecip 3.0.fs, ->w                               = 0x3EAAAAAB NX
    v.frecip 0xFF800001.fs, ->w                        = 0xFFC00001 NV
    v.frecip 0x80000000.fs, ->w                        = 0xFF800000 DZ
    v.fabs   0xFF800001.fs, ->w                        = 0x7F800001
    v.fexp   1.0.fs, ->w                               = 0x402DF854 NX
    v.fexp   89.0.fs, ->w                              = 0x7F800000 OF NX
    v.fexp   -100.0.fs, ->w                            = 0x0000001B UF NX
    v.fexp   0xFF800000.fs, ->w                        = 0
"""))

test_comparing = cases(example, row = rows("""
    v.fmax   0x80000000.fs, 0x00000000.fs, ->w         = 0x00000000
    v.fmin   0x80000000.fs, 0x00000000.fs, ->w         = 0x80000000
    v.fmin   0x7F800001.fs, 1.0.fs, ->w                = 0x3F800000 NV
    v.fmax   0x7FC00001.fs, 0xFFC00002.fs, ->w         = 0x7FC00000
    v.feq    0x80000000.fs, 0.fs, ->w                  = 1
    v.feq    0x7F800001.fs, 0.fs, ->w                  = 0 NV
    v.fne    0x7FC00000.fs, 1.0.fs, ->w                = 0
    v.fnes   0x7FC00000.fs, 1.0.fs, ->w                = 0 NV
    v.flt    -2.0.fd, -1.0.fd, ->b                     = 1
    v.fge    0x7FC00000.fs, 1.0.fs, ->w                = 0
    v.feqs   0x7FC00000.fs, 0x7FC00000.fs, ->w         = 0 NV
    v.flts   1.0.fh, 2.0.fh, ->w                       = 1
    v.fges   1.0.fs, 0x7FC00000.fs, ->w                = 0 NV
    v.fclass 0x80000000.fs, ->h                        = 0x0020
    v.fclass 1.0.fs, ->h                               = 0x0080
    v.fclass 0x7F800001.fs, ->h                        = 0x0001
    v.fclass 0x78.fb, ->h                              = 0x0080
"""))

test_conversions = cases(example, row = rows("""
    v.fcvt.fp322fp16   65520.0.fs, ->h                 = 0x7C00 OF NX
    v.fcvt.fp322fp16   65519.0.fs, ->h                 = 0x7BFF NX
    v.fcvt.fp322fp16   0x33000000.fs, ->h              = 0x0000 UF NX
    v.fcvt.fp642fp16   0x3FF0020000400000.fd, ->h      = 0x3C01 NX
    v.fcvt.fs2fh       1.0.fs, ->h                     = 0x3C00
    v.fcvt.fp322bf16   0x3F808000.fs, ->h              = 0x3F80 NX
    v.fcvt.fp322bf16   0x3F818000.fs, ->h              = 0x3F82 NX
    v.fcvt.fp322e4m3   464.0.fs, ->b                   = 0x7E NX
    v.fcvt.fp322e4m3   465.0.fs, ->b                   = 0x7F OF NX
    v.fcvt.fp322e4m3   465.0.fs, ->b, sat              = 0x7E OF NX
    v.fcvt.fp322tf32   0x3F801001.fs, ->w              = 0x3F802000 NX
    v.fcvt.fp322hf32   0x3F801001.fs, ->w              = 0x3F801000 NX
    v.fcvt.fp322fp16x2 1.0.fs, -2.0.fs, ->w            = 0xC0003C00
    v.fcvt.fp322e2m1x2 2.5.fs, -100.0.fs, ->b          = 0xF4 OF NX
    v.fcvt.fp16x22bf16x2 0xC0003C00.fs, ->w            = 0xC0003F80
    v.fcvt.fp322e3m2   0x7FC00000.fs, ->b              = 0 NV
    v.fcvt.fp322e8m0   -1.0.fs, ->b                    = 0xFF NV
    v.fcvt.fp322e8m0   0.fs, ->b                       = 0 UF NX
    v.fcvt.fp322hif8   0x80000000.fs, ->b              = 0
    v.fcvti.fp322s32   -2.5.fs, ->w                    = 0xFFFFFFFE NX
    v.fcvti.fp322s32   -2.5.fs, ->w, rne               = 0xFFFFFFFE NX
    v.fcvti.fp322s32   -2.5.fs, ->w, rna               = 0xFFFFFFFD NX
    v.fcvti.fp322s32   -2.5.fs, ->w, rdn               = 0xFFFFFFFD NX
    v.fcvti.fp322s32   2147483648.0.fs, ->w            = 0x7FFFFFFF NV
    v.fcvti.fp322s32   0x7FC00000.fs, ->w              = 0 NV
    v.fcvti.fp322u8    -1.0.fs, ->b                    = 0x00 NV
    v.fcvti.fp322u8    -0.5.fs, ->b                    = 0x00 NX
    v.fcvti.fp322u8    300.0.fs, ->b                   = 0xFF NV
    v.icvtf.s322fp32   16777217.sw, ->w                = 0x4B800000 NX
    v.icvtf.s322fp32   16777217.sw, ->w, rup           = 0x4B800001 NX
    v.icvtf.u642fp32   0x8000008000000001.ud, ->w      = 0x5F000001 NX
    v.icvt.s82u32      0x80.sb, ->w                    = 0xFFFFFF80
    v.icvt.s82u32      0x80.sb, ->w, sat               = 0
    v.icvt.s322s8      300.sw, ->b                     = 0x2C
    v.icvt.s322s8      300.sw, ->b, sat                = 0x7F
"""))

def format(row):
    """Checks a format's codes for 1.0 and for its largest value, and what that is worth."""
    name, one, largest, worth = row.split()
    encode = lambda value: scalar(m, "l.fcvt.fp642%s ri0, ->t.d, sat" % name, f64.bits(value))
    assert.eq((encode(1.0), encode(1e300)), (int(one, 0), int(largest, 0)))
    assert.eq(f64.from_bits(scalar(m, "l.fcvt.%s2fp64 ri0, ->t.d" % name, int(largest, 0))), float(worth))

test_format = cases(format, row = rows("""
    fp32  0x3F800000  0x7F7FFFFF  3.4028234663852886e38
    tf32  0x3F800000  0x7F7FE000  3.4011621342146535e38
    hf32  0x3F800000  0x7F7FF000  3.401992901712019e38
    fp16  0x3C00      0x7BFF      65504
    bf16  0x3F80      0x7F7F      3.3895313892515355e38
    e4m3  0x38        0x7E        448
    e5m2  0x3C        0x7B        57344
    e3m2  0x0C        0x1F        28
    e2m3  0x08        0x1F        7.5
    e8m0  0x7F        0xFE        1.7014118346046923e38
    e6m2  0xC0        0xFE        49152
    hif8  0x08        0x6E        32768
"""))

def test_hif8_codes():
    for code, exponent in {0x01: -22, 0x10: 1, 0x18: -1, 0x40: 4, 0x7E: -15}.items():
        assert.eq(f64.from_bits(scalar(m, "l.fcvt.hif82fp64 ri0, ->t.d", code)), math.pow(2, exponent))

def test_a_scalar_destination_extends_a_signed_integer():
    assert.eq(scalar(m, "l.fcvti.fp322s8 ri0.fs, ->t.d", f32.bits(-2.0)), u64.from_bits(-2))

def rounding_mode(frm):
    """FRM rounds 1 + 3/4 ulp and its negative; fcvti ignores it."""
    m.ssr["cstate"] = frm << 37
    add = lambda sign: scalar(m, "l.fadd ri0.fs, ri1.fs, ->t", sign | 0x3F800000, sign | 0x33C00000) & 1
    assert.eq((add(0), add(1 << 31)), {1: (0, 0), 2: (0, 1), 3: (1, 0)}.get(frm, (1, 1)))
    assert.eq(scalar(m, "l.fcvti.fp322s32 ri0.fs, ->t", f32.bits(1.75)), 1)

test_rounding_mode = cases(rounding_mode, frm = list(range(8)))

def test_flags_are_sticky_and_come_from_active_lanes_only():
    two_and_zero = [f32.bits(2.0), 0]
    lanes(m, "v.cmp.lti lc0.uh, 1, ->p\nv.fdiv vt#1.fs, vt#1.fs, ->vt.w", two_and_zero)
    assert.eq(flags(m), [])
    lanes(m, "v.fdiv vt#1.fs, vt#1.fs, ->vt.w", two_and_zero)
    lanes(m, "v.frecip vt#1.fs, ->vt.w", two_and_zero)
    assert.eq(flags(m), ["NV", "DZ"])

test_illegal = cases(lambda text: raises(lambda: m.vpar(text), "bad-operand"), text = rows("""
    v.fadd zero.fs, zero.fh, ->vt.w
    v.fadd zero.fs, zero.fs, ->vt.w, rhb
    v.fcvt.fp322fp16 zero.fh, ->vt.h
    v.fcvt.fp322fp16 zero.fs, ->vt.w
    v.fcvt.fp16x22fp32 zero.fs, ->vt.w
    v.fcvt.fp322fp16x2 zero.fs, ->vt.w
"""))
