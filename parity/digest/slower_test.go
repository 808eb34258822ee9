package digest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"runparity/adapters/result"
	"runparity/history"
)

// slowerOf stores a night for each column of the rows, which are in milliseconds, and names the rows that are listed.
func slowerOf(t *testing.T, rows ...[]float64) string {
	p := newProject(t)
	for at := range rows[0] {
		report := &result.Report{SummaryDetected: true}
		for i, row := range rows {
			test := &result.Test{Name: fmt.Sprint(i), Status: result.Passed}
			test.Took(time.Duration(row[at] * float64(time.Millisecond)))
			report.Tests = append(report.Tests, test)
		}
		report.Counts = result.Tally(report.Tests)
		must(p.past.Add(history.Meta{Label: "nightly"}, p.recording(len(rows[0])-1-at), report))
	}
	var listed []string
	for _, slowdown := range must(p.read("")).Slower {
		listed = append(listed, slowdown.Name)
	}
	return strings.Join(listed, " ")
}

func TestSlower(t *testing.T) {
	t.Parallel()
	type rows = [][]float64
	steady := []float64{200, 205, 198, 203, 200}
	for _, one := range []struct {
		name, want string
		rows       rows
	}{
		{"five nights", "0", rows{{310, 500, 800, 1300, 2100}, steady}},
		{"alone", "0", rows{{310, 500, 800, 1300, 2100}}},
		{"a drift of a tenth each night", "0", rows{{500, 550, 605, 665, 730, 805, 885}}},
		{"a step", "0", rows{{300, 310, 305, 900, 890}, steady}},
		{"a jump tonight", "0", rows{{300, 310, 305, 300, 2100}, steady}},
		{"one odd night long ago", "0", rows{{300, 2000, 305, 300, 600, 800, 1000}}},
		{"the greater loss first", "1 0", rows{{100, 200, 300, 400, 500}, {1000, 1200, 1400, 1600, 2000}, steady, steady}},
		{"on a slower machine too", "0", rows{{300, 600, 1200, 2400, 4800}, {100, 100, 100, 200, 200}, {50, 50, 50, 99, 99}}},
		{"most of a few", "0 1", rows{{310, 500, 800, 1300, 2100}, {500, 600, 720, 860, 1030}, steady}},
		{"beside a noisy one", "0", rows{{500, 600, 720, 860, 1030}, {300, 150, 400, 170, 420}, steady}},
		{"one slow night", "", rows{{300, 310, 305, 300, 650}, steady}},
		{"a spike that is over", "", rows{{300, 310, 305, 2100, 300}, steady}},
		{"noise", "", rows{{200, 600, 210, 580, 610}, steady}},
		{"too little to matter", "", rows{{2, 5, 10, 30, 80}, steady}},
		{"two nights", "", rows{{300, 2100}, {200, 200}}},
		{"a slower machine", "", rows{{300, 300, 300, 900, 900}, {100, 100, 100, 310, 290}, {50, 50, 50, 150, 150}}},
		{"a faster machine", "", rows{{500, 500, 500, 500, 500}, {90, 90, 90, 30, 30}, {60, 60, 60, 20, 20}}},
	} {
		if got := slowerOf(t, one.rows...); got != one.want {
			t.Errorf("%s: listed %q, want %q", one.name, got, one.want)
		}
	}
}

func TestADriftIsFoundAmongManyNoisyTests(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	for _, spread := range []float64{0.05, 0.2, 0.3} {
		for _, nights := range []int{5, 14} {
			rows := make([][]float64, 1000)
			for at := range nights {
				machine := math.Exp(random.NormFloat64() * 0.3)
				for i := range rows {
					usual := float64(50 + i)
					if i == 0 {
						usual = 310 * math.Pow(2100.0/310, float64(at)/float64(nights-1))
					}
					rows[i] = append(rows[i], usual*machine*math.Exp(random.NormFloat64()*spread))
				}
			}
			// Of a thousand tests, one may rise every night by chance.
			if got := strings.Fields(slowerOf(t, rows...)); !slices.Contains(got, "0") || len(got) > 2 {
				t.Errorf("with a spread of %v over %d nights, listed %q", spread, nights, got)
			}
		}
	}
}

func TestTheMedianIsThatOfTheSortedValues(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for size := 1; size < 300; size++ {
		values := make([]float64, size)
		for i := range values {
			values[i] = float64(random.IntN(1 + size%50*size))
		}
		if got, want := median(values), slices.Sorted(slices.Values(values))[(size-1)/2]; got != want {
			t.Fatalf("of %v it is %v, not %v", values, got, want)
		}
	}
}
