package tests

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers lists packages from the top down. One may import only those after it;
// a name ending in a slash stands for a tree, whose packages may import each other.
var layers = []string{
	"cmd/", "starlib", "starlib/internal/", "starlib/report", "starlib/builder", "starlib/builder/internal/", "starlib/dtype", "scripts",
	"machine/why", "machine/check", "machine/cover", "machine/trace", "machine",
	"machine/internal/scalar", "machine/internal/frame", "machine/internal/matrix", "machine/internal/tilemove", "machine/internal/elements",
	"machine/vector", "machine/internal/exec", "machine/event", "machine/elffile", "machine/asm", "machine/internal/encoding", "machine/internal/legal",
	"machine/bridge", "machine/internal/access", "machine/memory", "internal/storage", "internal/wordtable", "internal/tilelayout", "internal/tilespace", "machine/isa", "machine/fault", "machine/internal/", "machine/floats", "internal/",
}

// confined says which packages alone may import a library.
var confined = map[string][]string{
	"go.starlark.net":        {"cmd/", "starlib", "starlib/internal/", "internal/tooling"},
	"github.com/fatih/color": {"cmd/"},
}

func layerOf(pkg string, among []string) int {
	return slices.IndexFunc(among, func(layer string) bool {
		return pkg == layer || strings.HasSuffix(layer, "/") && strings.HasPrefix(pkg, layer)
	})
}

func TestImportsRunOneWay(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		names := strings.Fields(line)
		pkg := strings.TrimPrefix(names[0], module+"/")
		for _, imported := range names[1:] {
			if inner, ours := strings.CutPrefix(imported, module+"/"); ours {
				if from := layerOf(pkg, layers); from < 0 || layerOf(inner, layers) < from {
					t.Errorf("%s may not import %s", pkg, inner)
				}
			}
			for library, users := range confined {
				if strings.HasPrefix(imported, library) && layerOf(pkg, users) < 0 {
					t.Errorf("%s may not import %s", pkg, library)
				}
			}
		}
	}
}
