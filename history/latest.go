package history

import (
	"maps"
	"slices"
)

// Latest returns the last n outcomes of each test, oldest first. Unlike Track it reads only as far back as those go.
func (l *Ledger) Latest(names []TestName, n int) (map[TestName]Timeline, error) {
	timelines, short := map[TestName]Timeline{}, map[TestName]int64{} // the ids of those that have fewer so far
	for _, name := range names {
		id, known, err := l.idOf(name)
		if err != nil {
			return nil, l.past.explain(err)
		} else if known {
			short[name] = id
		}
	}
	for end := len(l.Runs); end > 0 && len(short) > 0; end -= n {
		from := max(0, end-n)
		if err := l.readFor(l.Runs[from:end], slices.Collect(maps.Values(short))); err != nil {
			return nil, err
		}
		for name, id := range short {
			timelines[name] = append(l.outcomesOf(id, from, end), timelines[name]...).Newest(n)
			if len(timelines[name]) == n {
				delete(short, name)
			}
		}
	}
	return timelines, nil
}

func (l *Ledger) readFor(runs []*Run, tests []int64) error {
	var numbers, pages []int64
	for _, run := range runs {
		numbers = append(numbers, run.ID)
	}
	for _, id := range tests {
		pages = append(pages, id/pageSize)
	}
	return l.read(numbers, pages)
}

// outcomesOf goes by what is read of Runs[from:end].
func (l *Ledger) outcomesOf(id int64, from, end int) Timeline {
	timeline := make(Timeline, 0, end-from)
	page, place := l.pages[id/pageSize], int(id%pageSize)
	for at := from; at < min(end, len(page)); at++ {
		if place < len(page[at]) && page[at][place] != absent {
			timeline = append(timeline, outcomeOf(page[at][place], l.Runs[at]))
		}
	}
	return timeline
}
