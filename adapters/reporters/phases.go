package reporters

import (
	"runparity/adapters/result"
	"runparity/adapters/view"
)

// What the pages of a check have. A terminal has had all of it from the check itself.

func (s *summary) phaseTable() view.Block {
	return view.Only{In: view.Pages, Show: view.TableOf(s.Phases, phaseRow, "Phase", "Verdict", "Tests", "Why")}
}

func phaseRow(phase result.Phase) view.Line {
	verdict, tests := view.Toned(phase.Verdict), ""
	if phase.Verdict == "" {
		verdict = view.Plain.Of("skipped")
	} else if phase.Confidence != "" {
		tests = phase.Counts.String()
	}
	return view.Line{{Text: phase.Name}, verdict, {Text: tests}, {Text: phase.Reason}}
}

// outputs are those of the phases whose results do not say why they did not pass.
func (s *summary) outputs() view.Block {
	return view.Only{In: view.Pages, Show: view.Each(s.Phases, func(phase result.Phase) view.Block {
		body := view.Blocks{view.Command{Label: "command", Text: phase.Command}, view.Code{Text: phase.Output}}
		return view.If(phase.Output != "", view.Fold{
			Tone: view.ToneOf(phase.Verdict), Badge: string(phase.Verdict), Title: "Output of " + phase.Name, Open: true,
			Body: func() view.Blocks { return body },
		})
	})}
}
