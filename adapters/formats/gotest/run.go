package gotest

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// run is one call of go test. Nothing marks its end, so it lasts until a package comes again.
type run struct {
	emit     result.Emit
	builds   builds
	open     bool
	failed   bool
	quiet    bool            // a package ran without -v
	cached   result.Span     // the line of a package whose results came from go's cache
	packages map[string]bool // those that have ended
	erred    map[string]bool // those whose last run, in any run, failed outside a test
}

// endPackage reports a failure that the package's tests do not explain.
func (r *run) endPackage(pkg *testPackage, failed bool, failedBuild string, line int) {
	if r.packages == nil {
		r.packages = map[string]bool{}
	}
	// Without go test's own line, which follows the exit code, a binary's PASS is not the last word.
	failed = failed || pkg.failedLate && pkg.trailer.pkg == ""
	r.open, r.failed, r.packages[pkg.name] = true, r.failed || failed || pkg.failed, true
	if pkg.trailer.cached {
		r.cached = result.At(line)
	}
	delete(r.erred, pkg.name)
	if !failed {
		return
	}
	trace := strings.TrimSpace(pkg.output.String())
	message, crash := cutCrash(trace)
	trace = cmp.Or(crash, trace)
	span := pkg.span.Near(result.At(line))
	switch {
	case pkg.trailer.unbuilt != "" || failedBuild != "":
		trace, span = r.builds.take(cmp.Or(failedBuild, pkg.name))
		span = span.With(result.At(line))
		message = withCause(cmp.Or(pkg.trailer.unbuilt, "build failed"), trace)
	case message == "" && pkg.failed:
		return
	case message == "":
		message = "the package failed outside its tests"
	}
	if r.erred == nil {
		r.erred = map[string]bool{}
	}
	r.erred[pkg.name] = true
	r.emit.Error(result.RunError{Message: message, File: pkg.name, Trace: trace, Span: span})
}

func withCause(message, trace string) string {
	for line := range strings.Lines(trace) {
		if !strings.HasPrefix(line, "#") {
			return message + ": " + strings.TrimSpace(line)
		}
	}
	return message
}

func (r *run) end(complete bool) {
	if !r.open {
		return
	}
	for _, path := range slices.Sorted(maps.Keys(r.builds.unreported)) {
		trace, span := r.builds.take(path)
		r.emit.Error(result.RunError{Message: withCause("build failed", trace), File: path, Trace: trace, Span: span})
	}
	ending := result.Ending{Complete: complete, Cached: r.cached != result.Span{}}
	if complete {
		ending.Span = r.cached
	}
	if r.quiet {
		ending.Quiet = result.SetOf(result.Passed, result.Skipped)
	}
	// A package that did not build names no tests, so only a run that tries it again may replace its run.
	retried := 0
	for name := range r.packages {
		if r.erred[name] {
			retried++
		}
	}
	// Test binaries that name no package may share the names of their tests.
	ending.Part = retried < len(r.erred) || len(r.packages) == 1 && r.packages[""]
	r.emit.End(ending)
	*r = run{emit: r.emit, builds: r.builds, erred: r.erred}
}

// maxBuilds is how many packages' compiler output is kept until their failure is reported.
const maxBuilds = 64

// builds holds what the compiler and vet said, which comes before the package that it fails.
//
//	# example.com/shop/label [example.com/shop/label.test]
//	label/label_test.go:5:32: undefined: printLabel
type builds struct {
	said       map[string]*compilerOutput
	latest     string
	inBlock    bool
	unreported map[string]bool
}

type compilerOutput struct {
	lines.Text
	span result.Span
}

func buildKey(importPath string) string {
	path, _, _ := strings.Cut(strings.TrimPrefix(importPath, "["), " ")
	return strings.TrimSuffix(strings.TrimSuffix(path, "]"), "_test")
}

func (b *builds) add(importPath, text string, line int) {
	b.latest = buildKey(importPath)
	if b.said[b.latest] == nil {
		if b.said == nil || len(b.said) == maxBuilds {
			b.said = map[string]*compilerOutput{}
		}
		b.said[b.latest] = &compilerOutput{}
	}
	said := b.said[b.latest]
	said.Write(text)
	if text != "\n" {
		said.span = said.span.Near(result.At(line))
	}
}

// line follows compiler output that comes as plain text.
func (b *builds) line(text string, number int) {
	if path, ok := strings.CutPrefix(text, "# "); ok {
		b.add(path, text+"\n", number)
		b.inBlock = true
	} else if b.inBlock {
		b.add(b.latest, text+"\n", number)
	}
}

func (b *builds) endBlock() { b.inBlock = false }

func (b *builds) fail(importPath string) {
	if b.unreported == nil {
		b.unreported = map[string]bool{}
	}
	b.unreported[buildKey(importPath)] = true
}

// take falls back on the latest output: a package also fails when one that it imports does.
func (b *builds) take(importPath string) (string, result.Span) {
	key := buildKey(importPath)
	delete(b.unreported, key)
	if text := cmp.Or(b.said[key], b.said[b.latest]); text != nil {
		return strings.TrimSpace(text.String()), text.span
	}
	return "", result.Span{}
}
