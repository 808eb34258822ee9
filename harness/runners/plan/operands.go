package plan

import "strings"

// Operands spells files so that none reads as a flag.
func Operands(files []string) []string {
	operands := make([]string, len(files))
	for i, file := range files {
		if operands[i] = file; strings.HasPrefix(file, "-") {
			operands[i] = "./" + file
		}
	}
	return operands
}
