package flaky

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/harness"
	"runparity/harness/runners/plan"
)

func afterUnless(polluter, cleaner string) rule {
	return func(_ capture.Cell, earlier []string) bool {
		return slices.Index(earlier, polluter) > slices.Index(earlier, cleaner)
	}
}

func TestASuiteThatPassesAsTypedIsProvoked(t *testing.T) {
	names := strings.Fields("early a dirty b clean hidden setup needy east german slow crowded c")
	found := investigated(t, jobOf(names, world{
		"early": after("c"), "hidden": afterUnless("dirty", "clean"),
		"needy": func(cell capture.Cell, earlier []string) bool { return !slices.Contains(earlier, "setup") },
		"east":  under(capture.ZoneAxis, "TZ=east"), "german": under(capture.LocaleAxis, "LANG=de"),
		"slow": under(capture.LoadAxis, capture.Busy), "crowded": after("beside a"),
	}))
	const want = "early order c; hidden order dirtyclean; needy order setup; east environment TZ=east; " +
		"german environment LANG=de; slow load load=busy; crowded parallel parallela"
	if got := summarise(found); got != want {
		t.Errorf("got %s", got)
	}
	for _, f := range found.Findings {
		if !f.With.Always() || !f.Without.Never() || f.With.Runs < confirmingRuns {
			t.Errorf("%s rests on %v against %v", f.Test.Name, f.With, f.Without)
		}
	}
}

func TestASoundSuiteSaysWhatWasTried(t *testing.T) {
	j := jobOf(strings.Fields("a b c d e"), nil)
	j.offer.hashes = nil
	j.offer.whyNot = map[capture.Axis]string{capture.DateAxis: "no library", capture.HashAxis: "no variable"}
	found := investigated(t, j)
	var got []string
	for _, one := range found.Tried {
		got = append(got, fmt.Sprint(one.What, " ", one.Runs))
	}
	const want = "order 14, hash seed 0, random seed 20, time zone 20, locale 14, date 0, load 3, parallel 3"
	if strings.Join(got, ", ") != want || found.Findings != nil || found.Tried[5].How != "no library" {
		t.Errorf("got %+v", found)
	}
}

func TestASeedIsNamedWhateverTheShareThatFails(t *testing.T) {
	for _, axis := range []capture.Axis{capture.HashAxis, capture.SeedAxis} {
		for _, share := range []float64{0.15, 0.5, 0.85} {
			right := 0
			for seed := range uint64(100) {
				fails := seeded(axis, share, rand.New(rand.NewPCG(seed, 6)))
				j := jobOf(strings.Fields("a b lucky c"), world{"lucky": fails})
				found := investigated(t, j)
				if len(found.Findings) == 0 || found.Findings[0].Kind == Random || found.Findings[0].Kind == Broken {
					continue
				}
				f := found.Findings[0]
				value := strings.TrimPrefix(f.Condition, "seed=")
				if f.Kind != Seed || !fails(j.Cell.With(axis, value), nil) {
					t.Errorf("%s at %v, seed %d: got %s", axis, share, seed, summarise(found))
				}
				right++
			}
			if right < 92 {
				t.Errorf("%s at %v: named in %d of 100 investigations", axis, share, right)
			}
		}
	}
}

func TestAStreakOfLuckAloneIsNotTakenForTheRule(t *testing.T) {
	for _, streak := range []bool{true, false} {
		runsAlone, inSuite := 0, 0
		j := jobOf(strings.Fields("a lucky"), world{"lucky": func(_ capture.Cell, earlier []string) bool {
			if len(earlier) > 0 {
				inSuite++
				return inSuite%2 == 0
			}
			runsAlone++
			return streak == (runsAlone <= confirmingRuns+1)
		}})
		j.Vary, j.cells = nil, nil
		if f := investigated(t, j).Findings[0]; !f.Alone.Mixed() {
			t.Errorf("it is %s, and failed %v alone", f.Kind, f.Alone)
		}
	}
}

func TestATestThatFailsEveryNthTimeHasNoCause(t *testing.T) {
	for n := 2; n < 8; n++ {
		for offset := range n {
			runs := offset
			counts := func(capture.Cell, []string) bool { runs++; return runs%n == 0 }
			found := investigated(t, jobOf(strings.Fields("a b counts"), world{"counts": counts}))
			if got := summarise(found); got != "counts random" {
				t.Errorf("every %d times from %d: got %s", n, offset, got)
			}
		}
	}
}

// selfShuffling lets the runner pick a seed for each whole run. Like RSpec, it can order a selection only by a seed.
func selfShuffling(j *job, names []string, dice *rand.Rand) {
	inOrder := j.start
	j.start = func(ctx context.Context, trial Trial) (observed, error) {
		var own capture.Order
		if trial.Tests == nil && trial.Cell.Order() == "" {
			own = capture.Shuffled(fmt.Sprint(1000 + dice.IntN(1000)))
			trial.Cell[capture.OrderAxis] = string(own)
		}
		order := trial.Cell.Order().Arrange(names)
		trial.Tests = slices.Clone(trial.Tests)
		slices.SortFunc(trial.Tests, func(a, b *result.Test) int {
			return slices.Index(order, a.Name) - slices.Index(order, b.Name)
		})
		seen, err := inOrder(ctx, trial)
		seen.ownOrder = own
		return seen, err
	}
}

