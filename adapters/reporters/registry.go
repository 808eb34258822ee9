// Package reporters shows runs to people and programs.
package reporters

import (
	"slices"

	"runparity/adapters/sys/target"
)

// entry is one line of the registry.
type entry struct {
	name string
	// A live reporter hears of tests as they finish. Any other hears of the
	// final report's, and so never shows a run that a later one replaced.
	live bool
	// readable says that runparity reads this output back.
	readable bool
	open     func(*output) hooks
}

// registry holds the default first.
var registry = []entry{
	{name: "detailed", open: detailed},
	{name: "compact", open: compact, live: true},
	{name: "json", open: ctrfJSON, readable: true},
	{name: "events", open: events, readable: true, live: true},
	{name: "tap", open: tapStream, readable: true},
	{name: "junit", open: junitXML, readable: true},
	{name: "teamcity", open: teamCity, readable: true, live: true},
	{name: "github", open: gitHub},
	{name: "markdown", open: markdown},
	{name: "html", open: htmlPage},
	{name: rawName, open: raw},
}

// Names lists the reporters.
func Names() []string {
	var names []string
	for _, known := range registry {
		names = append(names, known.name)
	}
	return append(names, target.ExecPrefix+"CMD")
}

// ForPeople reports whether name is a built-in reporter whose output runparity does not read back.
func ForPeople(name string) bool {
	known, found := lookUp(name)
	return found && !known.readable
}

func lookUp(name string) (entry, bool) {
	at := slices.IndexFunc(registry, func(known entry) bool { return known.name == name })
	if at < 0 {
		return entry{}, false
	}
	return registry[at], true
}
