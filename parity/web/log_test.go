package web

import (
	"flag"
	"fmt"
	"html"
	"io"
	"net/http"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/adapters/view"
	"runparity/history"
)

// click gets the page that a link leads to.
func (s *site) click(from answer, text string) answer {
	from.t.Helper()
	link := regexp.MustCompile(`<a href="([^"]*)">` + regexp.QuoteMeta(text) + `</a>`).FindStringSubmatch(from.body())
	if link == nil {
		from.t.Fatalf("there is no link %q in:\n%.3000s", text, from.body())
	}
	return s.get(from.t, view.Address(html.UnescapeString(link[1]))).is(http.StatusOK)
}

var chosenRow = regexp.MustCompile(`chosen"><i><a [^>]*>(\d+)<`)

func (a answer) chooses(want string) answer {
	a.t.Helper()
	var numbers []string
	for _, row := range chosenRow.FindAllStringSubmatch(a.body(), -1) {
		numbers = append(numbers, row[1])
	}
	if got := strings.Join(numbers, " "); got != want {
		a.t.Errorf("the chosen lines are %q, not %q", got, want)
	}
	return a
}

// storeAs adds a run with a report that no reader made.
func (s *site) storeAs(t testing.TB, report *result.Report, captures ...capture.Capture) int64 {
	t.Helper()
	past, err := s.session.WriteHistory(nil)
	if err != nil {
		t.Fatal(err)
	}
	defer past.Close()
	id, err := past.Add(history.Meta{}, &capture.Recording{Started: time.Now(), Captures: captures}, report)
	if err != nil {
		t.Fatal(err)
	}
	return id
}

const roundsFails = "1..3\nok - adds\n\x1b[31mnot ok\x1b[0m - rounds\n  ---\n  message: 2\n  ...\nok - pays\n"

func TestALogMarksEachResultAndLeadsBack(t *testing.T) {
	s := newSite(t)
	id := s.store(t, history.Meta{Commit: "abcdef0123"}, capture.Cell{}, roundsFails)
	s.get(t, view.ConsoleAddress(id)).chooses("").has("abcdef01", "$ ./t", "7 lines").lacks("Next page", "Capture")
	s.click(s.get(t, view.RunAddress(id)), "Log, lines 3 to 6").chooses("3 4 5 6").has(
		`<div class="bad chosen"><i><a tabindex="-1" href="log?run=1&amp;capture=1&amp;line=3">3</a></i> ` +
			`<code><span class="c1">not ok</span> - rounds</code> <small><b class="bad">failed</b> ` +
			`<a href="` + string(view.ResultAddress(id, "rounds")) + `">rounds</a> </small></div>`)
	s.get(t, lineAddress(id, 1, 5)).chooses("5")
}

func TestEveryKindOfResultIsMarked(t *testing.T) {
	s := newSite(t)
	flaky := &result.Test{Name: "pays", Status: result.Passed, Flaky: true, Retries: 1, Span: result.At(2)}
	flaky.AddAttempt(&result.Test{Status: result.Failed, Span: result.At(1)})
	old := &result.Test{Name: "old", Status: result.Failed, Span: result.At(5)}
	report := &result.Report{
		Tests:      []*result.Test{flaky},
		Errors:     []result.RunError{{Message: "no build", File: "a.go", Span: result.At(3)}},
		Doubts:     []result.Doubt{{Kind: result.CutShort, Text: "cut", Span: result.At(4)}},
		Superseded: []*result.Report{{Tests: []*result.Test{old}}},
	}
	for n := range 6 {
		dot := &result.Test{Name: fmt.Sprint("dot", n), Status: result.Passed, Span: result.At(6)}
		report.Tests = append(report.Tests, dot)
	}
	report.Tests[6].Status = result.Failed
	id := s.storeAs(t, report, capture.Capture{Console: capture.Bytes("1\n2\n3\n4\n5\n.....F\n")})
	s.get(t, view.ConsoleAddress(id)).has(
		">attempt 1 failed<", ">passed on a retry<", ">not trusted<", ">failed, in a replaced run<", ">dot5<", ">and 2 more<",
		`error</b> <a href="`+string(view.ResultAddress(id, report.Errors[0].String())))
}

