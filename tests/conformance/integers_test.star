"""Integer instructions, bit for bit. helpers.star explains the rows."""

load("helpers.star", "example", "raises", "rows")

test_add_and_logic = cases(example, row = rows("""
    v.add  0xFF.ub, 1.ub, ->b               = 0x00
    v.add  0xFF.ub, 1.ub, ->h               = 0x0100
    v.add  0xFF.sb, 1.ub, ->h               = 0x0000
    v.add  10.sw, 3.sw.neg<<2, ->w          = 0xFFFFFFFE
    v.add  0x7F.sb, 1.sb, ->b, sat          = 0x7F
    v.add  0x7F.sb, 1.sb, ->b               = 0x80
    v.add  -1.ud, 1.ud, ->d, sat            = 0xFFFFFFFFFFFFFFFF
    v.sub  1.ub, 2.ub, ->b, sat             = 0x00
    v.sub  1.ub, 2.ub, ->b                  = 0xFF
    v.sub  0x80.sb, 1.sb, ->b, sat          = 0x80
    v.addi 1.ub, 4095, ->h                  = 0x1000
    v.subi 0.uw, 1, ->d                     = 0xFFFFFFFFFFFFFFFF
    v.and  0xFF.ub, 0x0F.ub.not<<2, ->b     = 0xC0
    v.or   0x80.sb, 1.ub<<1, ->h            = 0xFF82
    v.xor  0x0F.ub, 0x3C.ub, ->b            = 0x33
    v.andi 0xFFFF.uh, -2048, ->w            = 0xF800
    v.ori  1.ub, -2, ->w                    = 0xFFFFFFFF
    v.xori 0x0F.ub, -1, ->h                 = 0xFFF0
"""))

test_shifts = cases(example, row = rows("""
    v.slli 1.uw, 32, ->w                    = 0x00000000
    v.slli 1.uw, 32, ->d                    = 0x0000000100000000
    v.sll  1.uw, 65.uw, ->w                 = 0x00000002
    v.srli 0x80000000.sw, 4, ->w            = 0x08000000
    v.srl  0x80000000.sw, 32.uw, ->w        = 0
    v.srai 0x80000000.uw, 4, ->w            = 0xF8000000
    v.srai 0x80000000.sw, 40, ->w           = 0xFFFFFFFF
    v.srai 0x80.sb, 63, ->h                 = 0xFFFF
    v.sra  0x80.ub, 65.ub, ->h              = 0xFFC0
"""))

test_multiply_and_divide = cases(example, row = rows("""
    v.mul  0xFFFFFFFF.uw, 0xFFFFFFFF.uw, ->d    = 0xFFFFFFFE00000001
    v.mul  0xFFFFFFFF.sw, 0xFFFFFFFF.sw, ->d    = 1
    v.madd 300.uh, 300.uh, 5.uh, ->h            = 0x5F95
    v.div  -7.sw, 2.sw, ->w                     = 0xFFFFFFFD
    v.rem  -7.sw, 2.sw, ->w                     = 0xFFFFFFFF
    v.div  7.ub, 0.ub, ->w                      = 0xFFFFFFFF
    v.rem  7.ub, 0.ub, ->w                      = 7
    v.div  0x80000000.sw, -1.sw, ->w            = 0x80000000
    v.div  0x80000000.sw, -1.sw, ->d            = 0x0000000080000000
    v.rem  0x80000000.sw, -1.sw, ->w            = 0
    v.div  0x8000000000000000.sd, -1.sd, ->d    = 0x8000000000000000
    v.rem  0x8000000000000000.sd, -1.sd, ->d    = 0
    v.div  200.ub, -2.sb, ->h                   = 0xFF9C
    v.max  0x80.sb, 1.sb, ->b                   = 0x01
    v.max  0x80.ub, 1.ub, ->b                   = 0x80
    v.min  0x80.sb, 1.ub, ->b                   = 0x80
"""))

