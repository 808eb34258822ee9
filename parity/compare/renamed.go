package compare

import (
	"runparity/adapters/result"
	"runparity/parity/match"
)

// linkRenamed puts each id that is gone beside the new id that took its place. It changes no class.
func (c *comparer) linkRenamed() {
	var gone, fresh []*result.Test
	changes := map[*result.Test]*Change{}
	for i := range c.out.Changes {
		if change := &c.out.Changes[i]; change.After == nil {
			gone, changes[change.Before] = append(gone, change.Before), change
		} else if change.Before == nil {
			fresh, changes[change.After] = append(fresh, change.After), change
		}
	}
	knownAs := func(test *result.Test) *result.Test {
		_, by := c.ask(test)
		return by.knows[test]
	}
	for _, pair := range match.Renamed(gone, fresh, knownAs) {
		if old, successor := changes[pair.Before], changes[pair.After]; old != nil && successor != nil {
			old.ReplacedBy, successor.Replaces = successor.Name, old.Name
		}
	}
}
