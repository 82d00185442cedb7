package help

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"example.com/lxsh/starlib/internal/bind"
)

func docTopic(owner string, d bind.Doc) topic {
	return topic{names: []string{owner + d.Name}, heading: owner + d.Name + d.Params, text: d.Text, example: d.Example}
}

func typeTopic(t bind.TypeDoc) topic {
	out := docTopic("", t.Doc)
	out.heading = "type " + t.Name
	for _, member := range t.Members {
		out.members = append(out.members, docTopic(t.Name+".", member))
	}
	return out
}

func (x *Index) builtins() topic {
	section := topic{names: []string{"builtins"}, heading: "builtins", text: "The names that every script has, besides Starlark's own."}
	for _, g := range x.Globals {
		section.members = append(section.members, docTopic("", g.Doc))
	}
	return section
}

func (x *Index) types() topic {
	section := topic{names: []string{"types"}, heading: "types", text: "The values that the builtins make, with their fields and methods."}
	for _, t := range x.Types {
		section.members = append(section.members, typeTopic(t))
	}
	return section
}

func (x *Index) typeOf(v starlark.Value) (topic, bool) {
	if i := slices.IndexFunc(x.Types, func(t bind.TypeDoc) bool { return t.Name == className(v) }); i >= 0 {
		return typeTopic(x.Types[i]), true
	}
	return topic{}, false
}

// className is the name of a value's type, unless that is shared: regions and
// tiles say that they are arrays, so that == compares them with arrays.
func className(v starlark.Value) string {
	if v, ok := v.(interface{ ClassName() string }); ok {
		return v.ClassName()
	}
	return v.Type()
}

// Value returns the help on a value. A string is a topic's name, and nil asks
// for the overview.
func (x *Index) Value(v starlark.Value) (string, error) {
	switch v := v.(type) {
	case nil:
		return render(x.overview()), nil
	case starlark.String:
		return x.Topic(string(v))
	case *starlark.Function:
		return render(functionTopic(v)), nil
	case *starlark.Builtin:
		if v.Receiver() != nil {
			return render(x.member(v.Receiver(), v.Name())), nil
		}
		if slices.ContainsFunc(x.Globals, func(g bind.Global) bool { return g.Name == v.Name() }) {
			return x.Topic(v.Name()) // with the type that it makes, if that has its name
		}
		return render(starlarkTopic(v.Name())), nil
	}
	for _, g := range x.Globals {
		if reflect.ValueOf(v).Comparable() && g.Value == v {
			return x.Topic(g.Name)
		}
	}
	return render(x.describe(v)), nil
}

// withAttributes adds to the topic of a predeclared value, such as m, what can
// be done with it.
func (x *Index) withAttributes(name string, found []topic) []topic {
	for _, g := range x.Globals {
		if g.Name == name && g.Value != nil {
			if g.Value.Type() == name {
				return []topic{x.describe(g.Value)}
			}
			return append(found, x.describe(g.Value))
		}
	}
	return found
}

// describe returns the topic of a value's type.
func (x *Index) describe(v starlark.Value) topic {
	if t, ok := x.typeOf(v); ok {
		return t
	}
	t := starlarkTopic(v.Type())
	t.heading = "type " + v.Type()
	if v, ok := v.(starlark.HasAttrs); ok && len(v.AttrNames()) > 0 {
		t.text += "\n\nAttributes: " + strings.Join(v.AttrNames(), ", ")
	}
	return t
}

func (x *Index) member(owner starlark.Value, name string) topic {
	t, _ := x.typeOf(owner)
	if found := named(t.members, func(n string) bool { return n == className(owner)+"."+name }); len(found) > 0 {
		return found[0]
	}
	return starlarkTopic(owner.Type() + "." + name)
}

func starlarkTopic(name string) topic {
	return topic{heading: name, text: "Comes with Starlark, where most things work as in Python. " +
		"The language is described at https://github.com/google/starlark-go/blob/master/doc/spec.md"}
}

// byPath follows a name such as "m.mem.alloc" from a predeclared value.
func (x *Index) byPath(path string) []topic {
	if starlark.Universe.Has(path) {
		return []topic{starlarkTopic(path)}
	}
	parts := strings.Split(path, ".")
	i := slices.IndexFunc(x.Globals, func(g bind.Global) bool { return g.Name == parts[0] })
	if i < 0 || len(parts) < 2 {
		return nil
	}
	var owner starlark.Value
	value := x.Globals[i].Value
	for _, name := range parts[1:] {
		v, ok := value.(starlark.HasAttrs)
		if !ok || !slices.Contains(v.AttrNames(), name) {
			return nil
		}
		owner = v
		value, _ = v.Attr(name) // one that has no value now still has help
	}
	found := []topic{x.member(owner, parts[len(parts)-1])}
	found[0].heading = path + strings.TrimPrefix(found[0].heading, owner.Type()+"."+parts[len(parts)-1])
	if value != nil {
		if t, ok := x.typeOf(value); ok {
			found = append(found, t)
		}
	}
	return found
}

// memberPaths returns names such as "m.vpar".
func (x *Index) memberPaths() []string {
	var paths []string
	for _, g := range x.Globals {
		if v, ok := g.Value.(starlark.HasAttrs); ok {
			for _, name := range v.AttrNames() {
				paths = append(paths, g.Name+"."+name)
			}
		}
	}
	return paths
}

// byMember finds the members of any type for a name such as "step" or, with
// whatever the user calls a variable, "r.step".
func (x *Index) byMember(name string) []topic {
	if variable, member, dotted := strings.Cut(name, "."); dotted {
		isKnown := func(known string) bool { return strings.HasPrefix(known, variable+".") }
		if slices.ContainsFunc(x.Topics(), isKnown) {
			return nil // a misspelt mnemonic, or a member that this value lacks
		}
		name = member
	}
	return named(flatten(x.types().members), func(n string) bool { return strings.HasSuffix(n, "."+name) })
}

func functionTopic(fn *starlark.Function) topic {
	text := cleanDocstring(fn.Doc())
	if text == "" {
		text = fmt.Sprintf("Defined at %s:%d, with no docstring.", fn.Position().Filename(), fn.Position().Line)
	}
	return topic{heading: fn.Name() + "(" + strings.Join(parameters(fn), ", ") + ")", text: text}
}

// parameters puts back in their written order what Starlark holds as
// positional ones, keyword-only ones, *args and **kwargs.
func parameters(fn *starlark.Function) []string {
	var params []string
	for i := range fn.NumParams() {
		name, _ := fn.Param(i)
		if value := fn.ParamDefault(i); value != nil {
			name += "=" + value.String()
		}
		params = append(params, name)
	}
	named, star := len(params), "*"
	if fn.HasKwargs() {
		named--
		params[named] = "**" + params[named]
	}
	if fn.HasVarargs() {
		named--
		star += params[named]
		params = slices.Delete(params, named, named+1)
	}
	if star != "*" || fn.NumKwonlyParams() > 0 {
		params = slices.Insert(params, named-fn.NumKwonlyParams(), star)
	}
	return params
}
