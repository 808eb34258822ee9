package web

import (
	"fmt"
	"slices"

	"runparity/adapters/result"
	"runparity/adapters/view"
	"runparity/history"
)

// The ways on from a page of a log.

// leadsTo keeps the reader's choice of raw lines.
func (p *logPage) leadsTo(address view.Address) view.Address {
	if p.raw {
		return address.With("raw", "1")
	}
	return address
}

// address is the page's own, but for raw.
func (p *logPage) address() view.Address {
	switch address := captureAddress(p.ID, p.capture); {
	case p.line > 0:
		return lineAddress(p.ID, p.capture, p.line)
	case p.to > 0:
		return address.With("to", fmt.Sprint(p.to))
	case p.from > 0:
		return address.With("from", fmt.Sprint(p.from))
	default:
		return address
	}
}

func (p *logPage) runLinks(neighbours []neighbour) view.Links {
	links := view.Links{view.Link(fmt.Sprint("Run ", p.ID), view.RunAddress(p.ID))}
	chosen := p.marks.at(p.place()).test
	for _, other := range neighbours {
		address := view.LogsAddress(other.id, p.ID)
		if chosen != nil && p.line > 0 {
			name := history.NameOf(chosen)
			address = address.Of(name.Suite, name.Name)
		}
		links = append(links, view.Link("Beside "+other.name, address))
	}
	return links
}

// troubleLinks step through the failures of all captures.
func (p *logPage) troubleLinks() (links view.Links) {
	troubles := p.marks.troubles()
	link := func(text string, at int) view.Phrase {
		return view.Link(text, p.leadsTo(lineAddress(p.ID, int(troubles[at].Capture), int(troubles[at].First))))
	}
	next, isAtOne := slices.BinarySearchFunc(troubles, p.place(), comparePlaces)
	if next > 0 {
		links = append(links, link("↑ Previous failure", next-1))
	}
	if isAtOne && p.line > 0 {
		next++
		links = append(links, view.Plain.Of(fmt.Sprintf("failure %d of %d", next, len(troubles))))
	}
	if next < len(troubles) {
		links = append(links, link("↓ Next failure", next))
	}
	return links
}

func (p *logPage) pageLinks() (links view.Links) {
	start := p.leadsTo(captureAddress(p.ID, p.capture))
	if len(p.Rows) > 0 && p.Rows[0].Number > 1 {
		previous := start.With("to", fmt.Sprint(p.Rows[0].Number-1))
		links = append(links, view.Link("First page", start), view.Link("Previous page", previous))
	}
	if len(p.Rows) > 0 && p.More {
		next := start.With("from", fmt.Sprint(p.Rows[len(p.Rows)-1].Number+1))
		last := start.With("to", fmt.Sprint(lastLine))
		links = append(links, view.Link("Next page", next), view.Link("Last page", last))
	}
	if p.capture > 1 {
		links = append(links, view.Link("Previous capture", p.leadsTo(captureAddress(p.ID, p.capture-1))))
	}
	if p.capture < len(p.captures) {
		links = append(links, view.Link("Next capture", p.leadsTo(captureAddress(p.ID, p.capture+1))))
	}
	return links
}

func (p *logPage) form() view.Form {
	fields := []view.Field{
		{Name: "run", Value: fmt.Sprint(p.ID), Hidden: true},
		{Name: "capture", Label: "Capture", Value: fmt.Sprint(p.capture), Hidden: len(p.captures) == 1},
		{Name: "line", Label: "Line"},
	}
	if p.raw {
		fields = append(fields, view.Field{Name: "raw", Value: "1", Hidden: true})
	}
	return view.Form{To: "log", Fields: fields, Button: "Go"}
}

func captureAddress(run int64, capture int) view.Address {
	return view.ConsoleAddress(run).With("capture", fmt.Sprint(capture))
}

func lineAddress(run int64, capture, line int) view.Address {
	return view.LogAddress(result.Span{Run: int32(run), Capture: int32(capture), First: int32(line)})
}
