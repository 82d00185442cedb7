package bind

import (
	"fmt"
	"io"
	"os"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/lxsh/internal/safefile"
	"example.com/lxsh/machine/asm"
)

// MaxSource is the size in bytes of the largest source file.
const MaxSource = asm.MaxSource

// FileOptions returns the dialect of Starlark that scripts are in.
func FileOptions() *syntax.FileOptions {
	return &syntax.FileOptions{Set: true, While: true, TopLevelControl: true, GlobalReassign: true, LoadBindsGlobally: true, Recursion: true}
}

// ReadSource returns the text of the script or assembly file that r holds, in
// UTF-8 or, after a byte-order mark, UTF-16. Errors start with name.
func ReadSource(name string, r io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxSource+1))
	if err != nil {
		return "", fileError(name, err)
	}
	if len(data) > MaxSource {
		return "", fmt.Errorf("%s: larger than the limit of %d MB for a source file", name, MaxSource>>20)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	return string(text), err
}

// ReadSource is [ReadSource] of a file that a script names.
func (h *Host) ReadSource(name string) (string, error) {
	path, err := h.Path(name)
	if err != nil {
		return "", err
	}
	f, err := os.Open(path)
	if err != nil {
		return "", fileError(name, err)
	}
	defer f.Close()
	return ReadSource(name, f)
}

// fileError words err with the name that the user gave, and no system call.
func fileError(name string, err error) error {
	return fmt.Errorf("%s: %w", name, safefile.Cause(err))
}

const sourcesKey = "lxsh.sources"

// SetSources tells thread the text of the scripts that it runs, by the file
// name in their positions. The caller may add to the map as it loads more.
func SetSources(thread *starlark.Thread, sources map[string]string) {
	thread.SetLocal(sourcesKey, sources)
}

// Sources returns the text of each script, module and REPL entry that thread
// has run, by the file name in its positions. Do not change it.
func Sources(thread *starlark.Thread) map[string]string {
	sources, _ := thread.Local(sourcesKey).(map[string]string)
	return sources
}
