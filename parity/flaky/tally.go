package flaky

import "math"

// Tally is failures out of runs.
type Tally struct {
	Failures int `json:"failures"`
	Runs     int `json:"runs"`
}

func (t *Tally) add(failed bool) {
	t.Runs++
	if failed {
		t.Failures++
	}
}

func (t Tally) always() bool { return t.Runs > 0 && t.Failures == t.Runs }
func (t Tally) never() bool  { return t.Runs > 0 && t.Failures == 0 }
func (t Tally) mixed() bool  { return t.Failures > 0 && t.Failures < t.Runs }
func (t Tally) passed() bool { return t.Failures < t.Runs }

func (t Tally) plus(other Tally) Tally {
	return Tally{t.Failures + other.Failures, t.Runs + other.Runs}
}

func (t Tally) rate() float64 { return float64(t.Failures) / float64(max(t.Runs, 1)) }

func (t Tally) passes() int { return t.Runs - t.Failures }

// inverted counts passes in place of failures.
func (t Tally) inverted() Tally { return Tally{t.passes(), t.Runs} }

// chanceOfLead is how often equal rates put t at least this far above other: Fisher's exact test, one-sided.
func (t Tally) chanceOfLead(other Tally) float64 {
	failures, chance := t.Failures+other.Failures, 0.0
	for own := t.Failures; own <= min(t.Runs, failures); own++ {
		chance += math.Exp(logWays(t.Runs, own) + logWays(other.Runs, failures-own) - logWays(t.Runs+other.Runs, failures))
	}
	return chance
}

// logWays is the logarithm of n choose k.
func logWays(n, k int) float64 {
	logFactorial := func(n int) float64 {
		value, _ := math.Lgamma(float64(n + 1))
		return value
	}
	return logFactorial(n) - logFactorial(k) - logFactorial(n-k)
}

// odds is how much likelier t is at the rate of one series than at that of another.
func (t Tally) odds(one, another Tally) float64 {
	likelihood := func(series Tally) float64 {
		rate := (float64(series.Failures) + 0.5) / float64(series.Runs+1) // never quite 0 or 1
		return math.Pow(rate, float64(t.Failures)) * math.Pow(1-rate, float64(t.passes()))
	}
	return likelihood(one) / likelihood(another)
}

// Interval is Wilson's 95% interval for the rate of failure, to two places.
func (t Tally) Interval() [2]float64 {
	if t.Runs == 0 {
		return [2]float64{0, 1}
	}
	const z = 1.959964
	n, rate := float64(t.Runs), t.rate()
	centre, spread := rate+z*z/(2*n), z*math.Sqrt(rate*(1-rate)/n+z*z/(4*n*n))
	round := func(bound float64) float64 { return math.Abs(math.Round(bound/(1+z*z/n)*100) / 100) }
	return [2]float64{round(centre - spread), round(centre + spread)}
}

// RuledOut is the rate of failure that so many clean runs rule out, with 95% confidence.
func RuledOut(cleanRuns int) float64 { return 1 - math.Pow(0.05, 1/float64(cleanRuns)) }

// runsToSee is how many runs show a failure 99 times in 100, if its rate is at the low end of its interval.
func (t Tally) runsToSee() int {
	rate := min(max(t.Interval()[0], 0.02), 0.5)
	return int(math.Ceil(math.Log(0.01) / math.Log(1-rate)))
}
