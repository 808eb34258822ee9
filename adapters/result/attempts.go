package result

import "slices"

// Failures returns the tests that failed.
func (r *Report) Failures() []*Test {
	var failed []*Test
	for _, test := range r.Tests {
		if test.Status == Failed {
			failed = append(failed, test)
		}
	}
	return failed
}

// Index finds the tests of a report by identity.
type Index map[string][]*Test

// Index returns the report's tests by their Key.
func (r *Report) Index() Index {
	index := make(Index, len(r.Tests))
	for _, test := range r.Tests {
		key := test.Key()
		index[key] = append(index[key], test)
	}
	return index
}

// Find returns the tests that could be the given one, from another run.
func (x Index) Find(test *Test) []*Test {
	return slices.DeleteFunc(slices.Clone(x[test.Key()]), func(other *Test) bool {
		return test.File != "" && other.File != "" && !SameFile(test.File, other.File)
	})
}

// Retry folds in a rerun of the failed tests, which may have run others too.
// It can turn failures into flaky passes; the errors and doubts of the run stay.
func (r *Report) Retry(rerun *Report) {
	earlier, again := r.Index(), rerun.Index()
	sound := rerun.Trusted() && len(rerun.Errors) == 0 && rerun.FullyNamed().Has(Failed) && Tally(again[""]).Failed == 0
	// A failure may have kept tests from running. Only a whole rerun gives them their turn.
	sound = sound && (r.RanAll || rerun.covers(r, again))
	r.RanAll = r.RanAll || sound && rerun.RanAll
	r.Superseded = append(r.Superseded, rerun.Superseded...)
	explained := r.Trusted() && r.Counts.Failed > 0
	named := r.FullyNamed()
	for i, test := range r.Tests {
		attempts := again.Find(test)
		if test.Name == "" || len(attempts) == 0 {
			continue
		}
		before, now := Tally(earlier.Find(test)), Tally(attempts)
		retried := *test
		switch {
		case test.Status == Failed && sound && now.Passed == len(attempts) && now.Passed >= before.Failed:
			retried = *attempts[0]
			retried.Flaky = true
		case test.Status != Failed && before.Failed == 0 && now.Failed > 0:
			retried = *attempts[slices.IndexFunc(attempts, func(attempt *Test) bool { return attempt.Status == Failed })]
		case test.Status != Failed:
			continue
		}
		retried.Retries = test.Retries + attempts[0].Retries + 1
		r.Counts.Add(test.Status, -1)
		r.Counts.Add(retried.Status, 1)
		r.Tests[i] = &retried
	}
	// Tests that a failure kept from running have their first turn.
	for _, test := range rerun.Tests {
		if len(earlier.Find(test)) == 0 && (test.Status == Failed || named.Has(test.Status)) {
			r.Tests = append(r.Tests, test)
			r.Counts.Add(test.Status, 1)
		}
	}
	// The exit code spoke of failures that are now gone.
	if explained && r.Counts.Failed == 0 && len(r.Errors) == 0 && r.ExitCode != nil {
		r.ExitCode = new(0)
	}
}

// covers reports whether a run reached its end, and held all the tests of an earlier one. index is its own.
func (r *Report) covers(earlier *Report, index Index) bool {
	named := r.FullyNamed()
	missing := func(test *Test) bool { return named.Has(test.Status) && len(index.Find(test)) == 0 }
	return r.SummaryDetected && r.Counts.Total() >= earlier.Counts.Total() && !slices.ContainsFunc(earlier.Tests, missing)
}

// Repeat folds in another whole run of the suite, keeping the worse of everything.
func (r *Report) Repeat(again *Report) {
	places := map[*Test]int{}
	for i, test := range r.Tests {
		places[test] = i
	}
	index, taken := r.Index(), map[*Test]bool{}
	for _, failure := range again.Failures() {
		namesakes := slices.DeleteFunc(index.Find(failure), func(test *Test) bool { return taken[test] })
		if len(namesakes) == 0 {
			r.Tests = append(r.Tests, failure)
			r.Counts.Failed++
			continue
		}
		same := namesakes[max(0, slices.IndexFunc(namesakes, func(test *Test) bool { return test.Status == Failed }))]
		if taken[same] = true; same.Status != Failed {
			r.Counts.Add(same.Status, -1)
			r.Counts.Failed++
			r.Tests[places[same]] = failure
		}
	}
	for _, test := range again.Tests {
		if !test.Flaky {
			continue
		}
		if same := index.Find(test); len(same) == 1 && r.Tests[places[same[0]]].Status == Passed {
			r.Tests[places[same[0]]] = test
		}
	}
	r.Counts.Failed = max(r.Counts.Failed, again.Counts.Failed)
	for _, err := range again.Errors {
		if !slices.ContainsFunc(r.Errors, func(known RunError) bool { return known.String() == err.String() }) {
			r.Errors = append(r.Errors, err)
		}
	}
	for _, doubt := range again.AllDoubts() {
		if !slices.Contains(r.Explain(), doubt.String()) {
			r.Doubts = append(r.Doubts, doubt)
		}
	}
	r.Superseded = append(r.Superseded, again.Superseded...)
	r.SummaryDetected = r.SummaryDetected && again.SummaryDetected
	r.RanAll = r.RanAll && again.RanAll
	r.Duration += again.Duration
	r.noteExit(again.ExitCode)
}
