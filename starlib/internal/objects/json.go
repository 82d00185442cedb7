package objects

import (
	"slices"

	"go.starlark.net/lib/json"
	"go.starlark.net/starlark"
)

// Starlark's JSON encoder follows every attribute, and finds a cycle only among
// pointers. Our views are values that lead back to one another, as a lane does
// to its group, so those that are state encode themselves and leave such links
// out.

// MarshalJSON implements [encoding/json.Marshaler].
func (g group) MarshalJSON() ([]byte, error) { return encodeFields(g) }

// MarshalJSON implements [encoding/json.Marshaler].
func (l lane) MarshalJSON() ([]byte, error) { return encodeFields(l, "group") }

// MarshalJSON implements [encoding/json.Marshaler].
func (s stats) MarshalJSON() ([]byte, error) { return encodeFields(s) }

// MarshalJSON implements [encoding/json.Marshaler].
func (e exception) MarshalJSON() ([]byte, error) { return encodeFields(e, "run", "call") }

// MarshalJSON implements [encoding/json.Marshaler]. It leaves out the groups
// and the trace, of which there may be millions.
func (r Run) MarshalJSON() ([]byte, error) { return encodeFields(r, "groups", "trace") }

// MarshalJSON implements [encoding/json.Marshaler].
func (f functionCall) MarshalJSON() ([]byte, error) { return encodeFields(f, "groups", "trace") }

// encodeFields encodes a value's fields, but for those named, as one object. A
// field that cannot be read now, such as the mask of a group that has ended, is
// null.
func encodeFields(v starlark.HasAttrs, leftOut ...string) ([]byte, error) {
	fields := new(starlark.Dict)
	for _, name := range v.AttrNames() {
		if slices.Contains(leftOut, name) {
			continue
		}
		field, err := v.Attr(name)
		if err != nil {
			field = starlark.None
		}
		if _, isMethod := field.(starlark.Callable); !isMethod {
			setKey(fields, str(name), withTextKeys(field))
		}
	}
	text, err := starlark.Call(new(starlark.Thread), json.Module.Members["encode"], starlark.Tuple{fields}, nil)
	if err != nil {
		return nil, err
	}
	return []byte(text.(starlark.String)), nil
}

// withTextKeys spells the keys of a dict as strings, which JSON demands.
func withTextKeys(v starlark.Value) starlark.Value {
	dict, ok := v.(*starlark.Dict)
	if !ok {
		return v
	}
	spelt := starlark.NewDict(dict.Len())
	for key, value := range dict.Entries() {
		if _, isText := key.(starlark.String); !isText {
			key = str(key.String())
		}
		setKey(spelt, key, value)
	}
	return spelt
}

// setKey adds to a new dict under a string or a number, which cannot fail.
func setKey(dict *starlark.Dict, key, value starlark.Value) { _ = dict.SetKey(key, value) }
