package history

import (
	_ "embed"
	"fmt"
)

// A release that changes the schema raises schemaVersion, and adds to laterColumns.
const (
	schemaVersion = 3
	applicationID = 0x72756e70 // "runp"
)

//go:embed schema.sql
var schema string

// The letters are an eighth of a row of outcomes, and all that most questions need. Version 3 added their index.
const lettersIndex = "CREATE INDEX outcomes_letters ON outcomes (run, page, letters);"

// laterColumns are the columns of runs that some version added. All are text; value is what the runs before it get.
var laterColumns = []struct {
	version     int
	name, value string
}{
	{2, "listing", "''"}, {2, "edits", "''"}, {2, "night", "''"}, {2, "import_id", "''"},
	{3, "cell", `json_patch('{}',
		json_object('mode', nullif(mode, ''), 'tty', nullif(tty, ''), 'variant', nullif(variant, '')))`},
}

// forLaterColumns fills the pattern with the name and value of each column that a version lacks.
func forLaterColumns(version int, pattern string) (steps string) {
	for _, column := range laterColumns {
		if column.version > version {
			steps += fmt.Sprintf(pattern, column.name, column.value)
		}
	}
	return steps
}

// versionOf returns 0 for a database with nothing in it, and refuses one that is not ours to touch.
func versionOf(db querier) (int, error) {
	var application, version, objects int
	err := oneRow(db, `SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`, nil, &application, &version, &objects)
	switch {
	case err != nil:
		return 0, err
	case application == 0 && version == 0 && objects == 0:
		return 0, nil
	case application != applicationID || version < 1:
		return 0, errForeign
	case version > schemaVersion:
		return 0, fmt.Errorf("a newer runparity wrote it (version %d, and this one reads up to %d): upgrade, or %s",
			version, schemaVersion, useAnother)
	}
	return version, nil
}

func (h *History) migrate() error {
	if version, err := versionOf(h.db); err != nil || version == schemaVersion {
		return err
	}
	return h.write(func(w *writer) error {
		// Another process may have been first to get the lock.
		version, err := versionOf(w.tx)
		if err != nil || version == schemaVersion {
			return err
		}
		steps := schema
		if version > 0 {
			steps = forLaterColumns(version,
				"ALTER TABLE runs ADD COLUMN %[1]s TEXT NOT NULL DEFAULT ''; UPDATE runs SET %[1]s = %[2]s;")
		}
		steps += lettersIndex
		stamp := fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d", applicationID, schemaVersion)
		_, err = w.tx.Exec(steps + stamp)
		return err
	})
}

// readOnly forbids writing. An older file stays as it is, behind a view that has today's columns.
func (h *History) readOnly(version int) error {
	steps := "PRAGMA query_only = 1"
	if version > 0 && version < schemaVersion {
		columns := forLaterColumns(version, ", %[2]s AS %[1]s")
		steps = "PRAGMA temp_store = MEMORY; CREATE TEMP VIEW runs AS SELECT *" + columns + " FROM main.runs;" + steps
	}
	_, err := h.db.Exec(steps)
	return err
}
