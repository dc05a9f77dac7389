CREATE TABLE secrets (
    id          INTEGER PRIMARY KEY CHECK (id = 1),
    sessions    TEXT NOT NULL, -- every staff session's secret derives from it
    certificate TEXT NOT NULL, -- HQ's own, with its key, as PEM
    address     TEXT NOT NULL  -- api.Address, as `serve` last announced it
);

CREATE TABLE tokens (
    id     INTEGER PRIMARY KEY,
    code   TEXT NOT NULL UNIQUE,
    fields TEXT NOT NULL,
    hash   TEXT NOT NULL
);

CREATE TABLE desks (
    token_id     INTEGER PRIMARY KEY REFERENCES tokens,
    check_in     TEXT NOT NULL, -- the last api.CheckIn
    last_contact INTEGER NOT NULL,
    alarm        TEXT NOT NULL
);

CREATE TABLE staff (
    id           INTEGER PRIMARY KEY,
    code         TEXT NOT NULL UNIQUE,
    fields       TEXT NOT NULL,
    pin_hash     TEXT NOT NULL DEFAULT '',
    failures     INTEGER NOT NULL DEFAULT 0,
    locked_until INTEGER NOT NULL DEFAULT 0
);
