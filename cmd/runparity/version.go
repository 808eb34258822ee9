package main

import (
	"fmt"
	"runtime/debug"
	"strings"
)

// release is the newest heading of CHANGELOG.md, with "-dev" until that is released.
const release = "0.2.0-dev"

// sourceCommit is filled in by git archive, or by the linker in .ci/dist.
var sourceCommit = "$Format:%h$"

// version is the release, and the commit where that is known. Go records none in `go run`, or in a git worktree.
func version() string {
	// This comes first, as Go would record the commit of any repository that an archive was unpacked in.
	if sourceCommit != "" && !strings.HasPrefix(sourceCommit, "$") {
		return release + "+" + sourceCommit
	}
	recorded := map[string]string{}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			recorded[setting.Key] = setting.Value
		}
	}
	switch commit := recorded["vcs.revision"]; {
	case commit == "":
		return release
	case recorded["vcs.modified"] == "true":
		return fmt.Sprintf("%s+%.7s.dirty", release, commit)
	default:
		return fmt.Sprintf("%s+%.7s", release, commit)
	}
}
