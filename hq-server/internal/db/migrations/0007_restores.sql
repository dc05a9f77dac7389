-- How far HQ has got since it last went back in time: a ledger.Recovery.
ALTER TABLE chain ADD COLUMN recovery TEXT NOT NULL DEFAULT '{}';

-- When each thing that gives access was last changed. After a restore that tells
-- which is the newer, the row or what a desk was told of it. Nobody knows when the
-- existing rows were changed, only that it was before the ledger's last operation.
ALTER TABLE tokens ADD COLUMN changed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE staff ADD COLUMN pin_changed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE staff ADD COLUMN left_changed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE staff ADD COLUMN role_changed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE staff ADD COLUMN branches_changed INTEGER NOT NULL DEFAULT 0;
UPDATE tokens SET changed = COALESCE((SELECT received_at FROM operations ORDER BY id DESC LIMIT 1), 0);
UPDATE staff SET pin_changed = COALESCE((SELECT received_at FROM operations ORDER BY id DESC LIMIT 1), 0);
UPDATE staff SET left_changed = pin_changed, role_changed = pin_changed, branches_changed = pin_changed;

-- The tokens and staff that were added after the backup, as the desks told of them: an access.Roster.
ALTER TABLE secrets ADD COLUMN heard TEXT NOT NULL DEFAULT '{}';

-- The accepted operations that came back from a desk after a restore.
CREATE TABLE refilled (
    operation_id INTEGER PRIMARY KEY
);

-- The operations whose desk could not know the time. Each happened between
-- `earliest` and its arrival.
CREATE TABLE doubtful_times (
    operation_id INTEGER PRIMARY KEY,
    earliest     INTEGER NOT NULL
);

-- The operations up to this one have been searched for double charges.
CREATE TABLE audited (
    id      INTEGER PRIMARY KEY CHECK (id = 1),
    through INTEGER NOT NULL
);
