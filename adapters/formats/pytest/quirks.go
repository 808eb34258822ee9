package pytest

import "runparity/adapters/format"

var quirks = format.Quirks{
	Frames: []string{
		//   File "/usr/lib/python3/site-packages/_pytest/runner.py", line 344, in from_call
		`.*-packages[/\\](?:_pytest|pluggy|xdist|execnet)[/\\].*`,
		// [gw0] linux -- Python 3.12.3 /usr/bin/python3
		`\[gw\d+\] \w+ -- Python .*`,
	},
	FrameCues: []string{"-packages", "[gw"},
}
