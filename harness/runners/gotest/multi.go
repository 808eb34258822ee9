package gotest

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"runparity/adapters/capture"
	"runparity/harness/runners/plan"
)

func (c call) checkDivisible() error {
	refusal := &plan.NoModeError{Runner: name, Mode: capture.Multi}
	if c.isOn("fuzz") {
		refusal.Why = "-fuzz runs one target for as long as it takes"
		return refusal
	}
	for _, flag := range append([]string{"o"}, profileFlags...) {
		if c.isOn(flag) {
			refusal.Why = fmt.Sprintf("each test's process would overwrite the file of -%s; leave that flag out", flag)
			return refusal
		}
	}
	return nil
}

// listPackages also lists a package that cannot be loaded as tested, so that its error is seen.
func (c call) listPackages(ctx context.Context) (tested, untested []string, err error) {
	const template = "{{if or .TestGoFiles .XTestGoFiles .Error}}+{{else}}-{{end}}{{.ImportPath}}"
	selecting := slices.DeleteFunc(slices.Clone(c.flags), func(flag plan.Argument) bool {
		return !slices.Contains([]string{"tags", "mod", "modfile", "overlay", "race", "msan", "asan", "compiler"}, flag.Flag)
	})
	listed, err := c.command.Ask(ctx, slices.Concat(c.chdir, []string{"list", "-e", "-json=false", "-f", template}, selecting.Words(), c.packages)...)
	for line := range strings.Lines(listed) {
		if pkg := strings.TrimSpace(line[1:]); line[0] == '+' {
			tested = append(tested, pkg)
		} else {
			untested = append(untested, pkg)
		}
	}
	return tested, untested, err
}

func eachTest(ctx context.Context, request *plan.Request, c call) ([]part, error) {
	tested, untested, err := c.listPackages(ctx)
	if err != nil {
		return nil, err
	}
	byPackage := make([][]part, len(tested))
	var group errgroup.Group
	group.SetLimit(request.Jobs)
	for i, pkg := range tested {
		one := c.inPackages(pkg)
		if request.Additions != plan.AddNothing {
			// go test links anew for each call, unless the file of -o is up to date.
			one = one.with("o", filepath.Join(request.Scratch, "go-"+strconv.Itoa(i), path.Base(pkg)+".test"))
		}
		group.Go(func() (err error) {
			byPackage[i], err = testsOf(ctx, pkg, one)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	parts := slices.Concat(byPackage...)
	// These can still fail to build.
	if len(untested) > 0 {
		parts = append(parts, part{name: "packages without tests", call: c.inPackages(untested...)})
	}
	return parts, nil
}

var listedTest = regexp.MustCompile(`(?m)(?:Test|Example|Fuzz)[\pL\pN_]*\r?$`)

// testsOf gives a package whose tests cannot be listed one process, which will say why.
func testsOf(ctx context.Context, pkg string, c call) ([]part, error) {
	listed, listErr := c.command.Output(ctx, c.with("json", "false").with("list", "^(Test|Example|Fuzz)").argv(), "")
	tests := listedTest.FindAllString(listed, -1)
	if listErr != nil || len(tests) == 0 {
		return []part{{name: pkg, call: c, undivided: !c.isOn("bench")}}, ctx.Err()
	}
	typed, _ := c.value("run")
	var parts []part
	for _, test := range tests {
		test = strings.TrimSpace(test)
		pattern, err := narrow(typed, test)
		if err != nil {
			return nil, err
		}
		if pattern != "" {
			parts = append(parts, part{name: pkg + "." + test, call: c.with("run", pattern).withBenchmarks("")})
		}
	}
	if c.isOn("bench") || len(parts) == 0 {
		parts = append(parts, part{name: pkg, call: c.with("run", nothing)})
	}
	return parts, nil
}
