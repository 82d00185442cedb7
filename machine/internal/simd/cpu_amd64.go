//go:build !purego

package simd

import "golang.org/x/sys/cpu"

// useAVX2 says whether the processor and the system can run the assembly.
var useAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasFMA && cpu.X86.HasF16C
