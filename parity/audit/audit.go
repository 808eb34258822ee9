// Package audit is the job of finding a parser's faults on the recordings that are built in.
//
// A parser first gets the plain recording of every dialect. Those show which dialects it reads (choose.go), and its
// habits in each: how it spells ids and statuses, and which statuses it reports at all (habits.go). It then gets the
// hard recordings of those dialects. Its ids are turned into the truth's (respell.go), and package compare checks the
// result as it does against a golden file (judge.go). The worst fault of each difficulty is a finding.
package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/adapters/view/terminal"
	"runparity/harness"
	"runparity/harness/parsers"
	"runparity/parity/cases"
)

// DefaultTimeout is for one recording, which is a few kilobytes.
const DefaultTimeout = 10 * time.Second

// Options say which parsers to audit.
type Options struct {
	Parsers []string // may hold globs
	Dir     string
	Runners []string // empty for all
	Timeout time.Duration
	Save    string // a folder for the findings as golden cases
	Jobs    int
}

// Result is a row for each parser, the best first.
type Result struct {
	Parsers []*Row `json:"parsers"`
}

// Row is what came of one parser.
type Row struct {
	Parser    string     `json:"parser"`
	Dialects  []string   `json:"runners"`
	Right     int        `json:"right"` // of the recordings
	Judged    int        `json:"judged"`
	Findings  []*Finding `json:"findings"`
	GivesOnly string     `json:"givesOnly,omitempty"` // totals, files or failures
	Sensitive []string   `json:"sensitiveTo,omitempty"`
	LeftOut   []string   `json:"leftOut,omitempty"` // the runners that it reads less well than others
	Lacks     []string   `json:"missingModules,omitempty"`
	Unread    string     `json:"notJudged,omitempty"` // why, if it reads no plain recording

	runners []string // of the dialects
	said    string   // by a parser that was not judged
}

// Each step of progress is a line in a CI log.
const parsersPerStep = 100

// Run audits each parser in a process of its own.
func Run(ctx context.Context, session *harness.Session, options Options) (*Result, error) {
	dialects, err := dialectsOf(options.Runners)
	if err := cmp.Or(err, cases.Saver{Dir: options.Save}.Check()); err != nil {
		return nil, err
	}
	found := &Result{}
	for _, given := range options.Parsers {
		expanded, err := parsers.Expand(ctx, options.Dir, given)
		if err != nil {
			return nil, err
		}
		for _, line := range expanded {
			if !slices.ContainsFunc(found.Parsers, func(row *Row) bool { return row.Parser == line }) {
				found.Parsers = append(found.Parsers, &Row{Parser: line})
			}
		}
	}
	bar := session.Board.Add("auditing " + terminal.Count(len(found.Parsers), "parser"))
	defer bar.Done()
	var done atomic.Int64
	err = harness.InParallel(ctx, options.Jobs, len(found.Parsers), func(ctx context.Context, i int) error {
		command := parsers.Command{
			Line: found.Parsers[i].Parser, Dir: options.Dir, Timeout: cmp.Or(options.Timeout, DefaultTimeout),
			Reading: external.Reading{Words: map[string]result.Status{}}, Secrets: session.Secrets,
		}
		err := found.Parsers[i].fill(ctx, command, dialects, len(options.Runners) > 0)
		if n := done.Add(1); n%parsersPerStep == 0 {
			bar.Doing(fmt.Sprint(n, " done"))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, row := range found.Parsers {
		row.Parser = session.Secrets.Mask(row.Parser)
	}
	slices.SortStableFunc(found.Parsers, byRank)
	return found, found.save(session, options.Save)
}

// fill fails only if the audit as a whole cannot go on.
func (row *Row) fill(ctx context.Context, command parsers.Command, dialects []*dialect, named bool) error {
	command.OnOpen = func(lacks []string) { row.Lacks = lacks }
	parser, closeParser, err := command.Open(ctx)
	defer closeParser()
	if err != nil {
		row.Unread, row.said, _ = strings.Cut(err.Error(), "\n")
		return ctx.Err()
	} else if command.Line == parsers.BuiltinName {
		parser = parsers.Builtin(external.Reading{})
	}
	return (&trial{parser: parser, row: row}).run(ctx, dialects, named)
}

// Unjudged counts the parsers that read no plain recording.
func (r *Result) Unjudged() (n int) {
	for _, row := range r.Parsers {
		n += min(1, len(row.Unread))
	}
	return n
}

// Clean reports whether every parser was judged, and has no finding.
func (r *Result) Clean() bool {
	return r.Unjudged() == 0 && !slices.ContainsFunc(r.Parsers, func(row *Row) bool { return len(row.Findings) > 0 })
}
