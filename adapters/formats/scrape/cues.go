package scrape

import (
	"unicode"

	"runparity/adapters/cue"
)

// cues lets match see a line that starts or ends as a pattern does, or that has a margin to take off first.
func cues() []string {
	all := cue.Starts(logLevels[:]...)
	for i := range patterns {
		prefix := patterns[i].prefix
		if prefix == digits {
			prefix = cue.Digit
		}
		all = append(all, cue.Start+prefix)
	}
	// pnpm sets thin spaces around a word, and a cue.Start passes over only plain ones.
	for _, spaces := range unicode.White_Space.R16 {
		for space := spaces.Lo; space <= spaces.Hi; space += spaces.Stride {
			if space != ' ' && space != '\t' {
				all = append(all, cue.Start+string(rune(space)))
			}
		}
	}
	return all
}
