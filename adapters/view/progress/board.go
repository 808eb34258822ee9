// Package progress shows work under way: live lines on a terminal, plain lines elsewhere.
//
// A Board redraws its bars on a timer. All other output goes through Above, which erases them first.
// A Snapshot has more than a terminal shows, for a page: what waits, what has ended, and why tests failed.
package progress

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"runparity/adapters/result"
	"runparity/adapters/view"
	"runparity/adapters/view/terminal"
)

const (
	redrawEvery = 100 * time.Millisecond
	// Off a terminal, a line now and then shows that a long run is alive.
	heartbeatEvery = 15 * time.Second
)

// Board holds the live lines at the bottom of a terminal.
type Board struct {
	out   io.Writer
	paint terminal.Paint
	live  bool

	mu      sync.Mutex
	bars    []*Bar
	drawn   int
	writers []*above
	midLine *above // the one that stopped in the middle of a line
	timer   *time.Timer

	rows []*Bar   // that a snapshot lists
	past Snapshot // all else that it holds
}

// NewBoard returns a board that draws on out.
func NewBoard(out io.Writer) *Board {
	return &Board{out: out, paint: terminal.PaintFor(out), live: terminal.Width(out) > 0}
}

// Above returns a writer to file whose output appears above the live lines, and which progress never breaks into.
func (b *Board) Above(file *os.File) io.Writer {
	if !b.sharesWith(file) {
		return file
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	writer := &above{board: b, file: file}
	b.writers = append(b.writers, writer)
	return writer
}

func (b *Board) sharesWith(file *os.File) bool {
	if b.live && terminal.Width(file) > 0 {
		return true
	}
	own, isFile := b.out.(*os.File)
	if !isFile {
		return false
	}
	ours, err := own.Stat()
	theirs, theirErr := file.Stat()
	return err == nil && theirErr == nil && os.SameFile(ours, theirs)
}

// Add shows a new bar until its Done.
func (b *Board) Add(label string) *Bar {
	b.mu.Lock()
	defer b.mu.Unlock()
	bar := b.takeUp(label)
	bar.row.Started = time.Now()
	b.bars = append(b.bars, bar)
	if b.timer == nil {
		b.schedule()
	}
	return bar
}

func (b *Board) schedule() {
	interval := heartbeatEvery
	if b.live {
		interval = redrawEvery
	}
	b.timer = time.AfterFunc(interval, b.tick)
}

func (b *Board) tick() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.timer = nil
	if len(b.bars) == 0 {
		return
	}
	b.schedule()
	if b.live {
		b.draw(terminal.Width(b.out) - 1)
		return
	}
	for _, bar := range b.bars {
		if time.Since(bar.row.Started) >= heartbeatEvery/2 {
			b.print(bar.plainLine())
		}
	}
}

// draw replaces the live lines in one write, so that they do not flicker.
func (b *Board) draw(width int) {
	if b.midLine != nil {
		return
	}
	var rows []string
	for _, writer := range b.writers {
		if len(writer.unfinished) > 0 {
			rows = append(rows, writer.preview(width))
		}
	}
	for _, bar := range b.bars {
		rows = append(rows, ansi.Truncate(bar.liveLine(), width, "…"))
	}
	fmt.Fprintln(b.out, b.erasure()+strings.Join(rows, "\n"))
	b.drawn = len(rows)
}

func (b *Board) erasure() string {
	if b.drawn == 0 {
		return ""
	}
	return fmt.Sprintf("\x1b[%dA\r\x1b[J", b.drawn)
}

func (b *Board) erase() {
	if b.drawn > 0 {
		fmt.Fprint(b.out, b.erasure())
		b.drawn = 0
	}
}

// print writes a line that stays. It never breaks into a line of other output.
func (b *Board) print(line string) {
	if b.midLine == nil {
		b.erase()
		fmt.Fprintln(b.out, terminal.NoCommands(line))
	}
}

func (b *Board) remove(bar *Bar) {
	b.erase()
	b.bars = without(b.bars, bar)
	if !bar.kept {
		b.rows = without(b.rows, bar)
	}
	if len(b.bars) == 0 {
		for _, writer := range b.writers {
			_ = writer.release(nil) // its next write shows any fault
		}
	}
}

func without(bars []*Bar, bar *Bar) []*Bar {
	return slices.DeleteFunc(bars, func(other *Bar) bool { return other == bar })
}

// Verdict prints how something ended.
func (b *Board) Verdict(label string, verdict result.Verdict) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.print(terminal.Line(label) + ": " + view.ToneOf(verdict).Paint(b.paint, terminal.Line(string(verdict))))
}
