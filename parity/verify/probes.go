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

// Lead is the capture that shows a finding best, from which it is shrunk.
type Lead struct {
	fault     *probe.Fault
	on, green *cases.Case // green is set for an appended run
}

// probed is what is kept of one capture's probes.
type probed struct {
	leads      []Lead
	format     string
	green, red bool
	tooLarge   bool
}

// Probe adds AFTER's findings to the comparison, one for each perturbation, and returns their leads in the same order.
func (t *Trial) Probe(ctx context.Context, c *compare.Comparison) ([]Lead, error) {
	var replays atomic.Int64
	prober := probe.Prober{Parser: t.After, Key: t.Key, Count: func() { replays.Add(1) }}
	all := make([]probed, len(t.Cases))
	err := t.each(ctx, len(all), func(ctx context.Context, i int) error { return all[i].try(ctx, prober, t.Cases[i]) })
	if err != nil {
		return nil, err
	}
	appended, err := t.probeAppends(ctx, prober, all)
	if err != nil {
		return nil, err
	}
	if !appended {
		c.Notes = append(c.Notes, "append was not probed: it needs a green and a red console capture")
	}
	if n := len(slices.DeleteFunc(slices.Clone(all), func(p probed) bool { return !p.tooLarge })); n > 0 {
		c.Notes = append(c.Notes, fmt.Sprintf("not probed: %s over %s", terminal.Count(n, "capture"), humanize.IBytes(maxAltered)))
	}
	c.Probed = int(replays.Load())
	var leads []Lead
	for _, perturbation := range probe.Names() {
		if finding, lead := gather(perturbation, all); lead.fault != nil {
			c.Findings, leads = append(c.Findings, finding), append(leads, lead)
		}
	}
	return leads, nil
}

func subjectOf(ctx context.Context, prober probe.Prober, one *cases.Case) (probe.Subject, error) {
	console, err := load(one.Capture.Console)
	if err != nil {
		return probe.Subject{}, err
	}
	return prober.Subject(ctx, one.Name, console, one.Capture.Exit)
}

func (p *probed) try(ctx context.Context, prober probe.Prober, one *cases.Case) error {
	subject, err := subjectOf(ctx, prober, one)
	if p.tooLarge = errors.Is(err, errTooLarge); p.tooLarge {
		return nil
	} else if err != nil {
		return err
	}
	p.format, p.green, p.red = subject.Format(), subject.IsGreen(), subject.IsRed()
	for _, perturbation := range probe.Names() {
		fault, err := prober.Try(ctx, perturbation, subject)
		if err != nil {
			return err
		}
		p.keep(Lead{fault: fault, on: one})
	}
	return nil
}

func (p *probed) keep(lead Lead) {
	if lead.fault != nil {
		lead.fault.Altered = nil // it can be made again
		p.leads = append(p.leads, lead)
	}
}

// probeAppends puts each red capture after the first green one of its format, or else of any.
func (t *Trial) probeAppends(ctx context.Context, prober probe.Prober, all []probed) (appended bool, err error) {
	var formats []string
	var greens []*cases.Case
	var subjects []probe.Subject
	for i, one := range all {
		if one.green && !slices.Contains(formats, one.format) {
			subject, err := subjectOf(ctx, prober, t.Cases[i])
			if err != nil {
				return false, err
			}
			formats, greens, subjects = append(formats, one.format), append(greens, t.Cases[i]), append(subjects, subject)
		}
	}
	if len(greens) == 0 || !slices.ContainsFunc(all, func(one probed) bool { return one.red }) {
		return false, nil
	}
	return true, t.each(ctx, len(all), func(ctx context.Context, i int) error {
		if !all[i].red {
			return nil
		}
		red, err := subjectOf(ctx, prober, t.Cases[i])
		if err != nil {
			return err
		}
		first := max(0, slices.Index(formats, all[i].format))
		fault, err := prober.TryAppend(ctx, subjects[first], red)
		all[i].keep(Lead{fault, t.Cases[i], greens[first]})
		return err
	})
}

// gather words a finding as its gravest capture shows it, and names that one first.
func gather(perturbation string, all []probed) (compare.Finding, Lead) {
	var leads []Lead
	for _, one := range all {
		for _, lead := range one.leads {
			if lead.fault.Perturbation == perturbation {
				leads = append(leads, lead)
			}
		}
	}
	if len(leads) == 0 {
		return compare.Finding{}, Lead{}
	}
	slices.SortStableFunc(leads, func(a, b Lead) int { return b.fault.Gravity - a.fault.Gravity })
	finding := compare.Finding{Perturbation: perturbation, Finding: leads[0].fault.Text, Example: leads[0].fault.Example}
	for _, lead := range leads {
		finding.Captures = append(finding.Captures, lead.on.Name)
	}
	return finding, leads[0]
}
