package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"runparity/fixtures/live"
	"runparity/parity/compare"
)

// judgement is the JSON of diff and verify.
type judgement struct {
	Parity  bool           `json:"parity"`
	Counts  map[string]int `json:"counts"`
	Changes []struct {
		Class      string            `json:"class"`
		Name       string            `json:"name"`
		Capture    string            `json:"capture"`
		Before     map[string]string `json:"before"`
		After      map[string]string `json:"after"`
		Fields     []string          `json:"fields"`
		Witness    string            `json:"witness"`
		ReplacedBy string            `json:"replacedBy"`
	} `json:"changes"`
	Probes []struct {
		Perturbation string   `json:"perturbation"`
		Captures     []string `json:"captures"`
	} `json:"probes"`
	Scores struct {
		Before compare.Score `json:"before"`
		After  compare.Score `json:"after"`
	} `json:"scores"`
	Captures []struct {
		Name    string `json:"name"`
		Witness string `json:"witness"`
	} `json:"captures"`
	Masked []string `json:"masked"`
}

// changes checks the changes, each as its class, name and fields.
func (i invocation) changes(want ...string) judgement {
	i.t.Helper()
	result := printed[judgement](i)
	var got []string
	for _, change := range result.Changes {
		got = append(got, strings.Join(strings.Fields(fmt.Sprint(change.Class, " ", change.Name, " ", strings.Join(change.Fields, ","))), " "))
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" || result.Parity != (i.code == 0) {
		i.t.Errorf("parity is %t with exit %d; changes (-want +got):\n%s", result.Parity, i.code, diff)
	}
	return result
}

func TestDiffFindsParityBetweenFormatsOfOneRun(t *testing.T) {
	for _, pair := range [][2]string{
		{"node/shop-node22-pipe-tap", "node/shop-node25-pipe-spec"},
		{"node/odd-names-spec", "node/odd-names-tap"},
		{"tcltest/all-multiproc-pty", "tcltest/all-singleproc"},
		{"tcltest/multiline-description-default-verbose", "tcltest/multiline-description-full-verbose"},
		{"pytest/quiet-odd-ids", "pytest/verbose-odd-ids-pty"},
		{"gotest/plain-failures", "gotest/json-packages-subtests"},
	} {
		if result := invoke(t, live.Path("cases"), "diff", "-r", "json", pair[0], pair[1]).exits(0).changes(); result.Counts["preserved"] < 5 {
			t.Errorf("%v: %v", pair, result.Counts)
		}
	}
}

func TestDiffReadsBackWhatRunparityWrites(t *testing.T) {
	log, dir := live.Path("cases", "tcltest", "all-singleproc", "output.log"), t.TempDir()
	for _, name := range []string{"json", "events", "junit", "tap"} {
		invoke(t, dir, "parse", log, "-r", name+"="+name).exits(1)
		if result := invoke(t, dir, "diff", "-r", "json", log, name).exits(0).changes(); result.Counts["preserved"] != 8 {
			t.Errorf("%s: %v", name, result.Counts)
		}
	}
}

func TestDiffShowsWhatBrokeAndWritesNothing(t *testing.T) {
	dir := live.Folder(t, map[string]string{
		"a.json": `{"tests": [{"name": "adds", "status": "PASS"}, {"name": "rounds", "status": "FAIL", "expected": "3", "actual": "4", "message": "took 12ms"}]}`,
		"b.json": "\ufeff" + `{"tests": [{"name": "rounds", "status": "FAIL", "expected": "3", "actual": "5", "message": "took 80ms"},` + "\r\n" + `{"name": "\u001b[2Jnew", "status": "ok"}]}`,
	})
	invoke(t, dir, "diff", "a.json", "b.json").exits(1).
		prints("Parity is broken: 1 added, 1 changed, 1 lost", "lost       adds (was passed)", "- 4\n", "+ 5\n", `\x1b[2Jnew`, "Masked: durations")
	invoke(t, dir, "diff", "--allow", "lost", "--allow", "changed", "a.json", "b.json").exits(0).prints("2 allowed differences")
	invoke(t, dir, "diff", "--ignore", "actual", "-r", "json", "a.json", "b.json").exits(1).changes("lost adds", "added \x1b[2Jnew")
	if entries, _ := os.ReadDir(dir); len(entries) != 2 {
		t.Errorf("diff wrote something: %v", entries)
	}
}

