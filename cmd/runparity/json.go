package main

import (
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"runparity/adapters/terminal"
)

// writeJSON is the json view of a value whose fields have tags.
func writeJSON[T any](out io.Writer, value T, _ terminal.Paint) error {
	return json.MarshalEncode(jsontext.NewEncoder(out, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true)), value, json.Deterministic(true))
}
