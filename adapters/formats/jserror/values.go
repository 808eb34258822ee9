package jserror

import "strings"

// Values finds the expected and actual value in a message of Jest or Vitest,
// where both are shown whole.
//
//	Expected: 12          - Expected  - 1
//	Received: 11          + Received  + 1
//
//	                      - 12
//	                      + 11
func Values(text string) (expected, actual string) {
	if _, rest, found := strings.Cut(text, "\nExpected: "); found {
		expected, rest, _ = strings.Cut(rest, "\n")
		if rest, found = strings.CutPrefix(rest, "Received: "); found {
			actual, _, _ = strings.Cut(rest, "\n")
			return expected, actual
		}
	}
	_, rest, _ := strings.Cut(text, "\n- Expected")
	_, rest, _ = strings.Cut(rest, "\n")
	legend, diff, _ := strings.Cut(rest, "\n\n")
	if !strings.HasPrefix(legend, "+ Received") || strings.Contains(legend, "\n") {
		return "", ""
	}
	return Sides(strings.Split(diff, "\n"), len("- "))
}

// Sides rebuilds the two texts of a diff whose lines begin with a margin of the
// given width. It gives nothing for a diff that leaves lines out.
func Sides(diff []string, margin int) (minus, plus string) {
	var minusLines, plusLines []string
	for _, line := range diff {
		text := line[min(margin, len(line)):]
		switch {
		case line == "" || line[0] == ' ':
			minusLines, plusLines = append(minusLines, text), append(plusLines, text)
		case line[0] == '-':
			minusLines = append(minusLines, text)
		case line[0] == '+':
			plusLines = append(plusLines, text)
		default:
			return "", ""
		}
	}
	return strings.Join(minusLines, "\n"), strings.Join(plusLines, "\n")
}
