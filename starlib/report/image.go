package report

import (
	"bytes"
	"encoding/base64"
	"html/template"
	"image"
	"image/png"
)

// dataURL embeds a picture of one pixel to a cell, which the page scales up.
func dataURL(picture *image.Paletted) template.URL {
	var b bytes.Buffer
	_ = png.Encode(&b, picture) // fails only for an empty picture
	return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(b.Bytes()))
}

// series packs numbers as pairs of a difference and how often it repeats,
// which is short for the evenly stepping groups and lanes of most kernels.
func series[T any](items []T, value func(T) int) []int {
	pairs, last := []int{}, 0
	for _, item := range items {
		v := value(item)
		if n := len(pairs); n > 0 && pairs[n-2] == v-last {
			pairs[n-1]++
		} else {
			pairs = append(pairs, v-last, 1)
		}
		last = v
	}
	return pairs
}
