// Package cases keeps a capture as a folder: output.log, the side file,
// capture.json and expect.json.
//
// Find takes folders of such cases and loose logs alike. Write never replaces a folder, and gives a case
// with no truth runparity's own reading as a draft, which is no witness until someone approves it.
package cases

import (
	"fmt"
	"path/filepath"
	"strings"

	"runparity/adapters/capture"
	"runparity/parity/cases/truth"
)

// The files of a case folder, beside truth.FileName.
const (
	outputPrefix = "output."
	outputFile   = outputPrefix + "log"
	sideFile     = "side.log"
	manifestFile = "capture.json"
)

const manifestVersion = 1

// Case is one capture, and what is known about it.
type Case struct {
	Name    string // unique among the cases of one Find
	Folder  string // empty for a loose log, and before it is written
	Log     string // the path of a loose log
	Capture capture.Capture
	Cell    capture.Cell
	Runner  string
	Version string // of the runner
	Env     map[string]string
	Expect  *truth.Expect // nil without an expect.json
}

// TruthPath is where the truth of a case on disk belongs: in its folder, or beside a loose log.
func (c *Case) TruthPath() string {
	if c.Folder != "" {
		return filepath.Join(c.Folder, truth.FileName)
	}
	return c.Log + truth.Suffix
}

// manifest is capture.json.
type manifest struct {
	Version       int               `json:"version"`
	Name          string            `json:"name,omitempty"`
	Command       []string          `json:"command,omitempty"`
	Cell          capture.Cell      `json:"cell"`
	Runner        string            `json:"runner,omitempty"`
	RunnerVersion string            `json:"runnerVersion,omitempty"`
	Env           map[string]string `json:"env,omitempty"`
	Formats       []string          `json:"formats,omitempty"`
	Attempt       int               `json:"attempt,omitzero"`
	Exit          capture.Exit      `json:"exit"`
}

// Of returns a case for each capture of a recording. Their names join the
// prefix, the cell and the capture's name, as in "shop-multi-pty"; the prefix
// defaults to the name of the folder that the suite ran in.
func Of(prefix string, recording *capture.Recording) []*Case {
	if prefix == "" && recording.Dir != "" {
		prefix = filepath.Base(recording.Dir)
	}
	cases := make([]*Case, len(recording.Captures))
	for i, process := range recording.Captures {
		words := []string{prefix, recording.Cell.String(), process.Name}
		if process.Attempt > 0 {
			words = append(words, fmt.Sprint("retry-", process.Attempt))
		}
		cases[i] = &Case{
			Name: folderName(strings.Join(words, "-")), Capture: process,
			Cell: recording.Cell, Runner: recording.Runner, Version: recording.RunnerVersion, Env: recording.Env,
		}
	}
	MakeNamesUnique(cases)
	return cases
}
