package project

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"runparity/adapters/shell"
	"runparity/harness/proc"
	"runparity/harness/runners"
)

// Scripts that call scripts are followed so far; one may call itself.
const maxNesting = 8

// Step is one command of a target.
type Step struct {
	Dir   string
	Env   []string // what make, just or the package manager would have set
	line  string
	shell []string // what runs the line, if that is not sh -c
}

// Command returns the step's words. Ask when the step is due: an earlier one may create the files that a pattern matches.
func (s Step) Command() []string {
	argv, simple := s.words()
	switch {
	case simple && s.isProgram(argv):
		return argv
	case s.shell != nil:
		return append(slices.Clone(s.shell), s.line)
	default:
		return shell.Command(s.line)
	}
}

func (s Step) words() ([]string, bool) { return shell.Words(s.line, s.Dir, proc.Environ(s.Env)) }

func (s Step) isProgram(argv []string) bool {
	_, err := proc.LookPath(argv[0], s.Dir, proc.Environ(s.Env))
	return err == nil && argv[0] != "echo" // the shell's own reads backslashes differently
}

func (s Step) startsRunner() bool {
	argv, simple := s.words()
	runner, _ := runners.Recognise(argv, s.Dir, s.Env, nil)
	return simple && runner.Name != ""
}

func (s Step) running(line string) Step {
	s.line = line
	return s
}

// inside returns the commands that a step runs in turn, each only if the one
// before succeeds, or nil if the step is more than that. A dry run shows what
// would happen now, so only a step that comes first is asked for one.
func (s Step) inside(ctx context.Context, first bool) []Step {
	argv, simple := s.words()
	switch {
	case s.startsRunner():
		return nil
	case !simple:
		return s.chain()
	case first && len(argv) == 2 && argv[0] == makefile.program:
		return makefile.open(ctx, s, argv[1])
	case first && len(argv) == 2 && argv[0] == justfile.program:
		return justfile.open(ctx, s, argv[1])
	default:
		return s.script(argv)
	}
}

// opened takes a step apart as far as that uncovers known runners, which can then be given their side channels.
func (s Step) opened(ctx context.Context, first bool, depth int) []Step {
	var steps []Step
	if depth < maxNesting {
		for i, part := range s.inside(ctx, first) {
			steps = append(steps, part.opened(ctx, first && i == 0, depth+1)...)
		}
	}
	if !slices.ContainsFunc(steps, Step.startsRunner) {
		return []Step{s}
	}
	return steps
}

// These change the shell itself, so what follows them cannot run in another.
var shellState = strings.Fields(". alias command declare eval exec exit export hash local popd pushd read readonly return set shift shopt source trap typeset ulimit umask unset wait")

// chain takes apart "cd api && make gen && pytest".
func (s Step) chain() []Step {
	statements := s.statements()
	if len(statements) != 1 || statements[0].Background || strings.Contains(s.line, "$?") {
		return nil
	}
	if group, is := statements[0].Cmd.(*syntax.Subshell); is && len(group.Stmts) == 1 && isBare(statements[0]) {
		return []Step{s.running(s.source(group.Stmts[0]))}
	}
	links := linksOf(statements[0])
	if len(links) < 2 {
		return nil
	}
	var steps []Step
	for _, link := range links {
		step := s.running(s.source(link))
		call, isCall := link.Cmd.(*syntax.CallExpr)
		_, isGroup := link.Cmd.(*syntax.Subshell)
		switch {
		case isGroup:
		case !isCall || len(call.Args) == 0 || call.Args[0].Lit() == "" || slices.Contains(shellState, call.Args[0].Lit()):
			return nil
		case call.Args[0].Lit() == "cd":
			argv, simple := step.words()
			if !simple || len(argv) != 2 || argv[0] != "cd" || strings.HasPrefix(argv[1], "-") {
				return nil
			}
			if filepath.IsAbs(argv[1]) {
				s.Dir = argv[1]
			} else {
				s.Dir = filepath.Join(s.Dir, argv[1])
			}
			if info, err := os.Stat(s.Dir); err != nil || !info.IsDir() {
				return nil
			}
			continue
		}
		steps = append(steps, step)
	}
	return steps
}

func (s Step) statements() []*syntax.Stmt {
	file, err := syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).Parse(strings.NewReader(s.line), "")
	if err != nil || strings.Contains(s.line, "<<") {
		return nil
	}
	return file.Stmts
}

// source is a statement's text, without the ; or & that ends it.
func (s Step) source(statement *syntax.Stmt) string {
	end := statement.End()
	if statement.Semicolon.IsValid() {
		end = statement.Semicolon
	}
	return strings.TrimSpace(s.line[statement.Pos().Offset():end.Offset()])
}

func isBare(statement *syntax.Stmt) bool { return !statement.Negated && len(statement.Redirs) == 0 }

func linksOf(statement *syntax.Stmt) []*syntax.Stmt {
	if pair, is := statement.Cmd.(*syntax.BinaryCmd); is && pair.Op == syntax.AndStmt && isBare(statement) {
		return append(linksOf(pair.X), linksOf(pair.Y)...)
	}
	return []*syntax.Stmt{statement}
}
