package cargo

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"runparity/adapters/format"
)

// Cargo names a file from its crate, and nextest names none. A panic names its file from the workspace.
var sources = format.Sources{
	Extension: ".rs", Manifest: "Cargo.toml", SuitesOf: suitesOf,
	// thread 'adds' (21799) panicked at crates/money/tests/api.rs:16:27:    Rust 1.95
	FailurePlace: regexp.MustCompile(`panicked at (\S+\.rs):\d+`),
}

type namedTarget struct{ Name string }

// suitesOf names the suites after the library and the programs of a file's crate.
func suitesOf(manifest []byte, file string) (suites []string) {
	var crate struct {
		Package, Lib namedTarget
		Bin          []namedTarget
	}
	_ = toml.Unmarshal(manifest, &crate) // a damaged one names no target
	library := namedTarget{cmp.Or(crate.Lib.Name, crate.Package.Name)}
	// An integration test is named after its own file, whatever its crate is called.
	integration := namedTarget{strings.TrimSuffix(path.Base(file), ".rs")}
	for _, target := range append(crate.Bin, library, crate.Package, integration) {
		suites = append(suites, TargetOf(target.Name), DocSuitePrefix+TargetOf(target.Name))
	}
	return suites
}
