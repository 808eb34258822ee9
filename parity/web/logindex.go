package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"runparity/adapters/view/logview"
	"runparity/history"
)

const (
	// An index takes about 50 kB for each gigabyte.
	mostIndexes = 64
	// A request counts lines for this long, and then lets others have the history.
	usualTurn = 60 * time.Millisecond
	// Any turn has room for the chunks that a first page needs.
	leastChunks = 2
)

// logIndexes are those of the consoles that were read last, the latest at the end.
type logIndexes struct {
	kept []*logIndex
	turn time.Duration // 0 for the usual one
}

type logIndex struct {
	uid     string // a run's number may come to mean another run, in a history that was replaced
	capture int
	logview.Index
}

func (l *logIndexes) of(run *history.Run, capture int) *logview.Index {
	index := &logIndex{uid: run.UID, capture: capture}
	same := func(other *logIndex) bool { return other.uid == run.UID && other.capture == capture }
	if at := slices.IndexFunc(l.kept, same); at >= 0 {
		index = l.kept[at]
		l.kept = slices.Delete(l.kept, at, at+1)
	} else if len(l.kept) == mostIndexes {
		l.kept = slices.Delete(l.kept, 0, 1)
	}
	l.kept = append(l.kept, index)
	return &index.Index
}

// errStillCounting has the browser ask again at once, for the next turn. So counting ends when its reader leaves.
var errStillCounting = errors.New("lines are still to be counted")

// console is that of one capture of a stored run.
type console struct {
	*logview.Index
	chunks logview.Chunks
}

// consoleTo returns a console that is counted as far as a line. The history must be open.
func (r *request) consoleTo(run *history.Run, capture, line int) (console, error) {
	index := r.indexes.of(run, capture)
	chunks := func(n int) ([]byte, bool, error) { return r.past.ConsoleChunk(run, capture, n) }
	started := time.Now()
	for counted := 0; !index.Reaches(line); counted++ {
		if counted >= leastChunks && time.Since(started) > cmp.Or(r.indexes.turn, usualTurn) {
			return console{}, errors.Join(errStillCounting, countedSoFar(index, line))
		}
		if err := index.CountNext(chunks); err != nil {
			return console{}, err
		}
	}
	return console{index, chunks}, nil
}

func countedSoFar(index *logview.Index, line int) problem {
	lines, size, _ := index.Counted()
	title := fmt.Sprint("Looking for line ", line)
	if line == lastLine {
		title = "Looking for the end of the log"
	}
	return problem{http.StatusServiceUnavailable, title, fmt.Sprintf(
		"%s lines are counted, in %s. This page loads again by itself, and the next jump will not have to wait.",
		humanize.Comma(int64(lines)), humanize.Bytes(uint64(size)))}
}
