package cases

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/jsonvalue"
	"runparity/adapters/secret"
	"runparity/adapters/sys/disk"
	"runparity/adapters/sys/shell"
	"runparity/parity/cases/truth"
)

// Write makes a new folder for the case in parent, and sets Folder. It replaces
// nothing: a name that is taken gets a number. A case with no Expect gets
// runparity's own reading, marked as not approved.
func (c *Case) Write(parent string) error {
	folder, err := claim(parent, FolderName(c.Name))
	if err == nil {
		err = c.fill(folder)
	}
	if err != nil {
		_ = os.RemoveAll(folder) // half a capture would read as a run that was cut short
		return fmt.Errorf("cannot save the capture %s: %w", c.Name, err)
	}
	c.Folder = folder
	return nil
}

func claim(parent, name string) (string, error) {
	if err := os.MkdirAll(parent, 0o755); err != nil {
		return "", err
	}
	for n := 1; ; n++ {
		folder := filepath.Join(parent, numbered(name, n))
		if err := os.Mkdir(folder, 0o755); err == nil {
			return folder, nil
		} else if !errors.Is(err, fs.ErrExist) {
			return "", err
		}
	}
}

func (c *Case) fill(folder string) (err error) {
	process, expect := c.Capture, c.Expect
	if expect == nil {
		expect, err = c.draft()
		if err != nil {
			return err
		}
	}
	if process.Side != nil {
		err = writeBlob(filepath.Join(folder, sideFile), process.Side)
	}
	saved := manifest{
		Version: manifestVersion, Name: process.Name, Command: process.Command, Cell: c.Cell, Runner: c.Runner,
		RunnerVersion: c.Version, Env: c.Env, Formats: process.Formats, Attempt: process.Attempt, Exit: process.Exit,
	}
	return cmp.Or(err,
		os.WriteFile(filepath.Join(folder, manifestFile), []byte(jsonvalue.Encode(saved)+"\n"), 0o644),
		expect.Save(filepath.Join(folder, truth.FileName)),
		writeBlob(filepath.Join(folder, outputFile), process.Console),
	)
}

// draft reads the console alone: expect.json is the truth of output.log, which may name fewer tests than the side file.
func (c *Case) draft() (*truth.Expect, error) {
	process := c.Capture
	expect := &truth.Expect{
		Runner: strings.TrimSpace(c.Runner + " " + c.Version), Command: shell.Join(process.Command),
		TTY: c.Cell.TTY() == capture.PTY, ExitCode: process.Exit.Code, Exact: new(false), Approved: new(false),
		Truth: "runparity's own reading. Check it against output.log, then set approved to true.",
	}
	report, err := adapters.ReportOf(process.ForParser(), adapters.Reading{})
	if err != nil {
		return nil, err
	} else if report.Format == "" {
		expect.Verdict = truth.Verdicts{truth.Unreadable}
		return expect, nil
	}
	expect.Draft(report)
	return expect, nil
}

func writeBlob(path string, blob capture.Blob) error {
	return disk.WriteWhole(path, 0o666, func(w io.Writer) error { return capture.Copy(w, blob) })
}

// Saver writes each capture of a run as a case folder in Dir.
type Saver struct {
	Dir     string
	Secrets *secret.Masker
	Say     func(format string, args ...any)
}

// Check fails if Dir is a file.
func (s Saver) Check() error {
	if info, err := os.Stat(s.Dir); err == nil && !info.IsDir() {
		return fmt.Errorf("--save needs a folder, and %s is a file", s.Dir)
	}
	return nil
}

// Save writes the folders, and says where.
func (s Saver) Save(recording *capture.Recording) error {
	saved := Of("", recording)
	for _, one := range saved {
		// A stored run may be from a call that did not know these secrets.
		if err := one.Mask(s.Secrets); err != nil {
			return err
		}
		if err := one.Write(s.Dir); err != nil {
			return err
		}
	}
	if len(saved) == 1 {
		s.Say("saved the capture in %s", saved[0].Folder)
	} else {
		s.Say("saved %d captures in %s", len(saved), s.Dir)
	}
	return nil
}
