package trace

import (
	"strings"
	"testing"

	"example.com/lxsh/machine/isa"
)

func TestEveryInstructionHasAClass(t *testing.T) {
	for _, op := range isa.Ops() {
		class := classOf(op)
		divides := strings.Contains(op.Name, "div") || strings.Contains(op.Name, "rem")
		if class == "" || divides && class != "divide" {
			t.Errorf("%s has the class %q", op.Name, class)
		}
	}
}
