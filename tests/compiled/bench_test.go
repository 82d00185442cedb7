package compiled

import (
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// BenchmarkRealPrograms reports the quickest call of main, with every check on,
// for each real program that ends in under a second.
func BenchmarkRealPrograms(b *testing.B) {
	for _, listing := range listings(b) {
		name := strings.TrimSuffix(filepath.Base(listing), ".elf.diss")
		want := expectationOf(b, name)
		if want.slow || want.raises != 0 || want.lostData != nil {
			continue
		}
		b.Run(name, func(b *testing.B) {
			p, constants := assemble(b, listing), constantsOf(b, strings.TrimSuffix(listing, ".diss"))
			best := time.Hour
			for b.Loop() {
				o := want.run(b, p, constants)
				must(b, o.err)
				best = min(best, o.took)
			}
			b.ReportMetric(0, "ns/op") // That would count filling the stack.
			b.ReportMetric(best.Seconds()*1000, "best-ms/call")
		})
	}
}
