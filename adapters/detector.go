package adapters

import (
	"strings"

	"runparity/adapters/cue"
	"runparity/adapters/format"
	"runparity/adapters/formats/trouble"
	"runparity/adapters/formats/xmlscan"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

const (
	// A full backlog with this many weak lines of one format is that format.
	convincingMatches = 8
	// How much of a JSON document that spans lines is shown to Sniff.
	maxDocumentHead = 8 << 10
)

// detector gives the lines of one stream to the right parser. It changes
// format only between runs, since tests print other formats' lines.
type detector struct {
	decoder *Decoder
	name    string
	parser  format.Parser
	current formatSet // the parser's format
	found   bool      // some format was read
	backlog backlog
	pkg     string
	last    int // the number of the last line
	given   int // and of the one that a parser is reading, which may come from the backlog

	unended  *weakRun // see awaitSummary
	guess    guess
	watcher  trouble.Watcher
	firstRun int // the first line that belongs to a run; 0 before it
	// latePrints is the line from which the last run's tests may have printed what follows: see Format.PrintsLate.
	latePrints int

	long   *lines.Text  // a line past lines.MaxLine
	opener []lines.Line // the lines since a document may have opened
	head   []byte       // the same, joined
}

func (d *detector) idle() bool { return d.parser == nil || d.parser.Idle() }

func (d *detector) showsResults() bool { return d.found || d.backlog.weak != 0 || d.backlog.troubled }

// piece takes a line or a piece of one. Documents are read in pieces; parsers get the line clipped.
func (d *detector) piece(line lines.Line) {
	d.last = line.Number
	if d.long == nil && line.Continues && !d.readsDocument(line) {
		d.long = &lines.Text{}
	}
	if d.long != nil {
		d.long.Write(line.Text)
		if line.Continues {
			return
		}
		line.Text, d.long = d.long.String(), nil
	}
	d.line(line)
}

func (d *detector) readsDocument(line lines.Line) bool {
	if !d.idle() {
		_, is := d.parser.(*documentParser)
		return is
	}
	return d.sniffDocuments(line) != 0 || d.gluedDocument(line.Text) > 0
}

func (d *detector) line(line lines.Line) {
	if d.idle() {
		d.detect(line)
	} else {
		d.give(d.parser, line)
	}
	// Text glued to the end of a document is a line of its own.
	for {
		document, is := d.parser.(*documentParser)
		if !is || !document.Idle() {
			return
		}
		d.parser, d.current = nil, 0
		if strings.TrimSpace(document.text) != "" {
			line.Text = document.text
			d.piece(line)
		}
	}
}

func (d *detector) detect(line lines.Line) {
	if pkg, ok := lines.AnnouncedPackage(line.Text); ok {
		d.pkg = pkg
	}
	if d.opensDocument(line) {
		return
	}
	cued := d.decoder.sieve.sift(line.Text)
	strong, weak := d.sniff(line, cued)
	if strong|weak == 0 && cued.inDocument() {
		if at := d.gluedDocument(line.Text); at > 0 {
			d.detect(lines.Line{Text: line.Text[:at], Number: line.Number})
			line.Text = line.Text[at:]
			d.line(line)
			return
		}
	}
	switch {
	case strong == 0 && weak&d.current != 0 && d.backlog.isPlain():
		// Until the parser is sure of it, the line may yet open another format's run: AVA has Mocha's ticks.
		d.hold(line, 0, 0)
	case strong&d.current != 0 || strong == 0 && weak&d.current != 0:
		d.claimUpToExit(line)
		d.resume()
		d.give(d.parser, line)
	case strong != 0:
		d.commit(strong.first())
		d.give(d.parser, line)
	default:
		d.hold(line, weak, cued)
	}
}

func (d *detector) sniff(line lines.Line, cued interest) (strong, weak formatSet) {
	formats := d.decoder.formats
	asked := cued.formats() & (only(len(formats)) - 1)
	if d.current&asked != 0 && formats[d.current.first()].Sniff(line) == format.Strong {
		return d.current, 0
	}
	for ; asked != 0; asked &= asked - 1 {
		i := asked.first()
		if strength := formats[i].Sniff(line); strength == format.Strong {
			strong |= only(i)
		} else if strength == format.Weak && formats[i].New != nil {
			weak |= only(i)
		}
	}
	if len(formats) == 1 {
		strong, weak = strong|weak, 0
	}
	return strong, weak
}

func (d *detector) sniffDocuments(line lines.Line) formatSet {
	for i, candidate := range d.decoder.formats {
		if candidate.Decode != nil && candidate.Sniff(line) == format.Strong {
			return only(i)
		}
	}
	return 0
}

// opensDocument follows an indented JSON document until its keys tell its format,
// and XML from its declaration, or from the middle of a line, until a later line has or follows its root.
func (d *detector) opensDocument(line lines.Line) bool {
	text := strings.TrimSpace(line.Text)
	if len(d.opener) == 0 && !strings.HasSuffix(text, "{") && !strings.HasSuffix(text, ">") {
		return false
	}
	switch opening, glued := gluedOpening(line.Text); {
	case glued:
		line.Text = opening
		d.opener, d.head = append(d.opener[:0], line), append(d.head[:0], opening...)
		return false
	case strings.TrimRight(line.Text, " \t") == "{" || text == "{" && len(d.opener) == 0:
		d.opener, d.head = d.opener[:0], d.head[:0]
	case len(d.opener) == 0:
		return false
	case len(d.opener) == 1 && text != "" && !goesOn(d.head, text), max(len(d.head), len(d.opener)) > maxDocumentHead:
		d.opener = nil
		return false
	}
	d.opener, d.head = append(d.opener, line), append(d.head, text...)
	if !goesOn(d.head, text) {
		return false
	}
	match := d.sniffDocuments(lines.Line{Text: string(d.head), Number: d.opener[0].Number})
	if match == 0 {
		if xmlscan.FirstTag(string(d.head)) != "" { // the root of something else
			d.opener = nil
		}
		return false
	}
	opener := d.opener
	d.commit(match.first())
	for _, held := range opener {
		d.give(d.parser, held)
	}
	return true
}

// goesOn reports whether text begins as the members or elements of the document do.
func goesOn(head []byte, text string) bool {
	if head[0] == '<' {
		return strings.HasPrefix(text, "<")
	}
	return strings.HasPrefix(text, `"`)
}

// hold keeps a line that decides nothing. The idle parser sees it too: it may be a run's last words.
func (d *detector) hold(line lines.Line, weak formatSet, cued interest) {
	held := heldLine{Line: line, weak: weak}
	if d.parser == nil || !midRun(d.parser) {
		held.sign = d.watcher.Line(line.Text, cue.Set(cued))
	}
	if weak != 0 && held.sign != nil && held.sign.OtherTool {
		held.sign = nil // a reader weighs it
	}
	if d.parser != nil {
		d.give(d.parser, line)
		if !d.parser.Idle() {
			d.accept(d.weakRuns(d.current))
			d.release()
			return
		}
	}
	d.backlog.add(held)
	d.glimpse(held)
	if !d.backlog.full() {
		return
	}
	if index, matches := d.backlog.likeliest(0, 0); matches >= convincingMatches {
		d.commit(index)
	} else {
		d.backlog.thin()
	}
}

// commit changes to a format, and replays the backlog to its parser.
func (d *detector) commit(index int) {
	d.endParser()
	d.accept(d.weakRuns(only(index)))
	d.begin(index)
	if d.decoder.formats[index].New != nil {
		for at, held := range d.backlog.held {
			if d.feed(d.parser, index, held) {
				d.claim(at)
			}
		}
	}
	d.release()
}

// resume goes on in the same format. Runs of other formats in between keep their place in the file's order.
func (d *detector) resume() {
	if between := d.weakRuns(d.current); len(between) > 0 {
		index := d.current.first()
		d.endParser()
		d.accept(between)
		d.begin(index)
	}
	d.release()
}

func (d *detector) begin(index int) {
	d.parser, d.current, d.found, d.opener = d.newParser(index, d.open(index)), only(index), true, nil
	d.sawRun(d.last)
}

func (d *detector) endParser() {
	if d.parser != nil {
		d.parser.End()
		d.parser, d.current = nil, 0
	}
}

func (d *detector) give(parser format.Parser, line lines.Line) {
	d.given = line.Number
	parser.Line(line)
}

// newParser places each event that has no span at the line that its parser is reading.
func (d *detector) newParser(index int, to result.Emit) format.Parser {
	chosen, emit := d.decoder.formats[index], func(event result.Event) { to.At(result.At(d.given))(event) }
	if chosen.New != nil {
		return chosen.New(emit)
	}
	return newDocumentParser(chosen, emit)
}

func (d *detector) open(index int) result.Emit {
	chosen := d.decoder.formats[index]
	return d.decoder.open(result.Source{
		Format: chosen.Name, Confidence: chosen.Confidence, Stream: d.name,
		Package: func() string { return d.pkg },
		Line:    func() int { return d.last },
	})
}
