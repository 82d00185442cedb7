package trace

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"example.com/lxsh/internal/suggest"
)

// shape is what a field holds.
type shape uint8

const (
	text    shape = iota // compared whatever its case
	number               // a count
	word                 // 64 bits
	numbers              // a list of counts
	words                // a list of words
	lanes                // a word or null for each lane, or one word for the scalar lane
)

// role says whether a field must be there, and whether it is compared.
type role uint8

const (
	required role = iota
	optional      // absent, null and [] are the same
	remark        // for people: optional, and not compared
)

type field struct {
	name  string
	shape shape
	role  role
}

// fields lists the fields of each type of line in version 1, in the order in
// which they are compared: causes before effects.
var fields = map[string][]field{
	"block": {
		{"block", number, required}, {"kind", text, required}, {"lb", numbers, required}, {"groups", number, required},
		{"inputs", numbers, optional}, {"outputs", numbers, optional}, {"args", words, optional},
		{"line", number, remark}, {"text", text, remark},
	},
	"step": {
		{"block", number, required}, {"group", number, required}, {"step", number, required},
		{"tpc", word, required}, {"op", text, required}, {"p", word, required},
		{"space", text, optional}, {"size", number, optional}, {"reads", lanes, optional}, {"writes", lanes, optional},
		{"data", lanes, optional}, {"dest", text, optional}, {"values", lanes, optional},
		{"line", number, remark}, {"text", text, remark},
	},
	"end": {
		{"block", number, required}, {"status", text, required}, {"results", words, optional}, {"crc32", word, optional},
		{"kind", text, optional}, {"rule", text, optional}, {"group", number, optional}, {"lane", number, optional},
		{"address", word, optional}, {"line", number, remark}, {"text", text, remark}, {"message", text, remark},
	},
	"back": {{"block", number, required}, {"steps", number, required}},
	"eof":  {{"blocks", number, required}},
}

// maxCount keeps a count within what any JSON reader holds exactly.
const maxCount = 1 << 53

// value is a field's content, whichever way it was spelt.
type value struct {
	present, list bool
	text          string
	items         []uint64
	nulls         uint64 // a bit for each lane that is null
}

// entry is one line of a trace, after the first.
type entry struct {
	kind   string
	values []value // in the order of fields[kind]
}

func (e *entry) get(name string) value {
	return e.values[slices.IndexFunc(fields[e.kind], func(f field) bool { return f.name == name })]
}

// count returns a number that is required.
func (e *entry) count(name string) int { return int(e.get(name).items[0]) }

func parseObject(line []byte) (object map[string]json.RawMessage, err error) {
	err = json.Unmarshal(line, &object)
	if errors.As(err, new(*json.SyntaxError)) {
		return nil, fmt.Errorf("not JSON: %w", err)
	}
	if err != nil || object == nil {
		return nil, errors.New("not a JSON object")
	}
	return object, nil
}

func parseEntry(line []byte) (*entry, error) {
	object, err := parseObject(line)
	if err != nil {
		return nil, err
	}
	e := new(entry)
	if json.Unmarshal(object["type"], &e.kind) != nil || fields[e.kind] == nil {
		return nil, errors.New(`want a "type" of "block", "step", "end", "back" or "eof"`)
	}
	delete(object, "type")
	e.values = make([]value, len(fields[e.kind]))
	missing := ""
	for i, f := range fields[e.kind] {
		e.values[i], err = f.parse(object[f.name])
		if err != nil {
			return nil, fmt.Errorf("field %q: %w", f.name, err)
		}
		delete(object, f.name)
		if f.role == required && !e.values[i].present {
			missing = f.name
		}
	}
	if len(object) > 0 {
		return nil, unknownField(object, fields[e.kind])
	}
	if missing != "" {
		return nil, fmt.Errorf("the field %q is missing", missing)
	}
	return e, nil
}

func unknownField(object map[string]json.RawMessage, known []field) error {
	name := slices.Min(slices.Collect(maps.Keys(object)))
	var names []string
	for _, f := range known {
		names = append(names, f.name)
	}
	return fmt.Errorf("unknown field %.40q%s", name, suggest.Hint(name, names))
}

// parse reads valid JSON, or nothing.
func (f field) parse(raw []byte) (v value, err error) {
	if raw == nil || string(raw) == "null" {
		return v, nil
	}
	v.present, v.list = true, raw[0] == '['
	switch {
	case f.shape == text:
		if json.Unmarshal(raw, &v.text) != nil {
			return v, fmt.Errorf("got %.40s, want a string", raw)
		}
		return v, nil
	case v.list && f.shape < numbers:
		return v, errors.New("got a list, want one number")
	case v.list:
		raw = bytes.TrimSpace(raw[1 : len(raw)-1])
	case f.shape == numbers || f.shape == words:
		return v, fmt.Errorf("got %.40s, want a list", raw)
	}
	v.present = len(raw) > 0
	if !v.present {
		return value{}, nil
	}
	return v, f.parseItems(&v, raw)
}

// parseItems cuts at commas, which no valid item holds.
func (f field) parseItems(v *value, raw []byte) error {
	v.items = make([]uint64, 0, bytes.Count(raw, []byte(","))+1)
	if f.shape == lanes && cap(v.items) > 64 {
		return fmt.Errorf("got %d lanes, and a group has at most 64", cap(v.items))
	}
	for item := range strings.SplitSeq(string(raw), ",") {
		item = strings.TrimSpace(item)
		n, ok := parseWord(item)
		switch {
		case item == "null" && f.shape == lanes:
			v.nulls |= 1 << len(v.items)
		case !ok:
			return fmt.Errorf(`got %.40s, want a whole number from 0, or at most 64 bits in a string such as "0x1f"`, item)
		case f.shape == number && n >= maxCount:
			return fmt.Errorf("%s is too large", item)
		}
		v.items = append(v.items, n)
	}
	return nil
}

func parseWord(item string) (uint64, bool) {
	base := 10
	if len(item) > 4 && (item[:3] == `"0x` || item[:3] == `"0X`) && item[len(item)-1] == '"' {
		item, base = item[3:len(item)-1], 16
	}
	n, err := strconv.ParseUint(item, base, 64)
	return n, err == nil
}

// item spells item i of a value as a trace would.
func (f field) item(v value, i int) string {
	switch {
	case f.shape == text && v.present:
		return strconv.Quote(v.text)
	case i >= len(v.items):
		return "nothing"
	case v.nulls>>i&1 != 0:
		return "null"
	case f.shape == number || f.shape == numbers:
		return strconv.FormatUint(v.items[i], 10)
	}
	return fmt.Sprintf("%#x", v.items[i])
}

// firstUnequal returns the first item in which two values differ.
func firstUnequal(a, b value) (i int, found bool) {
	for i := range max(len(a.items), len(b.items)) {
		if i >= len(a.items) || i >= len(b.items) || a.items[i] != b.items[i] || (a.nulls^b.nulls)>>i&1 != 0 {
			return i, true
		}
	}
	return 0, a.present != b.present || !strings.EqualFold(a.text, b.text)
}
