// Package shell converts between the words of a command and a line for a POSIX shell.
package shell

import (
	"os"
	"regexp"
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

// Join returns a command line that can be copied.
func Join(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = Quote(word); i == 0 && quoted[i] == word && IsAssignment(word) {
			quoted[i] = "'" + word + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// IsAssignment reports whether word sets a variable, as in NAME=value.
func IsAssignment(word string) bool { return assignment.MatchString(word) }

// Command returns the words that run a line through the shell.
func Command(line string) []string { return []string{"sh", "-c", line} }

// Words returns the words of a line that is one simple command, with its
// variables and globs expanded as in dir, and its assignments behind env.
// Anything more needs a shell, and comes back as Command(line) and false.
func Words(line, dir string, environ []string) ([]string, bool) {
	call := simpleCall(line)
	if call == nil || asksTheShell(call) {
		return Command(line), false
	}
	config := &expand.Config{Env: expand.ListEnviron(append(environ[:len(environ):len(environ)], "PWD="+dir)...), ReadDir2: os.ReadDir}
	var words []string
	for _, assign := range call.Assigns {
		value, err := expand.Literal(config, assign.Value)
		if err != nil {
			return Command(line), false
		}
		words = append(words, assign.Name.Value+"="+value)
	}
	if words != nil {
		words = append([]string{"env"}, words...)
	}
	fields, err := expand.Fields(config, call.Args...)
	if err != nil || len(fields) == 0 {
		return Command(line), false
	}
	return append(words, fields...), true
}

// Only a running shell has a value for these. Left empty, tmp/$$ would be tmp/.
var shellsOwn = regexp.MustCompile(`^([$?#0-]|PPID|E?UID|RANDOM|SECONDS|HOSTNAME|HOSTTYPE|OSTYPE|BASH\w*)$`)

func asksTheShell(call *syntax.CallExpr) (asks bool) {
	syntax.Walk(call, func(node syntax.Node) bool {
		if use, is := node.(*syntax.ParamExp); is && use.Param != nil && shellsOwn.MatchString(use.Param.Value) {
			asks = true
		}
		return !asks
	})
	return asks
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
