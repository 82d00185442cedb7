package legal

import (
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/floats"
	"example.com/lxsh/machine/isa"
)

// The types that ACC can hold, and the type of a scale.
var (
	typeFP32 = isa.ParseElementType("FP32")
	typeS32  = isa.ParseElementType("S32")
	typeU32  = isa.ParseElementType("U32")
	typeE8M0 = isa.ParseElementType("E8M0")
)

// CheckTypes raises matrix-type if the block's kind excludes its types. It
// needs neither bounds nor tiles.
func (h *Header) CheckTypes() *fault.Exception {
	data := &h.Data
	switch {
	case h.Kind.Reaches(isa.FillsACC):
		return checkFactors(h.Kind, data.Type, data.Second)
	case h.Kind == isa.ACCCVT && data.Type != typeFP32 && data.Type != typeS32 && data.Type != typeU32:
		return fault.New(fault.MatrixType, "ACC holds FP32, S32 or U32, and ACCCVT names %s", data.Type).
			WithHint("the first type is ACC's, and a second is the result's")
	case h.Kind != isa.ACCCVT && h.Kind != isa.TCVT:
		return nil
	case data.Type.Packed() || data.Second.Packed():
		return fault.New(fault.MatrixType, "%s converts single values, and cannot go from %s to %s", h.Kind, data.Type, data.Second).
			WithHint("a vector block packs with v.fcvt from two sources, and unpacks with v.bxu")
	}
	return nil
}

func checkFactors(kind isa.BlockKind, a, b *isa.ElementType) *fault.Exception {
	for _, t := range [...]*isa.ElementType{a, b} {
		switch {
		case kind.Info().Scaled && !scalable(t):
			return fault.New(fault.MatrixType, "%s cannot multiply %s", kind, t).
				WithHint("the MX forms take E4M3, E5M2, E2M1x2, E1M2x2, FP16 and BF16; for no other type does the architecture fix the bytes of the scales")
		case t == typeE8M0:
			return fault.New(fault.MatrixType, "%s cannot multiply %s, which is the type of scales", kind, t)
		}
	}
	if (a.Format == nil) != (b.Format == nil) {
		return fault.New(fault.MatrixType, "%s cannot multiply %s by %s: both must be floats, or both integers", kind, a, b).
			WithHint("convert one of them first, with TCVT")
	}
	return nil
}

// scalable reports whether the MX forms take a type.
func scalable(t *isa.ElementType) bool {
	switch t.Format {
	case floats.E4M3, floats.E5M2, floats.E2M1, floats.E1M2, floats.FP16, floats.BF16:
		return true
	}
	return false
}

// sameAccType reports whether two types of ACC count as one, as S32 and U32 do.
func sameAccType(a, b *isa.ElementType) bool { return a.Format == b.Format }
