// Package suggest finds the known name that a misspelt one most likely meant.
package suggest

import (
	"fmt"
	"strings"
)

// Nearest returns the candidate closest to name, ignoring case, or "" if none
// is close enough to be a likely typo. Of equally close ones the first wins.
func Nearest(name string, candidates []string) string {
	word := []rune(strings.ToLower(name))
	best, limit := "", len(word)/2+1
	for _, c := range candidates {
		other := []rune(strings.ToLower(c))
		if max(len(word)-len(other), len(other)-len(word)) >= limit {
			continue
		}
		if d := distance(word, other); d < limit {
			best, limit = c, d
		}
	}
	return best
}

// Hint returns ` (did you mean X?)` for the nearest candidate, or "".
func Hint(name string, candidates []string) string {
	if near := Nearest(name, candidates); near != "" {
		return fmt.Sprintf(" (did you mean %s?)", near)
	}
	return ""
}

// distance counts the insertions, deletions, substitutions and swaps of
// neighbours that turn a into b.
func distance(a, b []rune) int {
	older, last, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range last {
		last[j] = j
	}
	for i := range a {
		row[0] = i + 1
		for j := range b {
			change := last[j]
			if a[i] != b[j] {
				change++
			}
			row[j+1] = min(change, last[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
		older, last, row = last, row, older
	}
	return last[len(b)]
}
