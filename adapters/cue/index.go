package cue

import (
	"fmt"
	"slices"
	"strings"
)

// Set holds one bit for each list of cues in an Index, in the order that they were given.
type Set uint64

// MaxLists is how many lists a Set has room for.
const MaxLists = 64

// All is the answer for a line that was not searched: it may hold any cue.
const All = ^Set(0)

// longestCue is how much of a cue is looked for. More would grow the table, and rule out hardly a line.
const longestCue = 16

// Index finds the cues of many lists at once. It does not change once it is made.
type Index struct {
	// A state is the longest beginning of a cue that the bytes so far end in, and 0 is the empty one.
	// Its number is the place of its row in next.
	next   []uint32
	found  []Set      // for each row, the lists with a cue that ends there
	column [256]uint8 // the bytes that no cue has share column 0
	always Set        // the lists that are empty
	start  uint32     // the state after Start
}

// columns is the width of a row: room for all of ASCII that a cue can hold, and for the bytes of many symbols.
const columns = 128

// NewIndex takes at most MaxLists. An empty list is found in every line.
func NewIndex(lists ...[]string) *Index {
	if len(lists) > MaxLists {
		panic(fmt.Sprintf("%d lists of cues, and a cue.Set has room for %d", len(lists), MaxLists))
	}
	x := &Index{}
	owners := map[string]Set{}
	size := 1
	for i, list := range lists {
		if len(list) == 0 {
			x.always |= 1 << i
		}
		for _, cue := range list {
			cue = spelled(cue)
			cue = cue[:min(len(cue), longestCue)]
			owners[cue] |= 1 << i
			size += len(cue)
			x.giveColumns(cue)
		}
	}
	x.next, x.found = make([]uint32, columns, size*columns), make([]Set, 1, size)
	for cue, set := range owners {
		x.add(cue, set)
	}
	x.link()
	x.start, x.always = x.walk(0, x.always, Start)
	return x
}

// Find returns the lists that have a cue in a line.
func (x *Index) Find(line string) Set {
	state, found := x.walk(x.start, x.always, trim(line))
	_, found = x.walk(state, found, End)
	return found
}

func (x *Index) walk(state uint32, found Set, text string) (uint32, Set) {
	next, ends := x.next, x.found
	for i := range len(text) {
		state = next[state+uint32(x.column[text[i]])]
		found |= ends[state/columns]
	}
	return state, found
}

// giveColumns numbers the bytes of a cue. If the columns run out, the rest share the last.
func (x *Index) giveColumns(cue string) {
	for _, b := range []byte(cue) {
		if x.column[b] != 0 {
			continue
		}
		column := min(slices.Max(x.column[:])+1, columns-1)
		x.column[b] = column
		for _, alike := range [...]string{"0123456789", " \t"} {
			if strings.IndexByte(alike, b) >= 0 {
				for _, other := range []byte(alike) {
					x.column[other] = column
				}
			}
		}
	}
}

// add gives each beginning of a cue a state.
func (x *Index) add(cue string, owners Set) {
	state := uint32(0)
	for _, b := range []byte(cue) {
		at := state + uint32(x.column[b])
		if x.next[at] == 0 {
			x.next[at] = uint32(len(x.next))
			x.next, x.found = x.next[:len(x.next)+columns], append(x.found, 0)
		}
		state = x.next[at]
	}
	x.found[state/columns] |= owners
}

// link fills the gaps in each row from the row of the state's longest proper ending, shortest states first.
func (x *Index) link() {
	type pair struct{ state, ending uint32 }
	var queue []pair
	for _, state := range x.next[:columns] {
		if state != 0 {
			queue = append(queue, pair{state, 0})
		}
	}
	for i := 0; i < len(queue); i++ {
		state, ending := queue[i].state, queue[i].ending
		x.found[state/columns] |= x.found[ending/columns]
		row := x.next[state:][:columns]
		for column, fallback := range x.next[ending:][:columns] {
			if row[column] == 0 {
				row[column] = fallback
			} else {
				queue = append(queue, pair{row[column], fallback})
			}
		}
	}
}
