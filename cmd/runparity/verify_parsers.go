package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"runparity/adapters/capture"
	"runparity/adapters/external"
	"runparity/adapters/sys/cleanup"
	"runparity/adapters/sys/proc"
	"runparity/adapters/sys/shell"
	"runparity/cmd/runparity/config"
	"runparity/harness/revision"
	"runparity/parity/cases"
	"runparity/parity/cases/truth"
	"runparity/parity/parsers"
)

// parserSide is BEFORE or AFTER of verify.
type parserSide struct {
	line     string // the command; empty for a side that is not there
	exported bool
	revision string // empty for the working tree

	label   string
	export  *revision.Export
	command parsers.Command
	parser  parsers.Parser
}

// parserPair is what the flags and runparity.toml together say to verify.
type parserPair struct {
	before, after parserSide
	dir, root     string // where a parser runs, or the counterpart in its export; the working tree
	build         string
	timeout       time.Duration
	reading       external.Reading
	// inPlace stands in for the working tree when parsers that would run there have a build.
	inPlace *revision.Export
	// changed lists the tracked files in which the two sides differ, and manifests those that declare dependencies.
	changed, manifests []string
}

func (p *parserPair) exports() []*revision.Export {
	all := []*revision.Export{p.before.export, p.after.export, p.inPlace}
	return slices.DeleteFunc(all, func(export *revision.Export) bool { return export == nil })
}

func (p *parserPair) close() {
	for _, export := range p.exports() {
		export.Close()
	}
}

// prepareParsers exports and builds both sides. It leaves BEFORE's parser nil for a golden check.
func (a *app) prepareParsers(ctx context.Context, cmd *cli.Command, project *config.Config, all []*cases.Case) (*parserPair, error) {
	p, err := parsersOf(cmd, project)
	if err != nil {
		return nil, err
	}
	alone, err := p.export(ctx, cmd, slices.Concat(project.Parser.Link, cmd.StringSlice("link")))
	if err == nil {
		err = p.settleAlone(cmd, all, alone)
	}
	for _, export := range p.exports() {
		if err == nil {
			err = export.CopyDependencies(ctx, p.manifests, p.build != "")
		}
	}
	for _, side := range []*parserSide{&p.before, &p.after} {
		if err == nil && side.line != "" {
			err = a.ready(ctx, p, side)
		}
	}
	if err != nil {
		p.close()
		return nil, err
	}
	if p.before.line == "" && p.before.label == "" {
		p.before.parser = p.after.parser
	}
	return p, nil
}

func parsersOf(cmd *cli.Command, project *config.Config) (*parserPair, error) {
	settings := project.Parser
	p := &parserPair{
		root: project.Root, dir: project.Root, build: cmd.String("build"),
		reading: external.Reading{
			Runs: runsOf(cmd), Key: cmp.Or(cmd.String("key"), settings.Key),
			Ignore: slices.Concat(settings.Ignore, cmd.StringSlice("ignore")),
		},
	}
	for _, name := range []string{"parser", "before-parser", "after-parser", "before", "after"} {
		if cmd.IsSet(name) && strings.TrimSpace(cmd.String(name)) == "" {
			return nil, fmt.Errorf("--%s is empty", name)
		}
	}
	shared, before, after := cmd.String("parser"), cmd.String("before-parser"), cmd.String("after-parser")
	if shared != "" || after != "" {
		var err error
		if p.dir, err = os.Getwd(); err != nil {
			return nil, err
		}
	} else {
		shared, p.build = settings.Command, cmp.Or(p.build, settings.Build)
	}
	side := func(own, flag, fallback string) parserSide {
		line := cmp.Or(own, shared)
		return parserSide{
			line: line, revision: cmp.Or(cmd.String(flag), fallback),
			exported: line != "" && line != parsers.BuiltinName && (own == "" || cmd.IsSet(flag)),
		}
	}
	p.before, p.after = side(before, "before", cmp.Or(settings.Before, "HEAD")), side(after, "after", "")
	switch {
	case p.after.line == "":
		return nil, errors.New("verify needs a parser: give --parser CMD, or --before-parser CMD and --after-parser CMD")
	case cmd.Bool("golden") && (before != "" || cmd.IsSet("before")):
		return nil, errors.New("--golden checks one parser against " + truth.FileName + ": leave out --before and --before-parser")
	case cmd.IsSet("before") && !p.before.exported, cmd.IsSet("after") && !p.after.exported:
		return nil, errors.New("a revision needs a command to run in it: give --parser CMD")
	case cmd.Bool("golden"), before == "" && shared == parsers.BuiltinName:
		p.before = parserSide{}
	}
	p.timeout = cmp.Or(durationOf(cmd, "parser-timeout"), durationOf(cmd, "timeout"), settings.Timeout.Duration, defaultParserTimeout)
	return p, nil
}

