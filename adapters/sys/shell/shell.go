// Package shell converts between the words of a command and a line for a POSIX shell.
//
// Quote and Join make lines for people to copy. Read goes the other way: a line that is one simple command is
// expanded here, so that its runner can be recognised, and any other is handed to sh as it is.
package shell

import (
	"os"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

var (
	plainWord  = regexp.MustCompile(`^[\w@%+=:,./-]+$`)
	assignment = regexp.MustCompile(`^[A-Za-z_]\w*=`)
)

// Quote returns word as any POSIX shell reads it back. Single quotes hold
// every byte, line feeds included, which syntax.Quote refuses for POSIX.
func Quote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// QuoteAroundVariables is Quote for a word whose $NAME the shell is to expand.
func QuoteAroundVariables(word string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "`", "\\`", "$(", `\$(`).Replace(word) + `"`
}

// Join returns a command line that can be copied.
func Join(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Quote(word)
		if i == 0 && quoted[i] == word && IsAssignment(word) {
			quoted[i] = "'" + word + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// IsAssignment reports whether word sets a variable, as in NAME=value.
func IsAssignment(word string) bool { return assignment.MatchString(word) }

// Command returns the words that run a line through the shell.
func Command(line string) []string { return []string{"sh", "-c", line} }

// Line is a command line, and the words that run it.
type Line struct {
	Text    string
	Words   []string
	Sources map[string]string // for each word that holds the value of a variable, how it was written
}

// Read gives a line that is one simple command its own words, with variables and globs
// expanded as in dir, and its assignments behind env. Anything more is left to a shell.
func Read(text, dir string, environ []string) Line {
	whole, line := Line{Text: text, Words: Command(text)}, Line{Text: text, Sources: map[string]string{}}
	call := simpleCall(text)
	if call == nil || usesVariable(call, shellsOwn) {
		return whole
	}
	add := func(source syntax.Node, words ...string) {
		line.Words = append(line.Words, words...)
		if !usesVariable(source, anyVariable) {
			return
		}
		for _, word := range words {
			if word != "" {
				line.Sources[word] = text[source.Pos().Offset():source.End().Offset()]
			}
		}
	}
	config := &expand.Config{Env: expand.ListEnviron(append(slices.Clip(environ), "PWD="+dir)...), ReadDir2: os.ReadDir}
	if len(call.Assigns) > 0 {
		line.Words = []string{"env"}
	}
	for _, assign := range call.Assigns {
		value, err := expand.Literal(config, assign.Value)
		if err != nil {
			return whole
		}
		add(assign, assign.Name.Value+"="+value)
	}
	settings := len(line.Words)
	for _, argument := range call.Args {
		fields, err := expand.Fields(config, argument)
		if err != nil {
			return whole
		}
		add(argument, fields...)
	}
	// A word such as exit or cd is the shell's own.
	if len(line.Words) == settings || slices.Contains(builtins, line.Words[settings]) {
		return whole
	}
	return line
}

var (
	// Only a running shell has a value for these. Left empty, tmp/$$ would be tmp/.
	shellsOwn   = regexp.MustCompile(`^([$?#0-]|PPID|E?UID|RANDOM|SECONDS|HOSTNAME|HOSTTYPE|OSTYPE|BASH\w*)$`)
	anyVariable = regexp.MustCompile(``)
	builtins    = strings.Fields(". : cd command eval exec exit export set source type ulimit umask unset")
)

func usesVariable(in syntax.Node, named *regexp.Regexp) (uses bool) {
	syntax.Walk(in, func(node syntax.Node) bool {
		if use, is := node.(*syntax.ParamExp); is && use.Param != nil && named.MatchString(use.Param.Value) {
			uses = true
		}
		return !uses
	})
	return uses
}

func simpleCall(line string) *syntax.CallExpr {
	file, err := syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).Parse(strings.NewReader(line), "")
	if err != nil || len(file.Stmts) != 1 {
		return nil
	}
	statement := file.Stmts[0]
	if statement.Negated || statement.Background || len(statement.Redirs) > 0 {
		return nil
	}
	call, _ := statement.Cmd.(*syntax.CallExpr)
	return call
}
