package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	fencedCode   = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	inlineCode   = regexp.MustCompile("`[^`\n]*`")
	markdownLink = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	headingLine  = regexp.MustCompile(`(?m)^#+ (.+)$`)
	notInAnchors = regexp.MustCompile(`[^\pL\pN_ -]`)
)

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	t.Parallel()
	pages, err := filepath.Glob("../../docs/*.md")
	if err != nil || len(pages) == 0 {
		t.Fatalf("no docs were found: %v", err)
	}
	for _, page := range append(pages, "../../README.md", "../../CHANGELOG.md") {
		prose := inlineCode.ReplaceAllString(withoutCodeBlocks(t, page), "")
		for _, link := range markdownLink.FindAllStringSubmatch(prose, -1) {
			if strings.Contains(link[1], "://") {
				continue
			}
			file, anchor, hasAnchor := strings.Cut(link[1], "#")
			target := page
			if file != "" {
				target = filepath.Join(filepath.Dir(page), file)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %s: no such file", page, link[1])
			} else if hasAnchor && !anchorsOf(t, target)[anchor] {
				t.Errorf("%s: %s: no such heading", page, link[1])
			}
		}
	}
}

func withoutCodeBlocks(t *testing.T, page string) string {
	t.Helper()
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	return fencedCode.ReplaceAllString(string(text), "")
}

// anchorsOf names the headings as GitHub does: "In runparity.toml" is in-runparitytoml, and a repeat gets a number.
func anchorsOf(t *testing.T, page string) map[string]bool {
	t.Helper()
	anchors := map[string]bool{}
	for _, heading := range headingLine.FindAllStringSubmatch(withoutCodeBlocks(t, page), -1) {
		name := strings.ReplaceAll(notInAnchors.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-")
		anchor := name
		for repeat := 1; anchors[anchor]; repeat++ {
			anchor = fmt.Sprintf("%s-%d", name, repeat)
		}
		anchors[anchor] = true
	}
	return anchors
}
