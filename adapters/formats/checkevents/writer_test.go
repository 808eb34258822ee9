package checkevents_test

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"runparity/adapters"
	"runparity/adapters/formats/checkevents"
	"runparity/adapters/result"
)

// told lists outcomes as "event name passed/failed", with the running counts.
func told(t *testing.T, out writes) (events []string) {
	t.Helper()
	for _, text := range out {
		line, err := checkevents.Decode(text)
		switch {
		case err != nil:
			t.Fatal(err)
		case line.Counts == nil:
		case line.Test == nil:
			events = append(events, fmt.Sprintf("%s %d/%d %v", line.Status, line.Counts.Passed, line.Counts.Failed, line.Withdrawn))
		default:
			events = append(events, fmt.Sprintf("%s %s %d/%d", line.Event, line.Test.Result().Name, line.Counts.Passed, line.Counts.Failed))
		}
	}
	return events
}

func TestOutcomesAreToldBeforeTheirText(t *testing.T) {
	for name, c := range map[string]struct {
		progress, rest string
		early, late    []string
	}{
		"cargo": {
			"running 3 tests\ntest a ... ok\ntest b ... FAILED\ntest c ... ok\n",
			"\nfailures:\n\n---- b stdout ----\nwrong\n\nfailures:\n    b\n\n" +
				"test result: FAILED. 2 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s\n",
			[]string{"test_finished a 1/0", "output b 1/1", "test_finished c 2/1"},
			[]string{"test_finished b 2/1", "failed 2/1 []"},
		},
		"a pass that pytest's teardown overturns": {
			"=== test session starts ===\ncollected 2 items\n\nt.py::a PASSED [ 50%]\nt.py::a ERROR [ 50%]\nt.py::b PASSED [100%]\n",
			"\n=== short test summary info ===\nERROR t.py::a - RuntimeError: late\n=== 2 passed, 1 error in 0.01s ===\n",
			[]string{"test_finished a 1/0", "test_finished b 2/0"},
			[]string{"test_finished a 1/1", "failed 1/1 [1]"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var out writes
			stream := checkevents.NewWriter(&out, time.Now).Stream("test", "")
			_ = stream.Start("", "")
			decoder, _ := adapters.NewDecoder(adapters.Options{Observe: func(event result.Event) { _ = stream.Event(event) }})
			_, _ = io.WriteString(decoder, c.progress)
			if diff := cmp.Diff(c.early, told(t, out)); diff != "" {
				t.Fatal(diff)
			}
			_, _ = io.WriteString(decoder, c.rest)
			report, err := decoder.Finish()
			if err != nil || stream.Finish(report) != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(c.late, told(t, out)[len(c.early):]); diff != "" {
				t.Error(diff)
			}
			read, err := adapters.Read(strings.NewReader(strings.Join(out, "")), adapters.Options{})
			if err != nil || result.Tally(read.Tests) != report.Counts || !read.Trusted() {
				t.Errorf("it reads back as %+v, %v", read, err)
			}
		})
	}
}
