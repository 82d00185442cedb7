package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/lxsh/internal/plural"
)

// grouped spells a count with commas between its thousands.
func grouped(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", grouped(n/1000), n%1000)
}

// counted spells a count and its noun, as in "1,024 groups".
func counted(n int, noun string) string {
	return grouped(n) + strings.TrimLeft(plural.Count(n, noun), "0123456789")
}

// maxRanges is how many ranges of ids a sentence spells out.
const maxRanges = 8

// idRanges spells some ids, as in "0–9, 11, 40–99".
func idRanges(unsorted []int) string {
	ids := slices.Sorted(slices.Values(unsorted))
	var parts []string
	for len(ids) > 0 && len(parts) < maxRanges {
		n := 1
		for n < len(ids) && ids[n] == ids[0]+n {
			n++
		}
		text := strconv.Itoa(ids[0])
		if n > 1 {
			text += "–" + strconv.Itoa(ids[n-1])
		}
		parts, ids = append(parts, text), ids[n:]
	}
	if len(ids) > 0 {
		parts = append(parts, "and "+grouped(len(ids))+" more")
	}
	return strings.Join(parts, ", ")
}
