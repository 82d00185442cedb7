package encoding

import (
	"errors"

	"example.com/lxsh/machine/isa"
)

// EncodeLine returns the word of one line of a program, wherever the others lie.
func EncodeLine(p *isa.Program, line int) (Word, error) {
	e := encodeAll(p)
	for _, w := range e.words {
		if w.line == line {
			return w.Word, nil
		}
	}
	if e.refusal == nil {
		return Word{}, errors.New("the line has no word")
	}
	return Word{}, errors.New(e.refusal.Reason)
}
