package floats

// Add returns a + b.
func (f *Format) Add(e *Env, a, b uint64) uint64 {
	if r, ok := f.hostAdd(e, a, b); ok {
		return r
	}
	return f.pack(e, fused(e.Mode, f.unpack(a), one(), f.unpack(b)))
}

// Sub returns a - b.
func (f *Format) Sub(e *Env, a, b uint64) uint64 {
	if r, ok := f.hostAdd(e, a, b^f.sign); ok {
		return r
	}
	return f.pack(e, fused(e.Mode, f.unpack(a), one(), f.unpack(b).negated()))
}

// Mul returns a * b.
func (f *Format) Mul(e *Env, a, b uint64) uint64 {
	if r, ok := f.hostMul(e, a, b); ok {
		return r
	}
	return f.pack(e, product(f.unpack(a), f.unpack(b)))
}

// MulAdd returns a*b + c, rounded once. Zero times infinity is Invalid even
// when c is a quiet NaN.
func (f *Format) MulAdd(e *Env, a, b, c uint64) uint64 {
	if r, ok := f.hostMulAdd(e, a, b, c); ok {
		return r
	}
	return f.pack(e, fused(e.Mode, f.unpack(a), f.unpack(b), f.unpack(c)))
}

// MulSub returns a*b - c, rounded once.
func (f *Format) MulSub(e *Env, a, b, c uint64) uint64 {
	if r, ok := f.hostMulAdd(e, a, b, c^f.sign); ok {
		return r
	}
	return f.pack(e, fused(e.Mode, f.unpack(a), f.unpack(b), f.unpack(c).negated()))
}

// NegMulAdd returns -(a*b + c). The sign flips after rounding.
func (f *Format) NegMulAdd(e *Env, a, b, c uint64) uint64 { return f.negate(e, f.MulAdd(e, a, b, c)) }

// NegMulSub returns -(a*b - c). The sign flips after rounding.
func (f *Format) NegMulSub(e *Env, a, b, c uint64) uint64 { return f.negate(e, f.MulSub(e, a, b, c)) }

// negate flips the sign of a result, unless it is the default NaN.
func (f *Format) negate(e *Env, r uint64) uint64 {
	if f.layout == regular && r != f.nan {
		return r ^ f.sign
	}
	return f.pack(e, f.unpack(r).negated())
}

// Div returns a / b.
func (f *Format) Div(e *Env, a, b uint64) uint64 { return f.divide(e, f.unpack(a), f.unpack(b)) }

// Recip returns 1 / a. A NaN keeps its sign and payload, and is made quiet.
func (f *Format) Recip(e *Env, a uint64) uint64 {
	x := f.unpack(a)
	r := f.divide(e, one(), x)
	if x.isNaN() {
		return f.used(a) | f.quiet
	}
	return r
}

func (f *Format) divide(e *Env, x, y number) uint64 {
	if x.kind == finite && y.kind == zero {
		e.Flags |= DivideByZero
	}
	return f.pack(e, quotient(x, y))
}

// Sqrt returns the square root of a.
func (f *Format) Sqrt(e *Env, a uint64) uint64 { return f.pack(e, squareRoot(f.unpack(a))) }

// Abs clears the sign of a, even of a NaN, and raises no flag. An infinity
// saturates like any other result.
func (f *Format) Abs(e *Env, a uint64) uint64 {
	switch magnitude := a & f.magnitude; {
	case f.used(a) == f.nan: // HiF8's is a lone sign bit
		return f.nan
	case magnitude == f.infinity && magnitude != 0:
		return f.packInfinity(e, false)
	default:
		return magnitude
	}
}
