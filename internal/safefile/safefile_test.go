package safefile

import (
	"bufio"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeNew(w *bufio.Writer) error {
	_, err := w.WriteString("new")
	return err
}

// oldFile returns a file that holds "old", alone in its folder.
func oldFile(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, []byte("old"), 0o666))
	return path
}

// expectAlone checks a file's text, and that no temporary file is left beside it.
func expectAlone(t *testing.T, path, want string) {
	t.Helper()
	got, err := os.ReadFile(path)
	must(t, err)
	entries, err := os.ReadDir(filepath.Dir(path))
	must(t, err)
	if string(got) != want || len(entries) != 1 {
		t.Errorf("got %.20q in a folder of %v, want %q alone", got, entries, want)
	}
}

func TestReplace(t *testing.T) {
	for _, path := range []string{oldFile(t), filepath.Join(t.TempDir(), "fresh")} {
		must(t, Replace(path, writeNew))
		expectAlone(t, path, "new")
	}
}

func TestAFailedWriteLeavesTheOldFile(t *testing.T) {
	path, full := oldFile(t), errors.New("disk full")
	err := Replace(path, func(w *bufio.Writer) error {
		w.Write(make([]byte, 1<<20)) // more than the buffer holds
		return full
	})
	if !errors.Is(err, full) {
		t.Errorf("got %v, want %v", err, full)
	}
	expectAlone(t, path, "old")
}

func TestWhatIsNoFileIsRefused(t *testing.T) {
	path := oldFile(t)
	dir := filepath.Dir(path)
	if err := Replace(dir, writeNew); err == nil || err.Error() != "is a directory, not a file" {
		t.Errorf("for a folder, got %v", err)
	}
	if err := Replace(filepath.Join(dir, "none", "file"), writeNew); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("in a missing folder, got %v", err)
	}
	if _, err := Stat(os.DevNull); err == nil {
		t.Error("a device passed for a file")
	}
	expectAlone(t, path, "old")
}

func TestAReadOnlyFileIsKept(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root may write any file")
	}
	path := oldFile(t)
	must(t, os.Chmod(path, 0o444))
	if err := Replace(path, writeNew); !errors.Is(err, fs.ErrPermission) {
		t.Errorf("got %v", err)
	}
	expectAlone(t, path, "old")
}

func TestALinkIsFollowedAndPermissionsStay(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix links and permissions")
	}
	path, link := oldFile(t), filepath.Join(t.TempDir(), "link")
	must(t, os.Chmod(path, 0o640))
	must(t, os.Symlink(path, link))
	must(t, Replace(link, writeNew))
	expectAlone(t, path, "new")
	info, err := os.Stat(path)
	must(t, err)
	if info.Mode().Perm() != 0o640 {
		t.Errorf("the mode is %v", info.Mode())
	}
}

func TestALinkToAMissingFileMakesIt(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix links")
	}
	links, data := t.TempDir(), t.TempDir()
	must(t, os.Symlink(filepath.Join("..", filepath.Base(data), "file"), filepath.Join(links, "second")))
	must(t, os.Symlink("second", filepath.Join(links, "first")))
	must(t, Replace(filepath.Join(links, "first"), writeNew))
	expectAlone(t, filepath.Join(data, "file"), "new")

	must(t, os.Symlink("loop", filepath.Join(links, "loop")))
	if err := Replace(filepath.Join(links, "loop"), writeNew); err == nil {
		t.Error("a loop of links was written")
	}
}

func TestAnAbandonedWriteLeavesNothing(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be removed there")
	}
	path := oldFile(t)
	_ = Replace(path, func(*bufio.Writer) error {
		Abandon()
		expectAlone(t, path, "old")
		return nil
	})
}
