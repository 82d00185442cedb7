# Data files: the requests that are refused. A script has no scratch folder, so
# the formats themselves are tested in starlib/internal/arrayfile and docs/files.md.

def test_reading_what_is_not_a_file():
    assert.fails(lambda: read_array("no-such-file.npy"), "read_array: no-such-file.npy: ")
    assert.fails(lambda: read_array("."), "is a directory")

def test_wrong_arguments():
    assert.fails(lambda: read_array("x.csv", "f32"), "element type")
    assert.fails(lambda: read_array("x.csv", f32, decimal = ";"), "decimal")
    assert.fails(lambda: write_array("x.npy", [1, 2]), "want an array")
    assert.fails(lambda: write_array("x.xlsx", zeros(1, u8)), ".npy, .csv")

def test_writing_into_a_missing_folder():
    assert.fails(lambda: write_array("no-such-folder/x.bin", zeros(1, u8)), "write_array: no-such-folder/x.bin: ")

def test_a_refused_write_makes_no_file():
    assert.fails(lambda: write_array("refused.npy", zeros(1, bf16)), "a.view(u16)")
    assert.fails(lambda: write_array("refused.csv", zeros((2, 2, 2), u8)), "(2, 2, 2)")
    for name in ["refused.npy", "refused.csv"]:
        missing = assert.fails(lambda: read_array("never-" + name, u8))
        assert.eq(assert.fails(lambda: read_array(name, u8)), missing.replace("never-", ""))
