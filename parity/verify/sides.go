package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"runparity/adapters/capture"
	"runparity/adapters/sys/cleanup"
	"runparity/adapters/sys/shell"
	"runparity/harness"
	"runparity/harness/parsers"
	"runparity/harness/revision"
	"runparity/parity/cases"
	"runparity/parity/cases/truth"
)

// side is BEFORE or AFTER.
type side struct {
	line     string // the command; empty for a side that is not there
	exported bool
	revision string // empty for the working tree

	label   string
	export  *revision.Export
	command parsers.Command
	parser  parsers.Parser
	// unload ends the processes that hold a loader's code, so that the next call loads the files as they are then.
	unload func()
	lacks  []string // the modules that a Python loader went without; nil unless one was loaded
}

func (j *job) exports() []*revision.Export {
	all := []*revision.Export{j.before.export, j.after.export, j.inPlace}
	return slices.DeleteFunc(all, func(export *revision.Export) bool { return export == nil })
}

// prepareParsers exports and builds both sides. It leaves BEFORE's parser nil for a golden check.
func (j *job) prepareParsers(ctx context.Context) error {
	if err := j.chooseSides(); err != nil {
		return err
	}
	alone, err := j.export(ctx)
	if err == nil && alone != "" {
		err = j.settleAlone(alone)
	}
	for _, export := range j.exports() {
		if err == nil {
			err = export.CopyDependencies(ctx, j.manifests, j.Build != "")
		}
	}
	for _, s := range []*side{&j.before, &j.after} {
		if err == nil && s.line != "" {
			err = j.ready(ctx, s)
		}
	}
	if err == nil {
		err = j.open(ctx)
	}
	if j.probesAlone() {
		j.before.parser = j.after.parser
	}
	return err
}

// probesAlone reports whether the one parser stands on both sides, so that only probes can prove anything.
func (j *job) probesAlone() bool { return j.before.line == "" && j.before.label == "" }

func (j *job) chooseSides() error {
	choose := func(own, revision, usual string) side {
		line := cmp.Or(own, j.Parser)
		isCommand := line != "" && line != parsers.BuiltinName
		return side{line: line, revision: cmp.Or(revision, usual), exported: isCommand && (own == "" || revision != "")}
	}
	j.before = choose(j.BeforeParser, j.Before, cmp.Or(j.UsualBefore, "HEAD"))
	j.after = choose(j.AfterParser, j.After, "")
	switch {
	case j.after.line == "":
		return errors.New("verify needs a parser: give --parser CMD, or --before-parser CMD and --after-parser CMD")
	case j.Golden && (j.BeforeParser != "" || j.Before != ""):
		return fmt.Errorf("--golden checks one parser against %s: leave out --before and --before-parser", truth.FileName)
	case j.Before != "" && !j.before.exported, j.After != "" && !j.after.exported:
		return errors.New("a revision needs a command to run in it: give --parser CMD")
	case j.Golden, j.BeforeParser == "" && j.Parser == parsers.BuiltinName:
		j.before = side{}
	}
	return nil
}

// export copies the revisions. alone says why there is only one parser, if so.
func (j *job) export(ctx context.Context) (alone string, err error) {
	if j.before.line == "" {
		alone = "there is only one parser"
	}
	inPlace := !j.before.exported && !j.after.exported
	if inPlace && j.Build == "" {
		return alone, nil
	}
	repository, err := revision.Open(ctx, j.Dir)
	if errors.Is(err, revision.ErrNoRepository) && j.Before+j.After == "" {
		j.after.exported = false
		if j.before.exported {
			j.before.exported, alone = false, "this is no git checkout, so there is no earlier revision"
		}
		return alone, nil
	} else if err != nil {
		return "", err
	}
	j.root = repository.Root
	if inPlace {
		j.inPlace, err = repository.Export(ctx, "", j.Links)
		return alone, err
	}
	for _, s := range []*side{&j.before, &j.after} {
		if !s.exported {
			continue
		}
		commit := ""
		s.label = "the working tree"
		if s.revision != "" {
			commit, err = repository.Resolve(ctx, s.revision)
			if err != nil {
				return "", err
			}
			s.label = fmt.Sprintf("%s (%s)", s.revision, commit)
		}
		s.export, err = repository.Export(ctx, commit, j.Links)
		if err != nil {
			return "", fmt.Errorf("cannot export %s: %w", s.label, err)
		}
	}
	if err := j.findChanges(ctx, repository); err != nil {
		return "", err
	}
	if j.twoExports() && len(j.changed) == 0 {
		alone = fmt.Sprintf("%s and %s are the same tree", j.before.label, j.after.label)
	}
	return alone, nil
}

// findChanges compares the trees in which the two commands run. That of one without an export is the working tree.
func (j *job) findChanges(ctx context.Context, repository *revision.Repository) (err error) {
	var trees []*revision.Export
	for _, s := range []side{j.before, j.after} {
		if s.line == "" || s.line == parsers.BuiltinName {
			return nil
		}
		trees = append(trees, s.export)
	}
	if at := slices.Index(trees, nil); at >= 0 {
		trees[at], err = repository.Export(ctx, "", j.Links)
		if err != nil {
			return err
		}
		defer trees[at].Close()
	}
	j.changed, err = trees[0].Changed(ctx, trees[1])
	j.manifests = trees[0].ChangedManifests(trees[1], j.changed)
	return err
}

