package view

import (
	"fmt"
	"math"
	"strings"
)

// A plot's x is a percentage and its y is in pixels, so that it fits any width and its text keeps its size.
const (
	plotTop, plotBottom = 10.0, 120.0
	mostTicks           = 4
)

// highest is negative for a plot with no point.
func (p Plot) highest() float64 {
	highest := -1.0
	for _, series := range p.Series {
		for _, point := range series.Points {
			if point.Known {
				highest = max(highest, point.Value)
			}
		}
	}
	return highest
}

// ceiling is a round number at or above every value.
func (p Plot) ceiling() float64 {
	highest := p.highest()
	if highest <= 0 {
		return 1
	}
	unit := math.Pow(10, math.Floor(math.Log10(highest)))
	return math.Ceil(highest/unit) * unit
}

// drawing is a Plot laid out for its template.
type drawing struct {
	Plot
	Levels, Ticks []plotLabel
	Doubts        []plotLabel
	Strokes       []stroke
	Dots          []dot
	Width         float64 // of a bar
	Summary       string  // for those who cannot see it
}

type plotLabel struct {
	At          float64
	Text, Below string
}

type stroke struct {
	X1, Y1, X2, Y2 float64
	Series         int
}

type dot struct {
	X, Y, Left, Height float64
	Series             int
	Tone               Tone
	Text               string
	Link               Address
}

func (p Plot) laidOut() drawing {
	slot, ceiling := 100/float64(len(p.Moments)), p.ceiling()
	x := func(at int) float64 { return rounded((float64(at) + 0.5) * slot) }
	y := func(value float64) float64 { return rounded(plotBottom - value/ceiling*(plotBottom-plotTop)) }
	d := drawing{Plot: p, Width: rounded(min(0.7*slot, 8))}
	d.Levels = []plotLabel{{At: y(0), Text: p.Spell(0)}, {At: y(ceiling), Text: p.Spell(ceiling)}}
	// The ticks count back from the newest moment.
	for at := len(p.Moments) - 1; at >= 0; at -= (len(p.Moments) + mostTicks - 1) / mostTicks {
		d.Ticks = append(d.Ticks, plotLabel{x(at), p.Moments[at].Commit, p.Moments[at].day()})
	}
	for at, moment := range p.Moments {
		if moment.Doubt != "" {
			d.Doubts = append(d.Doubts, plotLabel{At: x(at), Text: moment.String()})
		}
	}
	var newest []string
	for number, series := range p.Series {
		var last *dot
		for at, point := range series.Points {
			if !point.Known {
				continue
			}
			moment, value := p.Moments[at], strings.TrimSpace(series.Name+" "+p.Spell(point.Value))
			if moment.Doubt != "" && point.Tone != Bad {
				point.Tone = Warn
			}
			next := dot{
				X: x(at), Y: y(point.Value), Left: rounded(x(at) - d.Width/2), Height: rounded(plotBottom - y(point.Value)),
				Series: number, Tone: point.Tone, Text: value + ", " + moment.String(), Link: moment.Link,
			}
			if last != nil && !p.Bars {
				d.Strokes = append(d.Strokes, stroke{last.X, last.Y, next.X, next.Y, number})
			}
			d.Dots, last = append(d.Dots, next), &next
		}
		if last != nil {
			newest = append(newest, last.Text)
		}
	}
	d.Summary = fmt.Sprintf("%s. Newest: %s. Highest: %s.", p.Title, strings.Join(newest, "; "), p.Spell(p.highest()))
	return d
}

func rounded(value float64) float64 { return math.Round(value*100) / 100 }

func (m Moment) day() string { return m.Time.Local().Format("Jan 2") }

func (m Moment) String() string {
	text := strings.TrimSuffix(m.Time.Local().Format("2006-01-02 15:04")+" at "+m.Commit, " at ")
	if m.Doubt != "" {
		text += " (" + m.Doubt + ")"
	}
	return text
}
