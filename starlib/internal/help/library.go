package help

import (
	"fmt"
	"path"
	"strings"

	"go.starlark.net/syntax"

	"example.com/lxsh/scripts"
)

func library() topic {
	section := topic{names: []string{"library"}, heading: "library", text: "Kernels written in Starlark and built into lxsh. " +
		"`load(\"@lxsh//linalg.star\", \"matmul\")` makes one available."}
	for _, name := range scripts.Modules() {
		text, _ := scripts.Module(name)
		if module := moduleTopic(name, text); len(module.members) > 0 {
			section.members = append(section.members, module)
		}
	}
	return section
}

// moduleTopic reads docstrings without running the module. A function is
// public if it has one and its name does not start with an underscore.
func moduleTopic(name, source string) topic {
	file := path.Base(name)
	stem := strings.TrimSuffix(file, ".star")
	module := topic{names: []string{name, file, stem}, heading: name}
	parsed, err := (&syntax.FileOptions{}).Parse(name, source, 0)
	if err != nil || strings.HasPrefix(file, "_") {
		return module
	}
	module.text = docstring(parsed.Stmts)
	lines := strings.Split(source, "\n")
	for _, stmt := range parsed.Stmts {
		def, ok := stmt.(*syntax.DefStmt)
		if !ok || strings.HasPrefix(def.Name.Name, "_") || docstring(def.Body) == "" {
			continue
		}
		written := strings.Join(strings.Fields(strings.Join(lines[def.Def.Line-1:def.Rparen.Line], " ")), " ")
		module.members = append(module.members, topic{
			names:   []string{def.Name.Name, stem + "." + def.Name.Name},
			heading: strings.ReplaceAll(written[len("def "):strings.LastIndex(written, ")")+1], " = ", "="),
			text:    fmt.Sprintf("%s\n\n    load(%q, %q)", docstring(def.Body), name, def.Name.Name),
		})
	}
	return module
}

func docstring(body []syntax.Stmt) string {
	if len(body) == 0 {
		return ""
	}
	if stmt, ok := body[0].(*syntax.ExprStmt); ok {
		if literal, ok := stmt.X.(*syntax.Literal); ok && literal.Token == syntax.STRING {
			return cleanDocstring(literal.Value.(string))
		}
	}
	return ""
}

// cleanDocstring removes the indentation that all lines but the first share.
func cleanDocstring(doc string) string {
	lines := strings.Split(doc, "\n")
	margin := len(doc)
	for _, line := range lines[1:] {
		if text := strings.TrimLeft(line, " \t"); text != "" {
			margin = min(margin, len(line)-len(text))
		}
	}
	for i, line := range lines[1:] {
		lines[i+1] = line[min(margin, len(line)):]
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
