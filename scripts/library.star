"""The library at work: find the edges in a picture, and count their pixels."""

load("@lxsh//linalg.star", "conv2d")
load("@lxsh//move.star", "copy_in")
load("@lxsh//reduce.star", "compact", "total")

ROWS, COLS = 15, 40
LAPLACE = array([[0, -1, 0], [-1, 4, -1], [0, -1, 0]], i32)

disc = [[int((x - 20) * (x - 20) + 6 * (y - 7) * (y - 7) < 160) for x in range(COLS)] for y in range(ROWS)]
picture = m.mem.alloc(array(disc, i32))

# Each result is a tile, which the next call reads in place.
edges = conv2d(m, copy_in(m, picture), ROWS, COLS, LAPLACE, 3, 3)
on_an_edge = compact(m, edges, edges)

for row in edges.reshape(ROWS - 2, COLS - 2).tolist():
    print("".join(["#" if v > 0 else "." if v < 0 else " " for v in row]))
print(len(on_an_edge), "pixels lie on an edge.")

# Every step up is also a step down.
assert.eq(total(m, edges), 0)
assert.eq(on_an_edge, [v for v in edges if v != 0])
