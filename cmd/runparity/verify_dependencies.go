package main

import (
	"context"
	"fmt"
	"strings"

	"runparity/parity/cases"
	"runparity/parity/verify"
)

// checkInstalled refuses a parser that needs packages which were kept
// out of its export, because the two sides declare different ones.
func (p *parserPair) checkInstalled(ctx context.Context, trial *verify.Trial) error {
	for _, side := range []parserSide{p.before, p.after} {
		if side.export == nil {
			continue
		}
		missing := side.export.NotInstalled()
		if len(missing) == 0 {
			continue
		}
		needs, err := trial.NeedsPackages(ctx, side.export, side.parser)
		if err != nil {
			return err
		} else if needs {
			return p.sharedError(strings.Join(missing, " or "))
		}
	}
	return nil
}

// checkNoneShared is checkInstalled for packages outside the export, such as the system's, which cannot be withheld.
func (p *parserPair) checkNoneShared(ctx context.Context, one *cases.Case) error {
	if len(p.manifests) == 0 {
		return nil
	}
	side := p.before
	if side.export == nil {
		side = p.after
	}
	loaded, err := side.trial(one).Loaded(ctx)
	if shared := side.export.SharedPackages(loaded, p.manifests); len(shared) > 0 {
		return p.sharedError(shared[0])
	}
	return err
}

func (p *parserPair) sharedError(packages string) error {
	return fmt.Errorf("%s and %s declare different dependencies in %s, but both would load the same %s, which proves nothing: "+
		"install each side's own in its export, as --build 'npm ci' or "+
		"--build 'python3 -m venv .venv && .venv/bin/pip install -r requirements.txt' does",
		p.before.label, p.after.label, strings.Join(p.manifests, ", "), packages)
}
