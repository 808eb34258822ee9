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
	short  []entry      // have no key, so each is a search of its own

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
	case len(text) >= keyLength:
		at := rarestKey(text)
		file(x.bucket(wordAt(text, at)), text, at, owner)
	default:
		file(&x.short, text, 0, owner)
	}
}

// bucket returns the bucket of the key that a word begins with. When buckets run out, keys share them.
func (x *Index) bucket(word uint64) *[]entry {
	slot := &x.slots[slotOf(word)]
	if *slot == 0 {
		*slot = uint8(1 + x.filled%(len(x.buckets)-1))
		x.filled++
	}
	return &x.buckets[*slot]
}

func file(entries *[]entry, text string, keyAt int, owner Set) {
	for i := range *entries {
		if known := &(*entries)[i]; known.text == text {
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
		if strings.Contains(line, x.short[i].text) {
			found |= x.short[i].owners
		}
	}
	for at, hits := x.nextHits(line, 0); hits != 0; at, hits = x.nextHits(line, at+keysInWord) {
		for hits != 0 {
			key := bits.TrailingZeros64(hits) / 8
			found |= matches(x.buckets[uint8(hits>>(8*key))], line, at+key)
			hits &^= 0xff << (8 * key)
		}
	}
	return found
}

// nextHits passes over words until one has a key that is filed. It returns its place, and a byte
// for each of its keys with that key's bucket. Having no branch between the keys is what makes it fast.
func (x *Index) nextHits(line string, from int) (at int, hits uint64) {
	slots := &x.slots
	for at = from; at < len(line); at += keysInWord {
		var word uint64
		if rest := line[at:]; len(rest) >= wordLength {
			word = wholeWord(rest)
		} else {
			word = wordAt(line, at)
		}
		a, b, c := slots[slotOf(word)], slots[slotOf(word>>8)], slots[slotOf(word>>16)]
		d, e, f := slots[slotOf(word>>24)], slots[slotOf(word>>32)], slots[slotOf(word>>40)]
		if a|b|c|d|e|f != 0 {
			return at, uint64(a) | uint64(b)<<8 | uint64(c)<<16 | uint64(d)<<24 | uint64(e)<<32 | uint64(f)<<40
		}
	}
	return at, 0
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
