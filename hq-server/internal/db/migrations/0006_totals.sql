-- Sums of the operations up to folded.through. Package totals explains the facts,
-- and can work them all out again.
CREATE TABLE totals (
    fact      TEXT NOT NULL,
    day       TEXT NOT NULL, -- or a month
    branch_id INTEGER NOT NULL,
    kind      TEXT NOT NULL,
    cause     TEXT NOT NULL,
    who       INTEGER NOT NULL,
    n         INTEGER NOT NULL,
    quantity  INTEGER NOT NULL,
    value     INTEGER NOT NULL,
    PRIMARY KEY (fact, day, branch_id, kind, cause, who)
) WITHOUT ROWID;

CREATE TABLE folded (
    id       INTEGER PRIMARY KEY CHECK (id = 1),
    through  INTEGER NOT NULL,
    reset_at INTEGER NOT NULL, -- the last operation when they were last begun afresh
    checksum INTEGER NOT NULL
);

-- Each time that a redemption's performer was named.
CREATE TABLE performances (
    operation_id  INTEGER PRIMARY KEY,
    redemption_id INTEGER NOT NULL,
    was           INTEGER NOT NULL,
    became        INTEGER NOT NULL
);
CREATE INDEX performances_of_redemption ON performances (redemption_id, operation_id);

-- How each desk's own record of a day last compared with HQ's.
CREATE TABLE desk_days (
    day      TEXT NOT NULL,
    token_id INTEGER NOT NULL,
    differs  BOOLEAN NOT NULL,
    fields   TEXT NOT NULL, -- api.DeskDay
    PRIMARY KEY (day, token_id)
) WITHOUT ROWID;
CREATE INDEX desk_days_that_differ ON desk_days (day) WHERE differs;

CREATE INDEX operations_of_desk ON operations (day, token_id, id) WHERE source = 'desk';
CREATE INDEX lots_by_last_day ON lots (last_day, id) WHERE last_day <> '';

-- What HQ found when it checked its own books after each business day.
CREATE TABLE checks (
    day         TEXT NOT NULL PRIMARY KEY,
    at          INTEGER NOT NULL,
    differences INTEGER NOT NULL,
    found       TEXT NOT NULL -- api.Reconciliation
);
