package vitest

import "runparity/adapters/format"

var quirks = format.Quirks{
	//     at runTest (file:///app/node_modules/@vitest/runner/dist/index.js:781:11)
	Frames:    []string{`.*node_modules[/\\](?:@?vitest|tinypool)[/\\].*:\d+\)?`},
	FrameCues: []string{"node_modules"},
}
