package starlib

import (
	"slices"

	"example.com/lxsh/starlib/internal/arrays"
	"example.com/lxsh/starlib/internal/bind"
)

// moduleGlobals lists the names that every file sees.
func moduleGlobals(o *Options) []bind.Global {
	return slices.Concat(
		languageGlobals(o),
		arrays.Globals(),
		[]bind.Global{casesGlobal()},
	)
}

// scriptGlobals lists the names that a script, test or REPL sees and a loaded
// module does not.
func scriptGlobals(*Options) []bind.Global {
	return nil
}

// skipReason reports whether err comes from a call of skip.
func skipReason(err error) (reason string, ok bool) {
	return "", false
}
