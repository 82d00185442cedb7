package budget

import (
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
)

func TestOnlyLiveMemoryCounts(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(100 << 20))
	held := make([]byte, 60<<20)
	if err := Reserve(60 << 20); err == nil || !strings.Contains(err.Error(), "limit of 100 MiB") {
		t.Errorf("with 60 MiB held, got %v", err)
	}
	runtime.KeepAlive(held)
	if err := Reserve(60 << 20); err != nil {
		t.Errorf("once they are dropped, got %v", err)
	}
}
