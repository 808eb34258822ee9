package reporters

import (
	"slices"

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

func outputOf(phase result.Phase) view.Block {
	blocks := view.Blocks{view.Command{Label: "command", Text: phase.Command}, view.Code{Text: phase.Output}}
	return view.Only{In: view.Pages, Show: view.If(phase.Output != "", blocks)}
}

// outputBehind is that of the phase which failed with this error.
func (s *summary) outputBehind(fatal result.RunError) view.Block {
	at := slices.IndexFunc(s.Phases, func(phase result.Phase) bool { return phase.Reason == fatal.String() })
	if at < 0 {
		return nil
	}
	return outputOf(s.Phases[at])
}

// otherOutputs are those of the phases that have no error to show them.
func (s *summary) otherOutputs() view.Block {
	return view.Only{In: view.Pages, Show: view.Each(s.Phases, func(phase result.Phase) view.Block {
		isReason := func(fatal result.RunError) bool { return phase.Reason == fatal.String() }
		return view.If(phase.Output != "" && !slices.ContainsFunc(s.fatals, isReason), view.Fold{
			Tone: view.ToneOf(phase.Verdict), Badge: string(phase.Verdict), Title: "Output of " + phase.Name, Open: true,
			Body: func() view.Blocks { return view.Blocks{outputOf(phase)} },
		})
	})}
}
