// Package plural counts things in English.
package plural

import "strconv"

// Count returns "1 step" or "2 steps", for a noun whose plural adds an s.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
