package match

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"runparity/adapters/result"
	"runparity/parity/words"
)

// Spelling is a way to write a test's id from its file, suites and name, such as "FILE > SUITES > NAME".
// It is taken from an example. Any other text of the example stays as it is, but a number stands for any number.
type Spelling struct {
	pieces  []piece
	numbers *regexp.Regexp // finds them in an id; nil if it has none
}

// piece is a part of a test, or other text.
type piece struct {
	part part
	text string // that other text, what joins suites, or the folder that a path leaves out
}

type part uint8

const (
	otherText part = iota
	anyNumber
	testName
	suitesAndName
	allSuites
	innermostSuite
	outermostSuite
	lastWordOfSuite // the class without its package
	filePath
	fileName
	fileStem
	module // tests.test_cart
)

func (p piece) of(test *result.Test) string {
	last := test.Suite[max(0, len(test.Suite)-1):]
	switch p.part {
	case anyNumber:
		return numberMark
	case testName:
		return test.Name
	case suitesAndName:
		return test.Joined(p.text)
	case allSuites:
		return strings.Join(test.Suite, p.text)
	case innermostSuite:
		return strings.Join(last, "")
	case outermostSuite:
		return strings.Join(test.Suite[:len(last)], "")
	case lastWordOfSuite:
		suite := strings.Join(last, "")
		return suite[strings.LastIndexAny(suite, `./\:`)+1:]
	case filePath:
		return strings.TrimPrefix(test.File, p.text)
	case fileName:
		return baseName(test)
	case fileStem:
		return strings.TrimSuffix(baseName(test), path.Ext(test.File))
	case module:
		return strings.ReplaceAll(strings.TrimSuffix(test.File, path.Ext(test.File)), "/", ".")
	default:
		return p.text
	}
}

const (
	numberMark = "#"
	number     = `[0-9a-f]{12,}|\d+` // or the hash of a build
)

var (
	opensWithNumber = regexp.MustCompile(`^(?:` + number + `)`)
	// One parser keeps a line break in a name, another escapes it, and a third joins the lines.
	lineBreak = regexp.MustCompile(` *(?:\r?\n|(?:\\r)?\\n) *`)
	// What differs from run to run is a fault in an id, and no way to spell it.
	unsteady = regexp.MustCompile(numberMark + ` ?(?:[mµn]?s|secs?|%)(?:\PL|$)|[\x1b\r]`)
)

// Of returns a test's id, with a mark for each number.
func (s Spelling) Of(test *result.Test) string {
	var id strings.Builder
	for _, p := range s.pieces {
		id.WriteString(p.of(test))
	}
	return onOneLine(id.String())
}

func onOneLine(id string) string {
	if !strings.ContainsAny(id, "\n\\") {
		return id
	}
	return lineBreak.ReplaceAllLiteralString(id, " ")
}

// marked is the id of a parser's entry, as Of would give it.
func (s Spelling) marked(entry *result.Test) string {
	id := entry.Key()
	if s.numbers != nil {
		for at := s.numbers.FindStringSubmatchIndex(id); len(at) > 2; at = at[:len(at)-2] {
			id = id[:at[len(at)-2]] + numberMark + id[at[len(at)-1]:]
		}
	}
	return onOneLine(id)
}

// Fits reports whether a parser's entry is the test, so spelled.
func (s Spelling) Fits(entry, test *result.Test) bool { return s.marked(entry) == s.Of(test) }

// Equal reports whether two spellings are one.
func (s Spelling) Equal(other Spelling) bool { return slices.Equal(s.pieces, other.pieces) }

// HasName reports whether the spelling holds the test's own name.
func (s Spelling) HasName() bool {
	return slices.ContainsFunc(s.pieces, func(p piece) bool { return p.part == testName || p.part == suitesAndName })
}

// HasPart reports whether the spelling holds anything of a test.
func (s Spelling) HasPart() bool {
	return slices.ContainsFunc(s.pieces, func(p piece) bool { return p.part >= testName })
}

