package cue

import "strings"

// A key is three bytes. Those of a window are the eight that start at its odd places.
const (
	keyLength    = 3
	keysInWindow = 8
	windowLength = 2*keysInWindow + keyLength - 1
	slotBits     = 16
)

// slotOf hashes the key that follows the first byte of a text. Four bytes compile to one load, and three do not.
func slotOf(s string) uint32 {
	four := uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24
	return four >> 8 * 0x9e3779b1 >> (32 - slotBits)
}

// A word is eight bytes of text in one number, the first byte lowest.
const wordLength = 8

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
const commonBytes = " etaoirnsglcd./-m01p2u3w:D456789hIfNb_vEkFO=,\"()xy[]\xe2\x94\x81"

// rarest returns the place of the stretch of a text that the fewest lines should have.
func rarest(text string, length int) (place int) {
	best := -1
	for at := 0; at+length <= len(text); at++ {
		rarity := 0
		for _, b := range []byte(text[at : at+length]) {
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
