# The assertions: what passes, what fails, and what a failure says.

INF, NAN = float("inf"), float("nan")

def test_equal_values():
    for a, b in [
        (1, 1.0),
        (NAN, NAN),
        (arange(3, u8), range(3)),
        (arange(3, u8), arange(3, f16)),
        ((1, [2, arange(2, i32)]), [1, (2, [0, 1])]),
        ({"a": arange(2, u8), "b": 1}, {"b": 1, "a": [0, 1]}),
        (struct(x = arange(2, u8)), struct(x = [0, 1])),
        (array([0.1], f16), [0.1]),
        (arange((2, 3), u8), [[0, 1, 2], arange(6, u8)[3:]]),
        (arange((2, 1, 2), u8), [[[0, 1]], [[2, 3]]]),
        (arange((2, 3), u8), range(6)),
        (array([0xffc00001], u32).view(f32), [NAN]),
        (array([0xffc00001], u32).view(f32), array([NAN], f32)),
    ]:
        for got, want in [(a, b), (b, a)]:
            assert.eq(got, want)
            assert.fails(lambda: assert.ne(got, want), "both are")

def test_different_values():
    for a, b in [
        (1, True),
        (0.0, -0.0),
        ("ab", ["a", "b"]),
        (zeros(1, u8), 0),
        (zeros(1, u8), [None]),
        (zeros(1, u8), [256]),
        (zeros(1, u8), [0.5]),
        (zeros(1, u8), [0, 0]),
        (arange((2, 3), u8), [[0, 1], [2, 3], [4, 5]]),
        (arange((2, 2), u8), [[0, 1], 2]),
        (zeros((0, 2), u8), [[]]),
        (zeros(1, f32), [-0.0]),
        (full(1, 255, u8), full(1, -1, i8)),
        (full(1, 1 << 63, u64), [(1 << 63) + 1]),
        (array([NAN], f32), [1.0]),
        ({"a": 1}, {"a": 1, "b": 2}),
        (struct(x = 1), struct(y = 1)),
    ]:
        for got, want in [(a, b), (b, a)]:
            assert.ne(got, want)
            assert.fails(lambda: assert.eq(got, want), "assert.eq: ")

def test_the_type_of_got_decides_the_rounding():
    assert.eq(array([0.1], f16), array([0.1], f64))
    assert.ne(array([0.1], f64), array([0.1], f16))
    assert.fails(lambda: assert.eq(array([INF], f16), [1e6]), "does not fit f16")

def test_an_array_meets_a_list_of_rows_row_by_row():
    a = array([[1, 2], [3, 4]], f16)
    assert.close(a, [[1, 2], [3, 4.00001]])
    assert.fails(lambda: assert.eq(a, [[1, 2], [5, 4]]), "[1][0]: got 3.0, want 5")
    assert.eq([a.equals(rows) for rows in ([[1, 2], [3, 4]], [[1, 2], [3, 5]], [[1, 2]], [[1, 2], 3])], [True, False, False, False])

def says(fn, *lines):
    assert.eq(assert.fails(fn).split("\n"), lines)

def test_messages():
    says(lambda: assert.eq(1, "1", "why"), 'assert.eq: why: got 1, want "1"')
    says(lambda: assert.true([], msg = 7), "assert.true: 7: got []")
    says(lambda: assert.eq(arange(2, u8), [0]), "assert.eq: the length is 2, want 1: got array([0, 1], u8), want [0]")
    says(
        lambda: assert.eq((1, {"k": array([0.1, 0.2], f32)}), (1, {"k": [0.1, 0.3]})),
        "assert.eq: 1 of 3 elements differs",
        '  [1]["k"][1]: got 0.2, want 0.3',
    )
    lines = assert.fails(lambda: assert.eq(arange(100, u8), zeros(100, u8))).split("\n")
    assert.eq(lines[:2] + lines[-2:], ["assert.eq: 99 of 100 elements differ", "  [1]: got 1, want 0", "  and 93 more", "  the worst is [99]: got 99, want 0, off by 99"])
    assert.fails(lambda: assert.eq("x" * 999 + "a", "x" * 999 + "b"), "part at byte 999")

def test_shapes_must_agree():
    a = arange(6, f32)
    for check in [assert.eq, assert.close]:
        assert.fails(lambda: check(a.reshape(2, 3), a.reshape(3, 2)), "the shape is (2, 3), want (3, 2)")
        check(a.reshape(2, 3), a)
        check(list(a), a.reshape(3, 2))
    assert.ne(a.reshape(2, 3), a.reshape(3, 2))
    assert.true(not a.reshape(2, 3).equals(a.reshape(3, 2)))

