// Package secret keeps the values of variables that look secret out of what
// runparity prints and stores.
//
// A value is replaced by one word, masked_NAME. A word needs no quoting in JSON,
// XML, YAML, TAP, a URL or a test's name, and tells one variable from another, so
// masked output reads as the same results. find.go decides what is a secret,
// and match.go knows how one is spelled in output.
package secret

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"runparity/adapters/capture"
	"runparity/adapters/result"
)

// Masker is safe for concurrent use. A nil one masks nothing.
type Masker struct {
	index atomic.Pointer[index] // nil while there is no secret

	mu        sync.Mutex
	masks     map[string]string // by secret
	variables map[string]string // names, by whole value
}

// New returns a masker for the secrets among NAME=VALUE pairs.
func New(environ []string) *Masker {
	m := &Masker{masks: map[string]string{}, variables: map[string]string{}}
	m.Add(environ)
	return m
}

// Add masks the secrets of a further environment too, also in writers and readers that are in use.
func (m *Masker) Add(environ []string) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	known := len(m.masks)
	// Sorted, so that a value under two names gets the same mask in every run.
	for _, pair := range slices.Sorted(slices.Values(environ)) {
		name, value, _ := strings.Cut(pair, "=")
		found := find(name, value)
		for _, one := range found {
			m.masks[one.text] = cmp.Or(m.masks[one.text], one.mask)
		}
		if len(found) > 0 && !isPlain(value) && name == identifier(name) {
			m.variables[value] = cmp.Or(m.variables[value], name)
		}
	}
	if len(m.masks) > known {
		m.index.Store(newIndex(m.masks))
	}
}

// Empty reports whether there is nothing to mask so far.
func (m *Masker) Empty() bool { return m.current() == nil }

func (m *Masker) current() *index {
	if m == nil {
		return nil
	}
	return m.index.Load()
}

// Mask returns text without its secrets.
func (m *Masker) Mask(text string) string {
	if m.Empty() || !m.current().mayBeIn(text) {
		return text
	}
	masked, _ := m.current().mask(nil, []byte(text), true)
	return string(masked)
}

// Variables is Mask for a word of a command: the whole value of a variable becomes
// $NAME, so that a shell with the same environment can run the command again.
func (m *Masker) Variables(text string) string {
	if m.Empty() {
		return text
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }
	for _, value := range slices.SortedFunc(maps.Keys(m.variables), longestFirst) {
		pieces := strings.Split(text, value)
		for i, after := range pieces[1:] {
			reference := "$" + m.variables[value]
			if after != "" && isWordByte(after[0]) {
				reference = "${" + m.variables[value] + "}"
			}
			pieces[i+1] = reference + after
		}
		text = strings.Join(pieces, "")
	}
	return m.Mask(text)
}

// Command returns a copy of a command, with Variables applied to each word.
func (m *Masker) Command(command []string) []string {
	masked := slices.Clone(command)
	for i, word := range masked {
		masked[i] = m.Variables(word)
	}
	return masked
}

// Env returns a copy of the variables, with their values masked.
func (m *Masker) Env(env map[string]string) map[string]string {
	masked := maps.Clone(env)
	for name, value := range masked {
		masked[name] = m.Mask(value)
	}
	return masked
}

// Capture returns a capture with no secret in its name, command or bytes.
func (m *Masker) Capture(process capture.Capture) capture.Capture {
	process.Name, process.Command = m.Mask(process.Name), m.Command(process.Command)
	process.Console, process.Side = m.Blob(process.Console), m.Blob(process.Side)
	return process
}

// Report masks all text of a report in place, and returns it. No report stays none.
func (m *Masker) Report(report *result.Report) *result.Report {
	if report != nil && !m.Empty() {
		report.ChangeText(m.Mask)
	}
	return report
}
