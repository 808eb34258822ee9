package plan

import (
	"fmt"
	"path/filepath"

	"runparity/adapters/result"
	"runparity/adapters/sys/disk"
)

// Reporting is how a runner starts with a reporter that a user wrote, to test that reporter.
type Reporting struct {
	// Plan returns the process that runs every test in the folder of Request.Command, whose Args are the user's.
	// The runner's own console stays out of standard output, and the side reporter tells the truth in Process.Side.
	Plan func(*Request, Trial) (Process, error)
	// EndedWell reports whether the runner itself exits with this code after such a run.
	EndedWell func(code int, truth *result.Report) bool
	// Correct mends the truth of a run, in which the files of crashes were made to fail as they load. It may be nil.
	Correct func(truth *result.Report, crashes []result.RunError)
	// NotFound reports whether a runner that stopped says on standard error that no reporter has that name.
	NotFound  func(trial Trial, stderr string) bool
	Installer string // the command that installs a reporter's package
	Example   string // of a reporter with an option, as the arguments of `runparity reporter`
	// Where its reporters write, if not to standard output.
	ToFiles, ToStderr bool
}

// ExitsOneIfRed is the Reporting.EndedWell of most runners.
func ExitsOneIfRed(code int, truth *result.Report) bool {
	return code == 0 || code == 1 && truth.Verdict() == result.VerdictFailed
}

// Trial is the reporter under test. Its tests run in a temporary folder, where no setting of its project reaches them.
type Trial struct {
	Reporter string // a path in full, or a name that the runner knows or can load
	Here     string // the user's working folder
}

// IsPath reports whether the reporter is a file or a folder.
func (t Trial) IsPath() bool { return filepath.IsAbs(t.Reporter) }

// Nearest looks for one of the files in the reporter's project: from its own folder upwards, and then
// from the working folder. It returns "" if there is none.
func (t Trial) Nearest(files ...string) string {
	starts := []string{t.Here}
	if t.IsPath() {
		starts = []string{t.Reporter, t.Here}
	}
	for _, start := range starts {
		for dir, below := start, ""; dir != below; dir, below = filepath.Dir(dir), dir {
			for _, file := range files {
				if disk.Exists(dir, file) {
					return filepath.Join(dir, file)
				}
			}
		}
	}
	return ""
}

// NotInstalled is the error for a runner that neither the reporter's project nor PATH has.
func NotInstalled(runner, command string) error {
	return fmt.Errorf("%s is neither in this project nor on PATH: install it with `%s`", runner, command)
}
