package isa

import "math/bits"

// rotateRight rotates the low w bits of v.
func rotateRight(v uint64, by, w int) uint64 {
	v &= ones(w)
	return (v>>by | v<<(w-by)) & ones(w)
}

func field(e *Env, v, m, n uint64) uint64 { return rotateRight(v, int(m), e.bits()) & ones(int(n)) }

func fieldMask(e *Env, m, n uint64) uint64 {
	return rotateRight(ones(int(n)), e.bits()-int(m), e.bits())
}

func bxu(e *Env, v, m, n uint64) uint64 { return field(e, v, m, n) }
func bxs(e *Env, v, m, n uint64) uint64 { return SignExtend(field(e, v, m, n), int(n)) }
func bic(e *Env, v, m, n uint64) uint64 { return v &^ fieldMask(e, m, n) }
func bis(e *Env, v, m, n uint64) uint64 { return v | fieldMask(e, m, n) }
func clz(e *Env, v, m, n uint64) uint64 { return n - uint64(bits.Len64(field(e, v, m, n))) }

func ctz(e *Env, v, m, n uint64) uint64 {
	return min(n, uint64(bits.TrailingZeros64(field(e, v, m, n))))
}

func bcnt(e *Env, v, m, n uint64) uint64 { return uint64(bits.OnesCount64(field(e, v, m, n))) }

// rev moves bit j to bit j xor (m-n), one bit of that distance at a time.
func rev(e *Env, v, m, n uint64) uint64 {
	for unit := n; unit < m; unit *= 2 {
		low := ^uint64(0) / (1<<unit + 1) // the lower unit of each pair
		v = v&low<<unit | v>>unit&low
	}
	return e.In.Src[0].Type.Extend(v)
}

// insertBytes has four operands, and so takes its two numbers from the instruction.
func insertBytes(e *Env, a, b, _ uint64) uint64 {
	at, low := 8*int(e.In.Imm[0]), ones(8*int(e.In.Imm[1]))
	return a&^bits.RotateLeft64(low, at) | bits.RotateLeft64(b&low, at)
}
