package web

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/adapters/view"
	"runparity/adapters/view/progress"
	"runparity/fixtures/live"
	"runparity/history"
	"runparity/history/ongoing"
)

const (
	onePass  = "1..1\nok 1 - adds\n"
	anyGreen = `class="good"`
)

func (a answer) leadsTo(address view.Address) {
	a.t.Helper()
	if got := a.is(http.StatusSeeOther).Header().Get("Location"); got != string(address) {
		a.t.Errorf("it leads to %s, not %s", got, address)
	}
}

// await returns a page once it has a text.
func (s *site) await(t *testing.T, address view.Address, text string) (got answer) {
	t.Helper()
	live.Await(t, text, func() bool {
		got = s.get(t, address)
		return strings.Contains(got.body(), text)
	})
	return got
}

// publish starts the call of group G, as a process would that knows no secret.
func (s *site) publish(command string) *ongoing.Publisher {
	call := ongoing.Call{Group: "G", Command: command, Started: time.Now()}
	return s.session.Ongoing().Publish(call, s.session.Board, nil)
}

func TestACallShowsItsFailuresAndThenLeadsToItsRuns(t *testing.T) {
	s := newSite(t)
	s.get(t, view.LiveAddress).is(http.StatusOK).has("Nothing is running", `data-from="live"`)
	publisher := s.publish("runparity matrix")
	s.session.Board.Await("pipe", "pty")
	bar := s.session.Board.Add("pipe")
	test := &result.Test{Name: "<img src=x>", Status: result.Failed}
	test.Edit().Message = "refused hunter2-hunter2-hunter2"
	result.Emit(bar.Event).Test(test)

	s.await(t, callAddress("G"), "refused masked_API_TOKEN").has("&lt;img src=x&gt;", "1 failed", "waiting").lacks("<img")
	s.get(t, view.LiveAddress).has(`href="live?id=G"`, "refused masked_API_TOKEN").lacks("Nothing is running")
	for _, query := range []url.Values{{}, {"id": {"G"}}} {
		asked := &request{site: s, query: query}
		if _, err := asked.live(); err != nil || asked.past != nil {
			t.Errorf("the page of %v opens the history, or fails: %v", query, err)
		}
		asked.closeHistory()
	}

	bar.Done()
	s.session.Board.Await()
	publisher.End(nil)
	s.get(t, callAddress("G")).leadsTo(endedAddress("G"))
	s.get(t, endedAddress("G")).is(http.StatusNotFound).has("It stored no run")
	id := s.store(t, history.Meta{Group: "G"}, capture.Cell{}, onePass)
	s.get(t, callAddress("G")).leadsTo(view.RunAddress(id))
	s.get(t, view.LiveAddress).has("Nothing is running", `href="run?id=1"`)
	s.store(t, history.Meta{Group: "G"}, capture.Cell{}, onePass)
	s.get(t, callAddress("G")).leadsTo(view.GroupAddress("G"))
}

func TestACheckWhoseLinterFailedNeverBecomesItsGreenRun(t *testing.T) {
	s := newSite(t)
	publisher, board := s.publish("runparity check"), s.session.Board
	id := s.store(t, history.Meta{Group: "G"}, capture.Cell{}, onePass)
	for label, outcome := range map[string]progress.Outcome{
		"lint": {Verdict: result.VerdictFailed, Output: "unused import"},
		"test": {Verdict: result.VerdictPassed, Stored: true, Run: id},
	} {
		bar := board.Add(label)
		bar.End(outcome)
		bar.Done()
	}
	board.Conclude(&result.Report{ExitCode: new(1)})
	publisher.End(nil)
	s.get(t, callAddress("G")).leadsTo(endedAddress("G"))
	s.get(t, endedAddress("G")).is(http.StatusOK).has("Check failed: lint failed", "unused import", `href="run?id=1"`)
	for _, address := range []view.Address{view.RunAddress(id), view.GroupAddress("G")} {
		s.get(t, address).has(`href="live?ended=G">runparity check</a>: failed`, "<strong>lint</strong>")
	}
	s.get(t, view.LiveAddress).has(`href="live?ended=G"`).lacks(anyGreen)
}

func TestASilentOrDamagedFileIsInterruptedAndNeverGreen(t *testing.T) {
	const passing = `{"Command":"runparity run","Started":"2027-01-01T00:00:00Z",
		"Rows":[{"Label":"pipe","Started":"2027-01-01T00:00:00Z","Counts":{"passed":7}}]}`
	for name, test := range map[string]struct {
		content string
		age     time.Duration
	}{
		"silent": {passing, time.Minute}, "from the future": {passing, -time.Hour}, "cut": {passing[:60], 0},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			folder := string(s.session.Ongoing())
			live.Write(t, folder, "G", test.content)
			if err := os.Chtimes(filepath.Join(folder, "G"), time.Time{}, time.Now().Add(-test.age)); err != nil {
				t.Fatal(err)
			}
			for _, address := range []view.Address{view.LiveAddress, callAddress("G")} {
				s.get(t, address).is(http.StatusOK).has("interrupted").lacks(anyGreen, "running")
			}
		})
	}
}

