// Package safefile writes files so that a failure loses nothing.
package safefile

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// Replace writes a new file beside path and renames it into place, so that a
// failure leaves the old one whole. As with an ordinary write, a link is
// followed, an old file keeps its permissions and a new one obeys the umask.
func Replace(path string, write func(*bufio.Writer) error) error {
	path, old, err := writeTarget(path)
	if err != nil {
		return err
	}
	temp := filepath.Join(filepath.Dir(path), ".lxsh-"+rand.Text()+".tmp")
	unfinished.Store(temp, nil)
	defer unfinished.Delete(temp)
	f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	err = cmp.Or(fill(f, old, write), f.Close())
	if err == nil {
		err = os.Rename(temp, path)
	}
	if err != nil {
		os.Remove(temp)
	}
	return err
}

// unfinished holds the names of the temporary files that are being written.
var unfinished sync.Map

// Abandon removes the temporary files of the writes under way, for a process
// that is about to end without waiting for them.
func Abandon() {
	for temp := range unfinished.Range {
		os.Remove(temp.(string))
	}
}

// Stat refuses all but a regular file, before opening a pipe can block.
func Stat(path string) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("is a directory, not a file")
	case !info.Mode().IsRegular():
		return nil, errors.New("is not a regular file")
	}
	return info, nil
}

// writeTarget returns the file that a write to path replaces, and what is there
// now, if anything.
func writeTarget(path string) (string, fs.FileInfo, error) {
	old, err := Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		path, err = followDangling(path)
		return path, nil, err
	}
	if err != nil {
		return "", nil, err
	}
	// A rename would replace even a read-only file.
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return "", nil, err
	}
	f.Close()
	path, err = filepath.EvalSymlinks(path)
	return path, old, err
}

// followDangling returns the missing file that path leads to through any links.
// They cannot form a loop, or the file would not count as missing.
func followDangling(path string) (string, error) {
	for {
		// The folder is resolved first, so that ".." in a link means what it does
		// to the system.
		folder, name := filepath.Split(path)
		folder, err := filepath.EvalSymlinks(cmp.Or(folder, "."))
		if err != nil {
			return "", err
		}
		path = filepath.Join(folder, name)
		target, err := os.Readlink(path)
		if err != nil {
			return path, nil
		}
		path = target
		if !filepath.IsAbs(target) {
			path = folder + string(filepath.Separator) + target
		}
	}
}

func fill(f *os.File, old fs.FileInfo, write func(*bufio.Writer) error) error {
	if old != nil {
		if err := f.Chmod(old.Mode().Perm()); err != nil {
			return err
		}
	}
	w := bufio.NewWriterSize(f, 1<<16)
	if err := write(w); err != nil {
		return err
	}
	return cmp.Or(w.Flush(), f.Sync())
}

// Cause returns a file error without its system call and path, for a caller
// that names the file as the user did. The path may be a temporary file's.
func Cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}