test_compare_and_select = cases(example, row = rows("""
    v.cmp.eq   0xFF.sb, 0xFF.ub, ->b            = 0
    v.cmp.ne   0xFF.sb, 0xFF.ub, ->b            = 1
    v.cmp.eqi  0xFF.sb, -1, ->b                 = 1
    v.cmp.eqi  0xFF.ub, -1, ->b                 = 0
    v.cmp.nei  0xFF.ub, -1, ->b                 = 1
    v.cmp.lt   0x80000000.sw, 0.sw, ->w         = 1
    v.cmp.ltu  0x80000000.uw, 0.uw, ->w         = 0
    v.cmp.ge   0x80000000.uw, 0.sw, ->w         = 1
    v.cmp.geu  -1.sb, 0xFFFFFFFF.uw, ->w        = 1
    v.cmp.lti  -3.sw, -2, ->w                   = 1
    v.cmp.gei  -2.sw, -2, ->w                   = 1
    v.cmp.ltui -1.sw, 4095, ->w                 = 0
    v.cmp.geui 4094.uw, 4095, ->w               = 0
    v.cmp.and  0x0F.ub, 0xF0.ub, ->b            = 0
    v.cmp.or   0x0F.ub, 0xF0.ub, ->b            = 1
    v.cmp.andi 0x8000.uh, -2048, ->b            = 1
    v.cmp.ori  0.ub, 0, ->b                     = 0
    v.csel     0x100.uh, 1.sw, 2.sw, ->w        = 1
    v.csel     0.uh, 1.sw, 2.sw.neg, ->w        = 0xFFFFFFFE
    v.csel     1.ub, -1.0.fs, 2.0.fs, ->d       = 0xBF800000
"""))

test_bit_fields = cases(example, row = rows("""
    v.bxu  0x12345678.uw, 28, 8, ->w     = 0x00000081
    v.bxs  0x12345678.uw, 28, 8, ->w     = 0xFFFFFF81
    v.bxu  0x12345678.uw, 8, 32, ->w     = 0x78123456
    v.bis  0x00.ub, 6, 4, ->b            = 0xC3
    v.bic  0xFF.ub, 6, 4, ->b            = 0x3C
    v.clz  0x00000100.uw, 0, 32, ->w     = 23
    v.clz  0x00000100.uw, 0, 16, ->w     = 7
    v.clz  0x00000100.uw, 0, 8, ->w      = 8
    v.ctz  0x00000100.uw, 4, 16, ->w     = 4
    v.bcnt 0xF0F0F0F0.uw, 4, 12, ->w     = 8
    v.rev  0x12345678.uw, 32, 8, ->w     = 0x78563412
    v.rev  0x12345678.uw, 16, 8, ->w     = 0x34127856
    v.rev  0x12345678.uw, 8, 4, ->w      = 0x21436587
    v.rev  0x12345678.uw, 32, 1, ->w     = 0x1E6A2C48
    v.rev  0x01.sb, 8, 1, ->h            = 0xFF80
"""))

test_illegal = cases(lambda text: raises(lambda: m.mpar("l.addi zero, 0, ->p\n" + text), "bad-operand", line = 2), text = rows("""
    v.bxu zero.uw, 32, 1, ->vt.w
    v.bxu zero.uw, 0, 33, ->vt.w
    v.rev zero.uw, 8, 8, ->vt.w
    v.rev zero.uw, 12, 4, ->vt.w
    v.rev zero.uw, 64, 8, ->vt.w
    rev zero, 8, 3, ->t
    v.psel lc0.ud, zero.sw, zero.sw, ->vt.w
    v.rdadd lc0.uh, ->vt.d
    v.rdadd lc0.uh, ->t.w
    v.lw.add [zero.ud], zero.uh, ->vt.w
    v.ld.add [zero.ud], zero.uw, ->vt.d
    v.ld.add [zero.ud], zero.ud, ->vt.w
"""))

test_no_encoding = cases(lambda text: assert.fails(lambda: asm(text), text), text = rows("""
    v.addi zero.sw, -1, ->vt.w
    v.addi zero.sw, 4096, ->vt.w
    v.andi zero.sw, 2048, ->vt.w
    v.slli zero.sw, 64, ->vt.w
    v.add zero.sw, zero.sw<<32, ->vt.w
    v.add zero.sw.neg, zero.sw, ->vt.w
    v.add zero.sw, zero.sw.not, ->vt.w
    v.add zero.fs, zero.fs, ->vt.w
    v.mul zero.sw, zero.sw, ->vt.w, sat
    v.cmp.ltui zero.uw, -1, ->p
    v.cmp.gt zero.sw, zero.sw, ->p
    v.rdmaxu zero.uw, ->t.d
    v.shfli.up zero.sw, zero, 16384, ->vt.w
    v.abs zero.sw, ->vt.w
"""))
