// Package scripts holds the example scripts and the Starlark library that are
// built into lxsh.
package scripts

import "embed"

// FS holds the examples as NAME.star and the library as lib/NAME.star.
//
//go:embed *
var FS embed.FS