func TestFailuresAreSteppedThroughAcrossCaptures(t *testing.T) {
	s := newSite(t)
	id := s.store(t, history.Meta{}, capture.Cell{}, roundsFails, "1..1\nok - taxes\n", "1..1\nnot ok - ships\n")
	first := s.click(s.get(t, view.ConsoleAddress(id)), "↓ Next failure").has("failure 1 of 2").lacks("↑")
	second := s.click(first, "↓ Next failure").chooses("2").has("ships", "failure 2 of 2").lacks("↓", "rounds")
	s.click(second, "↑ Previous failure").chooses("3 4 5 6")
	s.click(second, "capture 2").has("taxes", "Previous capture", "Next capture")
}

func TestPagesFollowOneAnother(t *testing.T) {
	s := newSite(t)
	console := "1..1\nnot ok - long\n  ---\n" + strings.Repeat("  a: b\n", 2496) + "  ...\n"
	start := s.get(t, view.ConsoleAddress(s.store(t, history.Meta{}, capture.Cell{}, console)))
	start.has("lines 1 to 1000 of 2500").lacks("Previous page")
	second := s.click(start, "Next page").has("lines 1001 to 2000", "long</a> from line 2")
	s.click(second, "Previous page").has("lines 1 to 1000").chooses("1000")
	last := s.click(second, "Last page").has("lines 1501 to 2500").lacks("Next page", "There is no line")
	s.click(last, "First page").has("lines 1 to 1000")
}

func TestWhatALogLacksIsSaid(t *testing.T) {
	s := newSite(t)
	id := s.store(t, history.Meta{}, capture.Cell{}, roundsFails, "")
	s.get(t, lineAddress(id, 1, 8)).has("There is no line 8: this log has 7 lines.", "ok - pays")
	s.get(t, captureAddress(id, 2)).is(http.StatusOK).has("Nothing was printed.").lacks("There is no line")
	s.get(t, captureAddress(id, 3)).is(http.StatusNotFound).has("Run 1 has no capture 3", "It has 2 captures")
	s.get(t, view.ConsoleAddress(2)).is(http.StatusNotFound)
	s.get(t, "log?run=1&line=x").is(http.StatusBadRequest)
}

func TestHostileLogsStayTextAndSecretsMasked(t *testing.T) {
	const hostile = `</code><script>alert("1")</script>`
	s := newSite(t)
	test := &result.Test{Name: hostile, Status: result.Failed, Span: result.At(1)}
	process := capture.Capture{
		Name: hostile, Command: []string{hostile, "hunter2-hunter2-hunter2"},
		Console: capture.Bytes(hostile + "\u202e\x07\xff\nhunter2-\x1b[1mhunter2\x1b[K-hunter2\n"),
	}
	id := s.storeAs(t, &result.Report{Tests: []*result.Test{test}}, process, process)
	for _, address := range []view.Address{view.ConsoleAddress(id), "log?run=1&raw=1", view.LogsAddress(id, id)} {
		s.get(t, address).is(http.StatusOK).has(`&lt;/script&gt;\u202e\a\xff`, "masked_API_TOKEN").
			lacks("<script", "hunter2")
	}
}

func TestGoEventsCanBeShownAsPrinted(t *testing.T) {
	s := newSite(t)
	id := s.store(t, history.Meta{}, capture.Cell{}, `{"Action":"output","Package":"shop","Output":"2 \u003c 3\n"}`)
	tidied := s.get(t, view.ConsoleAddress(id)).has("<code>2 &lt; 3</code>")
	s.click(tidied, "show as printed").has("Action", "line=1&amp;raw=1", "show tidied")
}

