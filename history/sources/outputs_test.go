package sources

import (
	"testing"
	"time"
)

func TestWrittenByRuns(t *testing.T) {
	// An earlier run lasted from second 10 to 20. The current one began at 100, and it is now 110.
	origin := time.Now().Add(-110 * time.Second)
	at := func(second int) time.Time { return origin.Add(time.Duration(second) * time.Second) }
	isOutput := WrittenByRuns(at(100), func(moment time.Time) (time.Time, error) {
		if moment.Before(at(10)) {
			return time.Time{}, nil
		}
		return at(20), nil
	})
	for _, test := range []struct {
		path   string
		second int
		want   bool
	}{
		{"data.json", 5, false}, {"shot.png", 15, true}, {"fix.py", 21, false}, {"junit.XML", 21, true},
		{"data.json", 30, false}, {"fix.py", 99, false}, {"counter", 105, true}, {"from-a-fast-clock.py", 9000, false},
	} {
		if got := isOutput(test.path, at(test.second)); got != test.want {
			t.Errorf("%s, changed at second %d: got %t", test.path, test.second, got)
		}
	}
}
