package verify

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"runparity/adapters/external"
	"runparity/parity/cases"
)

// checkLacking says what code did not run for want of a module. It refuses a change that imports a missing part of a
// package that is there, such as a mistyped module of the project: no user could import that parser.
func (j *job) checkLacking() error {
	for _, module := range j.after.lacks {
		isNew := j.twoExports() && j.before.lacks != nil && !slices.Contains(j.before.lacks, module)
		if isNew && strings.Contains(module, ".") {
			return fmt.Errorf("%s imports %s, which is not there: correct the import, or make the module with --build",
				j.after.label, module)
		}
	}
	lacks := slices.Compact(slices.Sorted(slices.Values(slices.Concat(j.before.lacks, j.after.lacks))))
	if len(lacks) > 0 {
		j.notes = append(j.notes, "code that needs what is not installed did not run, and was not compared: "+
			j.session.Secrets.Mask(strings.Join(lacks, ", ")))
	}
	return nil
}

// checkInstalled refuses a parser that needs packages which were kept out of its export, because the two sides
// declare different ones. It needs them if it reads some capture differently once they are lent to the export.
func (j *job) checkInstalled(ctx context.Context) error {
	for _, s := range []side{j.before, j.after} {
		if s.export == nil || len(s.export.NotInstalled()) == 0 {
			continue
		}
		needed := j.sharedError(strings.Join(s.export.NotInstalled(), " or "))
		// Every capture is tried: a parser may fall back on other code in silence, and for a few lines only.
		without := make([]*external.Output, len(j.cases))
		err := j.eachCase(ctx, func(ctx context.Context, i int) (err error) {
			without[i], err = s.parser(ctx, j.cases[i].Name, j.cases[i].Capture)
			return err
		})
		if err != nil {
			return err
		}
		readAgain := func(ctx context.Context, i int) error {
			with, err := s.parser(ctx, j.cases[i].Name, j.cases[i].Capture)
			// Go and Bundler refuse the packages of another revision, which is no sign that they are needed.
			if err == nil && with.Crash == nil && (without[i].Crash != nil || differ(without[i], with)) {
				return needed
			}
			return err
		}
		s.unload()
		err = s.export.WithCheckoutPackages(ctx, func() error {
			defer s.unload()
			return j.eachCase(ctx, readAgain)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// checkNoneShared is checkInstalled for packages outside the export, such as the system's, which cannot be withheld.
func (j *job) checkNoneShared(ctx context.Context, one *cases.Case) error {
	if len(j.manifests) == 0 {
		return nil
	}
	s := j.before
	if s.export == nil {
		s = j.after
	}
	loaded, err := s.loaded(ctx, one)
	if shared := s.export.SharedPackages(loaded, j.manifests); len(shared) > 0 {
		return j.sharedError(shared[0])
	}
	return err
}

func (j *job) sharedError(packages string) error {
	return fmt.Errorf("%s and %s declare different dependencies in %s, but both would load the same %s, "+
		"which proves nothing: "+
		"install each side's own in its export, as --build 'npm ci' or "+
		"--build 'python3 -m venv .venv && .venv/bin/pip install -r requirements.txt' does",
		j.before.label, j.after.label, strings.Join(j.manifests, ", "), packages)
}