func TestTheListSumsUpRunsAndHidesNoFailure(t *testing.T) {
	s := newSite(t)
	for n := range 100 {
		bar := s.session.Board.Add("pipe")
		if n%10 == 0 {
			bar.End(progress.Outcome{Verdict: result.VerdictFailed})
		} else {
			bar.End(progress.Outcome{Verdict: result.VerdictPassed})
		}
		bar.Done()
	}
	defer s.publish("runparity flaky").End(nil)
	s.await(t, view.LiveAddress, "runparity flaky").has("94 earlier runs", "10 did not pass")
}

func TestASecretThatOnlyTheServerKnowsIsMaskedBeforeACommandIsCut(t *testing.T) {
	s := newSite(t)
	publisher := s.publish(strings.Repeat("x", briefBytes-20) + " hunter2-hunter2-hunter2")
	defer publisher.End(nil)
	s.await(t, view.LiveAddress, "xxx").lacks("hunter2")
}

func TestAnIdNamesNoFile(t *testing.T) {
	s := newSite(t)
	live.Write(t, string(s.session.Ongoing()), ".gitignore", "*\n")
	live.Write(t, s.session.Root, "notes", `{"Command":"private"}`)
	for _, id := range []string{"../../notes", filepath.Join(s.session.Root, "notes"), ".gitignore", followedID} {
		s.get(t, callAddress(id)).leadsTo(endedAddress(id))
		s.get(t, endedAddress(id)).is(http.StatusNotFound)
	}
	s.get(t, callAddress("")).is(http.StatusBadRequest)
}

// following returns a site, and a way to add to the file that it follows.
func following(t *testing.T) (*site, func(string)) {
	s := newSite(t)
	s.Follow = filepath.Join(s.session.Root, "events.ndjson")
	if err := s.follow(t.Context()); err != nil {
		t.Fatal(err)
	}
	return s, func(text string) {
		file, err := os.OpenFile(s.Follow, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		if _, err := file.WriteString(text); err != nil {
			t.Fatal(err)
		}
	}
}

func event(phase, kind, rest string) string {
	return `{"v":2,"phase":"` + phase + `","event":"` + kind + `"` + rest + "}\r\n"
}

var (
	followedAddress = callAddress(followedID)

	testStarts = event("test", "run_started", "")
	addsPasses = event("test", "test_finished", `,"test":{"name":"adds","status":"passed"}`)
	testPasses = event("test", "run_finished", `,"status":"passed","counts":{"passed":1,"total":1}`)
)

func TestAFollowedFileMayBeMissingCutAndStartedOver(t *testing.T) {
	t.Parallel()
	s, add := following(t)
	s.get(t, view.LiveAddress).has("waiting for events", "the file is not there")
	announced := event("test", "output", `,"text":"failed: rounds","test":{"name":"rounds","status":"failed"}`)
	told := event("test", "test_finished", `,"test":{"name":"rounds","status":"failed","message":"2 is not 3"}`)
	add("\ufeff" + testStarts + announced + told[:40])
	s.await(t, followedAddress, "rounds").has("unfinished", "1 failed").lacks("2 is not 3")
	add(told[40:])
	if page := s.await(t, followedAddress, "2 is not 3").has("1 failed"); strings.Count(page.body(), "<details") != 1 {
		t.Errorf("the failure is not listed once:\n%s", page.body())
	}

	if err := os.Truncate(s.Follow, 0); err != nil {
		t.Fatal(err)
	}
	add(testStarts + addsPasses + testPasses)
	s.await(t, followedAddress, `<p class="good">passed`).lacks("rounds", "says it passed")

	add(event("lint", "run_started", "") + event("lint", "output", `,"text":"\u001b[31munused import"`))
	s.await(t, followedAddress, "<strong>lint").has("unfinished").lacks(anyGreen)
	add(event("lint", "run_finished", `,"status":"failed","exitCode":1`))
	s.await(t, followedAddress, `<p class="bad">failed`).has("\nunused import")
}

func TestAFollowedStreamThatParseDoubtsIsNeverGreen(t *testing.T) {
	t.Parallel()
	for name, events := range map[string]string{
		"tests are missing": testStarts + addsPasses + strings.Replace(testPasses, `"total":1`, `"total":5`, 1),
		"a line is cut":     testStarts + addsPasses + testPasses + testStarts[:20],
		"no test ran":       testStarts + event("test", "run_finished", `,"status":"passed"`),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, add := following(t)
			add(events)
			s.await(t, followedAddress, "says it passed").lacks(anyGreen)
			s.await(t, followedAddress, "Not trusted").has("untrusted").lacks(anyGreen)
		})
	}
}

func TestOnlyAFileCanBeFollowed(t *testing.T) {
	s := newSite(t)
	s.Follow = s.session.Root
	if err := s.follow(t.Context()); err == nil {
		t.Error("a folder is followed")
	}
}

func TestAFailedPhaseIsNamedBeforeTheEnd(t *testing.T) {
	t.Parallel()
	s, add := following(t)
	const stamp = "2027-01-04T13:00:00.1234567Z " // as a CI system writes it
	add(stamp + event("lint", "run_started", "") + stamp + testStarts + stamp + addsPasses)
	add(stamp + event("lint", "run_finished", `,"status":"failed","exitCode":1`))
	s.await(t, followedAddress, "lint failed; of the tests, 1 passed").has("unfinished")
}
