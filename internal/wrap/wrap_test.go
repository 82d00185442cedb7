package wrap

import "testing"

func TestFill(t *testing.T) {
	for _, test := range []struct{ lead, text, want string }{
		{"", "one two three", "one two\nthree"},
		{"- ", "one two three", "- one\n  two\n  three"},
		{"", "an unbreakable word", "an\nunbreakable\nword"},
		{"", "äöü äöü", "äöü äöü"},
		{"name  ", "", "name"},
	} {
		if got := Fill(test.lead, test.text, 7); got != test.want {
			t.Errorf("Fill(%q, %q) = %q, want %q", test.lead, test.text, got, test.want)
		}
	}
}
