package web

import (
	"context"
	"database/sql"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"runparity/adapters/capture"
	"runparity/adapters/view"
	"runparity/history"
)

const redTAP = "1..2\nok - adds\nnot ok - private test\n"

func TestOnlyTheTokenAndAnOwnHostAdmit(t *testing.T) {
	s := newSite(t)
	s.store(t, history.Meta{}, capture.Cell{}, redTAP)
	local := &net.TCPAddr{IP: net.ParseIP("192.0.2.1")}
	for address, status := range map[string]int{
		"http://127.0.0.1:7000/TOKEN/run?id=1":               http.StatusOK,
		"http://LOCALHOST:9/TOKEN/run?id=1":                  http.StatusOK,
		"http://[::1]/TOKEN/run?id=1":                        http.StatusOK,
		"http://192.0.2.1:7000/TOKEN/run?id=1":               http.StatusOK,
		"http://127.0.0.1:7000/TOKEN":                        http.StatusSeeOther,
		"http://192.0.2.2:7000/TOKEN/run?id=1":               http.StatusForbidden,
		"http://other.example:7000/TOKEN/run?id=1":           http.StatusForbidden,
		"http://localhost.other.example:7000/TOKEN/run?id=1": http.StatusForbidden,
		"http://127.0.0.1:7000/":                             http.StatusForbidden,
		"http://127.0.0.1:7000/run?id=1":                     http.StatusForbidden,
		"http://127.0.0.1:7000/TOKE/run?id=1":                http.StatusForbidden,
		"http://127.0.0.1:7000/TOKENS/run?id=1":              http.StatusForbidden,
	} {
		ctx := context.WithValue(t.Context(), http.LocalAddrContextKey, local)
		got := s.ask(t, httptest.NewRequestWithContext(ctx, http.MethodGet, address, nil))
		if got.Code != status || strings.Contains(got.body(), "private test") != (status == http.StatusOK) {
			t.Errorf("%s gives %d, not %d:\n%s", address, got.Code, status, got.body())
		}
		if policy := got.Header().Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") {
			t.Errorf("%s has the policy %q", address, policy)
		}
		got.lacks("TOKEN")
	}
	s.Listen = "ci.example:7000"
	s.ask(t, httptest.NewRequest(http.MethodGet, "http://ci.example:7000/TOKEN/runs", nil)).is(http.StatusOK)
	s.ask(t, httptest.NewRequest(http.MethodPost, ownAddress+"runs", nil)).is(http.StatusMethodNotAllowed)
}

func TestAnAddressWithoutAHostIsOnLoopback(t *testing.T) {
	for _, address := range []string{"", ":0"} {
		listener, err := listen(address)
		if err != nil {
			t.Fatal(err)
		}
		if bound := listener.Addr().(*net.TCPAddr); !bound.IP.IsLoopback() {
			t.Errorf("%q listens on %v", address, bound)
		}
		if _, err := listen(listener.Addr().String()); err == nil || !strings.Contains(err.Error(), "--listen") {
			t.Errorf("a port that is taken gives %v", err)
		}
		_ = listener.Close()
	}
	if _, err := listen("8080"); err == nil || !strings.Contains(err.Error(), ":PORT") {
		t.Errorf("a bare port gives %v", err)
	}
}

func TestABadAddressGetsAClearPage(t *testing.T) {
	s := newSite(t)
	s.store(t, history.Meta{}, capture.Cell{}, redTAP)
	for address, text := range map[view.Address]string{
		"nowhere": "no such page", "../../etc/passwd": "no such page", "run": "It needs id", "run?id=2": "pruned",
		"run?id=99999999999999999999999": "no run", "run?id=history.db": "no run", "run?id=<img>": "&lt;img&gt;",
		"test": "It needs name", "test?name=absent": "No stored run has", "runs?group=gone": "pruned",
		"runs?limit=-1": "must be a number", "compare?before=1&after=go.mod": "no run",
	} {
		if got := s.get(t, address).has(text); got.Code/100 != 4 {
			t.Errorf("%s gives %d", address, got.Code)
		}
	}
}

func TestNoPageWrites(t *testing.T) {
	s := newSite(t)
	for name := range pages {
		s.get(t, view.Address(name+"?id=1&run=1&name=adds&left=1&right=1&before=1&after=1"))
	}
	if made, err := os.ReadDir(s.session.Root); err != nil || len(made) > 0 {
		t.Errorf("the pages left %v (%v)", made, err)
	}
}

// stalled is a browser that takes no more of a page until something else has happened.
type stalled struct {
	*httptest.ResponseRecorder
	meanwhile func()
}

func (s stalled) Write(data []byte) (int, error) {
	s.meanwhile()
	return io.Discard.Write(data)
}

func TestAPageThatIsBeingSentKeepsNoRunAndNoOtherPageWaiting(t *testing.T) {
	s := newSite(t)
	s.store(t, history.Meta{}, capture.Cell{}, redTAP)
	for name := range pages {
		var stored int64
		s.ServeHTTP(stalled{httptest.NewRecorder(), func() {
			stored = s.store(t, history.Meta{}, capture.Cell{}, redTAP) // which does not wait for a lock
			s.get(t, view.RunAddress(stored)).is(http.StatusOK)
		}}, httptest.NewRequest(http.MethodGet, ownAddress+name+"?id=1&run=1&name=adds&left=1&right=1", nil))
		if stored == 0 && name != "live" {
			t.Errorf("%q sent no page", name)
		}
	}
}

func TestADamagedIndexGetsAPageThatSaysSo(t *testing.T) {
	s := siteWithARegression(t)
	db, err := sql.Open("sqlite", s.session.HistoryPath())
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec("UPDATE tests SET id = -id - 1"); err != nil {
		t.Fatal(err)
	}
	for _, address := range []view.Address{view.OverviewAddress, view.ComparisonAddress(1, 2)} {
		s.get(t, address).is(http.StatusInternalServerError).has("damaged")
	}
	s.get(t, view.RunsAddress).is(http.StatusOK)
}

func TestASecretThatWasStoredIsMaskedOnEveryPage(t *testing.T) {
	s := newSite(t)
	const console = "1..1\nnot ok - logs in\n  ---\n  message: hunter2-hunter2-hunter2 is refused\n  ...\n"
	s.store(t, history.Meta{}, capture.Cell{}, "1..1\nok - logs in\n")
	s.store(t, history.Meta{}, capture.Cell{}, console)
	for _, address := range []view.Address{
		view.OverviewAddress, view.RunAddress(2), view.ConsoleAddress(2), view.TestAddress("", "logs in"),
		view.LogsAddress(1, 2), view.ComparisonAddress(1, 2),
	} {
		s.get(t, address).is(http.StatusOK).has("is refused").lacks("hunter2")
	}
}
