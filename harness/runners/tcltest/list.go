package tcltest

import (
	"regexp"
	"strings"
	"unicode"
)

var (
	patternSpecial = regexp.MustCompile(`[\\*?[\]{}~]`)
	listSpecial    = regexp.MustCompile(`[\\{}[\]"$; \t\n]`)
)

// literal returns a pattern, for glob or string match, that matches only text.
func literal(text string) string { return patternSpecial.ReplaceAllString(text, `\$0`) }

// joinList spells words as a Tcl list.
func joinList(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		switch escaped := listSpecial.ReplaceAllString(word, `\$0`); {
		case word != "" && escaped == word:
			quoted[i] = word
		case !strings.ContainsAny(word, `\{}`):
			quoted[i] = "{" + word + "}"
		default:
			quoted[i] = strings.ReplaceAll(escaped, "\\\n", `\n`)
		}
	}
	return strings.Join(quoted, " ")
}

// splitList reads a Tcl list as people type one: words, {braced words} and "quoted words".
func splitList(list string) (words []string) {
	for strings.TrimSpace(list) != "" {
		word, rest := cutWord(strings.TrimSpace(list))
		words, list = append(words, word), rest
	}
	return words
}

func cutWord(list string) (word, rest string) {
	if quoted, ok := strings.CutPrefix(list, `"`); ok {
		word, rest, _ = strings.Cut(quoted, `"`)
		return word, rest
	}
	depth := 0
	for i, r := range list {
		switch {
		case list[0] != '{' && unicode.IsSpace(r):
			return list[:i], list[i:]
		case r == '{':
			depth++
		case r == '}':
			depth--
			if depth == 0 && list[0] == '{' {
				return list[1:i], list[i+1:]
			}
		}
	}
	return list, ""
}
