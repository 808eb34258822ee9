package gotest

import "runparity/adapters/format"

var quirks = format.Quirks{
	Frames: []string{
		// testing.tRunner(0xc000003a40, 0x5a1b28)
		`(?:created by )?(?:testing|runtime)\.[\w.()*]+(?:\(.*\)| in goroutine \d+)?`,
		// 	/usr/local/go/src/testing/testing.go:1934 +0xea
		`\S*/src/(?:testing|runtime)/[\w/]+\.(?:go|s):\d+.*`,
	},
	FrameCues: []string{"testing", "runtime"},
}
