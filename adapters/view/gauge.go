package view

// share is a part of a Gauge, in percent.
type share struct {
	Left, Width float64
	Tone        Tone
}

func (g Gauge) shares() (shares []share) {
	counts, left := g.Counts, 0.0
	whole, passes := max(g.Expected, counts.Total()), Good
	if g.Unfinished && g.Expected == 0 {
		whole += whole/4 + 1
	}
	// Passes must not make a bar green whose run is not.
	if tone := g.State.Tone; tone != Good && tone != Busy && (tone != Bad || counts.Failed == 0) {
		passes = tone
	}
	if whole == 0 && g.State.Tone != Faint {
		return []share{{0, 100, g.State.Tone}}
	}
	add := func(n int, tone Tone) {
		if n > 0 {
			width := 100 * float64(n) / float64(whole)
			// One failure among thousands still shows.
			shares, left = append(shares, share{rounded(min(left, 99)), rounded(max(width, 1)), tone}), left+width
		}
	}
	add(counts.Passed, passes)
	add(counts.Total()-counts.Passed-counts.Failed, Faint)
	add(counts.Failed, Bad)
	return shares
}
