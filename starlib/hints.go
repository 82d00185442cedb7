package starlib

import (
	"regexp"
	"strings"
	"sync"
)

type habit struct {
	pattern *regexp.Regexp
	hint    string
}

// syntaxHabits match a line that did not parse, with its strings emptied.
var syntaxHabits = sync.OnceValue(func() []habit {
	return []habit{
		{regexp.MustCompile(`^\s*[vl]\.[\w.]+\s+[\[a-z].*(,|->)`), `assembly goes in a string, as in m.vpar("""...""") or asm("""...""")`},
		{regexp.MustCompile(`^\s*(\?|help\s+\w|[\w.]+\?+$)`), "write help(x)"},
		{regexp.MustCompile(`(^|[:;])\s*assert\s+[^.\s]`), "assert is not a statement: write assert.eq(x, y) or assert.true(x)"},
		{regexp.MustCompile(`^\s*(import|from)\s`), `there is no import: math, json and time are built in, and load("file.star", "name") reads a module`},
		{regexp.MustCompile(`^\s*(try|except|finally)\b`), "there is no try: catch(fn) returns the machine's exception, and assert.fails(fn, text) expects any error"},
		{regexp.MustCompile(`\braise\b`), `there is no raise: fail("message") stops the script`},
		{regexp.MustCompile(`^\s*class\s`), "there is no class: struct(x=1, y=2) makes a record"},
		{regexp.MustCompile(`^\s*with\s`), "there is no with: read_array and write_array open and close files themselves"},
		{regexp.MustCompile(`^\s*(global|nonlocal)\s`), "a function cannot assign an outer variable: keep the value in a list or dict, and change that"},
		{regexp.MustCompile(`^\s*del\s`), "there is no del: use x.pop(key)"},
		{regexp.MustCompile(`\byield\b`), "there are no generators: build a list and return it"},
		{regexp.MustCompile(`^\s*@\w`), "there are no decorators: write f = wrap(f) after the def, or test_x = cases(fn, arg=[...])"},
		{regexp.MustCompile(`^\s*print\s+[^\s(=]`), "print is a function: write print(x)"},
		{regexp.MustCompile(`\bis\b`), "there is no is: write x == None or x != None"},
		{regexp.MustCompile(`(?i)\b(f|rf|fr)""`), `there are no f-strings: write "x is %d" % x or "x is {}".format(x)`},
		{regexp.MustCompile(`[\w)\]]\s*\*\*`), "there is no **: write 1 << n or math.pow(x, y)"},
		{regexp.MustCompile(`\b\d\w*_[0-9a-fA-F]`), "numbers take no separators: write 1000000"},
		{regexp.MustCompile(`\([^\[\]{}()]*(\([^()]*\)[^\[\]{}()]*)*\sfor\s`), "there are no generator expressions: put [ ] around it"},
		{regexp.MustCompile(`""\s*""`), "strings side by side are not joined: put + between them"},
		{regexp.MustCompile(`^\s*def\s.*(->|\w\s*:\s*\w.*\)\s*:)`), "there are no type annotations: leave them out"},
		{regexp.MustCompile(`[=(]\s*\{[^:{}]+\}`), "there are no set literals: write set([1, 2])"},
		{regexp.MustCompile(`(<|>|<=|>=|==)\s*[\w.]+\s*(<|>|<=|>=|==)\s*[\w.]`), "comparisons do not chain: write a < b and b < c"},
	}
})

// messageHabits match the error of code that did parse.
var messageHabits = sync.OnceValue(func() []habit {
	return []habit{
		{regexp.MustCompile(`^undefined: m\b`), "a loaded module has no machine: pass m to the function that needs it"},
		{regexp.MustCompile(`^undefined: isinstance\b`), `compare the type's name: type(x) == "int"`},
		{regexp.MustCompile(`^undefined: (map|filter)\b`), "use a comprehension: [f(x) for x in xs if keep(x)]"},
		{regexp.MustCompile(`^undefined: pow\b`), "write 1 << n or math.pow(x, y)"},
		{regexp.MustCompile(`^undefined: open\b`), "read_array and write_array read and write files"},
		{regexp.MustCompile(`^undefined: (np|numpy)\b`), `there is no NumPy: see help("array"); read_array reads .npy files`},
		{regexp.MustCompile(`^undefined: (exit|quit|sys)\b`), `fail("message") ends a script with status 1, argv holds its arguments, and Ctrl-D leaves the REPL`},
		{regexp.MustCompile(`^print: unexpected keyword argument "(end|file|flush)"`), `print writes whole lines to standard output: join the parts first, as in " ".join(parts)`},
		{regexp.MustCompile(`^undefined: __name__\b`), "there is no __name__: call main() at the top level"},
		{regexp.MustCompile(`^unknown conversion %[-.\d#]|format spec features not supported`), "formats take no width or precision: use hex(x, digits), round(x, digits) or %x"},
		{regexp.MustCompile(`^can't assign to sliceexpr`), "a slice cannot be assigned: for an array, write a[2:6].set(values)"},
		{regexp.MustCompile(`^got kernel_value, want int$`), "a plain number cannot be shifted by a kernel's value: write k.const(1, i32) << v"},
		{regexp.MustCompile(`^(min|max): .*kernel_value|got kernel_value, want (int or float|float or int)`), "that function takes plain numbers: a kernel has its own, such as k.min, k.max, k.abs, k.sqrt and k.exp"},
		{regexp.MustCompile(`^(int|float)\b.*kernel_value`), "convert a kernel's value with .to(i32) or .to(f32)"},
		{regexp.MustCompile(`^string value is not iterable`), "write s.elems() to loop over a string"},
	}
})

var stringOrComment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"(\\.|[^"\\])*"|'(\\.|[^'\\])*'|#.*`)
})

// pythonHint returns what to write in Starlark where an error shows a habit
// from Python, or "". Line is the source at a fault found before running.
func pythonHint(message, line string) string {
	if hint := firstMatch(messageHabits(), message); hint != "" || strings.HasPrefix(message, "undefined: ") {
		return hint
	}
	const longest = 1000 // a person wrote no more, and matching takes time
	line = line[:min(len(line), longest)]
	line = strings.NewReplacer(`"""`, `"`, `'''`, `'`).Replace(line)
	code := stringOrComment().ReplaceAllStringFunc(line, func(s string) string {
		if s[0] == '#' {
			return ""
		}
		return `""`
	})
	return firstMatch(syntaxHabits(), code)
}

func firstMatch(habits []habit, text string) string {
	for _, h := range habits {
		if h.pattern.MatchString(text) {
			return h.hint
		}
	}
	return ""
}
