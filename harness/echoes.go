package harness

import (
	"hash/maphash"
	"io"
	"strings"
	"sync"

	"runparity/adapters/lines"
)

const (
	maxEchoes = 1 << 20 // distinct lines that are waited for; any more are read twice
	// A wrapper may put a few words before each line, as "[0] " or "packages/api test: ".
	maxPrefixWords = 4
	prefixEnds     = "]:|>"
)

// echoes knows the lines that runners printed into a wrapper's pipes. When one
// comes out on the console, as after `| tee log`, it must not be read a second time.
type echoes struct {
	lock     sync.Mutex
	expected map[uint64]echo
	echoed   map[*Call]bool
}

type echo struct {
	times int
	from  *Call
}

var echoSeed = maphash.MakeSeed()

// expect returns a writer for what a call prints.
func (e *echoes) expect(from *Call) io.WriteCloser {
	e.lock.Lock()
	defer e.lock.Unlock()
	if e.expected == nil {
		e.expected, e.echoed = map[uint64]echo{}, map[*Call]bool{}
	}
	return lines.NewWriter(func(line lines.Line) {
		text := strings.TrimSpace(line.Text)
		key := maphash.String(echoSeed, text)
		e.lock.Lock()
		defer e.lock.Unlock()
		if known, is := e.expected[key]; text != "" && (is || len(e.expected) < maxEchoes) {
			e.expected[key] = echo{known.times + 1, from}
		}
	})
}

// take reports whether a line of the console was expected.
func (e *echoes) take(text string) bool {
	e.lock.Lock()
	defer e.lock.Unlock()
	// A plain word is no prefix: "not ok 1" is no echo of "ok 1".
	for words, word := 0, ""; words <= maxPrefixWords; words++ {
		text = strings.TrimSpace(text)
		key := maphash.String(echoSeed, text)
		if known, is := e.expected[key]; is && (words == 0 || strings.TrimRight(word, prefixEnds) != word) {
			e.expected[key] = echo{known.times - 1, known.from}
			if known.times == 1 {
				delete(e.expected, key)
			}
			e.echoed[known.from] = true
			return true
		}
		word, text, _ = strings.Cut(text, " ")
	}
	return false
}

// filter returns a writer for the console, which passes on all but the expected lines.
func (e *echoes) filter(to io.Writer) io.WriteCloser {
	return &echoFilter{echoes: e, to: to, WriteCloser: lines.NewWriter(func(line lines.Line) {
		if !e.take(line.Text) && !line.Erased {
			_, _ = io.WriteString(to, line.Text+line.Ending()) // a decoder keeps its errors for its end
		}
	})}
}

type echoFilter struct {
	io.WriteCloser
	echoes *echoes
	to     io.Writer
}

// Write leaves the bytes as they are for as long as no runner has printed into a pipe.
func (f *echoFilter) Write(data []byte) (int, error) {
	f.echoes.lock.Lock()
	expecting := f.echoes.expected != nil
	f.echoes.lock.Unlock()
	if expecting {
		return f.WriteCloser.Write(data)
	}
	return f.to.Write(data)
}
