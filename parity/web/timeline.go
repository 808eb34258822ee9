package web

import (
	"errors"

	"runparity/adapters/view"
	"runparity/history"
	"runparity/parity/stored"
)

func (r *request) test() (*view.Document, error) {
	if !r.query.Has("name") {
		return nil, badAddress("It needs name, and suite for a test that has one.")
	}
	past, err := r.history()
	if err != nil {
		return nil, err
	}
	name := r.testName()
	timeline, err := stored.TimelineOf(r.session, past, name, history.Filter{Label: r.query.Get("label")})
	if errors.Is(err, stored.ErrNoOutcome) {
		return nil, notFound("No stored run has the test "+name.String(), "Its runs were pruned, or it has another name.")
	} else if err != nil {
		return nil, err
	}
	return timeline.Document(), nil
}
