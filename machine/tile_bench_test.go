package machine_test

import (
	"fmt"
	"math"
	"testing"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// measureHeader times one header. Memory at a0 holds small floats, and the
// setup has made the tiles that the header reads.
func measureHeader(b *testing.B, setup, header string, units int, unit string) {
	m := machine.New(machine.Config{Threads: 1})
	region := must(m.Memory().Alloc(memory.Mapping{Data: words(elements, func(i uint32) uint32 { return math.Float32bits(float32(i%15 + 1)) })}))
	if err := m.SetReg(isa.A0, region.Addr()); err != nil {
		b.Fatal(err)
	}
	if setup != "" {
		must(m.RunProgram(b.Context(), must(asm.Assemble("", setup))))
	}
	p := must(asm.Assemble("", header))
	reportBest(b, units, unit, func() { must(m.RunProgram(b.Context(), p)) })
}

// BenchmarkTileMove moves 256 x 256 elements. Compare it with the kernels
// bridge and transpose of BenchmarkKernel.
func BenchmarkTileMove(b *testing.B) {
	for _, elem := range []string{"U32", "U16", "U8"} {
		shape := fmt.Sprintf("<LB0:256, LB1:256, %s>", elem)
		size := isa.SizeText(int64(elements * isa.ParseElementType(elem).Size()))
		for _, order := range []string{"ND", "DN", "NZ", "ZN", "ZZ", "NN"} {
			in, out := "ND2"+order, order+"2ND"
			if order == "ND" {
				in, out = "NORM", "NORM"
			}
			load := fmt.Sprintf("TLOAD.%s %s, [a0], ->T<%s>", in, shape, size)
			b.Run(elem+"/TLOAD."+in, func(b *testing.B) { measureHeader(b, "", load, elements, "element") })
			b.Run(elem+"/TSTORE."+out, func(b *testing.B) {
				measureHeader(b, load, fmt.Sprintf("TSTORE.%s %s, T#1.reuse, [a0]", out, shape), elements, "element")
			})
		}
	}
}

func BenchmarkTileOperation(b *testing.B) {
	const (
		floats  = "TLOAD <LB0:256, LB1:256, FP32>, [a0], ->T<256KB>"
		offsets = floats + "\nTCVT <LB0:256, LB1:256, FP32, U32>, T#1, ->T<256KB>"
	)
	for _, c := range [][3]string{
		{"TCVT.FP16", floats, "TCVT <LB0:256, LB1:256, FP32, FP16>, T#1.reuse, ->U<128KB>"},
		{"TCVT.E4M3", floats, "TCVT <LB0:256, LB1:256, FP32, E4M3, sat>, T#1.reuse, ->U<64KB>"},
		{"TCVT.S8", floats, "TCVT <LB0:256, LB1:256, FP32, S8>, T#1.reuse, ->U<64KB>"},
		{"MGATHER", offsets, "MGATHER <LB0:256, LB1:256, U32>, T#1.reuse, [a0], ->U<256KB>"},
		{"MSCATTER", offsets, "MSCATTER <LB0:256, LB1:256, U32>, T#1.reuse, T#1.reuse, [a0]"},
	} {
		b.Run(c[0], func(b *testing.B) { measureHeader(b, c[1], c[2], elements, "element") })
	}
}

// BenchmarkMultiply includes the ACCCVT that makes the result a tile. Compare it
// with the kernel matmul of BenchmarkKernel, which is 64 cubed.
func BenchmarkMultiply(b *testing.B) {
	for _, side := range []int{64, 128} {
		for _, elem := range []string{"FP32", "FP16", "E4M3", "S8"} {
			acc := isa.ProductType(isa.ParseElementType(elem), isa.ParseElementType(elem))
			operands := fmt.Sprintf(`
				TLOAD <LB0:%[1]d, LB1:%[1]d, FP32>, [a0], ->M<64KB>
				BSTART.TEPL TCVT, FP32
				B.DATR ND2NZ, %[2]s
				B.DIM zero, %[1]d, ->lb0
				B.DIM zero, %[1]d, ->lb1
				B.IOT M#1, last, ->U<%[3]dB>
				TMOV NZ2ZN, <LB0:%[1]d, LB1:%[1]d, %[2]s>, U#1.reuse, ->U<%[3]dB>`, side, elem, side*side*isa.ParseElementType(elem).Size())
			multiply := fmt.Sprintf(`
				TMATMUL <LB0:%[1]d, LB1:%[1]d, LB2:%[1]d, %[2]s>, U#2.reuse, U#1.reuse, ->ACC<64KB>
				ACCCVT NZ2ND, <%[3]s>, ACC, ->T<%[4]dB>`, side, elem, acc, 4*side*side)
			b.Run(fmt.Sprintf("%s/%d", elem, side), func(b *testing.B) { measureHeader(b, operands, multiply, side*side*side, "multiply-add") })
		}
	}
}
