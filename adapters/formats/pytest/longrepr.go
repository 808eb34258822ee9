package pytest

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/goccy/go-json"
)

// longRepr is a report's text: a string, the [file, line, reason] of a skip, or a traceback.
type longRepr struct {
	message string
	trace   string
}

type fileLocation struct {
	Path    string `json:"path"`
	Line    int    `json:"lineno"`
	Message string `json:"message"`
}

type traceback struct {
	Entries []struct {
		Data frame `json:"data"`
	} `json:"reprentries"`
	Extra string `json:"extraline"`
}

type frame struct {
	Lines     []string `json:"lines"`
	Style     string   `json:"style"`
	Arguments struct {
		Pairs [][2]string `json:"args"`
	} `json:"reprfuncargs"`
	Locals struct {
		Lines []string `json:"lines"`
	} `json:"reprlocals"`
	Location *fileLocation `json:"reprfileloc"`
}

func readLongRepr(raw json.RawMessage) (longRepr, error) {
	var repr longRepr
	var err error
	switch {
	case len(raw) == 0:
	case raw[0] == '"':
		err = json.Unmarshal(raw, &repr.trace)
		repr.message = cmp.Or(crashMessage(plain(repr.trace)), repr.trace)
	case raw[0] == '[':
		err = readTuple(raw, nil, nil, &repr.message)
	case raw[0] == '{':
		repr, err = readException(raw)
	}
	// On a terminal, pytest colours the diffs within an assertion's message.
	return longRepr{plain(repr.message), plain(repr.trace)}, err
}

func plain(text string) string {
	if strings.Contains(text, "\x1b") {
		text = ansi.Strip(text)
	}
	return strings.TrimRight(strings.TrimLeft(text, "\n"), " \n")
}

// readTuple reads a JSON array into one target for each element. A nil target skips its element.
func readTuple(raw json.RawMessage, targets ...any) error {
	var elements []json.RawMessage
	err := json.Unmarshal(raw, &elements)
	for i, element := range elements[:min(len(elements), len(targets))] {
		if targets[i] != nil && err == nil {
			err = json.Unmarshal(element, targets[i])
		}
	}
	return err
}

func readException(raw json.RawMessage) (longRepr, error) {
	var exception struct {
		Crash     fileLocation      `json:"reprcrash"`
		Traceback traceback         `json:"reprtraceback"`
		Chain     []json.RawMessage `json:"chain"`
	}
	if err := json.Unmarshal(raw, &exception); err != nil {
		return longRepr{}, err
	}
	var text strings.Builder
	if len(exception.Chain) < 2 {
		exception.Chain = nil
		exception.Traceback.print(&text)
	}
	for _, link := range exception.Chain {
		var cause traceback
		var relation string
		if err := readTuple(link, &cause, nil, &relation); err != nil {
			return longRepr{}, err
		}
		cause.print(&text)
		fmt.Fprintf(&text, "\n%s\n", relation)
	}
	return longRepr{cmp.Or(exception.Crash.Message, crashMessage(text.String())), text.String()}, nil
}

var frameSeparator = strings.Repeat("_ ", 40)

// print lays a traceback out as pytest's console does.
func (t traceback) print(text *strings.Builder) {
	for i, entry := range t.Entries {
		long := entry.Data.Style == "long"
		if i > 0 && (long || t.Entries[i-1].Data.Style == "long") {
			fmt.Fprintln(text, frameSeparator)
		}
		if long {
			fmt.Fprintln(text)
		}
		entry.Data.print(text)
	}
	if t.Extra != "" {
		fmt.Fprintln(text, t.Extra)
	}
}

func (f frame) print(text *strings.Builder) {
	if f.Style == "short" {
		f.Location.print(text)
	}
	for _, pair := range f.Arguments.Pairs {
		fmt.Fprintf(text, "%s = %s\n", pair[0], pair[1])
	}
	if len(f.Arguments.Pairs) > 0 {
		fmt.Fprintln(text)
	}
	for _, line := range f.Lines {
		fmt.Fprintln(text, strings.TrimSuffix(line, "\n"))
	}
	if len(f.Locals.Lines) > 0 {
		fmt.Fprintf(text, "\n%s\n", strings.Join(f.Locals.Lines, "\n"))
	}
	if f.Style != "short" && f.Location != nil {
		fmt.Fprintln(text)
		f.Location.print(text)
	}
}

func (l *fileLocation) print(text *strings.Builder) {
	if l != nil {
		message, _, _ := strings.Cut(l.Message, "\n")
		fmt.Fprintf(text, "%s:%d: %s\n", l.Path, l.Line, message)
	}
}
