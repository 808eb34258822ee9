package runnertest

import (
	"slices"

	"runparity/adapters/result"
)

// Outcomes lists each test as "status suite > name", sorted.
func Outcomes(tests []*result.Test) []string {
	listed := Names(tests)
	for i, test := range tests {
		listed[i] = test.Status.String() + " " + listed[i]
	}
	slices.Sort(listed)
	return listed
}
