package truth

import (
	"fmt"
	"io"

	"github.com/go-json-experiment/json"

	"runparity/adapters/jsonvalue"
	"runparity/adapters/lines"
	"runparity/adapters/sys/disk"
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
	if err := disk.WriteWhole(path, 0o644, func(w io.Writer) error { return jsonvalue.Write(w, e) }); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}
