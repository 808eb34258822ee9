package verify

import (
	"context"
	"fmt"
	"strings"

	"runparity/adapters/external"
	"runparity/parity/cases"
)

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
