package cue

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestWhatACueFinds(t *testing.T) {
	for _, c := range []struct {
		cue          string
		found, other []string
	}{
		{"FAILED", []string{"FAILED", "FAIFAILED!"}, []string{"", "failed", "FAILE D"}},
		{Start + "ok ", []string{"ok 1", "\t  ok 1", "ok "}, []string{"not ok 1", "okay"}},
		{".bats" + End, []string{"a.bats", "a.bats  "}, []string{"a.bats b"}},
		{Start + "OK" + End, []string{"OK", " OK "}, []string{"not OK"}},
		{"  ✔ ", []string{"      ✔ adds", "print  ✔ adds"}, []string{"  ✖ adds"}},
		{Digit + " passing", []string{"  17 passing"}, []string{"all passing"}},
		{`{"`, []string{`{"`, `a long line that ends in {"`, `{"a":1}`}, []string{`{ "`, `"{`}},
		{"", []string{"", "anything"}, nil},
	} {
		index := NewIndex([]string{"unrelated"}, []string{c.cue})
		for want, lines := range map[Set][]string{0b10: c.found, 0: c.other} {
			for _, line := range lines {
				if got := index.Find(line); got != want {
					t.Errorf("%q in %q: got %b, want %b", c.cue, line, got, want)
				}
			}
		}
	}
}

func TestNoCueIsMissed(t *testing.T) {
	text := rapid.StringOfN(rapid.RuneFrom([]rune("ab 12\t✔")), 0, 8, -1)
	rapid.Check(t, func(t *rapid.T) {
		line := strings.Join(rapid.SliceOfN(text, 0, 8).Draw(t, "line"), "")
		var lists [][]string
		var want Set
		for i, cue := range rapid.SliceOfN(text, 1, MaxLists/3).Draw(t, "cues") {
			lists = append(lists, []string{cue}, []string{Start + cue}, []string{cue + End})
			for j, holds := range []func(string, string) bool{strings.Contains, strings.HasPrefix, strings.HasSuffix} {
				if holds(line, cue) {
					want |= 1 << (3*i + j)
				}
			}
		}
		if got := NewIndex(lists...).Find(line); got&want != want {
			t.Fatalf("got %b, want at least %b", got, want)
		}
	})
}

func TestACueIsFoundAtEveryPlace(t *testing.T) {
	const text = "FAILED (1 of 12)"
	for length := 1; length <= len(text); length++ {
		index := NewIndex([]string{text[:length]})
		for before := range 3 * windowLength {
			for after := range 2 * windowLength {
				line := strings.Repeat(".", before) + text[:length] + strings.Repeat(".", after)
				if index.Find(line) != 1 {
					t.Fatalf("%q is missed in %q", text[:length], line)
				}
			}
		}
	}
}

func TestMoreCuesThanBuckets(t *testing.T) {
	var cues []string
	for b := range 1024 {
		cues = append(cues, string([]byte{'<', byte(b), 'a' + byte(b>>8)}))
	}
	index := NewIndex(cues)
	for _, cue := range cues {
		if index.Find("x"+cue) != 1 || index.Find("x"+cue[:2]) != 0 {
			t.Errorf("%q is missed, or found by its beginning", cue)
		}
	}
}