func TestDiffComparesOtherJSONByItsStructure(t *testing.T) {
	dir := live.Folder(t, map[string]string{
		"a.json": `{"host": "x", "at": "2030-01-01T10:00:00Z", "rows": [{"n": 1, "sku": "tea", "price": 3}, {"n": 2, "sku": "jam", "price": 4}]}`,
		"b.json": `{"rows": [{"n": 1, "sku": "jam", "price": 5}, {"n": 2, "sku": "tea", "price": 3.0}], "host": "y", "at": "2030-01-02T11:00:00Z"}`,
	})
	invoke(t, dir, "diff", "-r", "json", "--ignore", "n", "a.json", "b.json").exits(1).changes("changed host value", "changed rows[sku=jam].price value")
	invoke(t, dir, "diff", "--key", "nosuch", "a.json", "b.json").exits(1).prints(`the key "nosuch" paired nothing`)
	invoke(t, dir, "diff", "-r", "json", "--key", "n", "--ignore", "host", "--ignore", "rows[*].price", "a.json", "b.json").exits(1).
		changes("changed rows[n=1].sku value", "changed rows[n=2].sku value")
	invoke(t, dir, "diff", "a.json", "a.json").exits(0)
}

func TestDiffTakesStoredRunsAndStandardInput(t *testing.T) {
	live.Need(t, "sh")
	dir := live.Folder(t, map[string]string{"runparity.toml": ""})
	invoke(t, dir, "run", "--label", "main", "--", "printf", `1..2\nok 1 - a\nok 2 - b\n`).exits(0)
	invoke(t, dir, "run", "--", "printf", `1..2\nok 1 - a\nnot ok 2 - b\n`).exits(1)
	invoke(t, dir, "diff", "-r", "json", "main", "last").exits(1).changes("regressed b")
	cmd := program(dir, "diff", "-r", "json", "2", "-")
	cmd.Stdin = strings.NewReader(`{"a": "passed", "b": "passed"}`)
	finish(t, cmd).exits(1).changes("fixed b")
	invoke(t, dir, "diff", "1", "7").exits(2).says("7 is no file", "no stored run")
}

func TestDiffOfNothingIsNoParity(t *testing.T) {
	dir := live.Folder(t, map[string]string{"empty": "", "prose": "all is well\n", "null": "null", "none": "{}", "cut": `{"a": "pas`, "one": `{"a": "ok"}`})
	for _, c := range [][3]string{
		{"empty", "one", "empty is empty"}, {"one", "prose", "no known format"}, {"null", "none", "neither side yields"},
		{"cut", "one", "no valid JSON"}, {"one", "gone.json", "gone.json: no such file"},
	} {
		invoke(t, dir, "diff", c[0], c[1]).exits(2).says(c[2])
	}
	invoke(t, dir, "diff", "--allow", "broken", "one", "one").exits(2).says(`unknown class "broken"`)
}

func TestAllowancesAreShownAndStaleOrExpiredOnesReported(t *testing.T) {
	dir := live.Folder(t, map[string]string{"a": `{"x[1]": "ok", "y": "ok"}`, "b": `{"y": "ok"}`})
	allow := func(entries string) invocation {
		live.WriteAll(t, dir, map[string]string{"runparity.toml": entries})
		return invoke(t, dir, "diff", "a", "b")
	}
	const entry = "[[allow]]\ntest = 'x[*]'\nclass = 'lost'\nreason = 'moved to the slow suite'\n"
	allow(entry+"expires = 2999-01-01\n[[allow]]\ntest = 'z'\nreason = 'long ago'\n").exits(0).prints("allowed: moved to the slow suite", "test z is stale")
	allow(entry + "expires = '2001-02-03'\n").exits(1).prints("expired on 2001-02-03")
	allow(entry + "command = 'verify'\n").exits(1)
	allow(entry+"expires = 'soon'\n").exits(2).says("runparity.toml", "YYYY-MM-DD")
	allow("[[allow]]\ntest = 'x*'\n").exits(2).says("needs a reason")
	allow("[[allow]]\nreason = 'all'\n").exits(2).says("would allow everything")
	allow("[[allow]]\nclass = 'gone'\nreason = 'r'\n").exits(2).says("line 2", "unknown class")
}
