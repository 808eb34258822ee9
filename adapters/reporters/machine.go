package reporters

import (
	"time"

	"runparity/adapters/capture"
	"runparity/adapters/formats/checkevents"
	"runparity/adapters/formats/ctrf"
	"runparity/adapters/formats/junit"
	"runparity/adapters/formats/tap"
	"runparity/adapters/formats/teamcity"
)

// A format's writer lives beside its reader. These give each its hooks.

func ctrfJSON(out *output) hooks {
	return hooks{summary: func(s *summary) error { return ctrf.Write(out, s.Report) }}
}

func tapStream(out *output) hooks {
	return hooks{summary: func(s *summary) error { return tap.Write(out, s.Report, s.supersededLines()...) }}
}

func junitXML(out *output) hooks {
	return hooks{summary: func(s *summary) error { return junit.Write(out, s.Report, s.supersededLines()...) }}
}

func teamCity(out *output) hooks {
	writer := teamcity.NewWriter(out.Writer)
	return hooks{
		begin:      func(string, string) { writer.Begin() },
		suiteStart: func(path []string) { writer.SuiteStart(path[len(path)-1]) },
		test:       writer.Test,
		suiteEnd:   func(path []string) { writer.SuiteEnd(path[len(path)-1]) },
		fatal:      writer.Error,
		summary: func(s *summary) error {
			for _, line := range s.supersededLines() {
				writer.Warn(line)
			}
			writer.End(s.Report)
			return nil
		},
	}
}

func events(out *output) hooks {
	stream := checkevents.NewWriter(wholeLines{out}, time.Now).Stream("test", "")
	return hooks{
		begin:   func(framework, command string) { _ = stream.Start(framework, command) },
		event:   stream.Event,
		summary: func(s *summary) error { return stream.Finish(s.Report) },
	}
}

// wholeLines keeps the buffer empty between writes, so that it never splits one.
// It never fails: the buffer keeps a failure, and its reporter is named for it.
type wholeLines struct{ out *output }

func (w wholeLines) Write(line []byte) (int, error) {
	_, _ = w.out.Write(line)
	_ = w.out.Flush()
	return len(line), nil
}

func raw(out *output) hooks { return hooks{summary: func(*summary) error { return copyConsoles(out) }} }

// copyConsoles prints the bytes of each process, unchanged, one process after the other.
func copyConsoles(out *output) error {
	for _, process := range out.setting.Recording().Captures {
		if err := capture.Copy(out, process.Console); err != nil {
			return err
		}
	}
	return nil
}
