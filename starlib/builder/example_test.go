package builder_test

import (
	"fmt"
	"log"

	"example.com/lxsh/starlib/builder"
	"example.com/lxsh/starlib/dtype"
)

func Example() {
	k := builder.New(builder.Options{})
	x, y, out, a := k.Input(dtype.F32), k.Input(dtype.F32), k.Output(dtype.F32), k.Arg(dtype.F32)
	i := k.Add(k.LC(0), k.Mul(k.LC(1), builder.Int(64)))
	if err := out.Store(i, k.Add(k.Mul(a, x.Load(i)), y.Load(i))); err != nil {
		log.Fatal(err)
	}
	p, err := k.Compile(builder.Target{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(p.Source)
	// Output:
	//     v.lw        [ta, lc0<<2, lc1.sw<<8], ->vt.w
	//     v.fmul      ri0.fs, vt#1.fs, ->vt.w
	//     v.lw        [tb, lc0<<2, lc1.sw<<8], ->vt.w
	//     v.fadd      vt#2.fs, vt#1.fs, ->vt.w
	//     v.sw        vt#1.fs, [to, lc0<<2, lc1.sw<<8]
	//     bstop
}
