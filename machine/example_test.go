package machine_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// A program names its own GGPRs and tiles: this one bridges bytes from global
// memory into a tile, and then sums them.
func Example() {
	program, err := asm.Assemble("sum.s", `
		MPAR .in,  <LB0:100>, [a0], ->T<256B>
		VPAR .sum, <LB0:100>, T#1, ->[a1]
	.in:
		v.lbi.brg [a0.ud, lc0, 0], ->t.d
		v.sbi.brg t#1.ud, [to, lc0, 0]
	.sum:
		v.lbui  [ta, lc0, 0], ->vt.b
		v.rdadd vt#1.ub, ->a1.d`)
	if err != nil {
		log.Fatal(err)
	}
	data := make([]byte, 100)
	for i := range data {
		data[i] = byte(i + 1)
	}
	m := machine.New(machine.Config{})
	region, err := m.Memory().Alloc(memory.Mapping{Data: data})
	if err != nil {
		log.Fatal(err)
	}
	a0, _ := isa.ParseGGPR("a0")
	a1, _ := isa.ParseGGPR("a1")
	if err := m.SetReg(a0, region.Addr()); err != nil {
		log.Fatal(err)
	}
	if _, err := m.RunProgram(context.Background(), program); err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.Reg(a1))
	// Output: 5050
}

func ExampleException() {
	entry, err := asm.Body("v.sbi lc1.ub, [to, 0]")
	if err != nil {
		log.Fatal(err)
	}
	_, err = machine.New(machine.Config{}).Run(context.Background(), machine.Block{
		Kind: isa.VPAR, Entry: entry, Bounds: []int64{1, 2}, Outputs: []machine.Output{{Bytes: 1}},
	})
	var x *machine.Exception
	if errors.As(err, &x) {
		fmt.Println(x.Rule, "between groups", x.Other.Group, "and", x.Group)
	}
	// Output: write-write-race between groups 0 and 1
}

// Lock-step co-simulation: step, compare each event with the other model, and
// set a register where the two must be made to agree.
func ExampleRun_Step() {
	entry, err := asm.Body(`
		v.addi lc0.uh, 10, ->vt.w
		v.add  vt#1.reuse.sw, vt#1.sw, ->vt.w`)
	if err != nil {
		log.Fatal(err)
	}
	run, err := machine.New(machine.Config{}).Start(machine.Block{Entry: entry, Bounds: []int64{3}})
	if err != nil {
		log.Fatal(err)
	}
	for !run.Done() {
		event, err := run.Step()
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(event.Instruction.Op.Name, event.Values)
		if event.Step == 0 {
			if err := run.Current().WriteLane("vt#1", 2, 50); err != nil {
				log.Fatal(err)
			}
		}
	}
	// Output:
	// v.addi [10 11 12]
	// v.add [20 22 100]
	// bstop []
}

func ExampleEventFunc() {
	entry, err := asm.Body("v.sbi lc0.ub, [to, lc0, 0]")
	if err != nil {
		log.Fatal(err)
	}
	stores := 0
	count := machine.EventFunc(func(_ *machine.Run, event *machine.Event) error {
		stores += len(event.Writes)
		return nil
	})
	m := machine.New(machine.Config{Observers: []machine.Observer{count}})
	if _, err := m.Run(context.Background(), machine.Block{Entry: entry, Bounds: []int64{70}, Outputs: []machine.Output{{Bytes: 70}}}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(stores)
	// Output: 70
}

func ExampleMachine_Call() {
	p, err := asm.Assemble("", `
		sum:    BSTART.FP
		        c.movi   0, ->a2
		.next:  BSTART.FP COND, .next
		        lwui     [a0, 0], ->t
		        fadd.fs  a2, t#1, ->a2
		        addi     a0, 4, ->a0
		        subi     a1, 1, ->a1
		        setc.ne  a1, zero
		        BSTART   RET
		        c.movr   a2, ->a0
		        setc.tgt ra`)
	if err != nil {
		log.Fatal(err)
	}
	m := machine.New(machine.Config{})
	x, err := m.Memory().Alloc(memory.Mapping{Data: memory.BytesOf([]float32{0.5, 1, 2})})
	if err != nil {
		log.Fatal(err)
	}
	call, err := m.Call(context.Background(), p, machine.CallOptions{Entry: "sum", Args: []uint64{x.Addr(), 3}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(math.Float32frombits(uint32(call.Results()[0])), "after", call.Blocks(), "blocks")
	// Output: 3.5 after 5 blocks
}
