package isa

// ProductType returns the type that a multiply of a by b leaves in ACC: FP32
// for floats, U32 if both are unsigned integers, and otherwise S32.
func ProductType(a, b *ElementType) *ElementType {
	switch {
	case a == nil || b == nil:
		return nil
	case a.Format != nil:
		return elementTypeByName["fp32"]
	case a.Signed || b.Signed:
		return elementTypeByName["s32"]
	}
	return elementTypeByName["u32"]
}
