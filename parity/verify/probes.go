package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	"runparity/adapters/result"
	"runparity/adapters/view/terminal"
	"runparity/harness"
	"runparity/parity/cases"
	"runparity/parity/compare"
	"runparity/parity/probe"
)

// maxAltered is the largest capture, in MiB, that is probed or shrunk, which is done in memory.
const maxAltered = 16

var errTooLarge = errors.New("the capture is too large")

func load(one *cases.Case) ([]byte, error) {
	reader, err := one.Capture.Console.Open()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	console, err := io.ReadAll(io.LimitReader(reader, maxAltered<<20+1))
	if len(console) > maxAltered<<20 {
		return nil, errTooLarge
	}
	return console, err
}

// eachInMemory is for parallel work that loads captures. It counts those that are too large.
func (j *job) eachInMemory(ctx context.Context, n int, work func(context.Context, int) error) (int, error) {
	var tooLarge atomic.Int64
	err := harness.InParallel(ctx, j.Jobs, n, func(ctx context.Context, i int) error {
		if err := work(ctx, i); !errors.Is(err, errTooLarge) {
			return err
		}
		tooLarge.Add(1)
		return nil
	})
	return int(tooLarge.Load()), err
}

func (j *job) original(ctx context.Context, i int) (probe.Original, error) {
	whole := probe.Original{Case: j.cases[i], Green: j.results[i].green}
	console, err := load(whole.Case)
	if err == nil {
		err = j.prober.Read(ctx, &whole, console)
	}
	return whole, err
}

// chooseGreens gives each capture the first green one of its format, or else of any, to be appended to.
func (j *job) chooseGreens(ctx context.Context) {
	var first *probe.Original
	ofFormat := map[string]*probe.Original{}
	for i, one := range j.results {
		if ofFormat[one.format] != nil || one.comparison.Captures[0].After.Verdict != result.VerdictPassed {
			continue
		}
		// An error comes again when the capture itself is probed.
		if whole, err := j.original(ctx, i); err == nil && whole.IsGreen() {
			ofFormat[one.format], first = &whole, cmp.Or(first, &whole)
		}
	}
	for i, one := range j.results {
		j.results[i].green = cmp.Or(ofFormat[one.format], first)
	}
}

// probe adds AFTER's findings to the comparison, one for each perturbation, and returns the gravest fault of each.
func (j *job) probe(ctx context.Context, c *compare.Comparison) (gravest []*probe.Fault, err error) {
	j.prober.Parser, j.prober.Key = j.after.parser, j.Reading.Key
	j.chooseGreens(ctx)
	var appended atomic.Bool
	faults := make([][]*probe.Fault, len(j.cases))
	tooLarge, err := j.eachInMemory(ctx, len(j.cases), func(ctx context.Context, i int) error {
		whole, err := j.original(ctx, i)
		if err != nil {
			return err
		} else if whole.Appends() {
			appended.Store(true)
		}
		for _, name := range probe.Names() {
			fault, _, err := j.prober.Try(ctx, name, whole)
			if err != nil {
				return err
			} else if fault != nil {
				faults[i] = append(faults[i], fault)
			}
		}
		return nil
	})
	if !appended.Load() {
		c.Notes = append(c.Notes, "append was not probed: it needs a green and a red console capture")
	}
	if tooLarge > 0 {
		c.Notes = append(c.Notes, fmt.Sprintf("not probed: %s over %d MiB", terminal.Count(tooLarge, "capture"), maxAltered))
	}
	c.Probed = int(j.prober.Replays.Load())
	all := slices.Concat(faults...)
	slices.SortStableFunc(all, func(a, b *probe.Fault) int { return b.Gravity - a.Gravity })
	for _, name := range probe.Names() {
		// A finding is worded as its gravest capture shows it, and names that one first.
		found := slices.DeleteFunc(slices.Clone(all), func(fault *probe.Fault) bool { return fault.Perturbation != name })
		if len(found) == 0 {
			continue
		}
		finding := compare.Finding{Perturbation: name, Finding: found[0].Text, Example: found[0].Example}
		for _, fault := range found {
			finding.Captures = append(finding.Captures, fault.Capture)
		}
		c.Findings, gravest = append(c.Findings, finding), append(gravest, found[0])
	}
	return gravest, err
}
