package web

import (
	"errors"
	"fmt"
	"net/http"

	"runparity/adapters/view"
	"runparity/history"
)

// problem is an error that says what to do, and has a page of its own.
type problem struct {
	status        int
	title, advice string
}

func (p problem) Error() string { return p.title }

func badAddress(format string, args ...any) problem {
	return problem{http.StatusBadRequest, "This address is not complete", fmt.Sprintf(format, args...)}
}

func notFound(title, advice string) problem { return problem{http.StatusNotFound, title, advice} }

// goTo is an error that sends the browser to another page.
type goTo view.Address

func (g goTo) Error() string { return "see " + string(g) }

func (s *site) problemOf(err error) (trouble problem) {
	switch {
	case errors.As(err, &trouble):
		trouble.title, trouble.advice = s.session.Secrets.Mask(trouble.title), s.session.Secrets.Mask(trouble.advice)
		return trouble
	case errors.Is(err, history.ErrLocked):
		return problem{http.StatusServiceUnavailable, "A run is being stored", "This page loads again by itself."}
	default:
		return problem{http.StatusInternalServerError, "This page could not be made", s.session.Secrets.Mask(err.Error())}
	}
}

func (p problem) document() *view.Document {
	return &view.Document{
		Verdict: view.Verdict{Tone: view.Warn, Text: p.title}, Blocks: view.Blocks{view.Plain.Line(p.advice)},
	}
}
