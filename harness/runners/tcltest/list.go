package tcltest

import (
	"strings"
	"unicode"
)

// literal returns a pattern, for glob or string match, that matches only text.
func literal(text string) string { return escape(text, `\*?[]{}~`) }

// joinList spells words as a Tcl list.
func joinList(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		switch escaped := escape(word, "\\{}[]\"$; \t\n"); {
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

func escape(text, special string) string {
	var escaped strings.Builder
	for _, b := range []byte(text) {
		if strings.IndexByte(special, b) >= 0 {
			escaped.WriteByte('\\')
		}
		escaped.WriteByte(b)
	}
	return escaped.String()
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
