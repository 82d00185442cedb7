package starlib

import (
	"slices"

	"example.com/lxsh/starlib/internal/arrayfile"
	"example.com/lxsh/starlib/internal/arrays"
	"example.com/lxsh/starlib/internal/asserts"
	"example.com/lxsh/starlib/internal/bind"
	"example.com/lxsh/starlib/internal/kernels"
	"example.com/lxsh/starlib/internal/objects"
)

// moduleGlobals lists the names that every file sees, in the order of the
// reference page.
func moduleGlobals(o *Options) []bind.Global {
	return slices.Concat(
		arrays.Globals(),
		arrayfile.Globals(o.host()),
		objects.Globals(o.session()),
		kernels.Globals(),
		asserts.Globals(objects.Caught),
		[]bind.Global{casesGlobal(), helpGlobal(o)},
		languageGlobals(o),
	)
}

// scriptGlobals lists the names that a script, test or REPL sees and a loaded
// module does not.
func scriptGlobals(o *Options) []bind.Global {
	return []bind.Global{objects.M(o.machine(), o.session())}
}

// typeDocs documents the values that the globals are and make.
func typeDocs() []bind.TypeDoc {
	return slices.Concat(arrays.Types(), objects.Types(), kernels.Types(), asserts.Types())
}
