// Package jsonvalue holds JSON whose shape is not known beforehand. A value is
// nil, a bool, a string, a Number, a []any or a map[string]any.
package jsonvalue

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"runparity/adapters/format"
	"runparity/adapters/formats/jsonwalk"
)

// Number is a number as text, so that long integers stay distinct. 1.0 is spelled 1.
type Number string

// MarshalJSON writes the number as it is.
func (n Number) MarshalJSON() ([]byte, error) { return []byte(n), nil }

// Decode reads all of reader. Several values in a row, as in JSON lines, give an array.
func Decode(reader io.Reader) (any, error) {
	decoder := jsontext.NewDecoder(reader, jsonwalk.Lenient)
	var values []any
	for {
		value, err := decode(decoder)
		switch {
		case err == nil:
			values = append(values, value)
		case !errors.Is(err, io.EOF) || len(values) == 0:
			return nil, err
		case len(values) == 1:
			return values[0], nil
		default:
			return values, nil
		}
	}
}

func decode(decoder *jsontext.Decoder) (any, error) {
	if decoder.StackDepth() > format.MaxDepth {
		return nil, fmt.Errorf("the JSON is nested more than %d deep", format.MaxDepth)
	}
	token, err := decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '{':
		object := map[string]any{}
		for err == nil && decoder.PeekKind() != '}' {
			if token, err = decoder.ReadToken(); err == nil {
				key := token.String()
				object[key], err = decode(decoder)
			}
		}
		return object, closed(decoder, err)
	case '[':
		array := []any{}
		for err == nil && decoder.PeekKind() != ']' {
			var item any
			item, err = decode(decoder)
			array = append(array, item)
		}
		return array, closed(decoder, err)
	case '"':
		return token.String(), nil
	case '0':
		return number(token.String()), nil
	case 'n':
		return nil, nil
	default:
		return token.Bool(), nil
	}
}

func closed(decoder *jsontext.Decoder, err error) error {
	if err == nil {
		_, err = decoder.ReadToken()
	}
	return err
}

func number(text string) Number {
	if value, err := strconv.ParseFloat(text, 64); err == nil && strings.ContainsAny(text, ".eE") {
		return Number(strconv.FormatFloat(value, 'f', -1, 64))
	}
	return Number(text)
}

// HasKey reports whether any object within the value has the key.
func HasKey(value any, key string) bool {
	below := func(child any) bool { return HasKey(child, key) }
	switch value := value.(type) {
	case map[string]any:
		_, has := value[key]
		return has || slices.ContainsFunc(slices.Collect(maps.Values(value)), below)
	case []any:
		return slices.ContainsFunc(value, below)
	default:
		return false
	}
}

// Text returns a string as it is, and any other value as JSON.
func Text(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case Number:
		return string(value)
	default:
		return Encode(value)
	}
}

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
