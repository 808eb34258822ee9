package truth

import (
	"fmt"

	"github.com/go-json-experiment/json"

	"runparity/adapters/lines"
)

// FileName is the name of the truth in a case folder.
const FileName = "expect.json"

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
