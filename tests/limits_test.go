package tests

import (
	"strings"
	"testing"
)

func TestRunningOutOfMemoryIsAnError(t *testing.T) {
	s := newShell(t, nil)
	s.env = append(s.env, "GOMEMLIMIT=64MiB")
	for _, hoard := range []string{
		"zeros(1 << 20, u32)",
		"m.mem.alloc(1 << 22)",
		`m.vpar("bstop", outputs = [u32[65536]])`,
	} {
		s.lxsh("-c", "kept = ["+hoard+" for _ in range(1000)]").want(1, "", "would pass the limit of 64 MiB")
		s.lxsh("-c", "for _ in range(300):\n    dropped = "+hoard+"\n    m.reset()").want(0, "", "")
	}
}

func TestWhatWouldNotFitIsRefused(t *testing.T) {
	s := newShell(t, map[string]string{"long.star": strings.Repeat("x = 1\n", 1<<20), "long.csv": strings.Repeat("1\n", 8<<20)})
	s.env = append(s.env, "GOMEMLIMIT=64MiB")
	for _, code := range []string{
		"kept = [zeros(60000, u8) for _ in range(2000)]",
		"zeros(4 << 20, u8).tolist()",
		"list(zeros(4 << 20, u8))",
		"sorted(range(1 << 60))",
		`kept = ["x" * 1000 + str(i) for i in range(1 << 20)]`,
		`read_array("long.csv", f64)`,
		`load("long.star", "x")`,
	} {
		s.lxsh("-c", code).want(1, "", "would pass the limit of 64 MiB")
	}
}

func TestStatedLimitsAreRefused(t *testing.T) {
	s := newShell(t, nil)
	for code, want := range map[string]string{
		"zeros((512 << 20) + 1, u8)":            "512 MiB",
		"m.mem.alloc((512 << 20) + 1)":          "512 MiB",
		`m.vpar("bstop", lb = (1, 4097, 4096))`: "group-limit",
		`m.run(".a: BSTART.STD DIRECT, .a")`:    "has run 10000 blocks",
		`asm(" " * (16 << 20) + "bstop")`:       "16 MB",
		`asm("bstop\n" * ((1 << 20) + 1))`:      "instructions",
		"def f():\n    f()\nf()":                "10000 calls",
		`m.vpar(".a: j .a")`:                    "has run 100000000 instructions",
	} {
		s.lxsh("-c", code).want(1, "", want)
	}
}
