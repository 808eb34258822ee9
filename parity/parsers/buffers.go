package parsers

import (
	"errors"
	"strings"
)

// The most that is taken of what a parser prints.
const (
	maxOutput = 128 << 20
	maxStderr = 8 << 10 // at each end
)

var errTooLong = errors.New("too much output")

type limitedBuffer struct{ data []byte }

func (b *limitedBuffer) Write(data []byte) (int, error) {
	if len(b.data)+len(data) > maxOutput {
		return 0, errTooLong
	}
	b.data = append(b.data, data...)
	return len(data), nil
}

// bothEnds keeps the start and the end: languages differ in where they put the cause of a crash.
type bothEnds struct {
	head, tail []byte
	clipped    bool
}

func (b *bothEnds) Write(data []byte) (int, error) {
	room := min(len(data), maxStderr-len(b.head))
	b.head, b.tail = append(b.head, data[:room]...), append(b.tail, data[room:]...)
	if excess := len(b.tail) - maxStderr; excess > 0 {
		b.tail, b.clipped = b.tail[:copy(b.tail, b.tail[excess:])], true
	}
	return len(data), nil
}

func (b *bothEnds) String() string {
	gap := ""
	if b.clipped {
		gap = "\n[…]\n"
	}
	return strings.ReplaceAll(string(b.head)+gap+string(b.tail), "\r\n", "\n")
}
