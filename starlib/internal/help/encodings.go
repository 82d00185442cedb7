package help

import (
	"strings"

	"example.com/lxsh/internal/wordtable"
)

// encodingText is the paragraph that shows a word's fields, and what they rest on.
func encodingText(e *wordtable.Encoding) string {
	if e == nil {
		return "No source gives its encoding, so it cannot be written to an ELF file."
	}
	evidence := "It rests on published tables alone."
	if e.Confirmed {
		evidence = "Compiled programs confirm it."
	}
	return "Encoding: `" + e.String() + "`. " + evidence
}

// headerEncodings lists the words of which headers are made.
func headerEncodings() topic {
	all := topic{names: []string{"encodings"}, heading: "encodings", text: "The machine code of each line of a split header. An instruction's is with its own help. " +
		"An encoding gives the word with every field at zero, and then the bits of each field, its highest part first."}
	for _, e := range wordtable.All() {
		if e.Op != nil {
			continue
		}
		mnemonic, _, _ := strings.Cut(e.Name, " ")
		all.members = append(all.members, topic{names: []string{e.Name, mnemonic}, heading: e.Name, text: encodingText(e)})
	}
	return all
}
