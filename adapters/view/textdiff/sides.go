package textdiff

import (
	"slices"
	"unicode"
	"unicode/utf8"
)

// Pair is one row of a diff that has a column for each text.
type Pair struct {
	Left, Right Side
	Gap         string // says how many lines are left out here
}

// Side is a line, cut around the words that the line beside it lacks.
type Side struct {
	Head, Changed, Tail string
	Differs             bool
}

// SideBySide puts each removed line beside the line that was added in its place.
func SideBySide(before, after string) (pairs []Pair) {
	for rows := Rows(before, after); len(rows) > 0; {
		switch row := rows[0]; row.Op {
		case Gap:
			pairs, rows = append(pairs, Pair{Gap: row.Text}), rows[1:]
		case Same:
			pairs, rows = append(pairs, Pair{Left: Side{Head: row.Text}, Right: Side{Head: row.Text}}), rows[1:]
		}
		var removed, added []Row
		removed, rows = leading(rows, Removed)
		added, rows = leading(rows, Added)
		for i := range max(len(removed), len(added)) {
			pairs = append(pairs, Pair{Left: sideOf(removed, added, i), Right: sideOf(added, removed, i)})
		}
	}
	return pairs
}

func leading(rows []Row, op Op) (run, rest []Row) {
	end := slices.IndexFunc(rows, func(row Row) bool { return row.Op != op })
	if end < 0 {
		return rows, nil
	}
	return rows[:end], rows[end:]
}

func sideOf(own, others []Row, i int) Side {
	if i >= len(own) {
		return Side{}
	} else if i >= len(others) {
		return Side{Head: own[i].Text, Differs: true}
	}
	text, other := own[i].Text, others[i].Text
	start, end := sharedStart(text, other), len(text)
	for gap := len(other) - len(text); min(end, end+gap) > start && text[end-1] == other[end+gap-1]; {
		end--
	}
	for insideWord(text, start) {
		start--
	}
	for insideWord(text, end) {
		end++
	}
	return Side{text[:start], text[start:end], text[end:], true}
}

func sharedStart(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// insideWord takes every byte beyond ASCII for a letter, so no character is cut either.
func insideWord(text string, at int) bool {
	letter := func(b byte) bool { return b >= utf8.RuneSelf || unicode.IsLetter(rune(b)) || unicode.IsDigit(rune(b)) }
	return at > 0 && at < len(text) && letter(text[at-1]) && letter(text[at])
}
