package xmlscan_test

import (
	"strings"
	"testing"

	"runparity/adapters"
	"runparity/adapters/formats/xmlscan"
)

func TestFirstTag(t *testing.T) {
	for text, want := range map[string]string{
		`<a b="c">`: "a", " \t<a/>": "a", "<a": "a", "<a\tb": "a", "</a>": "/a",
		`<?xml version="1.0"?> <!-- <b> --><a>`:  "a",
		`<!DOCTYPE a [<!ENTITY b "<c>">]><a>`:    "a",
		`<!DOCTYPE a SYSTEM "b"><a><![CDATA[]]>`: "a",
		`<?xml version="1.0"?>`:                  "", "<!-- <a>": "", "b <a>": "", "": "",
	} {
		if got := xmlscan.FirstTag(text); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestEntitiesAreNeverExpanded(t *testing.T) {
	const xml = `<!DOCTYPE testsuite [<!ENTITY a "b"><!ENTITY c SYSTEM "xmlscan.go">]><testsuite>` +
		`<testcase name="&a; &c;"/></testsuite>`
	report, err := adapters.Read(strings.NewReader(xml), adapters.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if got := report.Tests[0].Name; got != "&a; &c;" {
		t.Errorf("got %q", got)
	}
}

func TestAnEncodingAloneTellsNoFormat(t *testing.T) {
	for _, xml := range []string{`<?xml version="1.0" encoding="runes"?>`,
		"<?xml version='1.0' encoding='ISO-8859-1'?>\n<project>\n</project>"} {
		if report, err := adapters.Read(strings.NewReader(xml), adapters.Options{}); !adapters.IsUnreadable(err) {
			t.Errorf("%s: got %+v, %v", xml, report, err)
		}
	}
}
