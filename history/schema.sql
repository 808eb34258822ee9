CREATE TABLE runs (
    id             INTEGER PRIMARY KEY AUTOINCREMENT, -- never reused
    uid            TEXT NOT NULL UNIQUE,              -- the same in every history that holds the run
    label          TEXT NOT NULL,
    group_id       TEXT NOT NULL,
    shard          INTEGER NOT NULL,
    shards         INTEGER NOT NULL,
    partial        INTEGER NOT NULL,
    git_commit     TEXT NOT NULL,
    dirty          INTEGER NOT NULL,
    sources        TEXT NOT NULL,
    folder         TEXT NOT NULL,
    command        TEXT NOT NULL,
    dir            TEXT NOT NULL,
    mode           TEXT NOT NULL,
    tty            TEXT NOT NULL,
    variant        TEXT NOT NULL,
    runner         TEXT NOT NULL,
    runner_version TEXT NOT NULL,
    env            TEXT NOT NULL,
    started_ns     INTEGER NOT NULL,
    duration_ns    INTEGER NOT NULL,
    verdict        TEXT NOT NULL,
    passed         INTEGER NOT NULL,
    failed         INTEGER NOT NULL,
    skipped        INTEGER NOT NULL,
    pending        INTEGER NOT NULL,
    other          INTEGER NOT NULL,
    listing        TEXT NOT NULL DEFAULT '',          -- of a shard: a digest of all the files that were dealt out
    edits          TEXT NOT NULL DEFAULT '',          -- a digest of the changes to tracked files
    night          TEXT NOT NULL DEFAULT '',          -- a digest of the CI pipeline's number
    import_id      TEXT NOT NULL DEFAULT '',          -- shared by the runs that one import added
    cell           TEXT NOT NULL DEFAULT ''           -- JSON: a value for each axis; mode, tty and variant repeat three
);
CREATE INDEX runs_by_start ON runs (started_ns);

-- The shards that an import merged into a run.
CREATE TABLE merged_shards (
    run INTEGER NOT NULL,
    uid TEXT NOT NULL,
    PRIMARY KEY (uid, run)
) WITHOUT ROWID;

CREATE TABLE captures (
    run          INTEGER NOT NULL,
    position     INTEGER NOT NULL, -- from 1
    name         TEXT NOT NULL,
    command      TEXT NOT NULL,
    formats      TEXT NOT NULL,
    attempt      INTEGER NOT NULL,
    exit_code    INTEGER,
    signal       TEXT NOT NULL,
    timed_out    INTEGER NOT NULL,
    interrupted  INTEGER NOT NULL,
    has_side     INTEGER NOT NULL,
    PRIMARY KEY (run, position)
);

-- Long bytes, as zstd frames of at most 1 MiB each before compression.
CREATE TABLE chunks (
    run      INTEGER NOT NULL,
    capture  INTEGER NOT NULL, -- its position; 0 for the report
    kind     TEXT NOT NULL,    -- console, side or report
    sequence INTEGER NOT NULL,
    is_last  INTEGER NOT NULL,
    data     BLOB NOT NULL,
    PRIMARY KEY (run, capture, kind, sequence)
);

CREATE TABLE tests (
    suite TEXT NOT NULL,
    name  TEXT NOT NULL,
    id    INTEGER NOT NULL,
    PRIMARY KEY (suite, name)
) WITHOUT ROWID;

CREATE TABLE next_test (id INTEGER NOT NULL);
INSERT INTO next_test VALUES (0);

-- A row holds the results of 256 tests, in the order of their ids. A row for
-- each result would take several times as long to store and to rank.
CREATE TABLE outcomes (
    run          INTEGER NOT NULL,
    page         INTEGER NOT NULL, -- tests.id / 256
    letters      TEXT NOT NULL,    -- one a test; see the view
    durations_us TEXT NOT NULL,    -- a JSON array
    PRIMARY KEY (run, page)
);

CREATE TABLE messages (
    run     INTEGER NOT NULL,
    test    INTEGER NOT NULL,
    message TEXT NOT NULL,
    PRIMARY KEY (run, test)
) WITHOUT ROWID;

CREATE VIEW results AS
SELECT runs.id AS run, tests.id AS test, tests.suite, tests.name,
    CASE substr(letters, tests.id % 256 + 1, 1)
        WHEN 'p' THEN 'passed' WHEN 'r' THEN 'passed' WHEN 'f' THEN 'failed'
        WHEN 's' THEN 'skipped' WHEN 't' THEN 'pending' ELSE 'other'
    END AS status,
    substr(letters, tests.id % 256 + 1, 1) = 'r' AS passed_on_retry,
    json_extract(durations_us, '$[' || (tests.id % 256) || ']') / 1000.0 AS duration_ms,
    (SELECT message FROM messages WHERE messages.run = runs.id AND messages.test = tests.id) AS message
FROM tests CROSS JOIN runs CROSS JOIN outcomes ON outcomes.run = runs.id AND outcomes.page = tests.id / 256
WHERE substr(letters, tests.id % 256 + 1, 1) NOT IN ('', '.');
