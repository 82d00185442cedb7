package arrayfile

import "strings"

// decimalMark checks that the numbers of a file agree on a point or a comma, and
// that it cannot be a thousands separator, as in 1,234.
type decimalMark struct {
	mark    string
	given   bool // by the script
	certain bool
	first   string // the first number with the mark
	at      position
}

// normalize returns a cell with a point for its decimal mark.
func (d *decimalMark) normalize(cell string, at position) (string, error) {
	i := strings.IndexAny(cell, ".,")
	if i < 0 || !(isDigit(rune(cell[0])) || isValue(cell[:i]+"0")) {
		return cell, nil
	}
	mark := cell[i : i+1]
	switch {
	case strings.ContainsAny(cell[i+1:], ".,"):
		return "", at.errorf("%.40q is not a number; write numbers without thousands separators", cell)
	case d.mark == "":
		d.mark, d.first, d.at = mark, cell, at
	case d.mark != mark && d.given:
		return "", at.errorf("%.40q does not have the decimal mark %q; write numbers without thousands separators", cell, d.mark)
	case d.mark != mark:
		return "", at.errorf("%.40q and the %q on line %d differ in their decimal mark; write numbers without thousands separators", cell, d.first, d.at.line)
	}
	d.certain = d.certain || !mayGroupThousands(cell[:i], cell[i+1:])
	if mark == "," {
		return cell[:i] + "." + cell[i+1:], nil
	}
	return cell, nil
}

func mayGroupThousands(before, after string) bool {
	before = strings.TrimLeft(before, "+-")
	return len(before) >= 1 && len(before) <= 3 && before[0] != '0' && len(after) == 3 && strings.TrimFunc(after, isDigit) == ""
}

// check refuses a file that left its mark in doubt. A point is doubted only
// between semicolons, which come from places that group thousands with it.
func (d *decimalMark) check(separator rune) error {
	if d.mark == "" || d.given || d.certain || d.mark == "." && separator != ';' {
		return nil
	}
	return d.at.errorf("the %q in %s may be a decimal mark or a thousands separator: pass decimal=%[1]q, or save the file without thousands separators", d.mark, d.first)
}
