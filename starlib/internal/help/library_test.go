package help

import "testing"

func TestModuleTopic(t *testing.T) {
	module := moduleTopic("@lxsh//shapes.star", `"""Shapes. Of all kinds."""

def area(m, rows,
         cols = 1):
    """Returns rows * cols.

    Both are counts:
        area(m, 2, 3)
    """
    return rows * cols

def _private():
    """Not shown."""

def undocumented():
    pass
`)
	want := `@lxsh//shapes.star
    Shapes. Of all kinds.

    area(m, rows, cols=1)  Returns rows * cols.

area(m, rows, cols=1)
    Returns rows * cols.

    Both are counts:
        area(m, 2, 3)

        load("@lxsh//shapes.star", "area")
`
	if got := render(flatten([]topic{module})...); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestProseEscapesMarkupOutsideCode(t *testing.T) {
	got := prose("a*b*c in U<1KB> and `x*y<z`\n\n    i*j")
	if want := "a\\*b\\*c in U\\<1KB> and `x*y<z`\n\n    i*j"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
