package pytest

// queue hands out each failure once, by a name. pytest lists the failures of
// one outcome in the same order everywhere, so an index is seldom needed.
type queue struct {
	name    func(*failure) string
	inOrder [outcomes][]*failure
	byName  [outcomes]map[string][]*failure
}

func newQueue(failures []*failure, name func(*failure) string) *queue {
	q := &queue{name: name}
	for _, failure := range failures {
		q.inOrder[failure.how] = append(q.inOrder[failure.how], failure)
	}
	return q
}

// take returns the first failure of that name that is left, or nil.
func (q *queue) take(name string, how outcome) *failure {
	if rest := q.inOrder[how]; len(rest) > 0 {
		if q.name(rest[0]) == name {
			q.inOrder[how] = rest[1:]
			return rest[0]
		}
		q.inOrder[how], q.byName[how] = nil, map[string][]*failure{}
		for _, failure := range rest {
			key := q.name(failure)
			q.byName[how][key] = append(q.byName[how][key], failure)
		}
	}
	named := q.byName[how][name]
	if len(named) == 0 {
		return nil
	}
	q.byName[how][name] = named[1:]
	return named[0]
}
