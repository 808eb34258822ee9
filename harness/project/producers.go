package project

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"runparity/adapters/shell"
	"runparity/harness/runners/plan"
)

// Producer is a source of test events. Its steps run in turn until one fails.
type Producer struct {
	Name  string // empty for the only one
	Steps []Step
}

// Work is how a target's tests are run.
type Work struct {
	Producers []Producer // one that fails stops no other
	Together  bool       // they run at once
}

// Work takes a target apart. Whatever cannot be shown to mean the same in parts stays whole.
func (p *Project) Work(ctx context.Context, target *Target) Work {
	whole := Step{Dir: p.Dir, line: target.line}
	for step, depth := whole, 0; depth < maxNesting; depth++ {
		if work := step.fannedOut(); len(work.Producers) > 1 && work.open(ctx) {
			return work
		}
		parts := step.inside(ctx, true)
		if len(parts) != 1 {
			break
		}
		step = parts[0]
	}
	return Work{Producers: []Producer{{Steps: whole.opened(ctx, true, 0)}}}
}

// open reports whether each producer starts a known runner. One that does not may be a server for the others.
func (w Work) open(ctx context.Context) bool {
	taken := map[string]int{}
	for i := range w.Producers {
		producer := &w.Producers[i]
		producer.Steps = producer.Steps[0].opened(ctx, false, 0)
		at := slices.IndexFunc(producer.Steps, Step.startsRunner)
		if at < 0 {
			return false
		}
		if producer.Name == "" {
			producer.Name = producer.Steps[at].title()
		}
		if taken[producer.Name]++; taken[producer.Name] > 1 {
			producer.Name += fmt.Sprintf(" (%d)", taken[producer.Name])
		}
	}
	return true
}

func (s Step) title() string {
	argv, _ := s.words()
	name, _ := scriptCall(argv)
	if name == "" || name == "test" {
		return filepath.Base(s.Dir) + ": " + s.line
	}
	return name
}

// fannedOut returns the commands of a step that starts several, each of which runs whatever becomes of the others.
func (s Step) fannedOut() Work {
	argv, simple := s.words()
	work := Work{Together: true}
	var commands []string
	switch {
	case !simple:
		commands, work.Together = s.listed()
	case argv[0] == "concurrently":
		commands = concurrentCommands(argv[1:])
	case argv[0] == "run-p":
		commands = s.scriptsMatching(argv[1:])
	case argv[0] == "npm-run-all" && len(argv) > 1 && (argv[1] == "-p" || argv[1] == "--parallel"):
		commands = s.scriptsMatching(argv[2:])
	default:
		return Work{Producers: s.workspaces(argv)}
	}
	for _, command := range commands {
		work.Producers = append(work.Producers, Producer{Steps: []Step{s.running(command)}})
	}
	return work
}

var changesFolder = regexp.MustCompile(`(^|[^(\w-])cd\s`)

// listed takes apart "a; b" and "a & b & wait".
func (s Step) listed() (commands []string, together bool) {
	statements := s.statements()
	if last := len(statements) - 1; last >= 0 && s.source(statements[last]) == "wait" {
		statements, together = statements[:last], true
	}
	for _, statement := range statements {
		// In the foreground, a cd holds for the commands after it.
		if statement.Background != together || !together && changesFolder.MatchString(s.source(statement)) {
			return nil, false
		}
		commands = append(commands, s.source(statement))
	}
	return commands, together
}

// These flags of concurrently change only how its output looks.
var cosmeticFlags = plan.Flags{"-n", "--names", "-c", "--prefix-colors", "-p", "--prefix"}

func concurrentCommands(args []string) (commands []string) {
	for _, argument := range cosmeticFlags.Parse(args).Without(append(cosmeticFlags, "-r", "--raw", "-g", "--group")...) {
		manager, script, short := strings.Cut(argument.Value, ":")
		switch {
		case argument.Flag != "":
			return nil
		case short && slices.Contains([]string{"npm", "pnpm", "yarn"}, manager):
			if strings.Contains(script, "*") {
				return nil
			}
			commands = append(commands, manager+" run "+script)
		default:
			commands = append(commands, argument.Value)
		}
	}
	return commands
}

// scriptsMatching reads the patterns of npm-run-all, in which a colon is to * what a slash is in a path.
func (s Step) scriptsMatching(patterns []string) (commands []string) {
	pkg, err := plan.ReadPackage(s.Dir)
	if err != nil {
		return nil
	}
	slashed := strings.NewReplacer(":", "/", "/", ":").Replace
	for _, pattern := range patterns {
		matched := false
		for _, name := range slices.Sorted(maps.Keys(pkg.Scripts)) {
			if matches, _ := doublestar.Match(slashed(pattern), slashed(name)); matches {
				if command := shell.Join(plan.ScriptCommand(s.Dir, name)); !slices.Contains(commands, command) {
					commands = append(commands, command)
				}
				matched = true
			}
		}
		if !matched {
			return nil
		}
	}
	return commands
}
