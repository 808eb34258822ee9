package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"runparity/fixtures/live"
)

const hostileName = `</script></title><img src=x onerror="hacked=1"> & <script>hacked=1</script> | *bold* %41?#`

// hostileSuite fails on a pty only, in a test whose name and message are code. TAP needs the # escaped.
var hostileSuite = tapScript("echo 'ok - adds'",
	`[ -t 1 ] && printf '\033[41;1mon a pty\033[0m\nnot '
printf '%s\n' 'ok - `+strings.ReplaceAll(hostileName, "#", `\#`)+`'
[ -t 1 ] && printf '  ---\n  message: <img src=x>\n  expected: plain\n  actual: <b>\n  duration_ms: 3\n  ...\n'`)

// manyTests is TAP in which the first tests fail, each with a message of its own.
func manyTests(tests, failures int) string {
	var tap strings.Builder
	fmt.Fprintf(&tap, "TAP version 13\n1..%d\nok - İstanbul\nok - cafe\u0301 au lait\n", tests+2)
	for n := 1; n <= tests; n++ {
		if n <= failures {
			fmt.Fprintf(&tap, "not ok - an order of item %d. is paid\n  ---\n  message: cause %d. of it\n  ...\n", n, n)
		} else {
			fmt.Fprintf(&tap, "ok - an order of item %d. is paid\n", n)
		}
	}
	return tap.String()
}

func TestSavedPagesAreSoundAndKeepHostileNamesAsText(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	dir := repositoryWith(t, tree{
		"t": hostileSuite, "Makefile": "lint:\n\t@echo '<img src=x> is unused'; exit 1\ntest:\n\t@./t\n",
	})
	show := func(code int, args ...string) *browser {
		t.Helper()
		invoke(t, dir, append([]string{args[0], "-r", "html=page.html"}, args[1:]...)...).exits(code)
		return b.open("file://"+filepath.Join(dir, "page.html")).isSound().shows("commit ", "$ ")
	}
	show(1, "matrix", "--reruns", "1", "--label", "night", "--", "./t").shows(hostileName, "on a pty")
	show(1, "history", "show", "2").shows(hostileName, "In the log", "on a pty")
	show(1, "history", "digest").shows(hostileName, "Duration")
	show(0, "history", "test", "*bold*").shows(hostileName, "runparity flaky")
	show(1, "diff", "1", "2").shows(hostileName)
	show(1, "verify", "--before-parser", "cat", "--after-parser", "sed s/not.ok/ok/", "--", "./t").
		shows("not ok - </script>")
	show(1, "check").shows("<img src=x> is unused")
}

func TestTheFilterAndTheAddressesOfALongPage(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	dir := live.Folder(t, tree{"many.tap": manyTests(20_000, 600)})
	invoke(t, dir, "parse", "many.tap", "-r", "html=page.html").exits(1)
	page := "file://" + filepath.Join(dir, "page.html")
	for typed, want := range map[string]string{
		"550. failed": "cause 550. of it", "300. failed": "cause 300. of it",
		"istanbul": "İstanbul", "CAFÉ": "au lait", "19999": "item 19999.",
	} {
		b.open(page).filter(typed).matches("1 of 20002").shows(want)
		b.do(chromedp.Reload()).matches("1 of 20002").shows(want)
	}

	b.open(page).press("/").until("document.activeElement.id", "filter")
	b.open(page+"#q=19999").matches("1 of 20002").until(`document.body.innerText.includes("Failures")`, "false")
	address := b.ask(`document.querySelector(".item:not([hidden]) .anchor").href`)
	b.open(address).matches("").until(`document.querySelector(".chosen").innerText.includes("item 19999.")`, "true").
		until(`((box) => box.top >= 0 && box.bottom <= innerHeight)(document.activeElement.getBoundingClientRect())`, "true")

	const folds = `document.querySelectorAll("details.item").length`
	b.open(page).until(folds, "30").do(chromedp.Focus(chromedp.CSS("button.more"))).press(kb.Enter).until(folds, "130").
		until(`document.activeElement.innerText.includes("item 31.")`, "true")
}

func TestWhatIsTypedWhileAPageLoadsFiltersAllOfIt(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	dir := live.Folder(t, tree{"many.tap": manyTests(2000, 0)})
	invoke(t, dir, "parse", "many.tap", "-r", "html=page.html").exits(0)
	page, err := os.ReadFile(filepath.Join(dir, "page.html"))
	if err != nil {
		t.Fatal(err)
	}
	typed := make(chan struct{})
	halting := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write(page[:len(page)/2])
		w.(http.Flusher).Flush()
		select {
		case <-typed:
			_, _ = w.Write(page[len(page)/2:])
		case <-r.Context().Done():
		}
	}))
	t.Cleanup(func() { halting.CloseClientConnections(); halting.Close() })
	b.ask(fmt.Sprintf("location.href = %q", halting.URL))
	b.shows("item 1.").filter("199.").until("document.readyState", "loading").matches("0 of 100")
	close(typed)
	b.matches("2 of 2002").shows("item 199.", "item 1199.")
}

// BenchmarkALongPage measures in the browser: from the request to the first frame that a person can use, and from
// a keystroke to the frame with its result.
func BenchmarkALongPage(b *testing.B) {
	tab := newBrowser(b)
	dir := live.Folder(b, tree{"many.tap": manyTests(20_000, 600)})
	_ = program(dir, "run", "-r", "html=page.html", "--", "cat", "many.tap").Run() // its tests fail
	const frame = `await new Promise((done) => requestAnimationFrame(() => setTimeout(done)))`
	milliseconds := func(script string) (took float64) {
		if _, err := fmt.Sscan(tab.ask("(async () => {"+script+"})()"), &took); err != nil {
			b.Fatal(err)
		}
		return took
	}
	for name, address := range map[string]string{
		"saved": "file://" + filepath.Join(dir, "page.html"), "served": serve(b, dir, "serve") + "run?id=1",
	} {
		b.Run(name, func(b *testing.B) {
			var usable, slowestFilter float64
			for b.Loop() {
				tab.open(address)
				usable += milliseconds(frame + "; return performance.now()")
				slowest := 0.0
				for _, typed := range []string{"i", "item 1", "item 19999", ""} {
					slowest = max(slowest, milliseconds(fmt.Sprintf(`const began = performance.now(),
						field = document.getElementById("filter");
						field.value = %q; field.dispatchEvent(new Event("input", { bubbles: true }));
						%s; return performance.now() - began`, typed, frame)))
				}
				slowestFilter += slowest
				tab.filter("19999").matches("1 of 20002")
			}
			b.ReportMetric(usable/float64(b.N), "ms-usable")
			b.ReportMetric(slowestFilter/float64(b.N), "ms-filter")
		})
	}
}
