package parsers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"

	"runparity/adapters/capture"
	"runparity/adapters/external"
	"runparity/adapters/lines"
	"runparity/adapters/sys/disk"
)

// LoadError says why a parser cannot be loaded, and what to do.
type LoadError struct {
	Parser string
	Reason string // one line
	Detail string // a traceback, or empty
	Absent bool   // its file or its function is not there
}

func (e *LoadError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("cannot load %s: %s\n%s", e.Parser, e.Reason, e.Detail))
}

// pool holds the workers that have loaded one parser. It grows only while all of them are busy.
type pool struct {
	Command
	loader
	turns chan struct{}

	mutex sync.Mutex
	idle  []*worker
}

const maxWorkers = 8

func (c Command) pool(l loader) *pool {
	c.Timeout = cmp.Or(c.Timeout, DefaultTimeout)
	return &pool{Command: c, loader: l, turns: make(chan struct{}, min(runtime.GOMAXPROCS(0), maxWorkers))}
}

func (p *pool) take(ctx context.Context) (*worker, error) {
	p.mutex.Lock()
	if last := len(p.idle) - 1; last >= 0 {
		defer p.mutex.Unlock()
		w := p.idle[last]
		p.idle = p.idle[:last]
		return w, nil
	}
	p.mutex.Unlock()
	return p.load(ctx)
}

func (p *pool) giveBack(w *worker) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.idle = append(p.idle, w)
}

func (p *pool) close() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, w := range p.idle {
		w.stop()
	}
	p.idle = nil
}

// load starts a worker, and has it import the parser. Any error is a LoadError.
func (p *pool) load(ctx context.Context) (*worker, error) {
	failed := func(reason, detail string, absent bool) error {
		return &LoadError{p.Line, p.shown(reason), p.shown(detail), absent}
	}
	if err := p.check(); err != nil {
		return nil, failed(err.Error(), "", false)
	}
	path := p.locate(p.file)
	if info, err := os.Stat(path); err != nil || info.IsDir() {
		return nil, failed(p.noSuchFile(path), "", true)
	}
	// A short limit is meant for a call, and an import may take far longer.
	limit := p.Command
	limit.Timeout = max(p.Timeout, minLoadTimeout)
	ctx, cancel := context.WithTimeout(ctx, limit.Timeout)
	defer cancel()
	w, err := limit.startWorker(ctx, p.loader)
	if err != nil {
		reason, detail, _ := strings.Cut(err.Error(), "\n")
		return nil, failed(reason, detail, false)
	}
	got, err := w.ask(ctx, request{Do: "load", File: path, Name: p.name, Export: p.Export, Checkout: p.Checkout}, nil)
	switch {
	case err != nil:
		err = failed(err.Error(), got.stderr, false)
	case got.died:
		reason := fmt.Sprintf("on import it %s: move what only a script should do out of the module", limit.death(got.exit))
		err = failed(reason, got.stderr, false)
	case got.Absent:
		err = failed(p.noSuchName(got.Names), "", true)
	case got.Failure != "":
		err = failed(got.Failure, got.stderr+string(got.body), false)
	default:
		w.takes, w.lacks = got.Takes, got.Lacks
		return w, nil
	}
	w.stop()
	return nil, err
}

func (p *pool) noSuchFile(path string) string {
	inside, exported := strings.CutPrefix(path, p.Export)
	if p.Export != "" && exported && disk.Exists(p.Checkout, inside) {
		return fmt.Sprintf("%s is in the checkout, but not in the export: "+
			"if git ignores it, make it with --build", p.file)
	}
	return fmt.Sprintf("there is no file %s: give its path from the current folder", p.file)
}

const maxNearNames = 5

// noSuchName offers the names that share most pairs of letters with the one that was asked for.
func (l loader) noSuchName(names []string) string {
	reason := fmt.Sprintf("%s has no %s %s", l.file, l.language().noun, l.name)
	if len(names) == 0 {
		return reason + ", nor any other: name the file that has it" + l.language().orElse
	}
	asked := strings.ToLower(l.name)
	nearness := func(name string) (shared float64) {
		for i := range len(asked) - 1 {
			if strings.Contains(strings.ToLower(name), asked[i:i+2]) {
				shared++
			}
		}
		return shared / float64(len(asked)+len(name))
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(nearness(b), nearness(a)) })
	return fmt.Sprintf("%s: did you mean %s?", reason, strings.Join(names[:min(len(names), maxNearNames)], ", "))
}

// call gives a capture to a worker. A parser that cannot be loaded has crashed.
func (p *pool) call(ctx context.Context, name string, input capture.Capture) (answer, error) {
	p.turns <- struct{}{}
	defer func() { <-p.turns }()
	w, err := p.take(ctx)
	if refused, is := errors.AsType[*LoadError](err); is {
		stderr := strings.TrimSpace(refused.Detail + "\n" + refused.Reason)
		return answer{stderr: stderr, crash: &external.Crash{Reason: "cannot be loaded", NotFound: refused.Absent}}, nil
	}
	log, release, err := logAs(w.takes, input.Console)
	if err != nil {
		p.giveBack(w)
		return answer{}, err
	}
	defer release()
	ctx, cancel := context.WithTimeout(ctx, p.Timeout)
	defer cancel()
	got, err := w.ask(ctx, request{Do: "parse", Env: variables(name, input)}, log)
	if !got.Spent {
		p.giveBack(w)
	}
	ended := answer{exit: capture.Exit{Code: new(0)}}
	switch {
	case errors.Is(err, errTooLong):
		ended.crash = &external.Crash{Reason: "returned more than " + maxOutputText}
	case err != nil:
		return ended, err
	case got.died:
		ended.stderr, ended.crash = p.shown(got.stderr), &external.Crash{Reason: p.death(got.exit), Hung: got.exit.TimedOut}
	case got.Failure != "":
		ended.stderr, ended.crash = p.shown(got.stderr+string(got.body)), &external.Crash{Reason: p.shown(got.Failure)}
	case w.takes == "path":
		ended.stdout = p.cleaned(string(got.body), string(log))
	default:
		ended.stdout = p.cleaned(string(got.body), "")
	}
	return ended, nil
}

// cleaned is a worker's text without secrets and temporary paths. file is that of the capture, if the parser got one.
func (p *pool) cleaned(text, file string) []byte {
	return p.withSteadyPaths([]byte(p.Secrets.Mask(text)), file)
}

// shown is a worker's complaint, cleaned and not too long.
func (p *pool) shown(text string) string {
	var kept bothEnds
	_, _ = kept.Write(p.cleaned(text, ""))
	return kept.String()
}

// logAs returns the body of a request: the console as text, as its raw bytes, or its path.
func logAs(form string, console capture.Blob) (log []byte, release func(), err error) {
	if form == "path" {
		file, release, err := openAsFile(console)
		if err != nil {
			return nil, nil, err
		}
		return []byte(file.Name()), release, nil
	}
	opened, err := console.Open()
	if err != nil {
		return nil, nil, err
	}
	defer opened.Close()
	if form == "bytes" {
		log, err = io.ReadAll(opened)
	} else {
		log, err = io.ReadAll(lines.Decoded(opened))
	}
	return log, func() {}, err
}
