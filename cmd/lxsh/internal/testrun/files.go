package testrun

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"example.com/lxsh/internal/safefile"
)

// fileFinder gathers test files. It knows a folder by its real path, so that
// no link makes it find a file twice, or go round in a circle.
type fileFinder struct {
	files []string
	seen  map[string]bool // the real paths of the files and folders so far
	// links are the linked folders that are still to be searched. They come last,
	// so that a file that has a name without a link is known by that.
	links []string
}

// findFiles returns each file that the paths name, and each *_test.star in the
// folders that they name, once.
func findFiles(paths []string) ([]string, error) {
	f := &fileFinder{seen: map[string]bool{}}
	for _, path := range paths {
		info, err := os.Stat(path)
		switch {
		case err != nil:
		case info.IsDir():
			err = f.search(path)
		default:
			err = f.addFile(path)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, safefile.Cause(err))
		}
	}
	for i := 0; i < len(f.links); i++ { // Searching may add more.
		if err := f.search(f.links[i]); err != nil {
			return nil, fmt.Errorf("%s: %w", f.links[i], safefile.Cause(err))
		}
	}
	return f.files, nil
}

func realPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// addFile does not look through a link to a file: its loads start beside the
// link, so it may be another test than its target is.
func (f *fileFinder) addFile(file string) error {
	folder, err := realPath(filepath.Dir(file))
	if id := filepath.Join(folder, filepath.Base(file)); err == nil && !f.seen[id] {
		f.seen[id], f.files = true, append(f.files, filepath.Clean(file))
	}
	return err
}

func (f *fileFinder) search(folder string) error {
	real, err := realPath(folder)
	if err != nil || f.seen[real] {
		return err
	}
	f.seen[real] = true
	entries, err := os.ReadDir(folder)
	if err != nil {
		return fmt.Errorf("cannot search %s: %v", folder, safefile.Cause(err))
	}
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		case entry.IsDir():
			err = f.search(path)
		case strings.HasSuffix(path, FileSuffix):
			err = f.addFile(path)
		case entry.Type()&fs.ModeSymlink != 0 && leadsToMoreTests(path, real):
			f.links = append(f.links, path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// leadsToMoreTests reports whether a link, in the folder with the given real
// path, is to a folder that is worth searching. One back up the tree is not, nor
// are Bazel's links to its output, which hold copies of every test.
func leadsToMoreTests(link, folder string) bool {
	target, err := realPath(link)
	if err != nil || strings.HasPrefix(filepath.Base(link), "bazel-") {
		return false
	}
	fromTarget, err := filepath.Rel(target, folder)
	leadsUp := err == nil && filepath.IsLocal(fromTarget)
	info, err := os.Stat(target)
	return err == nil && info.IsDir() && !leadsUp
}
