package cli

import (
	"path/filepath"
	"strings"
)

// isSource reports whether path names a script or assembly. A flag that writes
// a file refuses one, since that is what follows the flag when its own file has
// been forgotten.
func isSource(path string) bool { return isAssembly(path) || hasExtension(path, ".star") }

func isAssembly(path string) bool { return hasExtension(path, ".s") || hasExtension(path, ".asm") }

func hasExtension(path, extension string) bool {
	return strings.EqualFold(filepath.Ext(path), extension)
}
