package ctrf

import (
	"bytes"
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"runparity/adapters/formats/jsonwalk"
	"runparity/adapters/result"
)

// UnmarshalJSONFrom replaces the test. It goes by tokens, since reflection was most of
// the cost of a large diff, and keeps the strings that the last test had too.
func (t *Test) UnmarshalJSONFrom(tokens *jsontext.Decoder) error {
	last := *t
	*t = Test{}
	token, err := tokens.ReadToken()
	if err == nil && token.Kind() != '{' {
		return errors.New("a test is an object")
	}
	for err == nil && tokens.PeekKind() != '}' {
		var key jsontext.Value
		if key, err = tokens.ReadValue(); err == nil {
			err = t.member(tokens, key, &last)
		}
	}
	if err == nil {
		_, err = tokens.ReadToken()
	}
	return err
}

func (t *Test) member(tokens *jsontext.Decoder, key jsontext.Value, last *Test) (err error) {
	if slices.Contains(key, '\\') {
		key = key.Clone()
		_ = key.Canonicalize() // a key that stays escaped is none of ours
	}
	switch string(key[1 : len(key)-1]) {
	case "name":
		t.Name, err = readText(tokens, "")
	case "status":
		t.Status, err = readText(tokens, last.Status)
	case "rawStatus":
		t.RawStatus, err = readText(tokens, last.RawStatus)
	case "filePath":
		t.FilePath, err = readText(tokens, last.FilePath)
	case "message":
		t.Message, err = readText(tokens, last.Message)
	case "trace":
		t.Trace, err = readText(tokens, "")
	case "suite":
		t.Suite, err = readSuites(tokens, last.Suite)
	case "duration":
		err = json.UnmarshalDecode(tokens, &t.Duration)
	case "line":
		err = t.Line.UnmarshalJSONFrom(tokens)
	case "retries", "retry": // the second in older reports
		err = t.Retries.UnmarshalJSONFrom(tokens)
	case "retryAttempts":
		// They decide nothing, so a reporter that writes them in its own way loses only them.
		var list jsontext.Value
		if list, err = tokens.ReadValue(); json.Unmarshal(list, &t.attempts, jsonwalk.Lenient) != nil {
			t.attempts = nil
		}
	case "flaky":
		err = json.UnmarshalDecode(tokens, &t.Flaky)
	case "extra":
		err = json.UnmarshalDecode(tokens, &t.Extra)
	default:
		err = tokens.SkipValue()
	}
	return err
}

// readText reads a string or null, and allocates nothing if it is the likely one.
func readText(tokens *jsontext.Decoder, likely string) (string, error) {
	value, err := tokens.ReadValue()
	if err != nil || value.Kind() == 'n' {
		return "", err
	} else if value.Kind() != '"' {
		return "", errors.New("a string is needed")
	}
	text := value[1 : len(value)-1]
	if bytes.IndexByte(text, '\\') >= 0 || !utf8.Valid(text) {
		text, _ = jsontext.AppendUnquote(nil, value) // invalid UTF-8 is replaced, and the rest kept
	}
	if string(text) == likely {
		return likely, nil
	}
	return string(text), nil
}

// readSuites reads a list, or one joined string as in older reports and in check-events.
func readSuites(tokens *jsontext.Decoder, likely []string) ([]string, error) {
	if tokens.PeekKind() != '[' {
		joined, err := readText(tokens, "")
		return splitSuites(joined), err
	}
	suites := make([]string, 0, 8)
	_, err := tokens.ReadToken()
	for err == nil && tokens.PeekKind() != ']' {
		var name string
		if len(suites) < len(likely) {
			name = likely[len(suites)]
		}
		name, err = readText(tokens, name)
		suites = append(suites, name)
	}
	if err == nil {
		_, err = tokens.ReadToken()
	}
	if slices.Equal(suites, likely) {
		return likely, err
	}
	return append([]string(nil), suites...), err
}

func splitSuites(joined string) []string {
	if joined == "" {
		return nil
	}
	return strings.Split(joined, result.SuiteSeparator)
}

// whole is an integer as JSON Schema means it, which may be written 4.0.
type whole int

func (w *whole) UnmarshalJSONFrom(tokens *jsontext.Decoder) error {
	text, err := tokens.ReadValue()
	if err != nil || text.Kind() == 'n' {
		return err
	}
	value, err := strconv.ParseFloat(string(text), 64)
	if *w = whole(value); err != nil || float64(*w) != value {
		return errors.New("a whole number is needed")
	}
	return nil
}
