package digest

import (
	"maps"
	"math"
	"slices"
	"time"

	"runparity/adapters/capture"
	"runparity/history"
)

// Slowdown is a test that takes longer than it did at the start of the period.
type Slowdown struct {
	Test
	BeforeMS int64 `json:"beforeMs"`
	NowMS    int64 `json:"nowMs"`
	Nights   int   `json:"nights"` // that it was measured over
	group    int
}

// What it takes to be listed. docs/digest.md says it in words.
const (
	leastNights = 3
	mostNights  = 16 // that are read; of more, the last two and an even choice of the others
	leastRatio  = 1.5
	leastGain   = 100 * time.Millisecond
	jumpRatio   = 3 // for a test that was slow only tonight
	jumpGain    = 500 * time.Millisecond
	overNoise   = 3 // the rise, against the test's own falls from night to night

	noticeable = 10 * time.Second      // a faster suite may take twice as long without anybody minding
	leastTimed = 10 * time.Millisecond // below this a test tells nothing of the machine, or of noise
	manyTests  = 8                     // that it takes to tell the machine's pace in each night, and how noisy a suite is
)

// times is how long a test took in each night that was read, or 0.
type times []time.Duration

// slower is what the times of a series show.
type slower struct {
	worst map[history.TestID]Slowdown
	cells map[history.TestID][]capture.Cell
	rises map[*history.Run]float64 // of the whole suite, by tonight's first run in each cell
}

// findSlower changes nothing but s.slower.
func (s *series) findSlower() {
	found := slower{map[history.TestID]Slowdown{}, map[history.TestID][]capture.Cell{}, map[*history.Run]float64{}}
	s.slower = found
	done := map[capture.Cell]bool{}
	for _, run := range s.tonight().whole() {
		if done[run.Place()] {
			continue
		}
		done[run.Place()] = true
		measured, nights := s.measure(run.Place())
		usual := backgroundOf(measured)
		found.rises[run] = usual.rise
		for id, took := range measured {
			before, now, isSlower := took.rise(usual)
			if !isSlower {
				continue
			}
			found.cells[id] = append(found.cells[id], run.Place())
			if known := found.worst[id]; (now - before).Milliseconds() > known.NowMS-known.BeforeMS {
				found.worst[id] = Slowdown{BeforeMS: before.Milliseconds(), NowMS: now.Milliseconds(), Nights: nights}
			}
		}
	}
}

func (s *series) listSlower() {
	ids := slices.Sorted(maps.Keys(s.slower.worst))
	names, err := s.past.Names(ids)
	s.keep(err)
	for _, id := range ids {
		slowdown := s.slower.worst[id]
		cells := s.slower.cells[id]
		tonight := s.ledger.Timeline(s.track(names[id]), s.runsIn(cells)[s.last()])
		slowdown.Test = s.testOf(names[id], cells, s.tonight().newest())
		if len(tonight) > 0 { // it is in one of several shards
			slowdown.run = tonight[len(tonight)-1].Run.ID
		}
		s.lastGroup++
		slowdown.Next, slowdown.group = s.follow(names[id]), s.lastGroup
		s.digest.Slower = append(s.digest.Slower, slowdown)
	}
	machine := 1.0
	for run, rise := range s.slower.rises {
		if s.suiteTime(run) >= noticeable {
			machine = max(machine, rise)
		}
	}
	if machine >= leastRatio {
		s.note("Most tests%s take %.1f times as long as before: the machine is slower, or something that they share.",
			s.ofLabel(), machine)
	}
}

// measure returns the times of a cell's tests, and the number of nights that they span.
func (s *series) measure(cell capture.Cell) (map[history.TestID]times, int) {
	var nights [][]*history.Run
	for _, one := range s.nights {
		runs := slices.DeleteFunc(one.firstRuns(), func(run *history.Run) bool { return run.Place() != cell })
		if len(runs) > 0 && !one.newest().Started.Before(s.Since) {
			nights = append(nights, runs)
		}
	}
	chosen := nights
	if earlier := len(nights) - 2; len(nights) > mostNights {
		chosen = nil
		for i := range mostNights - 2 {
			chosen = append(chosen, nights[i*earlier/(mostNights-2)])
		}
		chosen = append(chosen, nights[earlier:]...)
	}
	measured := map[history.TestID]times{}
	// Most runs have the same tests at the same places, which spares the map.
	type lastMet struct {
		test history.TestID
		took times
	}
	var byPlace []lastMet
	for at, runs := range chosen {
		for _, run := range runs {
			timings, err := s.past.Timings(run)
			s.keep(err)
			byPlace = append(byPlace, make([]lastMet, max(0, len(timings)-len(byPlace)))...)
			for place, timing := range timings {
				if timing.Took <= 0 {
					continue
				}
				met := &byPlace[place]
				if met.took == nil || met.test != timing.Test {
					if measured[timing.Test] == nil {
						measured[timing.Test] = make(times, len(chosen))
					}
					*met = lastMet{timing.Test, measured[timing.Test]}
				}
				met.took[at] = max(met.took[at], timing.Took)
			}
		}
	}
	return measured, len(nights)
}

