package pytest

import (
	"cmp"
	"slices"
	"strings"

	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// Under -s a test's output surrounds its verdict, and may itself hold status
// words. The verdict is the last of those that stand most clearly apart.
type clarity uint8

const (
	absent clarity = iota
	withinLine
	atLineEdge
	ownLine
)

// progress reads the lines that pytest prints while the tests run.
type progress struct {
	ledger    *ledger
	collected collection
	letters   tally
	file      string   // that the letters are about
	failedIn  []string // the file of each F
	mark      mark     // the latest
	ended     bool     // a line of letters at 100% had room for more
	dots      int      // in any line, and so the most passes that letters amid output can stand for
	noisy     bool     // a line was neither letters nor a result

	current string      // the id of the test under way, unless xdist runs several
	namedAt result.Span // where it was named
	verdict verdict
	clarity clarity
	reason  lines.Text // of a verdict that wraps
}

func (p *progress) line(text string, at result.Span) {
	if id, read, progress, found := readWorkerLine(text); found {
		p.settle()
		p.collected.parallel, p.mark = true, max(p.mark, progress)
		read.span = at
		p.ledger.report(id, read)
		return
	}
	body, progress := cutMark(text)
	id, rest, named := cutID(body)
	switch {
	case p.verdict.wraps && !named:
		p.reason.Write(" " + body)
		p.verdict.wraps = !strings.HasSuffix(body, ")")
		p.verdict.span = p.verdict.span.With(at)
	case named && p.collected.parallel:
		// xdist prints the id alone.
		if alone := withoutOrigin(strings.TrimRight(text, " ")); rest == "" || strings.HasSuffix(alone, "]") {
			p.ledger.start(alone, at)
		}
		return
	case named && (p.current == "" || p.current == id || p.clarity != absent):
		p.settle()
		p.current, p.namedAt = id, at
		p.ledger.start(id, at)
		p.weigh(rest, at)
	case p.current != "":
		// An id that comes before the verdict of the test under way is that test's output.
		if named || !p.weigh(body, at) && p.clarity == absent && progress == timeMark {
			return
		}
	default:
		p.count(body, progress)
		p.ended = p.ended || progress == allDone && strings.Contains(text, "  [")
		return
	}
	if progress != noMark && p.clarity != absent {
		p.mark = max(p.mark, progress)
		p.settle()
	} else if progress >= partWay && named {
		// A plugin's own status word.
		p.ledger.abandon(p.current)
		p.current = ""
	}
}

func (p *progress) count(body string, progress mark) {
	file, letters, found := readLetters(body)
	p.dots += strings.Count(body, ".") - strings.Count(body, ".py")
	if !found {
		p.noisy = p.noisy || body != "" && p.mark != noMark
	}
	// The mark stands alone when the last line of letters was full, or output broke it.
	if found || progress >= partWay {
		p.mark = max(p.mark, progress)
	}
	if found && (progress != noMark || p.collected.stated && strings.Contains(body, ".py ")) {
		for how, count := range letters {
			p.letters[how] += count
		}
		p.file = cmp.Or(file, p.file)
		p.failedIn = append(p.failedIn, slices.Repeat([]string{p.file}, letters[failed])...)
	}
}

// weigh looks for the verdict of the test under way, and reports whether text holds the best so far.
func (p *progress) weigh(text string, at result.Span) bool {
	read, clear := findVerdict(text)
	if clear == absent || clear < p.clarity {
		return false
	}
	read.span = p.namedAt.Near(at)
	p.verdict, p.clarity = read, clear
	p.reason.Reset()
	if read.wraps {
		p.reason.Write(read.reason)
	}
	return true
}

func findVerdict(text string) (verdict, clarity) {
	if read, whole := readVerdict(text); whole {
		return read, ownLine
	}
	var best verdict
	clear := absent
	for _, known := range verdictWords {
		at := strings.LastIndex(text, known.word)
		if at < 0 {
			continue
		}
		if strings.HasSuffix(text[:at], "SUB") {
			at -= len("SUB")
		}
		if read, whole := readVerdict(text[at:]); whole {
			return read, atLineEdge
		}
		// Output of the teardown is glued to the word. A log's "ERROR    root:" is not.
		if after := text[at+len(known.word):]; !strings.HasPrefix(after, " ") && !strings.HasPrefix(after, ":") && known.how != errored {
			best, _, _ = cutWord(text[at:])
			clear = withinLine
		}
	}
	return best, clear
}

// settle books the verdict of the test under way, if it has one.
func (p *progress) settle() {
	if p.clarity == absent {
		return
	}
	if !p.reason.Empty() {
		p.verdict.reason = strings.TrimSuffix(p.reason.String(), ")")
		p.reason.Reset()
	}
	p.ledger.report(p.current, p.verdict)
	p.current, p.verdict, p.clarity = "", verdict{}, absent
}

// midTest reports that a test of -v has printed no verdict yet, so that what comes is its own output.
func (p *progress) midTest() bool { return p.current != "" && p.clarity == absent }