func (j *job) twoExports() bool {
	return j.before.export != nil && j.after.export != nil && j.before.line == j.after.line
}

// settleAlone decides what a single parser is checked against: its captures'
// truth, or, for probes, only itself. With neither there is nothing to prove.
func (j *job) settleAlone(alone string) error {
	have := func(has func(*truth.Expect) bool) bool {
		return slices.ContainsFunc(j.cases, func(one *cases.Case) bool { return one.Expect != nil && has(one.Expect) })
	}
	// Any corpus has an expect.json. On two equal trees, only one that --accept wrote asks for a golden check.
	hasTruth := have((*truth.Expect).Accepted) || !j.twoExports() && !j.Probe && have((*truth.Expect).IsApproved)
	golden := j.Golden || j.Accept || hasTruth
	switch {
	case golden, j.Probe:
		if j.before.export != nil {
			j.before.export.Close()
		}
		j.before, j.manifests = side{}, nil
		if golden {
			j.before.label = truth.FileName
		}
		return nil
	case !j.twoExports():
		return fmt.Errorf("%s: give --before-parser and --after-parser, or check it alone with --probe or --accept", alone)
	case len(j.after.export.Untracked) > 0:
		return nil // a new file may be the change; checkSound sees whether it was
	default:
		return sameTreeError(alone)
	}
}

func sameTreeError(why string) error {
	return fmt.Errorf("%s, so there is nothing to compare: "+
		"name an earlier revision, as in --before HEAD~1, or ask for --probe or --golden", why)
}

// open gives each side its parser. The later one comes first, since a mistyped name is missing from both.
func (j *job) open(ctx context.Context) error {
	for _, s := range []*side{&j.after, &j.before} {
		if s.line == "" || s.line == parsers.BuiltinName {
			continue
		}
		var err error
		s.command.OnOpen = func(lacks []string) { s.lacks = lacks }
		s.parser, s.unload, err = s.command.Open(ctx)
		j.cleanups = append(j.cleanups, s.unload)
		if refused, is := errors.AsType[*parsers.LoadError](err); is {
			err = j.notLoaded(s, refused)
		}
		if err != nil {
			return err
		}
	}
	return j.checkLacking()
}

// notLoaded returns nil where verify can go on: the parser then crashes on every capture, or its side is left out.
func (j *job) notLoaded(s *side, refused *parsers.LoadError) error {
	isEarlier := s == &j.before
	standsAlone := (j.Probe || j.Accept) && j.Before == "" && j.BeforeParser == ""
	switch {
	case s.export == nil:
		return refused
	case !refused.Absent && len(s.export.NotInstalled()) > 0:
		return nil // checkInstalled knows what to say
	case !refused.Absent && isEarlier:
		return nil // the change may be the fix for that
	case isEarlier && standsAlone:
		j.notes = append(j.notes, fmt.Sprintf("%s lacks %s, so the later parser was checked alone", s.label, s.line))
		return j.settleAlone("")
	case isEarlier:
		return fmt.Errorf("%s lacks %s: if it had another name there, give that with --before-parser and --before %s; "+
			"if it is new, check it alone with --probe, --accept or runparity audit", s.label, s.line, s.revision)
	default:
		return fmt.Errorf("in %s: %w", s.label, refused)
	}
}

// ready builds a side.
func (j *job) ready(ctx context.Context, s *side) error {
	s.label = cmp.Or(s.label, s.line)
	if s.line == parsers.BuiltinName {
		s.parser = parsers.Builtin(j.Reading)
		return nil
	}
	// Python would leave its caches in the working tree, beside a shim.
	s.command = parsers.Command{
		Line: s.line, Dir: j.Dir, Env: []string{"RUNPARITY_ROOT=" + j.root, "PYTHONDONTWRITEBYTECODE=1"},
		Timeout: cmp.Or(j.ParserTimeout, parsers.DefaultTimeout), Reading: j.Reading, Secrets: j.session.Secrets,
	}
	if export := cmp.Or(s.export, j.inPlace); export != nil {
		s.command.Dir, s.command.Export, s.command.Checkout = export.Dir(), export.Root, j.root
		s.command.Env = append(export.Env(), s.command.Env...)
	}
	s.command.Built = j.Build != ""
	if !j.builds(s) {
		return nil
	}
	j.session.Say("building %s: %s", s.label, j.Build)
	log, err := cleanup.TempFile("runparity-")
	if err != nil {
		return err
	}
	defer log.Discard()
	exit, err := harness.Suite{Command: shell.Command(j.Build), Dir: s.command.Dir, Env: s.command.Env}.Exec(ctx, log)
	if err != nil || exit.Succeeded() {
		return err
	}
	j.session.ShowOutputEnd(&capture.Recording{Captures: []capture.Capture{{Console: log.Blob()}}})
	return fmt.Errorf("the build of %s failed, so nothing could be compared", s.label)
}

// builds reports whether --build runs for a side: in each side's export or, where they have none, once for both.
func (j *job) builds(s *side) bool {
	if j.before.export != nil || j.after.export != nil {
		return j.Build != "" && s.export != nil
	}
	return j.Build != "" && (s == &j.after || j.after.line == parsers.BuiltinName)
}
