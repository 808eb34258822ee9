// Package ctrf reads and writes the Common Test Report Format, which is also runparity's own report.
package ctrf

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"runparity/adapters/format"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// Format is a CTRF document, indented or on one line.
var Format = format.Format{
	Name:       "ctrf",
	About:      "a CTRF report, from runparity or from a runner's CTRF reporter",
	Confidence: result.Exact,
	Sniff:      sniff,
	Decode:     decode,
}

// Lenient reads the JSON that reporters really write.
var Lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

var (
	// {"reportFormat": "CTRF", "specVersion": "0.0.0", ...      junit-to-ctrf 0.0.14
	declared = regexp.MustCompile(`^"reportFormat"\s*:\s*"CTRF"`)
	// {"results": {"tool": {"name": "jest"}, "summary": ...     reports from before reportFormat
	undeclared = regexp.MustCompile(`^"results"\s*:\s*\{.*(?:"tool"\s*:\s*\{\s*"(?:name|version)"|` +
		`"summary"\s*:\s*\{\s*"(?:tests|passed|failed)"|"tests"\s*:\s*\[\s*\{\s*"(?:name|status|duration)")`)
)

// maxHead is how far past a key the patterns look.
const maxHead = 8 << 10

func sniff(line lines.Line) format.Strength {
	text := strings.TrimLeft(line.Text, " \t")
	if strings.HasPrefix(text, "{") && (holds(text, `"reportFormat"`, declared) || holds(text, `"results"`, undeclared)) {
		return format.Strong
	}
	return format.None
}

func holds(text, key string, pattern *regexp.Regexp) bool {
	at := strings.Index(text, key)
	return at >= 0 && pattern.MatchString(text[at:min(len(text), at+maxHead)])
}

type tool struct {
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
}

type summary struct {
	Tests    int     `json:"tests"`
	Passed   int     `json:"passed"`
	Failed   int     `json:"failed"`
	Skipped  int     `json:"skipped"`
	Pending  int     `json:"pending"`
	Other    int     `json:"other"`
	Start    float64 `json:"start"`
	Stop     float64 `json:"stop"`
	Duration float64 `json:"duration,omitzero"`
}

func (s *summary) counts() result.Counts {
	return result.Counts{Passed: s.Passed, Failed: s.Failed, Skipped: s.Skipped, Pending: s.Pending, Other: s.Other}
}

type reader struct {
	tokens  *jsontext.Decoder
	emit    result.Emit
	tool    tool
	summary *summary
	extra   RunExtra
	todos   int // pending tests that the summary counts as other
}

func decode(document format.Document, emit result.Emit) error {
	r := &reader{tokens: jsontext.NewDecoder(document, Lenient), emit: emit}
	err := r.members(func(key string) error {
		if key == "results" {
			return r.members(r.result)
		}
		return r.tokens.SkipValue()
	})
	if err != nil {
		return err
	}
	document.Unread(r.tokens.UnreadBuffer())
	r.end()
	return nil
}

func (r *reader) result(key string) error {
	switch key {
	case "tool":
		return json.UnmarshalDecode(r.tokens, &r.tool)
	case "summary":
		return json.UnmarshalDecode(r.tokens, &r.summary)
	case "extra":
		return json.UnmarshalDecode(r.tokens, &r.extra)
	case "tests":
		return r.within('[', ']', r.test)
	default:
		return r.tokens.SkipValue()
	}
}

func (r *reader) test() error {
	var entry Test
	if err := json.UnmarshalDecode(r.tokens, &entry); err != nil {
		return err
	}
	test := entry.Result()
	// jest-ctrf-json-reporter 0.0.9: "status": "other", "rawStatus": "todo"
	if test.Status == result.Other && entry.RawStatus == "todo" && entry.Extra.Ours.ID == "" {
		test.Status = result.Pending
		r.todos++
	}
	r.emit.Test(test)
	return nil
}

func (r *reader) members(read func(key string) error) error {
	return r.within('{', '}', func() error {
		key, err := r.tokens.ReadToken()
		if err != nil {
			return err
		}
		return read(key.String())
	})
}

// within calls each until an object or array closes. Go's reporters write null for an empty one.
func (r *reader) within(opener, closer jsontext.Kind, each func() error) error {
	token, err := r.tokens.ReadToken()
	if err != nil || token.Kind() == 'n' {
		return err
	}
	if token.Kind() != opener {
		return errors.New(string(r.tokens.StackPointer()) + " should open with " + opener.String())
	}
	for r.tokens.PeekKind() != closer {
		if err := each(); err != nil {
			return err
		}
	}
	_, err = r.tokens.ReadToken()
	return err
}

func (r *reader) end() {
	if r.summary == nil {
		r.emit.Doubt(0, "the CTRF report has no summary")
		r.emit.End(result.Ending{})
		return
	}
	claim := r.summary.counts().Plus(result.Counts{Pending: r.todos, Other: -r.todos})
	if claim.Total() != r.summary.Tests {
		r.emit.Doubt(0, fmt.Sprintf("the summary says %d tests, but its statuses add up to %d", r.summary.Tests, claim.Total()))
	}
	if r.extra.Run == nil {
		r.emit.End(result.Ending{Complete: true, Claim: claim, Stated: result.AllStatuses, Version: r.tool.Version})
		return
	}
	r.emit.End(r.extra.Restore(r.emit, claim))
}
