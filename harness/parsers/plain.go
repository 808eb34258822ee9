package parsers

import (
	"bytes"
	"io"

	"golang.org/x/text/transform"

	"runparity/adapters/capture"
	"runparity/adapters/lines"
)

// plainConsole is a console in UTF-8, whose lines end in a line feed alone. A parser under test gets the raw bytes,
// but one that reads for a run must not make the suite differ between a pipe and a pty. Colour may tell, and stays.
type plainConsole struct{ capture.Blob }

func (p plainConsole) Open() (io.ReadCloser, error) {
	opened, err := p.Blob.Open()
	if err != nil {
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{transform.NewReader(lines.Decoded(opened), lineFeeds{}), opened}, nil
}

type lineFeeds struct{ transform.NopResetter }

// longestEnding is what a pty makes of a runner's own CRLF.
const longestEnding = "\r\r\n"

func (lineFeeds) Transform(to, from []byte, atEOF bool) (written, read int, err error) {
	for ; read < len(from); read++ {
		if rest := from[read:]; rest[0] == '\r' {
			if bytes.HasPrefix(rest, []byte("\r\n")) || bytes.HasPrefix(rest, []byte(longestEnding)) {
				continue
			} else if len(rest) < len(longestEnding) && !atEOF {
				return written, read, transform.ErrShortSrc
			}
		}
		if written == len(to) {
			return written, read, transform.ErrShortDst
		}
		to[written] = from[read]
		written++
	}
	return written, read, nil
}