// export copies the revisions. alone says why there is only one parser, if so.
func (p *parserPair) export(ctx context.Context, cmd *cli.Command, links []string) (alone string, err error) {
	if p.before.line == "" {
		alone = "there is only one parser"
	}
	inPlace := !p.before.exported && !p.after.exported
	if inPlace && p.build == "" {
		return alone, nil
	}
	repository, err := revision.Open(ctx, p.dir)
	if errors.Is(err, revision.ErrNoRepository) && !cmd.IsSet("before") && !cmd.IsSet("after") {
		if p.after.exported = false; p.before.exported {
			p.before.exported, alone = false, "this is no git checkout, so there is no earlier revision"
		}
		return alone, nil
	} else if err != nil {
		return "", err
	}
	p.root = repository.Root
	if inPlace {
		p.inPlace, err = repository.Export(ctx, "", links)
		return alone, err
	}
	for _, side := range []*parserSide{&p.before, &p.after} {
		if !side.exported {
			continue
		}
		commit := ""
		if side.label = "the working tree"; side.revision != "" {
			if commit, err = repository.Resolve(ctx, side.revision); err != nil {
				return "", err
			}
			side.label = fmt.Sprintf("%s (%s)", side.revision, commit)
		}
		if side.export, err = repository.Export(ctx, commit, links); err != nil {
			return "", fmt.Errorf("cannot export %s: %w", side.label, err)
		}
	}
	if err := p.findChanges(ctx, repository, links); err != nil {
		return "", err
	}
	if p.twoExports() && len(p.changed) == 0 {
		alone = fmt.Sprintf("%s and %s are the same tree", p.before.label, p.after.label)
	}
	return alone, nil
}

// findChanges compares the trees in which the two commands run. That of one without an export is the working tree.
func (p *parserPair) findChanges(ctx context.Context, repository *revision.Repository, links []string) (err error) {
	var trees []*revision.Export
	for _, side := range []parserSide{p.before, p.after} {
		if side.line == "" || side.line == parsers.BuiltinName {
			return nil
		}
		trees = append(trees, side.export)
	}
	if at := slices.Index(trees, nil); at >= 0 {
		if trees[at], err = repository.Export(ctx, "", links); err != nil {
			return err
		}
		defer trees[at].Close()
	}
	p.changed, err = trees[0].Changed(ctx, trees[1])
	p.manifests = trees[0].ChangedManifests(trees[1], p.changed)
	return err
}

func (p *parserPair) twoExports() bool {
	return p.before.export != nil && p.after.export != nil && p.before.line == p.after.line
}

// settleAlone decides what a single parser is checked against: its captures'
// truth, or, for probes, only itself. With neither there is nothing to prove.
func (p *parserPair) settleAlone(cmd *cli.Command, all []*cases.Case, alone string) error {
	if alone == "" {
		return nil
	}
	have := func(has func(*truth.Expect) bool) bool {
		return slices.ContainsFunc(all, func(one *cases.Case) bool { return one.Expect != nil && has(one.Expect) })
	}
	// Any corpus has an expect.json. On two equal trees, only one that --accept wrote asks for a golden check.
	golden := cmd.Bool("golden") || cmd.Bool("accept") || have((*truth.Expect).Accepted) ||
		!p.twoExports() && !cmd.Bool("probe") && have((*truth.Expect).IsApproved)
	switch {
	case golden, cmd.Bool("probe"):
		if p.before.export != nil {
			p.before.export.Close()
		}
		p.before, p.manifests = parserSide{}, nil
		if golden {
			p.before.label = truth.FileName
		}
		return nil
	case !p.twoExports():
		return fmt.Errorf("%s: give --before-parser and --after-parser, or check it alone with --probe or --accept", alone)
	case len(p.after.export.Untracked) > 0:
		return nil // a new file may be the change; checkSound sees whether it was
	default:
		return sameTreeError(alone)
	}
}

func sameTreeError(why string) error {
	return fmt.Errorf("%s, so there is nothing to compare: name an earlier revision, as in --before HEAD~1, or ask for --probe or --golden", why)
}

// ready builds a side and gives it its parser.
func (a *app) ready(ctx context.Context, p *parserPair, side *parserSide) error {
	side.label = cmp.Or(side.label, side.line)
	if side.line == parsers.BuiltinName {
		side.parser = parsers.Builtin(p.reading)
		return nil
	}
	// Python would leave its caches in the working tree, beside a shim.
	side.command = parsers.Command{
		Line: side.line, Dir: p.dir, Env: []string{"RUNPARITY_ROOT=" + p.root, "PYTHONDONTWRITEBYTECODE=1"},
		Timeout: p.timeout, Reading: p.reading, Secrets: a.secrets,
	}
	if export := cmp.Or(side.export, p.inPlace); export != nil {
		command := &side.command
		command.Dir, command.Export, command.Checkout = export.Dir(), export.Root, p.root
		command.Env = append(export.Env(), command.Env...)
	}
	side.parser = side.command.Parser()
	if !p.builds(side) {
		return nil
	}
	a.say("building %s: %s", side.label, p.build)
	log, err := cleanup.TempFile("runparity-")
	if err != nil {
		return err
	}
	defer log.Discard()
	masked := a.secrets.Writer(log)
	exit, err := proc.Run(ctx, proc.Spec{Argv: shell.Command(p.build), Dir: side.command.Dir, Env: side.command.Env, Output: masked})
	if err = cmp.Or(err, masked.Close()); err != nil || exit.Succeeded() {
		return err
	}
	a.showLastWords(&capture.Recording{Captures: []capture.Capture{{Console: log.Blob()}}})
	return fmt.Errorf("the build of %s failed, so nothing could be compared", side.label)
}

// builds reports whether --build runs for a side: in each side's export or, where they have none, once for both.
func (p *parserPair) builds(side *parserSide) bool {
	if p.before.export != nil || p.after.export != nil {
		return p.build != "" && side.export != nil
	}
	return p.build != "" && (side == &p.after || p.after.line == parsers.BuiltinName)
}