func TestAPolluterIsFoundInASuiteThatShufflesItself(t *testing.T) {
	for seed := range uint64(50) {
		names := strings.Fields("victim a b c d e f")
		j := jobOf(names, world{"victim": after("d")})
		selfShuffling(j, names, rand.New(rand.NewPCG(seed, 3)))
		if got := summarise(investigated(t, j)); got != "victim order d" {
			t.Fatalf("seed %d: got %s", seed, got)
		}
	}
}

func TestATestThatDrawsRandomNumbersFirstIsNoPolluter(t *testing.T) {
	for seed := range uint64(100) {
		dice, names := rand.New(rand.NewPCG(seed, 7)), strings.Fields("a b c d e f lucky")
		draw := seeded(capture.OrderAxis, 0.1, dice)
		j := jobOf(names, world{"lucky": func(cell capture.Cell, earlier []string) bool {
			if _, shuffled := cell.Order().Seed(); !shuffled {
				return dice.Float64() < 0.1
			}
			return draw(cell.With(capture.OrderAxis, fmt.Sprint(cell.Order(), len(earlier))), nil)
		}})
		selfShuffling(j, names, dice)
		if found := investigated(t, j); len(found.Findings) > 0 && found.Findings[0].Kind == Order {
			t.Errorf("seed %d: got %s", seed, summarise(found))
		}
	}
}

func TestTheVictimsOfOnePolluterShareItsSearch(t *testing.T) {
	names, fails := []string{"a", "b"}, world{}
	for i := range 30 {
		names = append(names, fmt.Sprint("victim", i))
		fails[names[len(names)-1]] = after("dirty")
	}
	j := jobOf(append(names, "dirty"), fails)
	silent := j.start
	j.start = func(ctx context.Context, trial Trial) (observed, error) {
		seen, err := silent(ctx, trial)
		for _, test := range seen.report.Failures() {
			test.Detail = &result.Detail{Shape: result.Shape{Message: "the database is already closed"}}
		}
		return seen, err
	}
	found := investigated(t, j)
	if groups := found.groups(); len(groups) != 1 || len(groups[0]) != 30 || groups[0][29].Polluters[0].Name != "dirty" {
		t.Errorf("got %s", summarise(found))
	}
	if found.Runs > 130 {
		t.Errorf("it took %d runs", found.Runs)
	}
}

func TestATestThatFailsOnlyThroughAnotherVictimGetsItsOwnCause(t *testing.T) {
	both := func(_ capture.Cell, earlier []string) bool {
		return slices.Contains(earlier, "dirty") && slices.Index(earlier, "leaks") > slices.Index(earlier, "dirty")
	}
	neither := func(_ capture.Cell, earlier []string) bool { return !slices.Contains(earlier, "setup") }
	found := investigated(t, jobOf(strings.Fields("dirty first leaks through setup needy relay second trips"), world{
		"first": after("dirty"), "leaks": after("dirty"), "through": both, "needy": neither, "relay": neither,
		"trips": func(cell capture.Cell, earlier []string) bool {
			return neither(cell, earlier) && slices.Contains(earlier, "needy")
		},
		"second": func(cell capture.Cell, earlier []string) bool {
			return neither(cell, earlier) || !slices.Contains(earlier, "relay")
		},
	}))
	const want = "first order dirty; leaks order dirty; needy order setup; relay order setup; " +
		"second order setuprelay; through order dirtyleaks; trips order needy"
	if got := summarise(found); got != want {
		t.Errorf("got %s", got)
	}
}

func TestTestsThatShareAFolderAreOneEntry(t *testing.T) {
	for seed := range uint64(30) {
		dice, names := rand.New(rand.NewPCG(seed, 8)), []string{"coin"}
		fails := world{"coin": func(capture.Cell, []string) bool { return dice.IntN(2) == 0 }}
		for i := range 41 {
			name := fmt.Sprint("test", i)
			names = append(names, name)
			fails[name] = func(_ capture.Cell, e []string) bool {
				return slices.Contains(e, "beside test0") && len(e) > 1 && dice.IntN(5) == 0
			}
		}
		found := investigated(t, jobOf(names, fails))
		if groups := found.groups(); len(groups) != 2 || groups[0][0].Test.Name != "coin" || groups[1][0].Kind != Parallel {
			t.Errorf("seed %d: got %s", seed, summarise(found))
		}
	}
}

