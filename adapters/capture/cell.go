package capture

import (
	"fmt"
	"strings"
)

// Mode is how a suite is spread over processes.
type Mode string

// AsTyped leaves the choice to the command.
const (
	AsTyped Mode = ""
	Single  Mode = "single"
	Multi   Mode = "multi"
)

// TTY is what the runner's output is connected to.
type TTY string

// A pipe, or a real pseudo-terminal.
const (
	Pipe TTY = "pipe"
	PTY  TTY = "pty"
)

// Cell is one combination of the axes along which a suite is run.
type Cell struct {
	Mode    Mode   `json:"mode,omitempty"`
	TTY     TTY    `json:"tty,omitempty"`
	Variant string `json:"variant,omitempty"`
}

// String names the cell by the axes that it has, as in "single/pty/node25".
func (c Cell) String() string {
	var axes []string
	for _, value := range []string{string(c.Mode), string(c.TTY), c.Variant} {
		if value != "" {
			axes = append(axes, value)
		}
	}
	return strings.Join(axes, "/")
}

// ParseMode reads a mode as users spell it.
func ParseMode(word string) (Mode, error) {
	if mode := Mode(word); mode == Single || mode == Multi {
		return mode, nil
	}
	return "", fmt.Errorf("unknown mode %q: use single or multi", word)
}

// ParseTTY reads a kind of output as users spell it.
func ParseTTY(word string) (TTY, error) {
	if tty := TTY(word); tty == Pipe || tty == PTY {
		return tty, nil
	}
	return "", fmt.Errorf("unknown tty %q: use pipe or pty", word)
}

// FourCells is both modes, each on a pipe and on a pty.
func FourCells() []Cell {
	return []Cell{{Mode: Single, TTY: Pipe}, {Mode: Single, TTY: PTY}, {Mode: Multi, TTY: Pipe}, {Mode: Multi, TTY: PTY}}
}

// TypedCells is the command as typed, on a pipe and on a pty.
func TypedCells() []Cell { return []Cell{{TTY: Pipe}, {TTY: PTY}} }
