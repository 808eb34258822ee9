package cases

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"

	"runparity/adapters/capture"
	"runparity/adapters/lines"
	"runparity/parity/cases/truth"
)

// Read reads one case folder. All that it needs is a file named output.*.
func Read(folder string) (*Case, error) {
	if _, err := os.ReadDir(folder); err != nil {
		return nil, err
	}
	outputs := filesIn(folder, isOutput)
	if len(outputs) != 1 {
		return nil, fmt.Errorf("%s holds %d files named output.*: a case folder needs exactly one", folder, len(outputs))
	}
	absolute, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	found := &Case{Name: filepath.Base(absolute), Folder: folder}
	found.Capture.Console = capture.File(outputs[0])
	if side := filepath.Join(folder, sideFile); isFile(side) {
		found.Capture.Side = capture.File(side)
	}
	if err := found.readTruth(); err != nil {
		return nil, err
	}
	if err := found.readManifest(); err != nil {
		return nil, err
	}
	return found, found.takeWitness(witnessFiles{}.of(outputs[0]))
}

// isOutput leaves out the copies that editors and merges put beside a file.
func isOutput(name string) bool {
	extension, found := strings.CutPrefix(name, outputPrefix)
	return found && !strings.ContainsAny(extension, ".~")
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func (c *Case) readTruth() (err error) {
	c.Expect, err = truth.Load(c.TruthPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	c.Capture.Exit.Code = c.Expect.ExitCode
	if c.Expect.TTY {
		c.Cell[capture.TTYAxis] = string(capture.PTY)
	}
	return nil
}

func (c *Case) readManifest() error {
	path := filepath.Join(c.Folder, manifestFile)
	text, err := lines.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var saved manifest
	err = json.Unmarshal(text, &saved)
	switch {
	case saved.Version > manifestVersion:
		return fmt.Errorf("%s: a newer runparity saved it (version %d, and this one reads up to %d): upgrade",
			path, saved.Version, manifestVersion)
	case err != nil:
		return fmt.Errorf("%s is no valid %s: %w", path, manifestFile, err)
	case saved.Version < 1:
		return fmt.Errorf("%s states no version: restore it, or remove it to read the output alone", path)
	}
	c.Cell, c.Runner, c.Version, c.Env = saved.Cell, saved.Runner, saved.RunnerVersion, saved.Env
	process := &c.Capture
	process.Name, process.Command, process.Formats = saved.Name, saved.Command, saved.Formats
	process.Attempt, process.Exit = saved.Attempt, saved.Exit
	return nil
}
