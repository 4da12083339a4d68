-- An index of format 1, which every later release must open. Never change this file.
PRAGMA application_id = 1097290595;
PRAGMA user_version = 1;

CREATE TABLE meta (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE homes (
    id INTEGER PRIMARY KEY,
    place TEXT NOT NULL UNIQUE,
    state INTEGER,
    updated_at INTEGER
);

CREATE TABLE sources (
    home INTEGER NOT NULL,
    name INTEGER NOT NULL,
    stamp INTEGER,
    notes TEXT NOT NULL,
    summary BLOB NOT NULL,
    UNIQUE (home, name)
);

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

CREATE TABLE passages (
    id INTEGER PRIMARY KEY,
    hash INTEGER NOT NULL,
    chat TEXT,
    message TEXT,
    time INTEGER,
    text NOT NULL
);

CREATE VIRTUAL TABLE words USING fts5 (
    text, content = '', contentless_delete = 1, tokenize = "ascii tokenchars '_'"
);
INSERT INTO words (words, rank) VALUES ('hashsize', 16777216);

INSERT INTO meta VALUES ('rules', 1), ('residue', 0);
INSERT INTO homes VALUES (1, '/home/dev', NULL, 1772323260000);
INSERT INTO forgotten VALUES (1, 'claude-code:dropped', 'claude-code:dropped');
INSERT INTO sessions VALUES (7, 1, 'codex:old', 1772323200000, 1772323260000, 1, 5, 1, NULL, '["/work/kiln"]',
  'Ramps', '/work/kiln', '{"format":"codex-rollout","files":["/gone/old.jsonl"],"keys":["codex:old"]}');
INSERT INTO passages VALUES
  (7 << 32 | 0, 1, 'main', 'm1', 1772323200000, 'Slow the bisque'),
  (7 << 32 | 67, 2, 'main', 'm2', NULL, zstd('Raise poolSize')),
  (7 << 32 | 138, 3, 'main', 'm3', NULL, 'make'),
  (7 << 32 | 220, 4, 'main', 'm4', NULL, 'No rule'),
  (7 << 32 | 276, 5, 'main', 'm5', NULL, '/work/kiln/ramp.toml'),
  (7 << 32 | 4294967264, 6, NULL, NULL, NULL, 'Ramps');
INSERT INTO words (rowid, text) VALUES
  (7 << 32 | 0, 'slow the bisque '),
  (7 << 32 | 67, 'raise poolsize · pool size '),
  (7 << 32 | 138, 'make '),
  (7 << 32 | 220, 'no rule '),
  (7 << 32 | 276, 'work kiln ramp toml '),
  (7 << 32 | 4294967264, 'ramps ');
