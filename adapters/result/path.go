package result

import "strings"

// SameFile reports whether two spellings can name one file. One format prints
// a path from the project's root where another prints it in full.
func SameFile(a, b string) bool {
	a, b = rooted(a), rooted(b)
	return strings.HasSuffix(a, b) || strings.HasSuffix(b, a)
}

func rooted(path string) string {
	path = strings.TrimPrefix(strings.ReplaceAll(path, `\`, "/"), "./")
	return "/" + strings.TrimPrefix(path, "/")
}
