"""The kernel builder: named values in, assembly out. This one draws the Mandelbrot set."""

WIDTH, HEIGHT, ROUNDS = 64, 21, 24
STEP = 3 / 64

# An ordinary function is a piece of kernel. This one works on numbers too.
def square_plus(z, c):
    return z[0] * z[0] - z[1] * z[1] + c[0], z[0] * z[1] * 2.0 + c[1]

def point(x, y):
    return x * STEP - 2.125, (y - HEIGHT // 2) * (2.5 * STEP)

k = kernel()
out = k.output(i32)
c = point(k.lc0.to(f64), k.lc1.to(f64))

def iterate(_, carry):
    x, y, count = carry
    near = x * x + y * y <= 4.0
    next_x, next_y = square_plus((x, y), c)
    return k.select(near, next_x, x), k.select(near, next_y, y), k.select(near, count + 1, count)

out[k.lc0 + k.lc1 * WIDTH] = k.loop(ROUNDS, iterate, (c[0], c[1], k.const(0, i32)))[2]
counts = m.vpar(k, lb = (WIDTH, HEIGHT), outputs = [i32[WIDTH * HEIGHT]]).out

def rounds_near(c):
    z, count = c, 0
    while count < ROUNDS and z[0] * z[0] + z[1] * z[1] <= 4.0:
        z, count = square_plus(z, c), count + 1
    return count

assert.eq(counts, [rounds_near(point(x, y)) for y in range(HEIGHT) for x in range(WIDTH)])
print(k)
for row in counts.reshape(HEIGHT, WIDTH).tolist():
    print("".join([" .:-=+*%#"[count // 3] for count in row]))
