package progress

import (
	"bytes"
	"os"
	"slices"

	"github.com/charmbracelet/x/ansi"

	"runparity/adapters/view/terminal"
)

// A longer line without an end is let through, and the live lines pause until it ends.
const maxUnfinished = 16 << 10

// above is other output that shares the board's screen or log.
type above struct {
	board *Board
	file  *os.File
	// unfinished is a line such as a runner's dots. It is drawn with the live lines, and written when it ends.
	unfinished []byte
}

// Fd lets others see whether this is a terminal.
func (a *above) Fd() uintptr { return a.file.Fd() }

func (a *above) Write(data []byte) (int, error) {
	b := a.board
	b.mu.Lock()
	defer b.mu.Unlock()
	ready := len(data)
	if whole := bytes.LastIndexByte(data, '\n') + 1; b.live && len(b.bars) > 0 &&
		(whole > 0 || b.midLine == nil) && len(a.unfinished)+ready-whole <= maxUnfinished {
		ready = whole
	}
	if ready > 0 {
		if err := a.release(data[:ready]); err != nil {
			return 0, err
		}
	}
	a.unfinished = append(a.unfinished, data[ready:]...)
	return len(data), nil
}

// release writes what was held, and then data.
func (a *above) release(data []byte) error {
	if len(a.unfinished) > 0 {
		data, a.unfinished = slices.Concat(a.unfinished, data), nil
	}
	if len(data) == 0 {
		return nil
	}
	b := a.board
	b.erase()
	if b.midLine != nil && b.midLine != a {
		_, _ = b.out.Write([]byte{'\n'})
	}
	b.midLine = a
	if data[len(data)-1] == '\n' {
		b.midLine = nil
	}
	_, err := a.file.Write(data)
	return err
}

// preview is the end of the unfinished line, as the terminal would show it.
func (a *above) preview(width int) string {
	line := bytes.TrimRight(a.unfinished, "\r")
	text := terminal.Line(ansi.Strip(string(line[bytes.LastIndexByte(line, '\r')+1:])))
	return ansi.TruncateLeft(text, ansi.StringWidth(text)-width+1, "")
}
