package jsrunner

import (
	"regexp"
	"slices"
	"strings"

	"runparity/harness/runners/plan"
)

// Syntax is how a runner reads its arguments. It takes --max-workers for --maxWorkers, and all are spelled
// the second way here. A flag that no list names takes the next word, as it does in these runners' own parsers.
type Syntax struct {
	Switches    []string   // take no value but true or false
	Counts      []string   // take the next word if it is a number
	Valued      plan.Flags // take the next word even if it is a subcommand, or are short and joined to it
	Lists       []string   // take every word up to the next flag
	Subcommands []string
}

var kebab = regexp.MustCompile(`\b-[a-z]`)

func camel(flag string) string {
	return kebab.ReplaceAllStringFunc(flag, func(joint string) string { return strings.ToUpper(joint[1:]) })
}

// Parse reads args.
func (s Syntax) Parse(args []string) plan.Arguments {
	isValued := func(flag, _ string) bool { return slices.Contains(s.Valued, camel(flag)) }
	var parsed plan.Arguments
	for _, argument := range s.Valued.ParseBy(args, isValued) {
		argument.Flag = camel(argument.Flag)
		if last := len(parsed) - 1; last >= 0 && argument.Flag == "" && s.takes(parsed[last], argument.Value) {
			parsed[last].Value, parsed[last].Words = argument.Value, slices.Concat(parsed[last].Words, argument.Words)
		} else {
			parsed = append(parsed, argument)
		}
	}
	return parsed
}

func (s Syntax) takes(before plan.Argument, word string) bool {
	flag := before.Flag
	// Of several letters, as in -iu, the last decides.
	if len(flag) > 2 && flag[1] != '-' {
		flag = "-" + flag[len(flag)-1:]
	}
	hasValue := before.Value != "" || len(before.Words) > 1 || strings.Contains(before.Words[0], "=")
	isFlag := flag != "" && flag != "--"
	switch {
	case slices.Contains(s.Lists, flag):
		return true
	case !isFlag || hasValue || strings.HasPrefix(before.Words[0], "--no-"):
		return false
	case slices.Contains(s.Switches, flag):
		return word == "true" || word == "false"
	case slices.Contains(s.Counts, flag):
		return strings.Trim(word, "0123456789") == ""
	default:
		return !slices.Contains(s.Subcommands, word)
	}
}

// IsOn reports whether any of the switches is given, and not as false.
func IsOn(arguments plan.Arguments, switches ...string) bool {
	return slices.ContainsFunc(arguments.Values(switches...), func(value string) bool { return value != "false" })
}
