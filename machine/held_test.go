package machine_test

import (
	"runtime"
	"strings"
	"testing"
	"weak"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/isa"
)

func TestAMachineLetsGoOfLargeProgramsThatItRan(t *testing.T) {
	text := "BSTART\naddi zero, 1, ->a0\nVPAR k, <LB0:1>\nk: bstop\n; " + strings.Repeat("-", 400<<10)
	m := machine.New(machine.Config{})
	var first weak.Pointer[isa.Program]
	for i := range 8 {
		p, err := asm.Assemble("", text)
		if err != nil {
			t.Fatal(err)
		}
		if i == 0 {
			first = weak.Make(p)
		}
		if _, err := m.Call(t.Context(), p, machine.CallOptions{}); err != nil {
			t.Fatal(err)
		}
	}
	runtime.GC()
	if first.Value() != nil {
		t.Error("the machine still holds the first program")
	}
	runtime.KeepAlive(m)
}