// repeated is a console that takes no memory.
type repeated struct {
	block string
	times int
}

func (r repeated) Open() (io.ReadCloser, error) {
	blocks := make([]io.Reader, r.times)
	for at := range blocks {
		blocks[at] = strings.NewReader(r.block)
	}
	return io.NopCloser(io.MultiReader(blocks...)), nil
}

func TestAFarLineIsFoundInTurns(t *testing.T) {
	s := newSite(t)
	s.indexes.turn = -1
	mebibyte := strings.Repeat("fifteen letters\n", 1<<16)
	id := s.storeAs(t, &result.Report{}, capture.Capture{Console: repeated{mebibyte, 6}})
	s.get(t, view.ConsoleAddress(id)).is(http.StatusOK).has("lines 1 to 1000 ").lacks("1000 of")
	waiting := s.get(t, lineAddress(id, 1, 390_000)).is(http.StatusServiceUnavailable).has("262,144 lines are counted")
	if refresh := waiting.Header().Get("Refresh"); refresh != "0" {
		t.Errorf("Refresh is %q", refresh)
	}
	s.get(t, lineAddress(id, 1, 390_000)).is(http.StatusOK).chooses("390000").has("of 393216")
	s.get(t, lineAddress(id, 1, 200_000)).is(http.StatusOK).chooses("200000")
}

func TestTheIndexesThatWereUsedLastAreKept(t *testing.T) {
	var indexes logIndexes
	run := &history.Run{UID: "a"}
	used, unused := indexes.of(run, 1), indexes.of(run, 2)
	for capture := range mostIndexes {
		indexes.of(&history.Run{UID: "b"}, capture)
		if indexes.of(run, 1) != used {
			t.Fatal("an index in use was dropped")
		}
	}
	if indexes.of(run, 2) == unused {
		t.Error("an index was kept for ever")
	}
}

var logMiB = flag.Int("log-mib", 64, "the size of the consoles that BenchmarkLargeLog stores")

// BenchmarkLargeLog times pages in the middle of a log, after a first jump to its end.
func BenchmarkLargeLog(b *testing.B) {
	for _, kind := range []struct{ name, line string }{
		{"plain", "ok %d - the cart adds item %x\n"},
		{"coloured", "  \x1b[32m✓\x1b[39m \x1b[2mthe cart adds item %d (%x)\x1b[22m\n"},
		{"go-events", `{"Action":"output","Package":"shop","Test":"Test%d","Output":"item %x\n"}` + "\n"},
		{"one-line", "ok %d - the cart adds item %x "},
	} {
		b.Run(kind.name, func(b *testing.B) {
			var block strings.Builder
			for n := uint32(0); block.Len() < 1<<20; n++ {
				fmt.Fprintf(&block, kind.line, n, n*2654435761)
			}
			s := newSite(b)
			id := s.storeAs(b, &result.Report{}, capture.Capture{Console: repeated{block.String(), *logMiB}})
			end := view.ConsoleAddress(id).With("to", fmt.Sprint(lastLine))
			var jump, slowest time.Duration
			for status := 0; status != http.StatusOK; {
				started := time.Now()
				status = s.get(b, end).Code
				jump, slowest = jump+time.Since(started), max(slowest, time.Since(started))
				if status != http.StatusOK && status != http.StatusServiceUnavailable {
					b.Fatal(status)
				}
			}
			middle := lineAddress(id, 1, strings.Count(block.String(), "\n")**logMiB/2+1)
			for b.Loop() {
				s.get(b, middle).is(http.StatusOK)
			}
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(jump.Seconds(), "s/first-jump")
			b.ReportMetric(float64(slowest.Milliseconds()), "ms/slowest-turn")
			b.ReportMetric(float64(memory.HeapSys>>20), "MiB-heap")
		})
	}
}
