package web

import (
	"bytes"
	"errors"
	"net/http"
	"net/url"
	"strconv"

	"runparity/adapters/view"
	"runparity/history"
)

// pages has each under the name that view.Address gives it.
var pages = map[string]func(*request) (*view.Document, error){
	"":        (*request).overview,
	"runs":    (*request).runs,
	"run":     (*request).run,
	"test":    (*request).test,
	"compare": (*request).comparison,
	"live":    (*request).live,
	"log":     (*request).log,
	"logs":    (*request).logs,
}

// request is one that was admitted.
type request struct {
	*site
	query url.Values
	past  *history.History // once it is opened
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Content-Security-Policy", view.Policy(true)+"; frame-ancestors 'none'")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cache-Control", "no-store")
	var page bytes.Buffer
	name, err := s.admit(r)
	if err == nil {
		err = (&request{site: s, query: r.URL.Query()}).answer(name, &page)
	}
	if next := goTo(""); errors.As(err, &next) {
		header.Set("Location", string(next))
		w.WriteHeader(http.StatusSeeOther)
		return
	}
	if err != nil {
		trouble, medium := s.problemOf(err), view.HTML|view.Served
		switch {
		case trouble == errNotAdmitted:
			medium = view.HTML // its links would lead nowhere
		case errors.Is(err, errStillCounting):
			header.Set("Refresh", "0")
		case trouble.status == http.StatusServiceUnavailable:
			header.Set("Refresh", "1")
		}
		w.WriteHeader(trouble.status)
		page.Reset()
		_ = view.Draw(&page, trouble.document(), medium, false)
	}
	_, _ = page.WriteTo(w) // a browser that has left is no fault
}

func (r *request) answer(name string, page *bytes.Buffer) error {
	document, known := pages[name]
	if !known {
		return notFound("There is no such page", "The overview leads to all that there are.")
	}
	defer r.closeHistory()
	made, err := document(r)
	if err != nil {
		return err
	}
	// As in any other output: what a page quotes was masked before it could be shortened or escaped.
	masked := r.session.Secrets.Writer(page)
	return errors.Join(view.Draw(masked, made, view.HTML|view.Served, false), masked.Close())
}

// history opens the history until the page is made.
func (r *request) history() (*history.History, error) {
	if r.past != nil {
		return r.past, nil
	}
	r.reading.Lock()
	past, err := history.OpenToRead(r.session.HistoryPath(), history.Briefly)
	if err != nil {
		r.reading.Unlock()
		return nil, err
	}
	r.past, past.Secrets = past, r.session.Secrets
	return past, nil
}

func (r *request) closeHistory() {
	if r.past != nil {
		r.past.Close()
		r.reading.Unlock()
	}
}

// runOf returns the run that a parameter names: by its number, last, last~N or a label. It opens the history.
func (r *request) runOf(parameter string) (*history.Run, error) {
	reference := r.query.Get(parameter)
	if reference == "" {
		return nil, badAddress("It needs %s, the number of a run.", parameter)
	}
	past, err := r.history()
	if err != nil {
		return nil, err
	}
	run, err := past.Resolve(reference)
	if errors.Is(err, history.ErrNoRun) {
		return nil, notFound("There is no run "+reference, "It was pruned, or never stored. Runs lists those that are.")
	}
	return run, err
}

// number returns a parameter that counts from 1, or usual where the address has none.
func (r *request) number(parameter string, usual int) (int, error) {
	if r.query.Get(parameter) == "" {
		return usual, nil
	}
	n, err := strconv.ParseInt(r.query.Get(parameter), 10, 32)
	if err != nil || n < 1 {
		return 0, badAddress("Its %s must be a number from 1 to 2147483647.", parameter)
	}
	return int(n), nil
}

// testName is the test that view.Address.Of names.
func (r *request) testName() history.TestName {
	return history.TestName{Suite: r.query.Get("suite"), Name: r.query.Get("name")}
}
