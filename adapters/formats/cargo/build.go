package cargo

import (
	"cmp"
	"strings"

	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// error: could not compile `sieve` (lib test) due to 1 previous error
func isBuildFailure(text string) bool {
	return strings.HasPrefix(text, "error: could not compile `") ||
		strings.HasPrefix(text, "error: failed to run custom build command for `")
}

// diagnostics gathers the compiler's errors, which come before cargo says that a build failed.
//
//	error[E0308]: mismatched types
//	 --> src/lib.rs:1:39
type diagnostics struct {
	first, file string
	text        lines.Text
	span        result.Span
	inError     bool
}

func (d *diagnostics) line(line lines.Line) {
	if strings.HasPrefix(line.Text, "error[") || strings.HasPrefix(line.Text, "error: ") {
		d.first, d.inError = cmp.Or(d.first, line.Text), true
	}
	if !d.inError {
		return
	}
	if place, found := strings.CutPrefix(strings.TrimLeft(line.Text, " "), "--> "); found && d.file == "" {
		d.file, _, _ = strings.Cut(place, ".rs:")
		d.file = strings.TrimSuffix(d.file, ".rs") + ".rs"
	}
	d.text.Add(line)
	d.inError = line.Text != ""
	if d.inError {
		d.span = d.span.Near(result.At(line.Number))
	}
}

func (d *diagnostics) failure(verdict lines.Line) result.RunError {
	failure := result.RunError{Message: strings.TrimPrefix(verdict.Text, "error: "), File: d.file, Trace: strings.TrimSpace(d.text.String())}
	failure.Span = d.span.Near(result.At(verdict.Number))
	if d.first != "" {
		failure.Message += ": " + strings.TrimPrefix(d.first, "error: ")
	}
	*d = diagnostics{}
	return failure
}
