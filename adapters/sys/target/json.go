package target

import (
	"bytes"
	"fmt"
	"io"
)

// The C1 controls are 0xc2 and a byte below 0xa0 in UTF-8.
const c1Lead, c1End = 0xc2, 0xa0

// inertJSON escapes the C1 controls, which JSON allows as they are and a terminal obeys.
type inertJSON struct {
	out  io.Writer
	held bool // the last byte was c1Lead
}

func (w *inertJSON) Write(data []byte) (int, error) {
	if !w.held && bytes.IndexByte(data, c1Lead) < 0 {
		return w.out.Write(data)
	}
	escaped := make([]byte, 0, len(data)+1)
	for _, b := range data {
		switch {
		case w.held && b < c1End:
			escaped = fmt.Appendf(escaped, `\u%04x`, b)
		case w.held:
			escaped = append(escaped, c1Lead, b)
		case b != c1Lead:
			escaped = append(escaped, b)
		}
		w.held = b == c1Lead
	}
	if _, err := w.out.Write(escaped); err != nil {
		return 0, err
	}
	return len(data), nil
}
