package trouble

import (
	"slices"

	"runparity/adapters/cue"
)

// A Watcher has a list of cues for each of its searches, so that a line pays only for those that could find something.
const (
	startList = iota
	partList
	tallyList
	markList

	// Lists is their number. They are the first of the index that Watcher.Line gets its cues from.
	Lists
)

// A log that was copied from a web page can have these for spaces, also within a cue.
const noBreakSpace = "\u00a0"

// Cues returns what a line must hold to be a sign, or to name a failure.
func Cues() [Lists][]string {
	lists := [Lists][]string{
		startList: append(cue.Starts(inFinalizer, inLogHandler, whileHandling, directCause), noBreakSpace),
		partList:  {noBreakSpace},
		tallyList: failureParts,
		markList:  slices.Concat(failureMarks, []string{noBreakSpace, cue.Start + firstEntry}),
	}
	for _, p := range byStart {
		lists[startList] = append(lists[startList], cue.Start+p.key)
	}
	for _, p := range byPart {
		lists[partList] = append(lists[partList], p.key)
	}
	return lists
}

func has(cued cue.Set, list int) bool { return cued&(1<<list) != 0 }
