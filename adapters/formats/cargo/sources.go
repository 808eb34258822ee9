package cargo

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"runparity/adapters/format"
)

// Cargo names a file from its crate, and nextest names none. A panic names its file from the workspace.
var sources = format.Sources{
	Extension: ".rs", Manifest: "Cargo.toml", InSuite: inTarget,
	// thread 'adds' (21799) panicked at crates/money/tests/api.rs:16:27:    Rust 1.95
	FailurePlace: regexp.MustCompile(`panicked at (\S+\.rs):\d+`),
}

type namedTarget struct{ Name string }

// inTarget reports whether a file lies in the crate whose library or program gives a suite its name.
func inTarget(manifest []byte, file, suite string) bool {
	var crate struct {
		Package, Lib namedTarget
		Bin          []namedTarget
	}
	_ = toml.Unmarshal(manifest, &crate) // a damaged one names no target
	library := namedTarget{cmp.Or(crate.Lib.Name, crate.Package.Name)}
	// An integration test is named after its own file, whatever its crate is called.
	integration := namedTarget{strings.TrimSuffix(path.Base(file), ".rs")}
	name := strings.TrimPrefix(suite, DocSuitePrefix)
	hasName := func(target namedTarget) bool { return TargetOf(target.Name) == name }
	return slices.ContainsFunc(append(crate.Bin, library, crate.Package, integration), hasName)
}
