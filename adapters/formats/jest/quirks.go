package jest

import "runparity/adapters/format"

var quirks = format.Quirks{
	//     at _runTest (/app/node_modules/jest-circus/build/run.js:252:3)
	Frames:    []string{`.*node_modules[/\\]@?jest[\w-]*[/\\].*:\d+\)?`},
	FrameCues: []string{"node_modules"},
}
