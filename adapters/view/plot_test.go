package view

import "testing"

func TestAMomentInDoubtIsNotPlottedAsGood(t *testing.T) {
	point := Point{Known: true, Tone: Good}
	plot := Plot{
		Moments: []Moment{{}, {Doubt: "a shard is missing"}}, Series: []Series{{Points: []Point{point, point}}},
		Spell: func(float64) string { return "0" },
	}.laidOut()
	if plot.Dots[0].Tone != Good || plot.Dots[1].Tone != Warn || len(plot.Doubts) != 1 {
		t.Errorf("got %+v", plot)
	}
}
