package positions_test

import (
	"io/fs"
	"strings"
	"testing"

	"example.com/lxsh/starlib"
)

// run runs a script as main.star, with modules to load, and returns what it
// printed and then its failure.
func run(t *testing.T, options starlib.Options, script string, modules map[string]string) string {
	t.Helper()
	var out strings.Builder
	options.Output = &out
	options.Load = func(name string) ([]byte, error) {
		if text, ok := modules[name]; ok {
			return []byte(text), nil
		}
		return nil, fs.ErrNotExist
	}
	if err := starlib.New(options).RunSource(t.Context(), "main.star", strings.NewReader(script)); err != nil {
		out.WriteString(err.Error())
	}
	return strings.TrimSuffix(out.String(), "\n")
}
