package main

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"runparity/fixtures/live"
	"runparity/parity/compare"
	"runparity/parity/stored"
)

const (
	greenTAP = "TAP version 13\nok 1 - adds\nok 2 - rounds\n1..2\n"
	redTAP   = "TAP version 13\nok 1 - adds\nnot ok 2 - rounds\n1..2\n"
)

// tree is the files of a project, by name.
type tree = map[string]string

func inShell(t *testing.T, dir, line string) invocation {
	t.Helper()
	cmd := exec.Command("sh", "-c", line)
	cmd.Dir = dir
	return finish(t, cmd)
}

// repositoryWith returns a git checkout whose one commit holds the files.
func repositoryWith(t *testing.T, files tree) string {
	t.Helper()
	live.Need(t, "git")
	dir := live.Folder(t, files)
	inShell(t, dir, "git init -q").exits(0)
	commit(t, dir, ".")
	return dir
}

func commit(t *testing.T, dir, path string) {
	t.Helper()
	inShell(t, dir, "git add "+path+" && git -c user.name=test -c user.email=test@example.com commit -qm Add").exits(0)
}

func storedRuns(t *testing.T, dir string, args ...string) []stored.ListedRun {
	t.Helper()
	return printed[stored.RunList](invoke(t, dir, append([]string{"history", "-r", "json"}, args...)...).exits(0)).Runs
}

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
		row := fmt.Sprint(change.Class, " ", change.Name, " ", strings.Join(change.Fields, ","))
		got = append(got, strings.Join(strings.Fields(row), " "))
	}
	diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got)))
	if diff != "" || result.Parity != (i.code == 0) {
		i.t.Errorf("parity is %t with exit %d; changes (-want +got):\n%s", result.Parity, i.code, diff)
	}
	return result
}
