package digest

import (
	"fmt"
	"strings"
	"testing"

	"runparity/adapters/view"
	"runparity/parity/compare"
)

// pictures are those of one label.
type pictures struct {
	plots  view.Panels
	grid   view.Calendar
	legend string
}

func (p *project) pictures(days int, allowed ...compare.Allowance) (all []pictures) {
	options := Options{
		Since: today.AddDate(0, 0, -days), Now: today, Quarantine: compare.NewAllowList(allowed, today), Overview: true,
	}
	for _, ofLabel := range must(Read(p.session, options)).overview.pictures {
		blocks := ofLabel[1].(view.Blocks)
		all = append(all, pictures{blocks[0].(view.Panels), blocks[1].(view.Calendar), blocks[2].(view.Line).String()})
	}
	return all
}

func (p pictures) titles() (titles []string) {
	for _, row := range p.grid.Rows {
		titles = append(titles, row.Title.Text)
	}
	return titles
}

// values spells a plot, with a question mark for each night in doubt.
func (p pictures) values(at int) string {
	plot, spelled := p.plots[at].(view.Plot), []string(nil)
	for night, point := range plot.Series[0].Points {
		text := plot.Spell(point.Value)
		if !point.Known {
			text = "none"
		}
		if plot.Moments[night].Doubt != "" {
			text += "?"
		}
		spelled = append(spelled, text)
	}
	return strings.Join(spelled, " ")
}

func TestAMarkSumsUpTheCellsOfItsNight(t *testing.T) {
	t.Parallel()
	for night, want := range map[string]string{
		"variant=x a:p | variant=y a:p": "good passed, run 2",
		"variant=x a:f | variant=y a:f": "bad failed, run 2",
		"variant=x a:p | variant=y a:f": "warn failed in y; passed in x, run 3",
		"variant=x a:p | variant=y a:r": "warn passed on a retry in y; passed in x, run 3",
		"variant=x a:s | variant=y a:f": "bad failed in y; skipped in x, run 3",
		"variant=x a:s | variant=y a:p": "good passed in y; skipped in x, run 3",
		"a:f | partial a:p":             "warn failed; passed, run 2",
		"a:f | again a:p":               "warn failed before its job was started again; passed, run 2",
		"a:p | again a:f":               "bad failed, run 3",
		"a:u":                           "bad failed, run 2",
		"a:s":                           "faint skipped, run 2",
		"b:p":                           " , ",
	} {
		p := newProject(t)
		p.inPipelines = true
		row := p.play("a:f", night).pictures(14)[0].grid.Rows[0]
		mark := row.Marks[1]
		run, _, _ := strings.Cut(strings.Replace(string(mark.Link), "?id=", " ", 1), "#")
		if got := fmt.Sprintf("%s %s, %s", mark.Tone, mark.Text, run); row.Title.Text != "a" || got != want {
			t.Errorf("%s: %s has %q, not %q", night, row.Title.Text, got, want)
		}
	}
}

func TestTheTroubledTestsComeFirst(t *testing.T) {
	t.Parallel()
	p := newProject(t).play(
		"a:p old:f held:p fixed:p muted:p flaky:p red:p", "a:p old:p held:p fixed:p muted:p flaky:r red:p",
		"a:p old:p held:p fixed:f muted:f flaky:p red:p", "a:p old:p held:f fixed:p muted:s flaky:p red:f")
	got := p.pictures(14, compare.Allowance{Test: "held"}, compare.Allowance{Test: "no such test"})[0]
	if titles := strings.Join(got.titles(), " "); titles != "red flaky muted fixed held old a" {
		t.Errorf("the rows are %s", titles)
	}
}

func TestThePicturesSayWhatTheyLeaveOut(t *testing.T) {
	t.Parallel()
	nights := strings.Fields(strings.Repeat("flaky:r ", 70))
	for n := range 300 {
		nights[69] += fmt.Sprintf(" broken%d:f", n)
	}
	got := newProject(t).play(nights...).pictures(65)[0]
	if titles := got.titles(); len(titles) != 200 || titles[199] != "flaky" {
		t.Errorf("a large break leaves no row to a flake: %s", titles)
	}
	const want = "Left out: 101 more tests. Of the period's 65 nights, the grid has the newest 30 and the plots 60."
	if !strings.Contains(got.legend, want) || len(got.grid.Rows[0].Marks) != 30 {
		t.Errorf("%d nights have the legend %q", len(got.grid.Rows[0].Marks), got.legend)
	}
}

func TestThePlots(t *testing.T) {
	t.Parallel()
	got := newProject(t).play(
		"variant=x a:p b:p | variant=y a:p b:p", "variant=x a:r b:p | variant=y a:p b:p",
		"variant=x a:p b:f | variant=y a:p b:f | variant=y partial b:f", "variant=x a:s b:s",
	).pictures(14)[0]
	for at, want := range []string{"0 0 2 0?", "0% 25% 0% none?", "2m0s 2m0s 2m0s 1m0s?"} {
		if got.values(at) != want {
			t.Errorf("plot %d has %s, not %s", at, got.values(at), want)
		}
	}
}

func TestAnIncompleteNightIsInDoubtHoweverOldItIs(t *testing.T) {
	t.Parallel()
	const whole = "variant=x a:p | variant=y a:p"
	for _, night := range []string{
		"variant=x doubt a:p | variant=y a:p", "variant=x a:p", "variant=x shard=1/2 a:p | variant=y a:p",
		"variant=x a:s | variant=y a:s", "variant=x partial a:p | variant=y a:p",
	} {
		got := newProject(t).play(whole, night, whole, whole, whole, whole, night).pictures(14)[0]
		if got.values(0) != "0 0? 0 0 0 0 0?" {
			t.Errorf("%s: %s", night, got.values(0))
		}
	}
}

func TestEachLabelHasItsPicturesAndARedOneIsFirst(t *testing.T) {
	t.Parallel()
	got := newProject(t).play("a:p | label=docs b:p", "a:f | label=docs b:p").pictures(14)
	if len(got) != 2 || fmt.Sprint(got[0].titles(), got[1].titles()) != "[a] [b]" || got[1].values(0) != "0 0" {
		t.Errorf("got %+v", got)
	}
}

func TestRunsWithNoLabelArePicturedAfterTheNights(t *testing.T) {
	t.Parallel()
	got := newProject(t).play("a:f", "a:f | label= b:f").pictures(14)
	if len(got) != 2 || fmt.Sprint(got[0].titles(), got[1].titles()) != "[a] [b]" {
		t.Errorf("got %+v", got)
	}
}
