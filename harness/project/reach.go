package project

import (
	"regexp"
	"slices"
	"strings"
)

// test: $(addprefix test-,$(PARTS))    %.out: gen-%
var computedPrerequisite = regexp.MustCompile(`(?m)^[^\s:=][^:=\n]*::?(?:[^:=\n][^=\n]*)?[$%]`)

// recipe is a rule with its indented lines.
type recipe struct {
	names []string
	text  string
}

// reachable returns the text without the recipes that target cannot lead to, so that
// what they do, such as the ignored errors of a clean, is not held against it.
// A recipe counts as reached if its name occurs anywhere in the rest.
func (t *recipeTool) reachable(text, target string) string {
	kept, unreached := t.split(text)
	for mentions := target + "\n" + kept; ; {
		at := slices.IndexFunc(unreached, func(r recipe) bool {
			return slices.ContainsFunc(r.names, func(name string) bool { return strings.Contains(mentions, name) })
		})
		if at < 0 {
			break
		}
		kept, mentions = kept+unreached[at].text, mentions+unreached[at].text
		unreached = slices.Delete(unreached, at, at+1)
	}
	if computedPrerequisite.MatchString(kept) {
		return text
	}
	return kept
}

// split parts the recipes that have plain names from all else.
func (t *recipeTool) split(text string) (rest string, recipes []recipe) {
	var others strings.Builder
	inRecipe := false
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", " ") + "\n") {
		names := t.targets(line)
		switch {
		case inRecipe && strings.ContainsAny(line[:1], t.indents+"\n"):
			recipes[len(recipes)-1].text += line
		case slices.Equal(names, []string{".PHONY"}):
			inRecipe = false
		case len(names) > 0 && !slices.ContainsFunc(names, isSpecial):
			recipes, inRecipe = append(recipes, recipe{names, line}), true
		default:
			others.WriteString(line)
			inRecipe = false
		}
	}
	return others.String(), recipes
}

func isSpecial(name string) bool { return name[0] == '.' || strings.ContainsAny(name, "$%*") }
