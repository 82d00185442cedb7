package tests

import (
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
)

// filesUnder returns the absolute paths of the files with that extension.
func filesUnder(t *testing.T, root, extension string) []string {
	var files []string
	err := filepath.WalkDir(absolute(t, root), func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, extension) {
			files = append(files, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// TestStarlark runs each *_test.star, and each example and library module.
func TestStarlark(t *testing.T) {
	for _, root := range []string{".", "../scripts"} {
		for _, file := range filesUnder(t, root, ".star") {
			command := "run"
			if strings.HasSuffix(file, "_test.star") {
				command = "test"
			} else if root == "." {
				continue // a module of the tests
			}
			t.Run(filepath.Base(file), func(t *testing.T) {
				newShell(t, nil).lxsh(command, file).want(0, "...", "")
			})
		}
	}
}
