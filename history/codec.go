package history

import (
	"bufio"
	"encoding/binary"
	"errors"
	"strings"
	"time"
)

var errMalformed = errors.New("a report is malformed")

// codec either writes the values that it is shown, or reads into them, so one description of a layout serves both.
// Writing changes no value, and leaves the errors of out to Flush. Reading gives zeros after its first error, and
// allocates only for bytes that have arrived, so a wrong length cannot exhaust memory.
type codec struct {
	out *bufio.Writer
	in  *bufio.Reader
	err error

	dropsPasses bool // in reading, leaves out the tests that passed at once
}

func (c *codec) reading() bool { return c.in != nil }

func (c *codec) require(sound bool) {
	if !sound && c.err == nil {
		c.err = errMalformed
	}
}

func number[N ~int | ~int32 | ~int64 | ~uint8 | ~uint16](c *codec, n *N) {
	if !c.reading() {
		_, _ = c.out.Write(binary.AppendVarint(c.out.AvailableBuffer(), int64(*n)))
		return
	}
	var read int64
	if c.err == nil {
		read, c.err = binary.ReadVarint(c.in)
	}
	*n = N(read)
}

func (c *codec) count(n *int) {
	number(c, n)
	c.require(*n >= 0)
}

func (c *codec) moment(moment *time.Time) {
	nanoseconds := toNanoseconds(*moment)
	number(c, &nanoseconds)
	if c.reading() {
		*moment = fromNanoseconds(nanoseconds)
	}
}

// flags are the bits of one number, lowest first.
func (c *codec) flags(flags ...*bool) {
	var bits int64
	for i, flag := range flags {
		if *flag {
			bits |= 1 << i
		}
	}
	number(c, &bits)
	if c.reading() {
		for i, flag := range flags {
			*flag = bits&(1<<i) != 0
		}
	}
}

func (c *codec) text(text *string) {
	left := len(*text)
	c.count(&left)
	if !c.reading() {
		_, _ = c.out.WriteString(*text)
		return
	}
	var read strings.Builder
	for left > 0 && c.err == nil {
		var piece []byte
		piece, c.err = c.in.Peek(min(left, c.in.Size()))
		read.Write(piece)
		n, _ := c.in.Discard(len(piece))
		left -= n
	}
	*text = read.String()
}

func (c *codec) texts(texts ...*string) {
	for _, text := range texts {
		c.text(text)
	}
}

func (c *codec) skipTexts(n int) {
	for range n {
		length := 0
		c.count(&length)
		if c.err == nil {
			_, c.err = c.in.Discard(length)
		}
	}
}

func list[T any](c *codec, items *[]T, item func(*T)) {
	n := len(*items)
	c.count(&n)
	if c.reading() {
		*items = nil
	}
	for i := 0; i < n && (c.err == nil || !c.reading()); i++ {
		if c.reading() {
			*items = append(*items, *new(T))
		}
		item(&(*items)[i])
	}
}

// filled returns the pointer, after giving a nil one something to read into.
func filled[T any](pointer **T) *T {
	if *pointer == nil {
		*pointer = new(T)
	}
	return *pointer
}
