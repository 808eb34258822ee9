package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"runparity/fixtures/live"
)

// patience only ends a test that would hang.
const patience = time.Minute

// browser is one tab of a headless chromium.
type browser struct {
	t   testing.TB
	tab context.Context
}

func newBrowser(t testing.TB) *browser {
	t.Helper()
	live.Need(t, "chromium")
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath("chromium"),
		chromedp.WindowSize(1280, 900), chromedp.WSURLReadTimeout(patience), chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	started, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	tab, closeTab := chromedp.NewContext(started)
	t.Cleanup(closeTab)
	// The first action starts the browser, which lives as long as that action's context.
	if err := chromedp.Do(tab); err != nil {
		t.Fatal(err)
	}
	return &browser{t, tab}
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) *browser {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.tab, patience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
	return b
}

func (b *browser) open(address string) *browser {
	b.t.Helper()
	return b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(address))
}

func (b *browser) press(keys string) *browser {
	b.t.Helper()
	return b.do(chromedp.KeyEvent(keys))
}

func (b *browser) filter(text string) *browser {
	b.t.Helper()
	return b.do(chromedp.Focus(chromedp.CSS("#filter"))).press(text)
}

// ask gives the value of a script as text, or the error of a page that is being replaced.
func (b *browser) ask(script string) string {
	ctx, cancel := context.WithTimeout(b.tab, patience)
	defer cancel()
	script = "(async () => String(await (" + script + ")))()"
	value, err := chromedp.Run(ctx, chromedp.Evaluate[string](script, chromedp.EvalAwaitPromise))
	if err != nil {
		return err.Error()
	}
	return value
}

// until waits for a script to give a value.
func (b *browser) until(script, want string) *browser {
	b.t.Helper()
	for began := time.Now(); b.ask(script) != want; time.Sleep(20 * time.Millisecond) {
		if time.Since(began) > patience {
			b.t.Fatalf("%s is %q, not %q, at %s:\n%.3000s",
				script, b.ask(script), want, b.ask("location"), b.ask("document.body.innerText"))
		}
	}
	return b
}

// shows waits until a person could read each text.
func (b *browser) shows(texts ...string) *browser {
	b.t.Helper()
	for _, text := range texts {
		b.until(fmt.Sprintf("document.body.innerText.includes(%q)", text), "true")
	}
	return b
}

// follow clicks the first link that has the text, and waits for the page with this name.
func (b *browser) follow(text, page string) *browser {
	b.t.Helper()
	link := fmt.Sprintf(`[...document.links].find((a) => a.textContent.includes(%q) &&
		a.pathname.endsWith("/" + %q))`, text, page)
	b.until("Boolean("+link+")", "true").ask("(window.left = true, " + link + ".click())")
	return b.until(`!window.left && document.readyState`, "complete")
}

func (b *browser) matches(count string) *browser {
	b.t.Helper()
	return b.until(`document.getElementById("matches").value`, count)
}

// faults lists text with a contrast under 4.5, what sticks out of the window, and elements that no page has.
const faults = `(() => {
	for (const fold of document.querySelectorAll("details")) fold.open = true;
	const found = new Set(), canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
	const luminance = (colours) => {
		for (const colour of colours) { canvas.fillStyle = colour; canvas.fillRect(0, 0, 1, 1); }
		const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((value) => value / 255)
			.map((value) => value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
		return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
	};
	for (const node of document.body.querySelectorAll("*")) {
		if (!node.checkVisibility() || ![...node.childNodes].some((child) => child.data?.trim())) continue;
		const grounds = [], style = getComputedStyle(node), name = node.localName + " " + node.textContent.slice(0, 30);
		for (let at = node; at; at = at.parentElement) grounds.unshift(getComputedStyle(at).backgroundColor);
		const [ground, ink] = [luminance(grounds), luminance([node.ownerSVGElement ? style.fill : style.color])];
		if (Math.max(ground / ink, ink / ground) < 4.5) found.add("too faint: " + name);
		if (node.getBoundingClientRect().right > innerWidth && !node.closest(".calendar")) found.add("cut off: " + name);
	}
	for (const box of document.querySelectorAll("details .log > p")) {
		const content = new Range();
		content.selectNodeContents(box);
		if (box.clientHeight - content.getBoundingClientRect().height > 60) found.add("mostly empty: " + box.innerText);
	}
	for (const pair of document.querySelectorAll("details .beside:has(.log)")) {
		const bottom = (node) => node.getBoundingClientRect().bottom;
		const logs = [...pair.querySelectorAll(".log section")];
		const hasRoom = (lines) => bottom(lines) - bottom(lines.lastElementChild) > 60;
		if (logs.length > 1 && logs.every(hasRoom)) found.add("logs are taller than their lines");
	}
	if (document.documentElement.scrollWidth > innerWidth) found.add("the page scrolls sideways");
	if (document.querySelector("img, [onerror], body script:not(.rest)") || window.hacked) found.add("text became code");
	if (typeof openAddress === "undefined" || !document.styleSheets.length) found.add("its own code is stopped");
	return [...found].join("; ");
})()`

// isSound looks at the page in light on a desk, and in dark on a phone.
func (b *browser) isSound() *browser {
	b.t.Helper()
	for _, screen := range []struct {
		scheme string
		width  int64
	}{{"dark", 390}, {"light", 1280}} {
		b.do(chromedp.EmulateViewport(screen.width, 900))
		_, err := chromedp.Call(b.tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: screen.scheme}},
		})
		if found := b.ask(faults); err != nil || found != "" {
			b.t.Errorf("%s in %v: %s (%v)", b.ask("location"), screen, found, err)
		}
	}
	return b
}

// serve starts a command that serves until the test ends, and returns the address that it prints.
func serve(t testing.TB, dir string, args ...string) string {
	t.Helper()
	cmd := program(dir, args...)
	var said strings.Builder
	cmd.Stderr = &said
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Signal(os.Interrupt)
		if err := cmd.Wait(); err != nil {
			t.Errorf("%v ended with %v:\n%s", args, err, &said)
		}
	})
	address, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.Fatalf("%v printed no address", args)
	}
	return strings.TrimSpace(address)
}
