package adapters

import (
	"sync"

	"runparity/adapters/cue"
	"runparity/adapters/format"
	"runparity/adapters/formats/trouble"
)

// Asking every format about this many lines costs what it does to index their cues, so a short log needs no index.
const linesBeforeIndex = 400

// The index has the watcher's lists of cues, then one for documents, and then one for each format.
const (
	documentList = trouble.Lists + iota
	firstFormatList

	maxFormats = cue.MaxLists - firstFormatList
)

// sieve says who has to see a line between runs. For most lines of a log that is nobody.
type sieve struct {
	newIndex func() *cue.Index
	index    *cue.Index
	lines    int
}

// interest is the answer of a sieve.
type interest cue.Set

const everybody = interest(cue.All)

func (i interest) formats() formatSet { return formatSet(i >> firstFormatList) }

func (i interest) inDocument() bool { return i&(1<<documentList) != 0 }

func (s *sieve) sift(text string) interest {
	if s.index == nil {
		s.lines++
		if s.lines <= linesBeforeIndex {
			return everybody
		}
		s.index = s.newIndex()
	}
	return interest(s.index.Find(text))
}

func newSieve(formats []format.Format) sieve {
	if isRegistry := len(formats) == len(registry) && &formats[0] == &registry[0]; isRegistry {
		return sieve{newIndex: registryIndex}
	}
	return sieve{newIndex: func() *cue.Index { return indexOf(formats) }}
}

var registryIndex = sync.OnceValue(func() *cue.Index { return indexOf(registry) })

func indexOf(formats []format.Format) *cue.Index {
	lists := make([][]string, firstFormatList+len(formats))
	watched := trouble.Cues()
	copy(lists, watched[:])
	lists[documentList] = documentOpenings[:]
	for i, one := range formats {
		if one.Cues != nil {
			lists[firstFormatList+i] = one.Cues()
		}
	}
	return cue.NewIndex(lists...)
}
