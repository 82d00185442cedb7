package suggest

import "testing"

func TestNearest(t *testing.T) {
	names := []string{"v.add", "v.csel", "v.psel", "out_of_bounds", "race"}
	for typo, want := range map[string]string{
		"v.cssel":      "v.csel",
		"V.ADD":        "v.add",
		"v.dad":        "v.add",
		"out_of_bound": "out_of_bounds",
		"rcae":         "race",
		"elephant":     "",
		"":             "",
	} {
		if got := Nearest(typo, names); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", typo, got, want)
		}
	}
}
