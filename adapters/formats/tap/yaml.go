package tap

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"runparity/adapters/formats/nodetest"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// yamlBlock is the lines between "---" and "...". Node and tape put JavaScript
// literals there, and Node repeats keys, so a block is split into fields first
// and only single values go to a YAML parser. A passing test's block is not kept.
type yamlBlock struct {
	indent   int
	text     lines.Text
	span     result.Span
	returned bool // the last line ended in a carriage return, so the next has no indentation
}

func (p *parser) openYAML(indent int) {
	p.state, p.yaml.indent, p.yaml.returned, p.yaml.span = inYAML, indent, false, result.At(p.line)
	p.yaml.text.Reset()
}

// yamlLine reports whether the line belongs to the block.
func (p *parser) yamlLine(line lines.Line, indent int, text string) bool {
	block := &p.yaml
	switch {
	case block.returned:
	case text == "" || indent > block.indent:
		line.Text = line.Text[min(block.indent, len(line.Text)-len(text)):]
	case indent == block.indent && strings.TrimRight(text, " ") == "...":
		block.span.Add(line)
		p.closeYAML()
		return true
	case indent == block.indent:
		line.Text = text
		p.cheapField(text)
	case resumesTAP(text):
		p.closeYAML()
		p.doubt(result.Damaged, line.Number, "the YAML block before this line is never closed")
		return false
	default:
		return true // another stream's output
	}
	if block.returned = line.Return; !p.last.ok {
		block.text.Add(line)
		block.span.Add(line)
	}
	return true
}

func resumesTAP(text string) bool {
	_, isPoint := parsePoint(text)
	_, isPlan := parsePlan(text)
	_, isVersion := parseVersion(text)
	_, isBailOut := parseBailOut(text)
	return isPoint || isPlan || isVersion || isBailOut || strings.HasPrefix(text, "# Subtest")
}

// cheapField reads the fields that matter for a test of any status.
//
//	duration_ms: 2.448013
//	type: 'suite'
func (p *parser) cheapField(text string) {
	last := &p.last
	if value, ok := strings.CutPrefix(text, "duration_ms: "); ok {
		if duration, ok := parseMillis(value); ok {
			last.test.Took(duration)
		}
		// Only Node announces a test that has no subtests, and times it.
		p.node = p.node || p.version != 14 && last.headed && last.child == nil
	} else if p.node && text == "type: 'suite'" {
		last.suite = true
	} else if value, ok := strings.CutPrefix(text, "runparity: "); ok {
		last.carried = value
	}
}

func (p *parser) closeYAML() {
	p.state, p.last.explained = afterPoint, true
	if !p.last.dashed && !p.last.ok {
		p.readBatsLocation(strings.Split(p.yaml.text.String(), "\n"))
	}
	if test := p.last.test; test.Status == result.Failed {
		test.Span = p.yaml.span.Near(test.Span)
		if fields := splitFields(p.yaml.text.String()); p.node || fields.get("failureType").present() {
			p.readNodeFields(fields)
		} else {
			fields.fill(test)
		}
	}
	p.output.Reset()
}

// field is one key of a mapping, with the lines below it.
type field struct {
	key, inline string
	below       []string
}

type fields []field

func splitFields(text string) fields {
	var split fields
	margin := -1
	for row := range strings.SplitSeq(text, "\n") {
		indent, rest := cutIndent(row)
		if margin < 0 && rest != "" {
			margin = indent
		}
		key, inline, isKey := strings.Cut(rest, ":")
		if isKey && indent <= margin && !strings.HasPrefix(rest, "- ") {
			split = append(split, field{key: key, inline: strings.TrimSpace(inline)})
		} else if last := len(split) - 1; last >= 0 {
			split[last].below = append(split[last].below, row[min(margin, len(row)-len(rest)):])
		}
	}
	return split
}

// get returns the first field that has one of the keys, which are in order of preference.
func (f fields) get(keys ...string) field {
	for _, key := range keys {
		for _, candidate := range f {
			if candidate.key == key {
				return candidate
			}
		}
	}
	return field{}
}

func (f field) present() bool { return f.key != "" }

func (f field) nested() fields { return splitFields(strings.Join(f.below, "\n")) }

// text returns a scalar's value, and a mapping or list as it is written.
func (f field) text() string {
	switch {
	case f.inline == "" || f.inline == "|" || f.inline == "|-":
		return strings.Trim(dedent(f.below), "\n")
	case len(f.below) == 0 && strings.IndexByte(`'"|>`, f.inline[0]) < 0:
		return strings.Clone(f.inline)
	}
	source := strings.Join(append([]string{f.inline}, f.below...), "\n")
	var document yaml.Node
	if strings.IndexByte("[{", f.inline[0]) < 0 && yaml.Unmarshal([]byte("key: "+source+"\n"), &document) == nil {
		if value := document.Content[0].Content[1]; value.Kind == yaml.ScalarNode {
			return value.Value
		}
	}
	// JSON spells a character past U+FFFF as a surrogate pair, which the YAML library refuses.
	if unquoted, err := jsontext.AppendUnquote(nil, source); err == nil {
		return string(unquoted)
	}
	if unquoted, ok := nodetest.Unquote(source); ok {
		return unquoted
	}
	return source
}

func dedent(rows []string) string {
	margin := -1
	for _, row := range rows {
		if rest := strings.TrimLeft(row, " "); rest != "" && (margin < 0 || len(row)-len(rest) < margin) {
			margin = len(row) - len(rest)
		}
	}
	trimmed := make([]string, len(rows))
	for i, row := range rows {
		trimmed[i] = row[min(max(margin, 0), len(row)):]
	}
	return strings.Join(trimmed, "\n")
}

// fill reads the keys of the specification's examples, tape, node-tap, AVA, Vitest and bats.
func (f fields) fill(test *result.Test) {
	values := f
	if data := f.get("data"); data.present() {
		values = append(values, data.nested()...)
	}
	detail := test.Edit()
	detail.Description = f.get("description").text()
	detail.Expected = values.get("expected", "wanted", "expect", "want").text()
	detail.Actual = values.get("actual", "found", "got").text()
	detail.Trace = f.get("stack", "trace").text()
	message := f.get("message", "error", "diff")
	if inner := message.nested().get("message"); message.inline == "" && inner.present() {
		message = inner
	}
	detail.Message = cmp.Or(message.text(), detail.Message)
	if details := f.get("details").text(); details != "" {
		detail.Message = strings.TrimSpace(detail.Message + "\n" + details)
	}
	at := f.get("at")
	if at.inline != "" {
		// tape 5: at: Test.<anonymous> (/home/dev/project/test/slug.js:5:5)
		place := at.text()
		detail.Trace = cmp.Or(detail.Trace, "at "+place)
		if file, line := nodetest.Location(strings.TrimSuffix(place[strings.LastIndexByte(place, '(')+1:], ")")); line > 0 {
			locate(test, strings.TrimPrefix(file, "file://"), line)
		}
		return
	}
	place := append(at.nested(), f...)
	line, _ := strconv.ParseInt(place.get("lineNumber", "line").text(), 10, 32)
	locate(test, place.get("fileName", "file").text(), int32(line))
}

// locate keeps a file that is already known: an assertion can fail in a helper.
func locate(test *result.Test, file string, line int32) {
	if test.File == "" {
		test.File = file
	}
	if file != "" && result.SameFile(test.File, file) {
		test.Line = line
	}
}
