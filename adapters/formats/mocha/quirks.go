package mocha

import "runparity/adapters/format"

var quirks = format.Quirks{
	//     at callFn (/app/node_modules/mocha/lib/runnable.js:366:21)
	Frames:    []string{`.*node_modules[/\\](?:mocha|workerpool)[/\\].*:\d+\)?`},
	FrameCues: []string{"node_modules"},
}
