package console

import (
	"strings"

	"runparity/adapters/result"
)

// MaxNameLines is how far a name with line breaks can go. One that goes on for longer was a test's output.
const MaxNameLines = 10

// OpenName takes text for the first line of a name that may have line breaks.
func (r *Run) OpenName(text string) { r.name, r.nameAt = append(r.name[:0], text), r.Here() }

// InName reports whether this line may be the next of the open name. It serves as a rule's If.
func (r *Run) InName(Match) bool {
	return len(r.name) > 0 && len(r.name) < MaxNameLines && int(r.nameAt.Last) == r.Line.Number-1
}

// ExtendName adds the match to the open name. It serves as a rule's Do.
func (r *Run) ExtendName(m Match) { r.name, r.nameAt = append(r.name, m[0]), r.nameAt.With(r.Here()) }

// NameSoFar returns the open name and its lines. A line that does not extend it closes it.
func (r *Run) NameSoFar() (string, result.Span) { return strings.Join(r.name, "\n"), r.nameAt }

// CloseName ends the name with this line.
func (r *Run) CloseName() { r.name = r.name[:0] }
