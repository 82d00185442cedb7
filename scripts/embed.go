// Package scripts holds the example scripts, and builds the demo and the
// Starlark library into lxsh.
package scripts

import (
	"embed"
	"io/fs"
	"path"
)

// FS holds demo.star, and the library as lib/NAME.star.
//
//go:embed demo.star lib/*.star
var FS embed.FS

// LibraryPrefix starts the name by which a script loads a library module.
const LibraryPrefix = "@lxsh//"

// Modules returns the names of the library's modules, such as
// "@lxsh//linalg.star".
func Modules() []string {
	names, _ := fs.Glob(FS, "lib/*.star") // fails only for a bad pattern
	for i, file := range names {
		names[i] = LibraryPrefix + path.Base(file)
	}
	return names
}

// Module returns the text of the library module with that name.
func Module(name string) (text string, ok bool) {
	data, err := FS.ReadFile("lib/" + path.Base(name))
	return string(data), err == nil && name == LibraryPrefix+path.Base(name)
}
