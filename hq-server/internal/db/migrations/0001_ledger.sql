-- Instants are Unix milliseconds and days are YYYY-MM-DD. A row that one
-- operation makes, such as a branch or a member, takes that operation's id.
-- 0 and '' mean "none". The ledger's own tables have no foreign keys, which
-- would cost a probe per row written; reconciliation checks them instead.

CREATE TABLE chain (
    id       INTEGER PRIMARY KEY CHECK (id = 1),
    name     TEXT NOT NULL,
    timezone TEXT NOT NULL,
    cutoff   TEXT NOT NULL,
    currency TEXT NOT NULL,
    settings TEXT NOT NULL, -- api.Settings
    edition  TEXT NOT NULL
);

-- The catalogue is read whole and kept in memory, so a row's fields are just
-- its api type as JSON.
CREATE TABLE branches (
    id     INTEGER PRIMARY KEY,
    code   TEXT NOT NULL UNIQUE,
    fields TEXT NOT NULL
);

CREATE TABLE services (
    id     INTEGER PRIMARY KEY,
    code   TEXT NOT NULL UNIQUE,
    fields TEXT NOT NULL
);

-- Each edit of a product adds a row. A code's last row is the one on sale.
CREATE TABLE terms (
    id     INTEGER PRIMARY KEY,
    code   TEXT NOT NULL,
    fields TEXT NOT NULL
);

CREATE TABLE members (
    id     INTEGER PRIMARY KEY,
    key    TEXT NOT NULL UNIQUE,
    name   TEXT NOT NULL,
    phone  TEXT NOT NULL,
    search TEXT NOT NULL -- name, phone and pinyin initials, folded
);

CREATE TABLE cards (
    folded    TEXT NOT NULL PRIMARY KEY,
    number    TEXT NOT NULL,
    member_id INTEGER NOT NULL REFERENCES members
) WITHOUT ROWID;
CREATE INDEX cards_of_member ON cards (member_id);

-- Ids have no gaps and are in commit order.
CREATE TABLE operations (
    id          INTEGER PRIMARY KEY,
    key         TEXT NOT NULL UNIQUE,
    kind        TEXT NOT NULL,
    fingerprint BLOB NOT NULL, -- empty if the key was cancelled before it came
    status      INTEGER NOT NULL,
    verdict     TEXT NOT NULL,
    at          INTEGER NOT NULL,
    received_at INTEGER NOT NULL,
    day         TEXT NOT NULL,
    branch_id   INTEGER NOT NULL,
    member_id   INTEGER NOT NULL,
    reverses    INTEGER NOT NULL,
    source      TEXT NOT NULL,
    token_id    INTEGER NOT NULL,
    staff_id    INTEGER NOT NULL,
    approver_id INTEGER NOT NULL,
    unverified  BOOLEAN NOT NULL
);

-- An unlimited lot is issued with nothing and counts its uses below zero, so
-- that remaining is the sum of its entries, as for any other.
CREATE TABLE lots (
    id           INTEGER PRIMARY KEY,
    operation_id INTEGER NOT NULL, -- has the selling branch and the seller
    member_id    INTEGER NOT NULL,
    pack         TEXT NOT NULL,
    terms_id     INTEGER NOT NULL,
    item         INTEGER NOT NULL,
    first_day    TEXT NOT NULL,
    last_day     TEXT NOT NULL,
    issued       INTEGER NOT NULL,
    paid         INTEGER NOT NULL,
    list_price   INTEGER NOT NULL, -- of one unit, at the sale
    remaining    INTEGER NOT NULL CHECK (remaining >= 0 OR issued = 0),
    value        INTEGER NOT NULL CHECK (value >= 0),
    closed       BOOLEAN NOT NULL,
    version      INTEGER NOT NULL -- the last operation that changed it
);
CREATE INDEX lots_of_member ON lots (member_id);

CREATE TABLE entries (
    operation_id INTEGER NOT NULL, -- has the serving branch, desk, cashier and source
    line         INTEGER NOT NULL, -- a reversal of line n is line -1 - n
    lot_id       INTEGER NOT NULL,
    quantity     INTEGER NOT NULL,
    value        INTEGER NOT NULL,
    PRIMARY KEY (operation_id, line, lot_id)
) WITHOUT ROWID;

-- A counter moves by adding its next turn, which holds the running total. The
-- period leads the key, so that the counters in use share their pages.
CREATE TABLE counters (
    first_day    TEXT NOT NULL,
    per          TEXT NOT NULL,
    lot_id       INTEGER NOT NULL,
    turn         INTEGER NOT NULL,
    operation_id INTEGER NOT NULL,
    line         INTEGER NOT NULL,
    quantity     INTEGER NOT NULL,
    most         INTEGER NOT NULL,
    used         INTEGER NOT NULL CHECK (used >= 0 AND used <= most),
    PRIMARY KEY (first_day, per, lot_id, turn)
) WITHOUT ROWID;
CREATE INDEX counters_of_operation ON counters (operation_id);

-- A claim passes to another operation by adding its next turn.
CREATE TABLE claims (
    kind         TEXT NOT NULL,
    ref          TEXT NOT NULL,
    member_id    INTEGER NOT NULL,
    part         INTEGER NOT NULL, -- an order's service, or a reversed line
    turn         INTEGER NOT NULL,
    operation_id INTEGER NOT NULL,
    tied         BOOLEAN NOT NULL,
    PRIMARY KEY (kind, ref, member_id, part, turn)
) WITHOUT ROWID;

CREATE TABLE redemptions (
    operation_id INTEGER PRIMARY KEY,
    member_id    INTEGER NOT NULL,
    service_id   INTEGER NOT NULL,
    branch_id    INTEGER NOT NULL,
    day          TEXT NOT NULL,
    at           INTEGER NOT NULL,
    card         TEXT NOT NULL,
    order_ref    TEXT NOT NULL,
    sure_order   BOOLEAN NOT NULL, -- a program gave the order, not a typist
    visits       INTEGER NOT NULL,
    value        INTEGER NOT NULL,
    performer_id INTEGER NOT NULL
);
CREATE INDEX redemptions_of_member ON redemptions (member_id, service_id, sure_order, at);
CREATE INDEX redemptions_of_day ON redemptions (day, operation_id);
CREATE INDEX redemptions_of_branch ON redemptions (day, branch_id, operation_id);

-- A review is open until it is claimed.
CREATE TABLE reviews (
    operation_id INTEGER PRIMARY KEY,
    branch_id    INTEGER NOT NULL,
    fields       TEXT NOT NULL
);

CREATE TABLE audit (
    operation_id INTEGER PRIMARY KEY,
    address      TEXT NOT NULL,
    was          TEXT NOT NULL,
    became       TEXT NOT NULL
);
