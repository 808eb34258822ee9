package result

import (
	"cmp"
	"slices"
)

// Trouble is a sign of failure that stands outside every run of the output.
type Trouble struct {
	Line  int
	Error RunError
	// Certain makes it an error. Any other is a doubt, which an exit code of 0 lifts.
	Certain bool
	// OtherTool says that it is no part of the run before it, so no rerun of that one replaces it.
	OtherTool bool

	stream string
}

// asError leaves the line out of the text, by which errors are compared.
func (t Trouble) asError() RunError {
	err := t.Error
	err.Span = cmp.Or(err.Span, At(t.Line))
	if t.stream != "" {
		err.Message = t.stream + ": " + err.Message
	}
	return err
}

func (t Trouble) asDoubt() Doubt {
	return Doubt{Kind: NeedsExitZero, Text: t.Error.Message, Line: t.Line, Span: t.asError().Span}.From(t.stream)
}

// Note adds trouble that follows the latest run of a stream, if that has any.
func (f *Fold) Note(stream string, trouble Trouble) {
	trouble.stream = stream
	before, list := f.latest[stream], &f.outside
	survived := before != nil && before.exitCode != nil && *before.exitCode == 0 && trouble.Line < before.exitLine
	if survived && !trouble.Certain {
		return
	}
	if before != nil && !trouble.OtherTool {
		list = &before.troubles
	}
	// The first of each kind tells enough.
	if !slices.ContainsFunc(*list, func(known Trouble) bool { return known.Certain == trouble.Certain }) {
		*list = append(*list, trouble)
	}
}

// ErrorsOutside returns the certain trouble that belongs to no run.
func (f *Fold) ErrorsOutside() []RunError {
	var report Report
	report.weighTroubles(f.outside)
	return report.Errors
}

// weighTroubles keeps a report from passing. After a failure runners and wrappers say much, so
// only the end of the run's own process adds to it: that must outlast a retry of the failed tests.
func (r *Report) weighTroubles(troubles []Trouble) {
	counts := func(trouble Trouble) bool {
		return trouble.Certain && len(r.Errors) == 0 && (r.Counts.Failed == 0 || !trouble.OtherTool)
	}
	if at := slices.IndexFunc(troubles, counts); at >= 0 {
		r.Errors = append(slices.Clip(r.Errors), troubles[at].asError())
	} else if len(troubles) > 0 && !r.showsFailure() {
		r.Doubts = append(r.Doubts, troubles[0].asDoubt())
	}
}
