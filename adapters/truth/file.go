package truth

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"runparity/adapters/lines"
)

// FileName is the name of the truth in a case folder.
const FileName = "expect.json"

// Suffix makes the name of a loose log into that of its truth.
const Suffix = "." + FileName

// Load reads an expect.json.
func Load(path string) (*Expect, error) {
	text, err := lines.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var expect Expect
	if err := json.Unmarshal(text, &expect); err != nil {
		return nil, fmt.Errorf("%s is no valid %s: %w", path, FileName, err)
	}
	return &expect, nil
}

// Save replaces the file at path whole, or leaves it as it was.
func (e *Expect) Save(path string) error {
	text, err := json.Marshal(e, json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	draft := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".new")
	if err = os.WriteFile(draft, append(text, '\n'), 0o644); err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		_ = os.Remove(draft)
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}
