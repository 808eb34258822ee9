package checkout

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"runparity/adapters/formats/cargo"
	"runparity/adapters/result"
)

// manifest is what a Cargo.toml says about the names of its targets.
type manifest struct {
	Package struct{ Name string }
	Lib     cargoTarget
	Bin     []cargoTarget
}

type cargoTarget struct{ Name string }

func isRust(test *result.Test) bool { return filepath.Ext(test.File) == ".rs" }

// isOfTarget reports whether a file lies in the crate whose library or program gives a suite its name.
func (c *Checkout) isOfTarget(path, suite string) bool {
	crate := c.crateOf(filepath.Dir(path))
	if crate == nil {
		return false
	}
	library := cargoTarget{Name: cmp.Or(crate.Lib.Name, crate.Package.Name)}
	targets := append([]cargoTarget{library, {Name: crate.Package.Name}}, crate.Bin...)
	name := strings.TrimPrefix(suite, cargo.DocSuitePrefix)
	// An integration test is named after its own file, whatever its crate is called.
	isNamedAfterFile := name == cargo.TargetOf(strings.TrimSuffix(filepath.Base(path), ".rs"))
	hasName := func(target cargoTarget) bool { return cargo.TargetOf(target.Name) == name }
	return isNamedAfterFile || slices.ContainsFunc(targets, hasName)
}

func (c *Checkout) crateOf(folder string) *manifest {
	if known, isKnown := c.crates[folder]; isKnown {
		return known
	}
	var crate *manifest
	if text, err := os.ReadFile(filepath.Join(folder, "Cargo.toml")); err == nil {
		crate = &manifest{}
		_ = toml.Unmarshal(text, crate) // a damaged one names no target
	} else if parent := filepath.Dir(folder); parent != folder {
		crate = c.crateOf(parent)
	}
	c.crates[folder] = crate
	return crate
}

// thread 'adds' (21799) panicked at crates/money/tests/api.rs:16:27:    Rust 1.95
var panicPlace = regexp.MustCompile(`panicked at (\S+\.rs):\d+`)

// panicsIn reports whether a test panicked in the file at path.
func panicsIn(test *result.Test, path string) bool {
	return slices.ContainsFunc(panicPlace.FindAllStringSubmatch(test.Shape().Trace, -1), func(match []string) bool {
		return result.SameFile(match[1], path)
	})
}
