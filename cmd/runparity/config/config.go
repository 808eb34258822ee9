// Package config reads runparity.toml, which is optional.
//
// Load finds it at the project's root. Choose then gives a command its suite: the one that was typed,
// the one that the file names, or else the runner that the project's manifests name.
package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"runparity/adapters/lines"
	"runparity/adapters/sys/disk"
)

// FileName marks a project's root.
const FileName = "runparity.toml"

// Config is a project's settings. docs/configuration.md is the reference.
type Config struct {
	Root   string           `toml:"-"`
	Suites map[string]Suite `toml:"suites"`
	Matrix Axes             `toml:"matrix"`
	Parser Parser           `toml:"parser"`
	Allow  []Allowance      `toml:"allow"`
}

// Suite is a named command. Its axes replace those of [matrix].
type Suite struct {
	Command string            `toml:"command"`
	Dir     string            `toml:"dir"`
	Files   []string          `toml:"files"`
	Format  string            `toml:"format"`
	Results []string          `toml:"results"`
	Timeout Duration          `toml:"timeout"`
	Jobs    int               `toml:"jobs"`
	Env     map[string]string `toml:"env"`
	Axes
}

// Axes are the values that a matrix crosses.
type Axes struct {
	Modes    []string          `toml:"modes"`
	TTYs     []string          `toml:"ttys"`
	Variants map[string]string `toml:"variants"`
}

// Parser is the parser that verify judges. Its paths start at the project's root.
type Parser struct {
	Command  string   `toml:"command"`
	Build    string   `toml:"build"`
	Before   string   `toml:"before"`
	Captures []string `toml:"captures"`
	Timeout  Duration `toml:"timeout"`
	Link     []string `toml:"link"`
	Key      string   `toml:"key"`
	Ignore   []string `toml:"ignore"`
	Frozen   bool     `toml:"frozen"`
}

// Duration is a time such as "90s" or "10m". A bare number is seconds.
// It is a struct because the decoder gives an integer type its number unchecked, as nanoseconds.
type Duration struct{ time.Duration }

// UnmarshalText reads a duration above zero.
func (d *Duration) UnmarshalText(text []byte) error {
	spelled := string(text)
	if _, err := strconv.ParseFloat(spelled, 64); err == nil {
		spelled += "s"
	}
	parsed, err := time.ParseDuration(spelled)
	if err != nil || parsed <= 0 {
		return fmt.Errorf("%q is no duration: write it as 90s, 10m or 1h30m", text)
	}
	d.Duration = parsed
	return nil
}

// Load reads the settings of the project that holds dir.
func Load(dir string) (*Config, error) {
	config := &Config{Root: Root(dir)}
	path := filepath.Join(config.Root, FileName)
	text, err := lines.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		return config, nil
	} else if err != nil {
		return nil, err
	}
	err = toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(config)
	var unknown *toml.StrictMissingError
	var invalid *toml.DecodeError
	switch {
	case errors.As(err, &unknown):
		line, _ := unknown.Errors[0].Position()
		return nil, fmt.Errorf("%s: line %d: unknown key %s", path, line, strings.Join(unknown.Errors[0].Key(), "."))
	case errors.As(err, &invalid):
		line, _ := invalid.Position()
		return nil, fmt.Errorf("%s: line %d: %s", path, line, explain(invalid))
	case err != nil:
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return config, nil
}

var wrongType = regexp.MustCompile(`^cannot decode TOML (.+) into .* of type (\S+)$`)

// explain words a value of the wrong type without the names of Go.
func explain(invalid *toml.DecodeError) string {
	text := strings.TrimPrefix(invalid.Error(), "toml: ")
	found := wrongType.FindStringSubmatch(text)
	if found == nil {
		return text
	}
	wanted := map[string]string{
		"string": "text in quotes", "[]string": `a list such as ["a", "b"]`, "int": "a whole number",
		"toml.LocalDate": "a date such as 2030-06-30",
	}
	return fmt.Sprintf("this key takes %s, and no %s", cmp.Or(wanted[found[2]], "a table"), found[1])
}

// Root returns the nearest folder, from dir upwards, with a runparity.toml or a git checkout; else dir.
func Root(dir string) string {
	for folder, below := dir, ""; folder != below; folder, below = filepath.Dir(folder), folder {
		for _, mark := range []string{FileName, ".git"} {
			if _, err := os.Lstat(filepath.Join(folder, mark)); err == nil {
				return folder
			}
		}
	}
	return dir
}

// CapturePaths returns the parser's captures as they can be opened from any folder.
func (c *Config) CapturePaths() (paths []string) {
	for _, path := range c.Parser.Captures {
		paths = append(paths, disk.From(c.Root, path))
	}
	return paths
}

// With returns the axes, with each that other sets in its place.
func (a Axes) With(other Axes) Axes {
	if other.Modes != nil {
		a.Modes = other.Modes
	}
	if other.TTYs != nil {
		a.TTYs = other.TTYs
	}
	if other.Variants != nil {
		a.Variants = other.Variants
	}
	return a
}
