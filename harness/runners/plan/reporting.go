package plan

import "runparity/adapters/result"

// Reporting is how a runner starts with a reporter that a user wrote, to test that reporter.
type Reporting struct {
	Command string // as messages name the runner, such as "node --test"
	// Plan returns the process that runs every test in Request.Scratch. The user's reporter, a file that is
	// spelled in full, prints to standard output, and the side reporter tells the truth in Process.Side.
	Plan func(request *Request, reporter string) (Process, error)
	// EndedWell reports whether the runner itself exits with this code after such a run.
	EndedWell func(code int, truth *result.Report) bool
	// Crashed corrects the truth of a run in which a file was made to fail as it loads. It may be nil.
	Crashed func(truth *result.Report, crash result.RunError)
}
