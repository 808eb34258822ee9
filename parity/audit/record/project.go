package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/build"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"runparity/adapters/sys/proc"
	"runparity/adapters/sys/shell"
	"runparity/fixtures/awkward/suites"
)

const timeout = 10 * time.Minute

// project is a suite in a temporary folder, which is made when it is first needed.
type project struct {
	written suites.Written
	suite   suites.Suite
	root    string
}

func (p *project) dir() string     { return filepath.Join(p.root, "project") }
func (p *project) scratch() string { return filepath.Join(p.root, "scratch") }
func (p *project) remove()         { _ = os.RemoveAll(p.root) }

func (p *project) prepare(ctx context.Context) (err error) {
	if p.root != "" {
		return cmp.Or(os.RemoveAll(p.scratch()), os.Mkdir(p.scratch(), 0o755))
	}
	p.root, err = os.MkdirTemp("", "rec")
	if err != nil {
		return err
	}
	for name, text := range p.suite.Files {
		path := filepath.Join(p.dir(), name)
		err = cmp.Or(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644))
	}
	if err == nil {
		_, err = p.must(ctx, p.written.Setup)
	}
	return cmp.Or(err, os.Mkdir(p.scratch(), 0o755))
}

func (p *project) run(ctx context.Context, dialect suites.Dialect) (suites.Run, error) {
	if err := p.prepare(ctx); err != nil {
		return suites.Run{}, err
	}
	run, err := p.shell(ctx, dialect.Run, dialect.OnPTY())
	run.Of = p.written.Fingerprint(dialect, p.suite)
	return run, err
}

func (p *project) version(ctx context.Context, dialect suites.Dialect) (string, error) {
	printed, err := p.must(ctx, dialect.Version)
	first, _, _ := strings.Cut(strings.TrimSpace(printed), "\n")
	return first, err
}

func (p *project) must(ctx context.Context, line string) (string, error) {
	run, err := p.shell(ctx, line, false)
	if err == nil && run.Exit != 0 {
		err = fmt.Errorf("%s exited with %d:\n%s", line, run.Exit, run.Console)
	}
	return string(run.Console), err
}

func (p *project) shell(ctx context.Context, line string, onPTY bool) (suites.Run, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	// Runners print differently in CI and under these variables.
	env := []string{"CI", "NO_COLOR", "FORCE_COLOR", "COLUMNS", "GOFLAGS", "TERM=xterm-256color", "LANG=C.UTF-8"}
	env = append(env, "args="+p.suite.Args, "scratch="+p.scratch())
	for _, variable := range slices.Concat(p.written.Env, p.suite.Env) {
		env = append(env, os.ExpandEnv(variable))
	}
	var console bytes.Buffer
	// The last command keeps the shell alive, so that it turns a signal into a code.
	spec := proc.Spec{Argv: shell.Command(line + "\nexit $?"), Dir: p.dir(), Env: env, PTY: onPTY, Output: &console}
	exit, err := proc.Run(ctx, spec)
	if err != nil || exit.Code == nil {
		return suites.Run{}, cmp.Or(err, errors.New(line+" did not end by itself"))
	}
	return suites.Run{Exit: *exit.Code, Console: []byte(p.anonymous(console.String()))}, nil
}

// anonymous takes this machine out of a text. Paths lose their first slash, since runners also print them after "../".
func (p *project) anonymous(text string) string {
	host, _ := os.Hostname()
	home, _ := os.UserHomeDir()
	pairs := []string{`"` + host + `"`, `"devbox"`}
	for _, place := range [][2]string{
		{p.root, "/home/dev"}, {os.Getenv("RUNPARITY_TOOLS"), "/opt/toolchain"}, {build.Default.GOROOT, "/opt/toolchain/go"},
		{home + "/.", "/home/dev/."},
	} {
		if place[0] != "" {
			pairs = append(pairs, place[0][1:], place[1][1:])
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
