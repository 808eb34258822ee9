package cases

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

const maxNameBytes = 100

var (
	unsafeInName = regexp.MustCompile(`(?:[^\pL\pN_.]|\.{2,})+`)
	// Windows opens a device for these, whatever follows a dot.
	deviceName = regexp.MustCompile(`(?i)^(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)`)
)

// folderName turns any text into one visible path element that every system accepts.
func folderName(text string) string {
	name := unsafeInName.ReplaceAllString(text, "-")
	name = strings.Trim(strings.ToValidUTF8(name[:min(len(name), maxNameBytes)], ""), "-.")
	if deviceName.MatchString(name) {
		return "case-" + name
	}
	return cmp.Or(name, "case")
}

// numbered is the name of the nth case to want a name.
func numbered(name string, n int) string {
	if n == 1 {
		return name
	}
	return fmt.Sprintf("%s-%d", name, n)
}

// MakeNamesUnique numbers the cases that share a name.
func MakeNamesUnique(cases []*Case) {
	uses := map[string]int{}
	for _, one := range cases {
		wanted := one.Name
		for uses[one.Name] > 0 {
			uses[wanted]++
			one.Name = numbered(wanted, uses[wanted])
		}
		uses[one.Name] = 1
	}
}
