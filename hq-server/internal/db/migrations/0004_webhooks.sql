CREATE TABLE webhooks (
    id       INTEGER PRIMARY KEY,
    name     TEXT NOT NULL UNIQUE,
    fields   TEXT NOT NULL, -- api.Webhook
    secrets  TEXT NOT NULL, -- in the clear, since HQ signs with them
    progress TEXT NOT NULL, -- api.WebhookProgress
    turn     TEXT NOT NULL  -- the HQ process that is sending, if any
);
