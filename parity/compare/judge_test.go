package compare

import (
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"runparity/adapters/external"
	"runparity/adapters/result"
)

// tableInDocs returns the rows of the first table under a heading of docs/diff.md.
func tableInDocs(t *testing.T, heading string) (rows [][]string) {
	t.Helper()
	page, err := os.ReadFile("../../docs/diff.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(strings.ReplaceAll(string(page), "\r", ""), "## "+heading+"\n")
	_, table, _ := strings.Cut(section, "--- |\n")
	table, _, _ = strings.Cut(table, "\n\n")
	for line := range strings.SplitSeq(table, "\n") {
		cells := strings.Split(strings.Trim(line, "|"), "|")
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		rows = append(rows, cells)
	}
	return rows
}

func TestTheRulesAreTheTableInTheDocs(t *testing.T) {
	word := func(cell string) string {
		if spelled, special := map[string]string{either: "", string(Silent): "silent"}[cell]; special {
			return spelled
		}
		return cell
	}
	var want [][]string
	for _, r := range rules {
		want = append(want, []string{
			word(string(r.before)), word(string(r.after)), word(string(r.ofBefore)), word(string(r.ofAfter)), string(r.class),
		})
	}
	if diff := cmp.Diff(want, tableInDocs(t, "How a class is chosen")); diff != "" {
		t.Errorf("-code +docs:\n%s", diff)
	}
}

func TestTheDocsSayWhichClassesBreakParity(t *testing.T) {
	var listed []Class
	for _, row := range tableInDocs(t, "Classes") {
		class := Class(row[0])
		listed = append(listed, class)
		if class.Breaks() != (row[2] == "yes") {
			t.Errorf("%s: the docs say %s", class, row[2])
		}
	}
	if !slices.Equal(listed, Classes) {
		t.Errorf("the docs list %s", listed)
	}
}

func TestOnlyAWitnessOrAHarmlessAdditionKeepsParity(t *testing.T) {
	var facts []Fact
	for _, state := range []State{Other, Absent, Passing, Failing, Text} {
		for _, says := range []Opinion{Silent, Right, Wrong, FalseGreen} {
			facts = append(facts, Fact{State: state, Says: says})
		}
	}
	for _, was := range facts {
		for _, is := range facts {
			confirmed := is.Says == Right && was.Says != Right
			harmless := was.State == Absent && is.Says == Silent && is.State != Failing
			if class := Judge(was, is); !class.Breaks() && !confirmed && !harmless {
				t.Errorf("%+v to %+v is %s", was, is, class)
			}
		}
	}
}

// Whatever else changes, and whoever is the witness of a run, losing one of its failures breaks parity.
func TestALostFailureNeverKeepsParity(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 0))
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	others := func() (tests []string) {
		for range random.IntN(5) {
			tests = append(tests, pick("a", "b", "s/a", "s/c")+"="+pick("passed", "failed", "failed:x", "skipped", "other"))
		}
		return tests
	}
	build := func(tests []string, more string) *result.Report {
		tests = append(slices.Clone(tests), more)
		random.Shuffle(len(tests), func(i, j int) { tests[i], tests[j] = tests[j], tests[i] })
		report := []func(string) *result.Report{run, run, cut}[random.IntN(3)](strings.Join(tests, " "))
		report.Format = pick("tap", "tap", "junit")
		report.Counts.Passed += random.IntN(4) / 2 * random.IntN(3)
		return report
	}
	for range 5000 {
		usual := others()
		later := [][]string{usual, others()}[random.IntN(2)]
		before, after := build(usual, "pays=failed"), build(later, pick("", "", "pays=passed", "pays=skipped"))
		options := Options{Executions: true}
		if source := Source(pick("", "", string(Native), string(OwnReading))); source != "" {
			options = Options{Witnesses: []*Witness{WitnessOf(source, build(later, "pays=failed"))}}
		} else if random.IntN(2) == 0 {
			options = Options{}
		}
		if c := Outputs(external.OutputOf(before), external.OutputOf(after), options); !c.Broken() {
			t.Fatalf("parity holds from %s to %s with %+v: %s", before.Counts, after.Counts, options, told(c))
		}
	}
}
