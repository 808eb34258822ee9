// Package progress shows work under way: live lines on a terminal, plain lines elsewhere.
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
	"runparity/adapters/terminal"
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
	midLine bool // other output stopped in the middle of a line
	timer   *time.Timer
}

// NewBoard returns a board that draws on out.
func NewBoard(out io.Writer) *Board {
	return &Board{out: out, paint: terminal.PaintFor(out), live: terminal.Width(out) > 0}
}

// Above returns a writer to file whose output appears above the live lines.
func (b *Board) Above(file *os.File) io.Writer {
	if !b.live || terminal.Width(file) == 0 {
		return file
	}
	return above{b, file}
}

type above struct {
	board *Board
	file  *os.File
}

// Fd lets others see that this is a terminal.
func (a above) Fd() uintptr { return a.file.Fd() }

func (a above) Write(data []byte) (int, error) {
	a.board.mu.Lock()
	defer a.board.mu.Unlock()
	a.board.erase()
	if len(data) > 0 {
		a.board.midLine = data[len(data)-1] != '\n'
	}
	return a.file.Write(data)
}

// Add shows a new bar until its Done.
func (b *Board) Add(label string) *Bar {
	b.mu.Lock()
	defer b.mu.Unlock()
	bar := &Bar{board: b, label: terminal.Line(label), started: time.Now()}
	if b.bars = append(b.bars, bar); b.timer == nil {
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
	if b.timer = nil; len(b.bars) == 0 {
		return
	}
	b.schedule()
	if b.midLine {
		return
	}
	var frame strings.Builder
	if b.drawn > 0 {
		fmt.Fprintf(&frame, "\x1b[%dA\r\x1b[J", b.drawn)
	}
	for _, bar := range b.bars {
		if b.live {
			frame.WriteString(ansi.Truncate(bar.liveLine(), terminal.Width(b.out)-1, "…") + "\n")
		} else if time.Since(bar.started) >= heartbeatEvery/2 {
			frame.WriteString(bar.plainLine() + "\n")
		}
	}
	if b.live {
		b.drawn = len(b.bars)
	}
	fmt.Fprint(b.out, frame.String())
}

func (b *Board) erase() {
	if b.drawn > 0 {
		fmt.Fprintf(b.out, "\x1b[%dA\r\x1b[J", b.drawn)
		b.drawn = 0
	}
}

// print writes a line that stays. It never breaks into a line of other output.
func (b *Board) print(line string) {
	if !b.midLine {
		b.erase()
		fmt.Fprintln(b.out, line)
	}
}

func (b *Board) remove(bar *Bar) {
	b.erase()
	b.bars = slices.DeleteFunc(b.bars, func(other *Bar) bool { return other == bar })
}

// Verdict prints how something ended.
func (b *Board) Verdict(label string, verdict result.Verdict) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.print(terminal.Line(label) + ": " + b.paint.Verdict(verdict))
}
