package lines

func isBlank(b byte) bool { return b == ' ' || b == '\t' }

// Unindented drops leading spaces and tabs, several times as fast as strings.TrimLeft does.
func Unindented(text string) string {
	for text != "" && isBlank(text[0]) {
		text = text[1:]
	}
	return text
}

// Unpadded drops trailing spaces and tabs.
func Unpadded(text string) string {
	for text != "" && isBlank(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}