// background is what all tests of a cell have in common.
type background struct {
	rise  float64   // of the whole suite, from the start to tonight; at least 1
	paces []float64 // how slow the machine was in each night; nil where the tests are too few to tell
	noise float64   // the fall of a typical test: among many noisy ones, some rise night after night by chance
}

func backgroundOf(measured map[history.TestID]times) background {
	var telling []times
	var rises []float64
	for _, took := range measured {
		if stated := took.stated(); took.isComparable() && baseline(stated) >= leastTimed {
			telling, rises = append(telling, took), append(rises, float64(took[len(took)-1])/float64(baseline(stated)))
		}
	}
	found := background{rise: 1}
	// A machine slows nearly every test, so half of them are not enough. One test alone cannot be told from its machine.
	if len(rises) > 1 {
		slices.Sort(rises)
		found.rise = max(1, rises[(len(rises)-1)/4])
	}
	if len(telling) < manyTests {
		return found
	}
	found.paces = pacesOf(telling)
	falls := make([]float64, len(telling))
	for i, took := range telling {
		falls[i] = took.evened(found.paces).fall()
	}
	found.noise = median(falls)
	return found
}

// pacesOf gives each night the median of its tests' times, each against its usual one.
func pacesOf(tests []times) (paces []float64) {
	ratios := make([][]float64, len(tests[0]))
	for at := range ratios {
		ratios[at] = make([]float64, 0, len(tests))
	}
	for _, took := range tests {
		usual := baseline(took.stated())
		for at, one := range took {
			if one > 0 {
				ratios[at] = append(ratios[at], float64(one)/float64(usual))
			}
		}
	}
	for _, night := range ratios {
		if len(night) == 0 {
			night = []float64{1}
		}
		paces = append(paces, median(night))
	}
	return paces
}

// isComparable reports whether the test was timed tonight, and in enough nights before.
func (t times) isComparable() bool { return t[len(t)-1] > 0 && len(t.stated()) >= leastNights }

func (t times) stated() times {
	if !slices.Contains(t, 0) {
		return t
	}
	return slices.DeleteFunc(slices.Clone(t), func(took time.Duration) bool { return took == 0 })
}

// evened returns the stated times as they would have been at the usual pace.
func (t times) evened(paces []float64) times {
	even := make(times, 0, len(t))
	for at, took := range t {
		if took > 0 {
			even = append(even, time.Duration(float64(took)/paces[at]))
		}
	}
	return even
}

// fall is the largest from one night to the next, as a logarithm. A test that
// has only become slower has none. Among many nights, one odd night is forgiven.
func (t times) fall() float64 {
	const manyNights = 7
	falls := make([]float64, 2, mostNights+1)
	for at := 1; at < len(t); at++ {
		falls = append(falls, math.Log(float64(t[at-1])/float64(t[at])))
	}
	slices.Sort(falls)
	if len(t) >= manyNights {
		return falls[len(falls)-2]
	}
	return falls[len(falls)-1]
}

// rise returns a test's time at the start and tonight, and whether neither noise nor the machine explains the rise.
func (t times) rise(usual background) (before, now time.Duration, isSlower bool) {
	now = t[len(t)-1]
	if now < leastGain || !t.isComparable() {
		return 0, 0, false
	}
	stated := t.stated()
	before = baseline(stated)
	if usual.paces == nil {
		return before, now, stated.rises(overNoise, 0) && float64(now)/float64(before) >= leastRatio*usual.rise
	}
	// On a faster machine a test that only waits would seem to rise, so it must rise by the clock as well.
	return before, now, stated.rises(0, 0) && t.evened(usual.paces).rises(overNoise, usual.noise)
}

func (t times) rises(timesNoise, noise float64) bool {
	before, earlier, lastNight, now := baseline(t), t[:len(t)-1], t[len(t)-2], t[len(t)-1]
	ratio := float64(now) / float64(before)
	if ratio < leastRatio || now-before < leastGain || math.Log(ratio) < timesNoise*max(noise, t.fall()) {
		return false
	}
	// Last night must have been on the way, or else tonight far beyond every other.
	lasts := float64(lastNight)/float64(before) >= math.Pow(min(ratio, jumpRatio), 1.0/3)
	jumps := now >= jumpRatio*slices.Max(earlier) && now-before >= jumpGain
	return lasts || jumps
}

// baseline is the median of the oldest third.
func baseline(t times) time.Duration { return median(t[:(len(t)+2)/3]) }

// median is the lower one of an even number.
func median[S ~[]T, T time.Duration | float64](values S) T {
	rest := append(make(S, 0, mostNights), values...) // on the stack, for the nights of one test
	wanted := (len(rest) - 1) / 2
	// Sorting all tests for each night would take longer than reading them, so only the part with the middle is kept.
	for len(rest) > mostNights {
		pivot, below, equal := rest[len(rest)/2], 0, 0
		for at, value := range rest {
			if value < pivot {
				rest[at], rest[below] = rest[below], value
				below++
			} else if value == pivot {
				equal++
			}
		}
		switch {
		case wanted < below:
			rest = rest[:below]
		case wanted < below+equal:
			return pivot
		default:
			rest, wanted = slices.DeleteFunc(rest[below:], func(value T) bool { return value == pivot }), wanted-below-equal
		}
	}
	slices.Sort(rest)
	return rest[wanted]
}
