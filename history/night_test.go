package history

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"runparity/adapters/capture"
)

// runsFrom reads runs a minute apart, each written as its variant and then facts such as ",import=x".
func runsFrom(words string) []*Run {
	var runs []*Run
	now := time.Unix(1e9, 0)
	for i, word := range strings.Fields(words) {
		facts := strings.Split(word, ",")
		run := &Run{ID: int64(i + 1), UID: fmt.Sprint(i + 1),
			Meta: Meta{Label: "nightly", Group: fmt.Sprint("invocation", i)}}
		run.Dir, run.Cell[capture.VariantAxis], run.Command = "/shop", facts[0], []string{"prove"}
		fields := map[string]*string{
			"import": &run.Import, "invocation": &run.Group, "pipeline": &run.Night, "commit": &run.Commit, "edits": &run.Edits,
			"label": &run.Label, "command": &run.Command[0],
		}
		for _, fact := range facts[1:] {
			if name, value, _ := strings.Cut(fact, "="); name == "after" {
				now = now.Add(must(time.ParseDuration(value)))
			} else {
				*fields[name] = value
			}
		}
		now = now.Add(time.Minute)
		run.Started, runs = now, append(runs, run)
	}
	return runs
}

func TestWhichRunsMakeANight(t *testing.T) {
	for name, test := range map[string]struct{ runs, want string }{
		"a cell comes again":             {"a b a", "[2 1][3]"},
		"and is joined by the other":     {"a b b a", "[2 1][4 3]"},
		"another commit":                 {"a b,commit=x", "[1][2]"},
		"an edit":                        {"a b,edits=x", "[1][2]"},
		"a day later":                    {"a b,after=24h", "[1][2]"},
		"another pipeline":               {"a,pipeline=1,import=x b,pipeline=2,import=x", "[1][2]"},
		"a job restarted a day later":    {"a,pipeline=1 b,pipeline=1 a,pipeline=1,after=24h", "[3 2]"},
		"pipelines that overlap":         {"a,pipeline=1 a,pipeline=2 b,pipeline=1 b,pipeline=2", "[3 1][4 2]"},
		"one job on two machines":        {"a,pipeline=1,import=x a,pipeline=1,import=x", "[2 1]"},
		"a gap in the night before":      {"a,import=x b,import=y a,import=y", "[1][3 2]"},
		"two nights in one import":       {"a,import=x b,import=x a,import=x b,import=x", "[2 1][4 3]"},
		"two suites in one import":       {"a,import=x a,import=x,command=bats", "[2 1]"},
		"repeats of one invocation":      {"a,invocation=x a,invocation=x,after=24h", "[2 1]"},
		"another suite":                  {"a a,command=bats", "[2 1]"},
		"and the first again":            {"a a,command=bats a", "[2 1][3]"},
		"an edited command, twice":       {"a a,command=x a,command=x", "[2 1][3]"},
		"an edited command, a day later": {"a a,command=x,after=13h", "[1][2]"},
		"an edited command, committed":   {"a a,command=x,commit=x", "[1][2]"},
		"an edited command, with edits":  {"a a,command=x,edits=x", "[1][2]"},
		"no label":                       {"a,label= b,label=", "[1][2]"},
		"no label, in one pipeline":      {"a,label=,pipeline=1 b,label=,pipeline=1", "[1][2]"},
		"no label, in one import":        {"a,label=,import=x b,label=,import=x", "[2 1]"},
		"another label between":          {"a b,label=weekly b", "[2][3 1]"},
	} {
		got := ""
		for _, runs := range nightsOf(runsFrom(test.runs), nil) {
			got += fmt.Sprint(idsOf(runs.sorted(nil).Counted))
		}
		if got != test.want {
			t.Errorf("%s: the nights are %s, want %s", name, got, test.want)
		}
	}
}

func TestAPipelineNamesItsNightUnlessTheUserDoes(t *testing.T) {
	nights := map[string]bool{}
	for _, env := range []map[string]string{
		{}, {"GITHUB_RUN_ID": "1"}, {"GITHUB_RUN_ID": "2"}, {"CI_PIPELINE_ID": "1"},
		{"GITHUB_RUN_ID": "1", "RUNPARITY_NIGHT": "x"}, {"GITHUB_RUN_ID": "2", "RUNPARITY_NIGHT": "x"},
	} {
		nights[NightOf(func(name string) string { return env[name] })] = true
	}
	if len(nights) != 5 || !nights[""] {
		t.Errorf("the nights are %v", nights)
	}
}

func TestAPruneDropsANightWholeOrNotAtAll(t *testing.T) {
	for seed := range uint64(8) {
		random, h := rand.New(rand.NewPCG(seed, 0)), newHistory(t)
		start := time.Now().Add(-time.Hour)
		const nights, cells = 3, 3
		for i := range nights * cells {
			// A night is one invocation without a label, or an invocation for each cell with one.
			meta := Meta{Group: fmt.Sprint(i / cells)}
			if seed%2 == 1 {
				meta = Meta{Label: "nightly"}
			}
			put(h, meta, "a:p", func(recording *capture.Recording) {
				recording.Started = start.Add(time.Duration(i) * time.Minute)
				recording.Cell[capture.VariantAxis] = fmt.Sprint(i % cells)
				recording.Captures[0].Console = noise(30_000)
			})
		}
		pruning := Pruning{Baselines: true, MaxBytes: 250_000 + random.Int64N(50_000)}
		if seed%4 >= 2 {
			pruning = Pruning{Baselines: true, Before: start.Add(time.Duration(4+3*random.IntN(2)) * time.Minute)}
		}
		must(Prune(h.path, pruning, nil))
		left := idsOf(must(h.List(Filter{})))
		if !slices.Equal(left, []int64{9, 8, 7}) && !slices.Equal(left, []int64{9, 8, 7, 6, 5, 4}) {
			t.Errorf("with %+v, %v are left", pruning, left)
		}
	}
}
