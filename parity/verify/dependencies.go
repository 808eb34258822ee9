package verify

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"

	"runparity/adapters/external"
	"runparity/harness/revision"
	"runparity/parity/cases"
	"runparity/parity/parsers"
)

// checkInstalled refuses a parser that needs packages which were kept
// out of its export, because the two sides declare different ones.
func (j *job) checkInstalled(ctx context.Context, r *replay) error {
	for _, s := range []side{j.before, j.after} {
		if s.export == nil {
			continue
		}
		missing := s.export.NotInstalled()
		if len(missing) == 0 {
			continue
		}
		needs, err := r.needsPackages(ctx, s.export, s.parser)
		if err != nil {
			return err
		} else if needs {
			return j.sharedError(strings.Join(missing, " or "))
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

// needsPackages reports whether a parser reads some capture differently once its export is lent the packages that
// it lacks. Every capture is tried: a parser may fall back on other code in silence, and for a few lines only.
func (r *replay) needsPackages(ctx context.Context, export *revision.Export, parser parsers.Parser) (bool, error) {
	without := make([]*external.Output, len(r.cases))
	err := r.each(ctx, len(r.cases), func(ctx context.Context, i int) (err error) {
		without[i], err = parser(ctx, r.cases[i].Name, r.cases[i].Capture)
		return err
	})
	if err != nil {
		return false, err
	}
	var needs atomic.Bool
	err = export.Lend(ctx, func() error {
		return r.each(ctx, len(r.cases), func(ctx context.Context, i int) error {
			with, err := parser(ctx, r.cases[i].Name, r.cases[i].Capture)
			// Go and Bundler refuse the packages of another revision, which is no sign that they are needed.
			if err == nil && with.Crash == nil && (without[i].Crash != nil || differ(without[i], with)) {
				needs.Store(true)
			}
			return err
		})
	})
	return needs.Load(), err
}
