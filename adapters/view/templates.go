package view

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"strings"
	"sync"

	"runparity/adapters/view/terminal"
)

var (
	//go:embed page.html
	pageTemplates string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

// Policy is the content security policy of a page. It lets only the page's own style and script take effect.
func Policy(served bool) string {
	// A browser hashes a text with its line endings as line feeds.
	hash := func(text string) string {
		sum := sha256.Sum256([]byte(strings.ReplaceAll(text, "\r\n", "\n")))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	policy := "default-src 'none'; style-src " + hash(style) + "; script-src " + hash(script) + "; base-uri 'none'; "
	if served {
		return policy + "connect-src 'self'; form-action 'self'"
	}
	return policy + "form-action 'none'"
}

// The templates are parsed on first use, since most calls draw no page.
var (
	savedTemplates  = sync.OnceValue(func() *template.Template { return parseTemplates(false) })
	servedTemplates = sync.OnceValue(func() *template.Template { return parseTemplates(true) })
)

func templates(served bool) *template.Template {
	if served {
		return servedTemplates()
	}
	return savedTemplates()
}

var menu = Line{
	Link("Overview", OverviewAddress), Link("Live", LiveAddress), Link("Runs", RunsAddress),
	Link("Compare", CompareAddress),
}

// signs say what a tone does, where no word has room.
var signs = map[Tone]string{Good: "✓", Bad: "✕", Warn: "!", Faint: "–"}

func (t Tone) sign() string { return cmp.Or(signs[t], signs[Faint]) }

func parseTemplates(served bool) *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"style":  func() template.CSS { return template.CSS(style) },
		"script": func() template.JS { return template.JS(script) },
		"policy": func() string { return Policy(served) },
		"served": func() bool { return served },
		"menu":   func() Line { return menu },
		"line":   terminal.Line,
		"lines":  terminal.Block,
		"phrase": func(p Phrase) template.HTML { return template.HTML(appendPhrase(nil, p, served)) },
		"sign":   Tone.sign,
		"day":    Moment.day,
		"shares": Gauge.shares,
		"logRow": func(row LogRow) template.HTML { return logRow(row, served) },

		"calendarRows": func(c Calendar) template.HTML { return calendarRows(c, served) },
	}).Parse(pageTemplates))
}
