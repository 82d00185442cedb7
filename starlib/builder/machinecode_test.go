package builder_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/elffile"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
	"example.com/lxsh/starlib/builder"
)

// throughFile writes a compiled kernel to an ELF file, under a header that
// binds the block's GGPRs, and runs the block with the body that it reads back.
func throughFile(m *machine.Machine, p *builder.Program, b machine.Block) (*machine.Run, error) {
	h := isa.Header{Kind: b.Kind, Body: &isa.Body{Name: ".kernel"}, Results: []isa.GGPR{b.Results[0].Reg}}
	for i := range b.Args {
		b.Args[i].Reg, b.Args[i].Set = b.Results[0].Reg+1+isa.GGPR(i), true
		h.Args = append(h.Args, b.Args[i].Reg)
	}
	whole, err := asm.Assemble("", fmt.Sprintf(".kernel: %s\n%v", p.Source, &h))
	if err != nil {
		return nil, err
	}
	data, err := elffile.Write(whole)
	if err != nil {
		return nil, err
	}
	back, err := elffile.Read("", data)
	if err != nil {
		return nil, err
	}
	if p.Stack > 0 {
		b.Outputs = slices.Insert(b.Outputs, 1, machine.Output{Queue: isa.QueueS, Bytes: int64(p.Stack)})
	}
	b.Entry = isa.Entry{Body: back.Headers[0].Body}
	return m.Run(context.Background(), b)
}

func TestRandomKernelsHaveMachineCode(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seeds/2; seed++ {
		g, target := generate(seed), targets[seed%uint64(len(targets))]
		w, block := randomWorld(rand.New(rand.NewPCG(seed, 2)))
		g.evaluate(&w, target)
		p, err := g.k.Compile(target)
		if err != nil {
			t.Fatal(err)
		}
		block.DR, block.VS8 = target.DR, target.VS8
		m := newMachine()
		totals, err := m.Memory().Alloc(memory.Mapping{Data: make([]byte, 8*totalCount)})
		must(t, err)
		block.Args = append(block.Args, machine.Binding{Value: totals.Addr()})
		run, err := throughFile(m, p, block)
		if err == nil {
			err = w.differs(run, totals)
		}
		if err != nil {
			t.Errorf("seed %d, %+v: %v", seed, target, err)
		}
	}
}
