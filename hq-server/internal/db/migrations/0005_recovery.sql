-- /readyz proves that the database takes writes by making one.
CREATE TABLE readiness (
    id     INTEGER PRIMARY KEY CHECK (id = 1),
    probes INTEGER NOT NULL
);

-- Both of these are empty but in the hours after a restore. An operation that
-- was accepted once, and would be refused now, waits for what the other desks hold.
CREATE TABLE waiting_refills (
    key   TEXT NOT NULL PRIMARY KEY,
    since INTEGER NOT NULL
);

-- The desks that have begun to go through their outboxes since the last refill.
CREATE TABLE refill_reports (
    token_id INTEGER PRIMARY KEY,
    finished BOOLEAN NOT NULL
);
