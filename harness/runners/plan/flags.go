package plan

import (
	"regexp"
	"slices"
	"strings"
)

// Flags lists some flags of a runner.
type Flags []string

// Table reads flags that are separated by white space.
func Table(flags string) Flags { return strings.Fields(flags) }

// Argument is a flag with its value, or an operand.
type Argument struct {
	Flag  string // without its value; empty for an operand
	Value string
	Words []string // as typed
}

// Arguments is a command's arguments, in order.
type Arguments []Argument

// Parse reads args, given the flags that take their value as the next word: with those,
// the files of a command can be told from the values of its flags. All words after "--" are operands.
func (f Flags) Parse(args []string) Arguments {
	return f.ParseBy(args, func(flag, _ string) bool { return slices.Contains(f, flag) })
}

// ParseBy is Parse for a runner with further rules on whether a flag takes the next word.
func (f Flags) ParseBy(args []string, takes func(flag, next string) bool) Arguments {
	var parsed Arguments
	operandsOnly := false
	for i := 0; i < len(args); i++ {
		word := args[i]
		flag, value, joined := strings.Cut(word, "=")
		switch {
		case operandsOnly || !strings.HasPrefix(word, "-") || word == "-":
			parsed = append(parsed, Argument{Value: word, Words: []string{word}})
		case !joined && i+1 < len(args) && takes(flag, args[i+1]):
			i++
			parsed = append(parsed, Argument{flag, args[i], []string{word, args[i]}})
		case len(word) > 2 && !slices.Contains(f, flag) && slices.Contains(f, word[:2]):
			parsed = append(parsed, Argument{word[:2], word[2:], []string{word}})
		default:
			operandsOnly = word == "--"
			parsed = append(parsed, Argument{flag, value, []string{word}})
		}
	}
	return parsed
}

// Has reports whether any of the flags is given.
func (a Arguments) Has(flags ...string) bool { return len(a.Only(flags...)) > 0 }

// Values returns the value of each use of the flags.
func (a Arguments) Values(flags ...string) []string {
	var values []string
	for _, argument := range a.Only(flags...) {
		values = append(values, argument.Value)
	}
	return values
}

// Operands returns the words that are neither flags nor their values.
func (a Arguments) Operands() []string { return a.Values("") }

// Without returns the arguments less the flags and their values.
func (a Arguments) Without(flags ...string) Arguments {
	return slices.DeleteFunc(slices.Clone(a), func(one Argument) bool { return slices.Contains(flags, one.Flag) })
}

// Only returns just the flags, with their values.
func (a Arguments) Only(flags ...string) Arguments {
	return slices.DeleteFunc(slices.Clone(a), func(one Argument) bool { return !slices.Contains(flags, one.Flag) })
}

// HasMatch reports whether any flag matches, for a runner that lets short flags be bundled.
func (a Arguments) HasMatch(flag *regexp.Regexp) bool {
	return slices.ContainsFunc(a, func(one Argument) bool { return flag.MatchString(one.Flag) })
}

// WithoutOperands returns only the flags.
func (a Arguments) WithoutOperands() Arguments { return a.Without("", "--") }

// Words returns the arguments as typed.
func (a Arguments) Words() []string {
	var words []string
	for _, argument := range a {
		words = append(words, argument.Words...)
	}
	return words
}

// AddFlags puts flags after the others, but before a "--".
func AddFlags(args []string, flags ...string) []string {
	at := slices.Index(args, "--")
	if at < 0 {
		at = len(args)
	}
	return slices.Concat(args[:at], flags, args[at:])
}