func TestEachClashIsAnEntryOfItsOwn(t *testing.T) {
	j := jobOf(strings.Fields("port1 lock1 a port2 lock2 port3"), world{
		"port1": after("beside port2"), "port2": after("beside port1"), "port3": after("beside port2"),
		"lock1": after("beside lock2"), "lock2": after("beside lock1"),
	})
	var got []string
	for _, group := range investigated(t, j).groups() {
		got = append(got, strings.ReplaceAll(summarise(&Result{Findings: group}), " parallel parallel", ":"))
	}
	if want := []string{"lock1:lock2; lock2:lock1", "port1:port2; port2:port1; port3:port2"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestARefusedValueIsLeftOutAndNamed(t *testing.T) {
	j := jobOf([]string{"a", "east"}, world{"east": under(capture.ZoneAxis, "TZ=east")})
	willing := j.start
	j.start = func(ctx context.Context, trial Trial) (observed, error) {
		if seed := trial.Cell[capture.SeedAxis]; seed != "" {
			return observed{}, &plan.Refusal{Runner: "lamp", Axis: capture.SeedAxis, Value: seed, Why: "it has no dice"}
		}
		return willing(ctx, trial)
	}
	found := investigated(t, j)
	seeds := found.Tried[2]
	if summarise(found) != "east environment TZ=east" || seeds.Runs != 0 || !strings.Contains(seeds.How, "no dice") {
		t.Errorf("got %s, %+v", summarise(found), seeds)
	}
}

func TestProgressCountsToTheAnnouncedNumberThoughRunsAreRefused(t *testing.T) {
	j := jobOf([]string{"a", "b"}, nil)
	willing := j.start
	j.start = func(ctx context.Context, trial Trial) (observed, error) {
		if order := trial.Cell.Order(); order == capture.Reversed {
			return observed{}, &plan.Refusal{Axis: capture.OrderAxis, Value: string(order)}
		}
		return willing(ctx, trial)
	}
	var announced, at, total int
	j.say = func(format string, args ...any) {
		_, _ = fmt.Sscanf(fmt.Sprintf(format, args...), "plan: up to %d", &announced)
	}
	j.working = func(doing string) {
		if _, err := fmt.Sscanf(doing, "planned run %d of %d", &at, &total); err == nil && total != announced {
			t.Errorf("%s, where %d were announced", doing, announced)
		}
	}
	investigated(t, j)
	if at == 0 || at != announced {
		t.Errorf("counted to %d of %d", at, announced)
	}
}

// timed lets each run take a pretended second, and ends the one that passes the budget.
func timed(j *job, budget time.Duration) {
	now, untimed := time.Now(), j.start
	j.Budget, j.clock.now = budget, func() time.Time { return now }
	j.start = func(ctx context.Context, trial Trial) (observed, error) {
		now = now.Add(time.Second)
		if j.clock.spent() > budget {
			return observed{}, harness.ErrOutOfTime
		}
		return untimed(ctx, trial)
	}
}

func TestAShortBudgetGoesToTheLikeliestCause(t *testing.T) {
	suite := func(budget time.Duration) *Result {
		j := jobOf(strings.Fields("victim a dirty"), world{"victim": after("dirty")})
		timed(j, budget)
		return investigated(t, j)
	}
	if found := suite(time.Minute); summarise(found) != "victim order dirty" || found.Unmade == 0 || found.Runs > 60 {
		t.Errorf("a minute gives %s in %d runs, with %d not made", summarise(found), found.Runs, found.Unmade)
	}
	if found := suite(9 * time.Second); len(found.Findings) != 1 || !found.Findings[0].Undecided || !found.Fails() {
		t.Errorf("nine seconds give %s", summarise(found))
	}
}

func TestABudgetTooShortForOneRunProvesNothing(t *testing.T) {
	j := jobOf([]string{"a"}, nil)
	timed(j, time.Second/2)
	if _, err := j.investigate(t.Context()); err == nil || !strings.Contains(err.Error(), "--budget") {
		t.Errorf("got %v", err)
	}
}

func TestOptionsNarrowTheWork(t *testing.T) {
	j := jobOf(strings.Fields("a b east terminal"), world{
		"east": under(capture.ZoneAxis, "TZ=east"), "terminal": under(capture.TTYAxis, "pty"),
	})
	j.Vary, j.Grid[capture.TTYAxis] = nil, []string{"pipe"}
	if found := investigated(t, j); found.Findings != nil || found.Runs != 8+2+2 {
		t.Errorf("got %s in %d runs", summarise(found), found.Runs)
	}
	j, whole := jobOf(strings.Fields("a b east"), world{"east": under(capture.ZoneAxis, "TZ=east")}), 0
	counted := j.start
	j.Only, j.start = "east", func(ctx context.Context, trial Trial) (observed, error) {
		if trial.Tests == nil {
			whole++
		}
		return counted(ctx, trial)
	}
	if found := investigated(t, j); summarise(found) != "east environment TZ=east" || whole != 1 {
		t.Errorf("got %s, with %d runs of the whole suite", summarise(found), whole)
	}
}
