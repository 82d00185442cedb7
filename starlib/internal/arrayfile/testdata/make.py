"""Makes the .npy fixtures with NumPy itself. Run it in this folder."""
import ml_dtypes
import numpy as np

for code in "u1 u2 u4 u8 i1 i2 i4 i8 f2 f4 f8".split():
    np.save(code + ".npy", np.array([[0, 1, 2], [3, 100, 127]], "<" + code))
np.save("bool.npy", np.array([True, False, True]))
np.save("big_fortran.npy", np.asfortranarray((np.arange(24) - 5).astype(">i2").reshape(2, 3, 4)))
np.save("scalar.npy", np.float64(0.1))
np.save("empty.npy", np.zeros((0, 3), "<f4"))
np.save("complex.npy", np.zeros(1, "<c8"))
np.save("records.npy", np.zeros(1, [("x", "<f4")]))
for name in "bfloat16", "float8_e4m3fn", "float8_e5m2":
    np.save(name + ".npy", np.array([0.5, -3], getattr(ml_dtypes, name)))
for major in 2, 3:
    with open(f"v{major}.npy", "wb") as f:
        np.lib.format.write_array(f, np.array([0.5, -2], ">f2"), (major, 0))
