package help

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"example.com/lxsh/internal/wrap"
)

const (
	width  = 80
	indent = "    "
)

// render returns topics as text for a terminal.
func render(topics ...topic) string {
	var b strings.Builder
	for i, t := range topics {
		if i > 0 {
			b.WriteString("\n")
		}
		b.WriteString(t.heading + "\n")
		for j, paragraph := range strings.Split(t.text, "\n\n") {
			if j > 0 {
				b.WriteString("\n")
			}
			if strings.HasPrefix(paragraph, " ") || strings.Contains(paragraph, "\n ") {
				b.WriteString(indented(paragraph, indent)) // laid out by its author
			} else {
				b.WriteString(fill(indent, paragraph))
			}
		}
		if t.example != "" {
			b.WriteString("\n" + indent + "Example:\n" + indented(t.example, indent+indent))
		}
		if len(t.members) > 0 {
			b.WriteString("\n" + list(t.members))
		}
	}
	return b.String()
}

// list gives each topic's heading and summary, side by side where they fit.
func list(topics []topic) string {
	const widest = 30
	column := 0
	for _, t := range topics {
		if n := utf8.RuneCountInString(t.heading); n <= widest {
			column = max(column, n)
		}
	}
	var b strings.Builder
	for _, t := range topics {
		heading := t.heading
		if utf8.RuneCountInString(heading) > column {
			b.WriteString(indented(heading, indent))
			heading = ""
		}
		b.WriteString(fill(fmt.Sprintf("%s%-*s  ", indent, column, heading), t.summary()))
	}
	return b.String()
}

// fill returns text as whole lines, without the backquotes that mark its code.
func fill(lead, text string) string {
	return wrap.Fill(lead, strings.ReplaceAll(text, "`", ""), width) + "\n"
}

func indented(text, margin string) string {
	var b strings.Builder
	for line := range strings.SplitSeq(strings.Trim(text, "\n"), "\n") {
		b.WriteString(strings.TrimRight(margin+line, " ") + "\n")
	}
	return b.String()
}
