package jsonvalue

import (
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Equal values give equal bytes, and a runner's text need not be UTF-8.
var layout = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.WithIndent("  "))

// Encode returns a value as indented JSON with sorted keys.
func Encode(value any) string {
	text, _ := json.Marshal(value, layout)
	return string(text)
}

// Write prints a document as Encode would, and a line feed.
func Write[T any](w io.Writer, document T) error {
	return json.MarshalEncode(jsontext.NewEncoder(w, layout), document)
}
