// Package cases keeps a capture as a folder: output.log, the side file,
// capture.json and expect.json.
//
// Find takes folders of such cases and loose logs alike, each with the witness files beside it.
// Write never replaces a folder, and gives a case with no truth runparity's own reading
// as a draft, which is no witness until someone approves it.
package cases

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"

	"runparity/adapters/capture"
	"runparity/adapters/secret"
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
	Warning string        // what is doubtful about its witness files
}

// Path is the file that holds the console, if one does.
func (c *Case) Path() string {
	path, _ := c.Capture.Console.(capture.File)
	return string(path)
}

// IsPipe reports whether the console can be read only once, as <(gh run view --log) can.
func (c *Case) IsPipe() bool {
	info, err := os.Stat(c.Path())
	return err == nil && !info.Mode().IsRegular()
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
			Name: FolderName(strings.Join(words, "-")), Capture: process,
			Cell: recording.Cell, Runner: recording.Runner, Version: recording.RunnerVersion, Env: recording.Env,
		}
	}
	MakeNamesUnique(cases)
	return cases
}

const maxNameBytes = 100

var (
	unsafeInName = regexp.MustCompile(`(?:[^\pL\pN_.]|\.{2,})+`)
	// Windows opens a device for these, whatever follows a dot.
	deviceName = regexp.MustCompile(`(?i)^(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)`)
)

// FolderName turns any text into one visible path element that every system accepts.
func FolderName(text string) string {
	name := unsafeInName.ReplaceAllString(text, "-")
	name = strings.Trim(strings.ToValidUTF8(name[:min(len(name), maxNameBytes)], ""), "-.")
	if deviceName.MatchString(name) {
		return "case-" + name
	}
	return cmp.Or(name, "case")
}

// numbered is the name of the nth case to want a name.
func numbered(name string, n int) string {
	if n == 1 {
		return name
	}
	return fmt.Sprintf("%s-%d", name, n)
}

// MakeNamesUnique numbers the cases that share a name.
func MakeNamesUnique(cases []*Case) {
	uses := map[string]int{}
	for _, one := range cases {
		wanted := one.Name
		for uses[one.Name] > 0 {
			uses[wanted]++
			one.Name = numbered(wanted, uses[wanted])
		}
		uses[one.Name] = 1
	}
}

// Mask takes the secrets out of all that the case holds, so that parsers, witnesses and the truth
// still speak of the same text. Its files stay as they are.
func (c *Case) Mask(secrets *secret.Masker) error {
	if secrets.Empty() {
		return nil
	}
	console := c.Capture.Console
	c.Name, c.Capture, c.Env = secrets.Mask(c.Name), secrets.Capture(c.Capture), secrets.Env(c.Env)
	// A parser gets a console that needs no mask under its own path, and any other as a copy.
	if holds, err := secrets.FindsIn(console); err != nil {
		return err
	} else if !holds {
		c.Capture.Console = console
	}
	if c.Expect == nil {
		return nil
	}
	text, err := json.Marshal(c.Expect)
	if masked := secrets.Mask(string(text)); err == nil && masked != string(text) {
		c.Expect = &truth.Expect{}
		err = json.Unmarshal([]byte(masked), c.Expect)
	}
	if err != nil {
		return fmt.Errorf("cannot mask the secrets in the truth of %s: %w", c.Name, err)
	}
	return nil
}
