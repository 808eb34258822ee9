package bisect

import (
	"context"
	"errors"
	"slices"

	"runparity/adapters/view/terminal"
	"runparity/parity/chance"
)

// pastMendedFailures is for a commit that fails otherwise than the bad end does. That failure may have been mended,
// so it looks for where the bad end's own began, and searches again from any pass on the way.
func (j *job) pastMendedFailures(ctx context.Context, found finding) (finding, error) {
	cause := causeOf(j.bad.message)
	if !found.bad.Always() || found.bad.causes[cause] > 0 {
		return found, nil
	}
	// Until this is settled, the failure may have begun at any commit up to the bad end.
	unsettled := finding{good: found.good, bad: j.bad, confidence: found.confidence}
	// A message that is new each time tells no two failures apart, and only a second failure shows that.
	for tries := 0; j.bad.Failures < 2 && tries < j.patience(); tries++ {
		if err := j.try(ctx, j.bad); err != nil {
			return unsettled, err
		}
	}
	if j.bad.Failures < 2 || len(j.bad.causes) > 1 {
		return found, nil
	}
	points, err := j.pointsOf(ctx, found.bad.Hash, j.bad.Hash)
	if err != nil {
		return unsettled, err
	}
	forCause := j.searcher
	forCause.tallyOf = func(p *point) chance.Tally { return chance.Tally{Failures: p.causes[cause], Runs: p.Runs} }
	within, err := forCause.search(ctx, line{points: points})
	if errors.Is(err, errNoChange) {
		return found, nil // it has shown the same failure since
	} else if err != nil {
		return unsettled, err
	}
	for _, p := range slices.Backward(points[:within.bad]) {
		if !p.Never() {
			continue
		}
		j.note("the test also fails at %s, in another way, which was mended by %s", found.bad.Short, p.Short)
		found, err = j.between(ctx, p)
		if err != nil {
			return found, err
		}
		return j.pastMendedFailures(ctx, found)
	}
	j.note("by %s the failure has changed to: %s", points[within.bad].Short, terminal.FirstLine(j.bad.message))
	return found, nil
}
