package jserror

import "strings"

// Named copies the titles of suites, less the empty ones, which a console does not show.
func Named(titles []string) []string {
	var named []string
	for _, title := range titles {
		if title != "" {
			named = append(named, strings.Clone(title))
		}
	}
	return named
}
