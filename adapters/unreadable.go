package adapters

import (
	"errors"
	"fmt"

	"runparity/adapters/result"
)

// UnreadableError says that no format was recognised. It says nothing about whether tests ran.
type UnreadableError struct {
	Tried []string
	Hint  string // a likely cause, if there is one
	// Failures is what a runner that has no reader says against its run.
	Failures []result.RunError
}

func (e *UnreadableError) Error() string { return e.doubt().String() }

func (e *UnreadableError) doubt() result.Doubt {
	return result.Doubt{Kind: result.NoKnownFormat, Text: e.Hint, Tried: e.Tried}
}

// IsUnreadable reports whether err says that no format was recognised.
func IsUnreadable(err error) bool { return errors.As(err, new(*UnreadableError)) }

const (
	hintLines     = 2000
	longestPrefix = 100
)

// prefixHint looks for a line that would tell a format, but for a prefix that no reader knows.
func (d *detector) prefixHint() string {
	for _, held := range d.backlog.held[:min(len(d.backlog.held), hintLines)] {
		for at := range min(len(held.Text), longestPrefix) {
			if held.Text[at] != ' ' && held.Text[at] != '\t' {
				continue
			}
			bare := held.Line
			bare.Text = held.Text[at+1:]
			if strong, _ := d.sniff(bare); strong != 0 {
				return fmt.Sprintf("line %d reads as %s without the %q before it: if each line has such a prefix, cut it off",
					held.Number, d.decoder.formats[strong.first()].Name, held.Text[:at+1])
			}
		}
	}
	return ""
}
