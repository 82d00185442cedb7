package starlib_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"go.starlark.net/starlark"

	"example.com/lxsh/starlib"
)

func ExampleNew() {
	ctx := context.Background()
	in := starlib.New(starlib.Options{NoFiles: true, Builtins: starlark.StringDict{"lanes": starlark.MakeInt(64)}})
	script := "def groups(n):\n    return (n + lanes - 1) // lanes"
	if err := in.RunSource(ctx, "plan.star", strings.NewReader(script)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(in.Call(ctx, in.Global("groups"), starlark.Tuple{starlark.MakeInt(130)}, nil))
	// Output: 3 <nil>
}

func ExampleBuiltins() {
	options := starlib.Options{Load: func(string) ([]byte, error) { return []byte("data = arange(4, u32)"), nil }}
	thread := &starlark.Thread{Load: starlib.Loader(options)}
	starlib.SetContext(thread, context.Background())
	script := `load("data.star", "data"); total = sum(data)`
	globals, err := starlib.ExecFile(thread, "host.star", script, starlib.Builtins(options))
	fmt.Println(globals["total"], err)
	// Output: 6 <nil>
}
