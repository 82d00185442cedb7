package isa

// ResultType returns the type of what the instruction writes, for showing it to
// people. A register holds only bits, so it is UD where the instruction does not
// say, as a load does not.
func (in *Instruction) ResultType() Type {
	switch class := in.Op.Class; {
	case in.To != nil:
		return in.To.SourceType()
	case len(in.Src) == 0 || in.Op.Operation == "fclass":
		return UD
	case class == MaskSelect || in.Op.Operation == "csel":
		return in.Src[len(in.Src)-1].Type
	case class == Compute || class == Move || class == Reduce || class == Shuffle:
		return in.Src[0].Type
	}
	return UD
}
