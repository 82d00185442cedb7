package help

import (
	"fmt"
	"strings"
	"unicode/utf8"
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
				b.WriteString(wrap(indent, paragraph))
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
		b.WriteString(wrap(fmt.Sprintf("%s%-*s  ", indent, column, heading), t.summary()))
	}
	return b.String()
}

// wrap fills lines with text. The first starts with lead, and the rest with as
// many spaces.
func wrap(lead, text string) string {
	var b strings.Builder
	line, margin := lead, strings.Repeat(" ", utf8.RuneCountInString(lead))
	for i, word := range strings.Fields(strings.ReplaceAll(text, "`", "")) {
		switch {
		case i == 0:
			line += word
		case utf8.RuneCountInString(line+word) < width:
			line += " " + word
		default:
			b.WriteString(line + "\n")
			line = margin + word
		}
	}
	return b.String() + strings.TrimRight(line, " ") + "\n"
}

func indented(text, margin string) string {
	var b strings.Builder
	for line := range strings.SplitSeq(strings.Trim(text, "\n"), "\n") {
		b.WriteString(strings.TrimRight(margin+line, " ") + "\n")
	}
	return b.String()
}
