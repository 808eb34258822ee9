package terminal

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// Count puts a number before a noun that takes an s in the plural.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// List joins names with commas. Past the most that it may show, the last place says how many are left.
func List(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most-1], ", "), len(names)-most+1)
}

// Join is strings.Join without the parts that are empty.
func Join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), separator)
}

// Roughly states a duration to the second from a minute on, and to a tenth from a second on.
func Roughly(took time.Duration) string {
	switch {
	case took >= time.Minute:
		return took.Round(time.Second).String()
	case took >= time.Second:
		return took.Round(100 * time.Millisecond).String()
	case took >= time.Millisecond:
		return took.Round(time.Millisecond).String()
	default:
		return took.Round(time.Microsecond).String()
	}
}

// Shorten cuts text after at most maxBytes, between characters, and marks the cut.
func Shorten(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxBytes], "") + "…"
}

// FirstLine is the line that stands for a message: the first with a letter or a digit, since a dump may open
// with a brace and a report with a rule. Of a message without one, it is the first that is not blank.
func FirstLine(message string) string {
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	if at := strings.IndexFunc(message, inWord); at >= 0 {
		message = message[strings.LastIndexByte(message[:at], '\n')+1:]
	}
	line, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
	return line
}

// Columns returns a line for each row, with its cells aligned. Unlike text/tabwriter,
// it measures coloured and wide text. A column that is empty throughout takes no room.
func Columns(rows [][]string) []string {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], ansi.StringWidth(cell))
		}
	}
	aligned := make([]string, len(rows))
	for at, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			if widths[i] > 0 {
				line.WriteString(cell + strings.Repeat(" ", widths[i]-ansi.StringWidth(cell)+2))
			}
		}
		aligned[at] = strings.TrimRight(line.String(), " ")
	}
	return aligned
}
