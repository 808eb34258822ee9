package cue

import "strings"

// A word is eight bytes of text in one number, the first byte lowest. A key is the first three.
const (
	wordLength = 8
	keyLength  = 3
	keysInWord = wordLength - keyLength + 1
	slotBits   = 16
)

// slotOf hashes the key of a word. The factor ends in a zero byte, which drops the fourth byte of the text.
func slotOf(word uint64) uint32 { return uint32(word) * 0x3779b100 >> (32 - slotBits) }

// wordAt returns the word at a place in a text, with zeros past its end.
func wordAt(text string, at int) (word uint64) {
	if last := len(text) - wordLength; last >= 0 {
		from := min(at, last)
		return wholeWord(text[from:]) >> (8 * (at - from))
	}
	for i := len(text) - 1; i >= at; i-- {
		word = word<<8 | uint64(text[i])
	}
	return word
}

// wholeWord compiles to one load.
func wholeWord(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

// commonBytes is a rough order of the bytes of build logs, the most common first. It affects only speed.
// The last three are those of the lines that progress bars are drawn with.
const commonBytes = " etaoirnsl.dc/-m01p2u3g:456789hfb_vkw=,\"()xy[]\xe2\x94\x81"

// rarestKey returns the place of the key in a text that the fewest lines should have.
func rarestKey(text string) (place int) {
	best := -1
	for at := 0; at+keyLength <= len(text); at++ {
		rarity := 0
		for _, b := range []byte(text[at : at+keyLength]) {
			rank := strings.IndexByte(commonBytes, b)
			if rank < 0 {
				rank = len(commonBytes)
			}
			rarity += rank
		}
		if rarity > best {
			place, best = at, rarity
		}
	}
	return place
}
