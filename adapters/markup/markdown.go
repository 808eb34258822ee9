// Package markup writes Markdown and HTML in which users' text stays text.
package markup

import (
	"strings"

	"runparity/adapters/view/terminal"
)

// Besides CommonMark's own marks, GitHub acts on table bars, $math$, @mentions, #issues and :emoji:.
const markdownMarks = "\\`*_[]<>&|~#$@!:"

// Text returns text for one line of Markdown: a heading, a list item or a table cell.
func Text(text string) string {
	text = terminal.Line(strings.Trim(text, " "))
	digits := len(text) - len(strings.TrimLeft(text, "0123456789"))
	var escaped strings.Builder
	for i, r := range text {
		opensList := i == 0 && strings.ContainsRune("-+=", r) || i > 0 && i == digits && (r == '.' || r == ')')
		endsWord := r == ':' && (i+1 == len(text) || text[i+1] == ' ')
		if opensList || strings.ContainsRune(markdownMarks, r) && !endsWord {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
		if r == '@' {
			escaped.WriteString("&#8203;") // a backslash does not stop a mention
		}
	}
	return escaped.String()
}

// Code returns text as a code span, for use outside tables.
func Code(text string) string {
	text = terminal.Line(text)
	ticks := longerRun(text, 1)
	if len(ticks) > 1 || strings.TrimSpace(text) != text || text == "" {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// Fence returns text as a code block that nothing in it can close. It ends in a line feed.
func Fence(language, text string) string {
	fence := longerRun(text, 3)
	return fence + language + "\n" + terminal.Block(strings.TrimSuffix(text, "\n")) + "\n" + fence + "\n"
}

// longerRun returns more backticks than text has in a row.
func longerRun(text string, atLeast int) string {
	run := 0
	for i := range len(text) {
		if run++; text[i] != '`' {
			run = 0
		}
		atLeast = max(atLeast, run+1)
	}
	return strings.Repeat("`", atLeast)
}
