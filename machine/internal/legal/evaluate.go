package legal

import "example.com/lxsh/machine/isa"

// Evaluate returns h with each GGPR in a bound or a size replaced by its value.
func Evaluate(h *isa.Header, value func(v isa.Value, isSize bool) int64) Header {
	out := Header{Kind: h.Kind, DR: h.DR, VS8: h.VS8, Inputs: len(h.Inputs), Args: h.Args, Results: h.Results, BadLast: h.BadLast, Data: h.Data, Frame: h.Frame}
	for i, b := range h.Bounds {
		out.Bounds[i] = value(b, false)
	}
	if h.Kind.Reaches(isa.FillsACC) {
		out.AccSize = value(h.AccSize, true)
	}
	for _, o := range h.Outputs {
		out.Outputs = append(out.Outputs, Output{o.Queue, value(o.Size, true)})
	}
	return out
}
