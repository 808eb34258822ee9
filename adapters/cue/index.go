package cue

import (
	"fmt"
	"math/bits"
	"strconv"
	"strings"

	"runparity/adapters/lines"
)

// Set holds one bit for each list of cues in an Index, in the order that they were given.
type Set uint64

// MaxLists is how many lists a Set has room for.
const MaxLists = 64

// All is the answer for a line that was not searched: it may hold any cue.
const All = ^Set(0)

// Index finds the cues of many lists at once. It does not change once it is made.
type Index struct {
	always Set
	starts [256][]entry // by their first byte
	ends   [256][]entry // by their last
	short  []entry      // too short for two keys, so each is a search of its own, for its rarest byte

	// The other cues are filed under the hash of a key. A slot has the number of a bucket, or 0, which is empty.
	slots   [1 << slotBits]uint8
	buckets [256][]entry
	filled  int
}

type entry struct {
	text       string
	keyAt      int    // where its key begins
	word, mask uint64 // its bytes from there on, as far as they fit, which rule out most lines at once
	owners     Set
}

// NewIndex takes at most MaxLists. An empty list is found in every line.
func NewIndex(lists ...[]string) *Index {
	if len(lists) > MaxLists {
		panic(fmt.Sprintf("%d lists of cues, and a cue.Set has room for %d", len(lists), MaxLists))
	}
	x := &Index{}
	for i, list := range lists {
		if len(list) == 0 {
			x.always |= 1 << i
		}
		for _, cue := range list {
			x.add(cue, 1<<i)
		}
	}
	return x
}

func (x *Index) add(cue string, owner Set) {
	if before, after, found := strings.Cut(cue, Digit); found {
		for digit := range 10 {
			x.add(before+strconv.Itoa(digit)+after, owner)
		}
		return
	}
	text, atStart := strings.CutPrefix(cue, Start)
	text, atEnd := strings.CutSuffix(text, End)
	if atStart {
		text = lines.Unindented(text)
	}
	if atEnd {
		text = lines.Unpadded(text)
	}
	switch {
	case atStart && text != "":
		file(&x.starts[text[0]], text, 0, owner)
	case atEnd && text != "":
		file(&x.ends[text[len(text)-1]], text, 0, owner)
	case len(text) > keyLength:
		// Only every other key of a line is looked up, so a cue is filed under two neighbours.
		at := rarest(text, keyLength+1)
		file(x.bucket(text[at:]), text, at, owner)
		file(x.bucket(text[at+1:]), text, at+1, owner)
	case text != "":
		file(&x.short, text, rarest(text, 1), owner)
	default:
		x.always |= owner
	}
}

// bucket returns the bucket of the key that a text begins with.
func (x *Index) bucket(text string) *[]entry {
	slot := &x.slots[slotOf(" "+text[:keyLength])]
	if *slot == 0 {
		*slot = uint8(1 + x.filled%(len(x.buckets)-1)) // when buckets run out, keys share them
		x.filled++
	}
	return &x.buckets[*slot]
}

func file(entries *[]entry, text string, keyAt int, owner Set) {
	for i := range *entries {
		if known := &(*entries)[i]; known.text == text && known.keyAt == keyAt {
			known.owners |= owner
			return
		}
	}
	mask := uint64(1)<<(8*min(len(text)-keyAt, wordLength)) - 1
	*entries = append(*entries, entry{text, keyAt, wordAt(text, keyAt), mask, owner})
}

// Find returns the lists that have a cue in a line.
func (x *Index) Find(line string) Set {
	found := x.always
	if body := lines.Unindented(line); body != "" {
		found |= matches(x.starts[body[0]], body, 0)
		body = lines.Unpadded(line)
		ends := x.ends[body[len(body)-1]]
		for i := range ends {
			if strings.HasSuffix(body, ends[i].text) {
				found |= ends[i].owners
			}
		}
	}
	for i := range x.short {
		if e := &x.short[i]; strings.IndexByte(line, e.text[e.keyAt]) >= 0 && strings.Contains(line, e.text) {
			found |= e.owners
		}
	}
	padded := line
	if len(line) < windowLength {
		var room [windowLength]byte
		copy(room[:], line)
		padded = string(room[:])
	}
	// The last window overlaps the one before it, so as to end with the line.
	for from, last := 0, len(padded)-windowLength; ; from += 2 * keysInWindow {
		from = min(from, last)
		for hits := x.hits(padded[from:]); hits != 0; {
			key := bits.TrailingZeros64(hits) / 8
			found |= matches(x.buckets[uint8(hits>>(8*key))], line, from+1+2*key)
			hits &^= 0xff << (8 * key)
		}
		if from == last {
			return found
		}
	}
}

// hits returns a byte for each key of a window, with its bucket. Having no branch between them makes it fast.
func (x *Index) hits(window string) uint64 {
	w, slots := window[:windowLength], &x.slots
	return uint64(slots[slotOf(w[0:4])]) | uint64(slots[slotOf(w[2:6])])<<8 |
		uint64(slots[slotOf(w[4:8])])<<16 | uint64(slots[slotOf(w[6:10])])<<24 |
		uint64(slots[slotOf(w[8:12])])<<32 | uint64(slots[slotOf(w[10:14])])<<40 |
		uint64(slots[slotOf(w[12:16])])<<48 | uint64(slots[slotOf(w[14:18])])<<56
}

// matches returns the owners of the entries that stand in a line with their keys at a place.
func matches(entries []entry, line string, at int) (found Set) {
	word := wordAt(line, at)
	for i := range entries {
		e := &entries[i]
		if word&e.mask != e.word {
			continue
		}
		if from := at - e.keyAt; from >= 0 && from < len(line) && strings.HasPrefix(line[from:], e.text) {
			found |= e.owners
		}
	}
	return found
}