def test_close_does_not_round_large_integers():
    big = 1 << 53
    for got, want in [(big + 1, float(big)), (full(1, big + 1, i64), full(1, big, f64)), (int("9" * 400), INF), (int("9" * 400), 1e308)]:
        assert.fails(lambda: assert.close(got, want, rtol = 0), "got")
        assert.fails(lambda: assert.close(want, got, rtol = 0), "got")
    assert.close(big + 1, float(big), rtol = 0, atol = 1)
    assert.close(int("9" * 400), int("9" * 400))

def test_a_failure_points_somewhere():
    got = array([[1, 2.5, NAN], [NAN, 5, 9]], f32)
    says(
        lambda: assert.close(got, [1, 2, 3, 4, 5, 6]),
        "assert.close: 4 of 6 elements differ, among them 2 NaN",
        "  [0, 1]: got 2.5, want 2",
        "  [0, 2]: got nan, want 3",
        "  [1, 0]: got nan, want 4",
        "  [1, 2]: got 9.0, want 6",
        "  the worst is [1, 2] (row 1, column 2): got 9.0, want 6, off by 3, or 0.5 of it",
        "  with rtol=1e-05, atol=0",
    )
    out = m.vpar("v.swi zero.uw, [to, 0]", outputs = [u32[4]]).out
    assert.fails(lambda: assert.eq(out, full((2, 2), 1, u32)), "4 of 4 elements differ, among them 3 unwritten\n  [0, 0]: got 0, want 1")

def test_numbers_that_differ_never_look_equal():
    says(lambda: assert.close(array([0.1], bf16), [0.1]), "assert.close: [0]: got 0.100097656, want 0.1", "  with rtol=1e-05, atol=0")
    assert.fails(lambda: assert.close(array([0.1], f32), [0.1], rtol = 0), "got 0.10000000149011612, want 0.1")
    assert.fails(lambda: assert.eq(array([0.1], f32), array([0.1], f16)), "got 0.1, want 0.099975586")
    assert.fails(lambda: assert.eq(array([0.1], f64), array([0.1], f32)), "got 0.1, want 0.10000000149011612")
    assert.fails(lambda: assert.close(array([1e10], f32), [10000000001], rtol = 0), "got 1e+10, want 10000000001")
    assert.fails(lambda: assert.close(array([1e15], f32), [1000000000000000], rtol = 0), "got 9.99999986991104e+14")
    assert.fails(lambda: assert.eq(array([0.1], bf16), array([0.2], bf16)), "got 0.1, want 0.2")

def test_values_that_contain_themselves():
    cycle = []
    cycle.extend([cycle, cycle])
    for check in [assert.eq, assert.ne, assert.close]:
        assert.fails(lambda: check(cycle, cycle), "contain themselves")

def test_close():
    assert.close(100.0009, 100)
    assert.close([[1.5]], [array([1], u8)], atol = 0.5)
    assert.close(1, 2, rtol = 0.5)
    assert.close(array([INF, NAN], f32), [INF, NAN])
    for got, want in [(100.002, 100), (1e-30, 0), (NAN, 1), (1, NAN), (1, INF), (-INF, INF), (None, 0), (None, None), ("a", "a"), ([1], 1), ([1], [1, 1])]:
        assert.fails(lambda: assert.close(got, want), "rtol=1e-05")
        assert.fails(lambda: assert.close([got], [want]), "[0]")
    assert.fails(lambda: assert.close(2, 1, rtol = 0.5), "got 2, want 1")
    assert.fails(lambda: assert.close(full(1, (1 << 60) + 1, i64), full(1, 1 << 60, i64), rtol = 0), "[0]")
    assert.fails(lambda: assert.close(1, 1, rtol = NAN), "rtol")

def test_fails():
    assert.eq(assert.fails(lambda: fail("boom"), "oo"), "fail: boom")
    assert.fails(lambda: assert.fails(lambda: 1), "the call succeeded")
    assert.fails(lambda: assert.fails(lambda: fail("boom"), "bang"), "boom")

def test_fails_searches_the_hint():
    wide = lambda: m.vpar("bstop", lb = 70000)
    assert.fails(wide, catch(wide).hint)

def test_mistakes_in_calling():
    assert.fails(lambda: assert.true(lambda: False), "always true")
    assert.fails(lambda: assert.true(zeros(1, u8).equals), "always true")
    assert.fails(lambda: assert.fails(3), "lambda")
    assert.fails(lambda: assert.fails(lambda x: x), "needs the argument x")
    assert.fails(lambda: assert(1 == 1), "assert.eq")
    assert.fails(lambda: assert.raises(lambda: None, "out_of_bound"), "did you mean out_of_bounds")
    assert.fails(lambda: assert.raises(lambda: None, rule = "tile-emty"), "did you mean tile-empty")

def test_catch_takes_only_the_machines_exceptions():
    assert.eq(catch(lambda: 1), None)
    assert.fails(lambda: catch(lambda: fail("boom")), "boom")
