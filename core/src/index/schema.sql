-- Format 1. What users cannot get back is in `homes`, `sessions`, `passages` and `forgotten`.

-- `rules`: the version of the rules that chose, redacted and tokenised the text.
-- `residue`: 1 while bytes of removed text may be left in the file.
CREATE TABLE meta (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;

-- `state` is a digest of all sources as of the last complete update.
CREATE TABLE homes (
    id INTEGER PRIMARY KEY,
    place TEXT NOT NULL UNIQUE,
    state INTEGER,
    updated_at INTEGER
);

-- A cache of the units of files that were read. `notes` is JSON.
CREATE TABLE sources (
    home INTEGER NOT NULL,
    name INTEGER NOT NULL,
    stamp INTEGER,
    notes TEXT NOT NULL,
    summary BLOB NOT NULL,
    UNIQUE (home, name)
);

-- `terms` is a digest of all that its text depends on. `folders` and `basis` are JSON.
CREATE TABLE sessions (
    id INTEGER PRIMARY KEY,
    home INTEGER NOT NULL,
    key TEXT NOT NULL,
    created_at INTEGER,
    updated_at INTEGER,
    prompts INTEGER NOT NULL,
    passages INTEGER NOT NULL,
    missing INTEGER NOT NULL,
    terms INTEGER,
    folders TEXT NOT NULL,
    title TEXT,
    project TEXT,
    basis TEXT NOT NULL,
    UNIQUE (home, key)
);

CREATE TABLE forgotten (
    home INTEGER NOT NULL,
    key TEXT NOT NULL,
    session TEXT NOT NULL,
    PRIMARY KEY (home, key)
) WITHOUT ROWID;

-- From the top, `id` has the session, 26 bits of position, 3 of kind, 2 of role and 1 for
-- superseded. `text` is a zstd frame where it is a blob.
CREATE TABLE passages (
    id INTEGER PRIMARY KEY,
    hash INTEGER NOT NULL,
    chat TEXT,
    message TEXT,
    time INTEGER,
    text NOT NULL
);

-- The folded words of each passage, under its id.
CREATE VIRTUAL TABLE words USING fts5 (
    text, content = '', contentless_delete = 1, tokenize = "ascii tokenchars '_'"
);
INSERT INTO words (words, rank) VALUES ('hashsize', 16777216);
