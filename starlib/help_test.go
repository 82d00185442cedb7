package starlib

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/lxsh/internal/wordtable"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/internal/bind"
	"example.com/lxsh/starlib/internal/help"
)

var update = flag.Bool("update", false, "rewrite the reference pages in docs/")

func TestReferencePages(t *testing.T) {
	for name, want := range newIndex(&Options{}).Pages() {
		path := filepath.Join("..", "docs", name)
		if *update {
			if err := os.WriteFile(path, []byte(want), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		if got, _ := os.ReadFile(path); string(got) != want {
			t.Errorf("docs/%s is stale; run: %s", name, help.Regenerate)
		}
	}
}

// records returns the documentation of every builtin, type and member.
func records() []bind.Doc {
	var docs []bind.Doc
	index := newIndex(&Options{})
	for _, g := range index.Globals {
		docs = append(docs, g.Doc)
	}
	for _, class := range index.Types {
		docs = append(docs, class.Doc)
		for _, member := range class.Members {
			member.Name = class.Name + "." + member.Name
			docs = append(docs, member)
		}
	}
	return docs
}

func TestEveryExampleRuns(t *testing.T) {
	for _, doc := range records() {
		if doc.Example == "" {
			continue
		}
		t.Run(doc.Name, func(t *testing.T) {
			if _, err := run(t, Options{Dir: t.TempDir()}, doc.Example); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestEachRuleExampleBreaksItsRule(t *testing.T) {
	for _, rule := range fault.Rules() {
		_, err := run(t, Options{}, help.RuleExample(rule))
		if e, ok := errors.AsType[*fault.Exception](err); !ok || e.Rule != rule {
			t.Errorf("the example of %s gives: %v", rule, err)
		}
	}
}

// words returns text without the line breaks and backquotes that help changes.
func words(text string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(text, "`", "")), " ")
}

func TestEverythingHasHelp(t *testing.T) {
	want := map[string]string{}
	for _, doc := range records() {
		want[doc.Name] = doc.Text
	}
	for _, rule := range fault.Rules() {
		want[rule.String()], want[string(rule.Kind())] = rule.Explanation(), rule.String()
	}
	for _, op := range isa.Ops() {
		want[op.Name] = op.Syntax() + " " + op.Doc + " " + encodingOf(op) + " Example: " + op.Example()
	}
	index := newIndex(&Options{})
	topics := index.Topics()
	for topic, text := range want {
		got, err := index.Topic(topic)
		if err != nil || text == "" || !strings.Contains(words(got), words(text)) || !slices.Contains(topics, topic) {
			t.Errorf("help(%q) = %q, %v; want it to say %q", topic, got, err, text)
		}
	}
}

func TestHelp(t *testing.T) {
	for script, want := range map[string]string{
		`help()`:                       "exceptions",
		`help(sum)`:                    "sum(values, start=0)",
		`help(assert)`:                 "assert.close(",
		`help(assert.eq)`:              "assert.eq(got, want",
		`help(zeros(1, u8))`:           "array.view(",
		`help(zeros(1, u8).view)`:      "array.view(",
		`help("a.view")`:               "array.view(",
		`help("view")`:                 "array.view(",
		`help("f32.bits")`:             "f32.bits(",
		`help("sum()")`:                "sum(values",
		`help("V.ADD")`:                "v.add",
		`help("v.fcvt.fp322fp16")`:     "v.fcvt.<from>2<to>",
		`help("v.lw.local")`:           "v.lw",
		`help("race")`:                 "write-write-race",
		`help("store-to-input-tile")`:  "class 1, cause 6",
		`help(f32)`:                    "8 exponent bits",
		`help("f32")`:                  "dtype.from_bits(",
		`help((1, 2))`:                 "type tuple",
		`help(len)`:                    "Starlark",
		`help([].append)`:              "list.append",
		`help(math)`:                   "sqrt",
		`help({})`:                     "setdefault",
		`help(lambda *, k, **kw: 0)`:   "lambda(*, k, **kw)",
		`help(lambda a, b=1, *c, d:0)`: "lambda(a, b=1, *c, d)",

		"def f(x):\n    '''One.\n\n    Two.\n    '''\nhelp(f)": "f(x)\n    One.\n\n    Two.\n",
	} {
		if got, err := run(t, Options{}, script); err != nil || !strings.Contains(got, want) {
			t.Errorf("%s printed %q, %v; want %q in it", script, got, err, want)
		}
	}
}

func TestUnknownTopicNamesTheNearest(t *testing.T) {
	for topic, near := range map[string]string{
		"v.fmad": "v.fmadd", "zeroes": "zeros", "write-write-rac": "write-write-race", "assert.eqq": "assert.eq", "v.add.local": "",
	} {
		if _, err := helpTopic(topic); err == nil || near != "" && !strings.Contains(err.Error(), "did you mean "+near+"?") {
			t.Errorf("Help(%q): %v; want an error that suggests %q", topic, err, near)
		}
	}
}

// encodingOf returns what the help on an instruction must say of its machine code.
func encodingOf(op *isa.Op) string {
	switch e := wordtable.Of(op); {
	case e == nil:
		return "No source gives its encoding, so it cannot be written to an ELF file."
	case e.Confirmed:
		return "Encoding: " + e.String() + ". Compiled programs confirm it."
	default:
		return "Encoding: " + e.String() + ". It rests on published tables alone."
	}
}
