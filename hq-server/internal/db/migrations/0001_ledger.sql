-- Instants are Unix milliseconds and days are YYYY-MM-DD. A row of the
-- catalogue takes the id of the operation that made it.
-- 0 and '' mean "none". The ledger's own tables have no foreign keys, which
-- would cost a probe per row written; reconciliation checks them instead.

CREATE TABLE chain (
    id       INTEGER PRIMARY KEY CHECK (id = 1),
    name     TEXT NOT NULL,
    timezone TEXT NOT NULL,
    cutoff   TEXT NOT NULL,
    currency TEXT NOT NULL,
    settings TEXT NOT NULL, -- api.Settings
    edition  TEXT NOT NULL,
    seed     TEXT NOT NULL  -- secret: card numbers, coupon codes and consents derive from it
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

CREATE TABLE goods (
    id     INTEGER PRIMARY KEY,
    code   TEXT NOT NULL UNIQUE,
    fields TEXT NOT NULL
);

CREATE TABLE batches (
    id     INTEGER PRIMARY KEY,
    code   TEXT NOT NULL UNIQUE,
    fields TEXT NOT NULL
);

CREATE TABLE members (
    id           INTEGER PRIMARY KEY,
    key          TEXT NOT NULL UNIQUE,
    name         TEXT NOT NULL, -- empty once erased or merged
    phone        TEXT NOT NULL,
    version      INTEGER NOT NULL, -- the last operation that changed the member or their cards
    merged_into  INTEGER NOT NULL DEFAULT 0,
    former       TEXT NOT NULL DEFAULT 'null', -- the ids that were merged into this one, as JSON
    pin_hash     TEXT NOT NULL DEFAULT '',
    failures     INTEGER NOT NULL DEFAULT 0,
    locked_until INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX members_by_version ON members (version);

CREATE TABLE search_terms (
    term      TEXT NOT NULL,
    member_id INTEGER NOT NULL,
    PRIMARY KEY (term, member_id)
) WITHOUT ROWID;
CREATE INDEX search_terms_of_member ON search_terms (member_id);

CREATE TABLE cards (
    folded    TEXT NOT NULL PRIMARY KEY,
    number    TEXT NOT NULL,
    member_id INTEGER NOT NULL REFERENCES members,
    blocked   INTEGER NOT NULL DEFAULT 0 -- when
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

-- ledger.Lot explains the columns.
CREATE TABLE lots (
    id           INTEGER PRIMARY KEY,
    operation_id INTEGER NOT NULL,
    kind         TEXT NOT NULL,
    member_id    INTEGER NOT NULL,
    ref          TEXT NOT NULL,
    terms_id     INTEGER NOT NULL,
    item         INTEGER NOT NULL,
    free         BOOLEAN NOT NULL,
    parent_id    INTEGER NOT NULL,
    branch_id    INTEGER NOT NULL,
    seller_id    INTEGER NOT NULL,
    sold_on      TEXT NOT NULL,
    list_price   INTEGER NOT NULL,
    gaps         INTEGER NOT NULL,
    first_day    TEXT NOT NULL,
    last_day     TEXT NOT NULL,
    paused       INTEGER NOT NULL,
    due          INTEGER NOT NULL,
    closed       BOOLEAN NOT NULL,
    issued       INTEGER NOT NULL,
    paid         INTEGER NOT NULL,
    remaining    INTEGER NOT NULL CHECK (remaining >= 0 OR kind IN ('pass', 'shortfall')),
    value        INTEGER NOT NULL CHECK (value >= 0),
    version      INTEGER NOT NULL
);
CREATE INDEX lots_of_member ON lots (member_id);
CREATE INDEX lots_by_ref ON lots (ref);
CREATE INDEX lots_due ON lots (due) WHERE due > 0;

CREATE TABLE entries (
    operation_id INTEGER NOT NULL, -- has the serving branch, desk, cashier and source
    lot_id       INTEGER NOT NULL,
    number       INTEGER NOT NULL,
    line         INTEGER NOT NULL, -- a reversal of line n is line -1 - n
    cause        TEXT NOT NULL,
    quantity     INTEGER NOT NULL,
    value        INTEGER NOT NULL,
    last_day     TEXT NOT NULL,
    previous     INTEGER NOT NULL, -- the operation of the lot's entries before these
    PRIMARY KEY (operation_id, lot_id, number)
) WITHOUT ROWID;

CREATE TABLE takings (
    operation_id INTEGER NOT NULL,
    number       INTEGER NOT NULL,
    line         INTEGER NOT NULL,
    purpose      TEXT NOT NULL,
    units        INTEGER NOT NULL,
    method       TEXT NOT NULL,
    amount       INTEGER NOT NULL,
    seller_id    INTEGER NOT NULL,
    sold_at      INTEGER NOT NULL,
    PRIMARY KEY (operation_id, number)
) WITHOUT ROWID;

-- A counter moves by adding its next turn, which holds the running total. The
-- period leads the key, so that the counters in use share their pages.
CREATE TABLE counters (
    first_day    TEXT NOT NULL,
    per          TEXT NOT NULL,
    subject_id   INTEGER NOT NULL, -- an item's first lot, a batch or a good
    member_id    INTEGER NOT NULL,
    turn         INTEGER NOT NULL,
    operation_id INTEGER NOT NULL,
    line         INTEGER NOT NULL,
    quantity     INTEGER NOT NULL,
    most         INTEGER NOT NULL,
    used         INTEGER NOT NULL CHECK (used >= 0 AND used <= most),
    PRIMARY KEY (first_day, per, subject_id, member_id, turn)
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
    repeated     BOOLEAN NOT NULL,
    visits       INTEGER NOT NULL,
    value        INTEGER NOT NULL,
    performer_id INTEGER NOT NULL
) WITHOUT ROWID; -- or SQLite would copy each index page that an insert of several rows touches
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
