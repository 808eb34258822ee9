package verify

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	"github.com/dustin/go-humanize"

	"runparity/adapters/capture"
	"runparity/adapters/view/terminal"
	"runparity/parity/cases"
	"runparity/parity/compare"
	"runparity/parity/probe"
)

// maxAltered is the largest capture that is probed or shrunk, which is done in memory.
const maxAltered = 16 << 20

var errTooLarge = errors.New("the capture is too large")

func load(blob capture.Blob) ([]byte, error) {
	reader, err := blob.Open()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	var console bytes.Buffer
	if n, err := console.ReadFrom(io.LimitReader(reader, maxAltered+1)); err != nil || n <= maxAltered {
		return console.Bytes(), err
	}
	return nil, errTooLarge
}

// example is the capture that shows a finding best, from which it is shrunk.
type example struct {
	fault     *probe.Fault
	on, green *cases.Case // green is set for an appended run
}

// probed is what is kept of one capture's probes.
type probed struct {
	examples   []example
	format     string
	green, red bool
	tooLarge   bool
}

// probe adds AFTER's findings to the comparison, one for each perturbation, and returns their examples in that order.
func (r *replay) probe(ctx context.Context, c *compare.Comparison) ([]example, error) {
	var replays atomic.Int64
	prober := probe.Prober{Parser: r.after, Key: r.key, Count: func() { replays.Add(1) }}
	all := make([]probed, len(r.cases))
	err := r.each(ctx, len(all), func(ctx context.Context, i int) error { return all[i].try(ctx, prober, r.cases[i]) })
	if err != nil {
		return nil, err
	}
	appended, err := r.probeAppends(ctx, prober, all)
	if err != nil {
		return nil, err
	}
	if !appended {
		c.Notes = append(c.Notes, "append was not probed: it needs a green and a red console capture")
	}
	if n := len(slices.DeleteFunc(slices.Clone(all), func(p probed) bool { return !p.tooLarge })); n > 0 {
		c.Notes = append(c.Notes,
			fmt.Sprintf("not probed: %s over %s", terminal.Count(n, "capture"), humanize.IBytes(maxAltered)))
	}
	c.Probed = int(replays.Load())
	var examples []example
	for _, perturbation := range probe.Names() {
		if finding, found := gather(perturbation, all); found.fault != nil {
			c.Findings, examples = append(c.Findings, finding), append(examples, found)
		}
	}
	return examples, nil
}

func original(ctx context.Context, prober probe.Prober, one *cases.Case) (probe.Original, error) {
	console, err := load(one.Capture.Console)
	if err != nil {
		return probe.Original{}, err
	}
	return prober.Read(ctx, one.Name, console, one.Capture.Exit)
}

func (p *probed) try(ctx context.Context, prober probe.Prober, one *cases.Case) error {
	whole, err := original(ctx, prober, one)
	if errors.Is(err, errTooLarge) {
		p.tooLarge = true
		return nil
	} else if err != nil {
		return err
	}
	p.format, p.green, p.red = whole.Format(), whole.IsGreen(), whole.IsRed()
	for _, perturbation := range probe.Names() {
		fault, err := prober.Try(ctx, perturbation, whole)
		if err != nil {
			return err
		}
		p.keep(example{fault: fault, on: one})
	}
	return nil
}

func (p *probed) keep(found example) {
	if found.fault != nil {
		found.fault.Altered = nil // it can be made again
		p.examples = append(p.examples, found)
	}
}

// probeAppends puts each red capture after the first green one of its format, or else of any.
func (r *replay) probeAppends(ctx context.Context, prober probe.Prober, all []probed) (appended bool, err error) {
	var formats []string
	var greens []*cases.Case
	var originals []probe.Original
	for i, one := range all {
		if one.green && !slices.Contains(formats, one.format) {
			whole, err := original(ctx, prober, r.cases[i])
			if err != nil {
				return false, err
			}
			formats, greens, originals = append(formats, one.format), append(greens, r.cases[i]), append(originals, whole)
		}
	}
	if len(greens) == 0 || !slices.ContainsFunc(all, func(one probed) bool { return one.red }) {
		return false, nil
	}
	return true, r.each(ctx, len(all), func(ctx context.Context, i int) error {
		if !all[i].red {
			return nil
		}
		red, err := original(ctx, prober, r.cases[i])
		if err != nil {
			return err
		}
		first := max(0, slices.Index(formats, all[i].format))
		fault, err := prober.TryAppend(ctx, originals[first], red)
		all[i].keep(example{fault, r.cases[i], greens[first]})
		return err
	})
}

// gather words a finding as its gravest capture shows it, and names that one first.
func gather(perturbation string, all []probed) (compare.Finding, example) {
	var examples []example
	for _, one := range all {
		for _, found := range one.examples {
			if found.fault.Perturbation == perturbation {
				examples = append(examples, found)
			}
		}
	}
	if len(examples) == 0 {
		return compare.Finding{}, example{}
	}
	slices.SortStableFunc(examples, func(a, b example) int { return b.fault.Gravity - a.fault.Gravity })
	worst := examples[0].fault
	finding := compare.Finding{Perturbation: perturbation, Finding: worst.Text, Example: worst.Example}
	for _, found := range examples {
		finding.Captures = append(finding.Captures, found.on.Name)
	}
	return finding, examples[0]
}