// HasWords reports whether the spelling has words of its own.
func (s Spelling) HasWords() bool { return strings.ContainsFunc(s.ownText(), unicode.IsLetter) }

func (s Spelling) ownText() string { return s.Of(&result.Test{}) }

// isUsual reports whether the spelling only joins a test's parts, so that one example is proof enough.
func (s Spelling) isUsual() bool {
	first, last := s.pieces[0], s.pieces[len(s.pieces)-1]
	ends := last.part >= testName || last.text == ")" && len(s.pieces) > 3
	return first.part >= testName && ends && s.numbers == nil && !s.HasWords()
}

func (s Spelling) key() string { return fmt.Sprint(s.pieces) }

// SpellingsOf returns the ways in which a parser's entry may have been spelled from a test. There are several,
// since one suite does not show whether a parser gives all suites, or only the innermost or the outermost.
func SpellingsOf(entry, test *result.Test) (spellings []Spelling) {
	id := entry.Key()
	joint := jointIn(id, test)
	files := []piece{{filePath, folderLeftOut(id, test.File)}, {fileName, ""}, {module, ""}, {fileStem, ""}}
	for _, suites := range [][]piece{
		{{suitesAndName, joint}, {allSuites, joint}, {innermostSuite, ""}, {outermostSuite, ""}, {lastWordOfSuite, ""}},
		{{innermostSuite, ""}, {lastWordOfSuite, ""}},
		{{outermostSuite, ""}, {lastWordOfSuite, ""}},
	} {
		found := spell(id, test, slices.Concat([]piece{{testName, ""}}, suites, files))
		if !slices.ContainsFunc(spellings, found.Equal) {
			spellings = append(spellings, found)
		}
	}
	return spellings
}

// jointIn returns the signs that follow a test's first suite in an id, before the next suite or the name.
func jointIn(id string, test *result.Test) string {
	if len(test.Suite) > 0 {
		next := append(slices.Clone(test.Suite[1:]), test.Name)[0]
		for rest := strings.Split(id, test.Suite[0])[1:]; len(rest) > 0 && test.Suite[0] != ""; rest = rest[1:] {
			joint, _, found := strings.Cut(strings.Join(rest, test.Suite[0]), next)
			if found && !strings.ContainsFunc(joint, words.Within) {
				return joint
			}
		}
	}
	return "."
}

// folderLeftOut returns what an id lacks of a path, as where it starts at the project's root.
func folderLeftOut(id, file string) string {
	for rest := file; strings.Contains(rest, "/") && !strings.Contains(id, rest); {
		_, rest, _ = strings.Cut(rest, "/")
		if strings.Contains(id, rest) {
			return strings.TrimSuffix(file, rest)
		}
	}
	return ""
}

// spell takes at each place of an id the longest part that stands there as whole words.
func spell(id string, test *result.Test, parts []piece) (s Spelling) {
	texts := make([]string, len(parts))
	for i, p := range parts {
		texts[i] = p.of(test)
	}
	pattern, hasNumber := "", false
	for at := 0; at < len(id); {
		next, length := piece{anyNumber, ""}, 0
		for i, text := range texts {
			if len(text) > length && words.StandsAt(id, at, text) {
				next, length = parts[i], len(text)
			}
		}
		digits := opensWithNumber.FindString(id[at:])
		switch {
		case length > 0:
			pattern += `.*?`
		case digits != "":
			pattern, length, hasNumber = pattern+"("+number+")", len(digits), true
		default:
			_, length = utf8.DecodeRuneInString(id[at:])
			next = piece{otherText, id[at : at+length]}
			pattern += regexp.QuoteMeta(strings.ToValidUTF8(next.text, "\ufffd"))
		}
		if last := len(s.pieces) - 1; last >= 0 && next.part == otherText && s.pieces[last].part == otherText {
			s.pieces[last].text += next.text
		} else {
			s.pieces = append(s.pieces, next)
		}
		at += length
	}
	if hasNumber {
		s.numbers = regexp.MustCompile(`(?s)^` + pattern + `$`)
	}
	return s
}
