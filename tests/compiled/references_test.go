package compiled

import (
	"math"
	"math/rand/v2"
	"slices"
)

// These are the references. They follow the definitions in float64, and know
// nothing of tiles. Matrices are row-major.

func uniform(limit float64) func(*rand.Rand) float64 {
	return func(r *rand.Rand) float64 { return limit * (2*r.Float64() - 1) }
}

// steps draws whole multiples of unit, from least to most times it.
func steps(least, most int, unit float64) func(*rand.Rand) float64 {
	return func(r *rand.Rand) float64 { return float64(least+r.IntN(most-least+1)) * unit }
}

func generate(n int, element func(i int) float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = element(i)
	}
	return values
}

func transposed(a []float64, cols int) []float64 {
	rows := len(a) / cols
	return generate(len(a), func(n int) float64 { return a[n%rows*cols+n/rows] })
}

// product multiplies a, whose rows have inner elements, by b.
func product(a, b []float64, inner int) []float64 {
	rows, cols := len(a)/inner, len(b)/inner
	c := make([]float64, rows*cols)
	for n, x := range a {
		sums := c[n/inner*cols:][:cols]
		for j, y := range b[n%inner*cols:][:cols] {
			sums[j] += x * y
		}
	}
	return c
}

// attention returns softmax(q kᵀ / sqrt(depth)) v, where each row of q, k and v has depth elements.
func attention(q, k, v []float64, depth int) []float64 {
	keys := len(k) / depth
	scores := product(q, transposed(k, depth), depth)
	for row := range slices.Chunk(scores, keys) {
		total := 0.0
		for j := range row {
			row[j] = math.Exp(row[j] / math.Sqrt(float64(depth)))
			total += row[j]
		}
		for j := range row {
			row[j] /= total
		}
	}
	return product(scores, v, keys)
}

func add(x, y float64) float64 { return x + y }

func gelu(x float64) float64 { return x * (1 + math.Erf(x/math.Sqrt2)) / 2 }

// foldColumns combines the elements of each column, from the top down.
func foldColumns(a []float64, cols int, combine func(x, y float64) float64) []float64 {
	folded := slices.Clone(a[:cols])
	for n, x := range a[cols:] {
		folded[n%cols] = combine(folded[n%cols], x)
	}
	return folded
}

// broadcast repeats each run of inner elements some times over.
func broadcast(a []float64, inner, times int) (repeated []float64) {
	for run := range slices.Chunk(a, inner) {
		repeated = append(repeated, slices.Repeat(run, times)...)
	}
	return repeated
}

// concatenation puts the matrices of rows by cols that follow one another in a side by side.
func concatenation(a []float64, rows, cols int) (joined []float64) {
	for i := range rows {
		for matrix := range slices.Chunk(a, rows*cols) {
			joined = append(joined, matrix[i*cols:][:cols]...)
		}
	}
	return joined
}
