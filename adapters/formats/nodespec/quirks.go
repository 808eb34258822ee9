package nodespec

import "runparity/adapters/format"

var quirks = format.Quirks{
	Frames: []string{
		//     at Test.run (node:internal/test_runner/test:1047:25)
		`(?:at )?(?:[^\n(]* \(|async )?node:[\w/]+:\d+:\d+\)?(?: \{)?`,
		//     at async Promise.all (index 0)
		`(?:at )?(?:new |async )?(?:Promise|Array|Generator)[\w.]* \((?:<anonymous>|index \d+)\)(?: \{)?`,
	},
	FrameCues: []string{"node:", "<anonymous>", "(index "},
	OwnFiles:  []string{`\bnode:[\w/]+`},
}
