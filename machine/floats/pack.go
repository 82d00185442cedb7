package floats

// unpack reads a bit pattern.
func (f *Format) unpack(a uint64) number {
	negative, magnitude := a&f.sign != 0, a&f.magnitude
	switch {
	case f.layout == tapered:
		return f.unpackTapered(negative, magnitude)
	case magnitude < f.minNormal:
		return scaled(negative, magnitude, f.minExp-int(f.fracBits+f.pad))
	case magnitude <= f.largest:
		point := (f.fracBits + f.pad) & 63
		return number{sig: 1<<63 | magnitude<<(63-point), exp: int(magnitude>>point) - f.bias, negative: negative}
	case magnitude == f.infinity:
		return number{kind: infinite, negative: negative}
	case magnitude&f.quiet == f.quiet:
		return number{kind: quietNaN}
	}
	return number{kind: signallingNaN}
}

// pack rounds x into the format and raises the flags that this calls for.
func (f *Format) pack(e *Env, x number) uint64 {
	if x.isNaN() {
		if x.kind == signallingNaN || f.nan == 0 {
			e.Flags |= Invalid
		}
		return f.nan
	}
	if f.layout == scale {
		switch {
		case x.negative && x.kind != zero:
			e.Flags |= Invalid
			return f.nan
		case x.kind == zero || x.kind == finite && x.exp < f.minExp:
			e.Flags |= Underflow | Inexact
			return 0
		}
	}
	switch {
	case x.kind == infinite:
		return f.packInfinity(e, x.negative)
	case f.layout == tapered:
		return f.roundTapered(e, x)
	case x.kind == zero:
		return f.signed(x.negative, 0)
	}
	return f.round(e, x)
}

// round packs a finite number into a format whose codes rise with their values.
func (f *Format) round(e *Env, x number) uint64 {
	if x.exp > f.maxExp {
		return f.overflow(e, x.negative)
	}
	sig, exp := x.sig, x.exp
	if exp < f.minExp {
		sig, exp = shiftSticky(sig, uint(f.minExp-exp)), f.minExp
	}
	// The leading 1, which a subnormal lacks, adds itself to the exponent. So
	// does a carry out of the fraction.
	m := f.fracBits & 63
	code := uint64(exp+f.bias-1)<<m + sig>>(63-m)
	if rest := sig << m << 1; rest != 0 {
		f.inexact(e, x)
		if e.Mode.roundsAway(x.negative, code&1 != 0, rest) {
			code++
		}
	}
	code <<= f.pad
	if code > f.largest {
		return f.overflow(e, x.negative)
	}
	return f.signed(x.negative, code)
}

// inexact raises the flags for a finite x that the format cannot hold.
func (f *Format) inexact(e *Env, x number) {
	e.Flags |= Inexact
	if x.exp < f.minExp && f.tiny(e.Mode, x) {
		e.Flags |= Underflow
	}
}

// tiny reports whether x, which is under the smallest normal value, would stay
// under it when rounded to full precision with no bound on the exponent.
func (f *Format) tiny(mode Mode, x number) bool {
	allOnes := ^x.sig>>(63-f.fracBits) == 0
	return x.exp < f.minExp-1 || !allOnes || !mode.roundsAway(x.negative, true, x.sig<<(f.fracBits+1))
}

// overflow returns what stands for a value beyond the largest.
func (f *Format) overflow(e *Env, negative bool) uint64 {
	e.Flags |= Overflow | Inexact
	// The modes that reach infinity are those that leave an odd code for the
	// next one when all but touching it.
	if e.Mode.roundsAway(negative, true, ^uint64(0)) {
		return f.packInfinity(e, negative)
	}
	return f.Largest(negative)
}

// packInfinity returns the result where an infinity is due.
func (f *Format) packInfinity(e *Env, negative bool) uint64 {
	switch {
	case e.Sat || f.nan == 0:
		return f.Largest(negative)
	case f.infinity == 0:
		return f.nan
	}
	return f.signed(negative, f.infinity)
}
