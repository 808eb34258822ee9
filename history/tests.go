package history

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"runparity/adapters/result"
)

// insertBatch is the number of rows for which one prepared insert is fastest.
const insertBatch = 20

// TestName is a test's identity across runs.
type TestName struct {
	Suite string // its suites, joined by result.SuiteSeparator
	Name  string
}

// NameOf returns the name under which the history knows a test.
func NameOf(test *result.Test) TestName {
	return TestName{strings.Join(test.Suite, result.SuiteSeparator), test.OwnName()}
}

func (n TestName) String() string {
	if n.Suite == "" {
		return n.Name
	}
	return n.Suite + result.SuiteSeparator + n.Name
}

func (n TestName) compare(other TestName) int {
	return cmp.Or(strings.Compare(n.Suite, other.Suite), strings.Compare(n.Name, other.Name))
}

// testRow is a row of the table tests.
type testRow struct {
	TestName
	id int64
}

func selectTests(db querier, clauses string, args ...any) ([]testRow, error) {
	var tests []testRow
	var row testRow
	err := eachRow(db, "SELECT suite, name, id FROM tests "+clauses, args, []any{&row.Suite, &row.Name, &row.id}, func() {
		tests = append(tests, row)
	})
	return tests, err
}

// testIDs returns the id of each test, and adds those that are new.
func (w *writer) testIDs(tests []*result.Test) ([]int64, error) {
	register := testRegister{writer: w, tests: tests, ids: make([]int64, len(tests))}
	if err := w.tx.QueryRow("SELECT id FROM next_test").Scan(&register.next); err != nil {
		return nil, err
	}
	bySuite := map[string][]int{}
	suite := ""
	for i, test := range tests {
		if i == 0 || !slices.Equal(test.Suite, tests[i-1].Suite) {
			suite = NameOf(test).Suite
		}
		bySuite[suite] = append(bySuite[suite], i)
	}
	for _, suite := range slices.Sorted(maps.Keys(bySuite)) {
		if err := register.addSuite(suite, bySuite[suite]); err != nil {
			return nil, err
		}
	}
	if err := register.flush(); err != nil {
		return nil, err
	}
	return register.ids, w.exec("UPDATE next_test SET id = ?", register.next)
}

// testRegister works in the order of the table's key, in which SQLite is fastest.
type testRegister struct {
	*writer
	tests   []*result.Test
	ids     []int64
	next    int64
	newRows []any
}

const testColumns = 3

func (r *testRegister) addSuite(suite string, members []int) error {
	nameAt := func(i int) string { return r.tests[i].OwnName() }
	slices.SortFunc(members, func(a, b int) int { return strings.Compare(nameAt(a), nameAt(b)) })
	known, err := r.known(suite, nameAt(members[0]), nameAt(members[len(members)-1]))
	if err != nil {
		return err
	}
	for place, i := range members {
		name := nameAt(i)
		if id, isKnown := known[name]; isKnown {
			r.ids[i] = id
		} else if place > 0 && name == nameAt(members[place-1]) {
			r.ids[i] = r.ids[members[place-1]]
		} else {
			r.ids[i], r.next = r.next, r.next+1
			r.newRows = append(r.newRows, suite, name, r.ids[i])
		}
		if len(r.newRows) == insertBatch*testColumns {
			if err := r.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *testRegister) known(suite, first, last string) (map[string]int64, error) {
	const query = "SELECT name, id FROM tests WHERE suite = ? AND name BETWEEN ? AND ?"
	known := map[string]int64{}
	var name string
	var id int64
	return known, eachRow(r, query, []any{suite, first, last}, []any{&name, &id}, func() { known[name] = id })
}

func (r *testRegister) flush() error {
	rows := r.newRows
	r.newRows = rows[:0]
	if len(rows) == 0 {
		return nil
	}
	// OR FAIL spares SQLite a journal for each statement: any failure undoes the whole transaction.
	return r.exec("INSERT OR FAIL INTO tests VALUES (?,?,?)"+strings.Repeat(",(?,?,?)", len(rows)/testColumns-1), rows...)
}
