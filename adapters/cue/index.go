package cue

import (
	"fmt"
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
	case len(text) == keyLength-1:
		// Whatever follows it completes its key.
		for next := range uint64(256) {
			file(x.bucket(wordAt(text, 0)|next<<(8*len(text))), text, 0, owner)
		}
	default:
		x.always |= owner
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
	// A word holds six keys. Looking them up together, with no branch between, is what makes this fast.
	const keys = wordLength - keyLength + 1
	slots := &x.slots
	for at := 0; at < len(line); at += keys {
		var word uint64
		if at+wordLength <= len(line) {
			word = wholeWord(line[at : at+wordLength])
		} else {
			word = wordAt(line, at)
		}
		hit := slots[slotOf(word)] | slots[slotOf(word>>8)] | slots[slotOf(word>>16)] |
			slots[slotOf(word>>24)] | slots[slotOf(word>>32)] | slots[slotOf(word>>40)]
		if hit == 0 {
			continue
		}
		for i := range keys {
			if bucket := slots[slotOf(word>>(8*i))]; bucket != 0 {
				found |= matches(x.buckets[bucket], line, at+i)
			}
		}
	}
	return found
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
