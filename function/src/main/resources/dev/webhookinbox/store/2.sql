-- Format 2. docs/architecture.md says what each table holds.

-- on postgres
-- Whoever migrates, the new tables belong to the owner of the old.
SELECT set_config('role', tableowner, true) FROM pg_tables
WHERE schemaname = 'webhook_inbox' AND tablename = 'inbox' AND tableowner <> current_user;

ALTER TABLE @inbox ADD COLUMN origin {TEXT} NOT NULL DEFAULT 'webhook';
ALTER TABLE @inbox ADD COLUMN alias {TEXT};
ALTER TABLE @inbox ADD COLUMN headers {TEXT};
DROP TABLE @span;
DROP INDEX @inbox_type;
CREATE INDEX inbox_source ON @inbox (source, seq);
CREATE INDEX inbox_type ON @inbox (type, seq);
CREATE INDEX inbox_time ON @inbox (received_at, seq);

-- An entry is dated by its receipt until rebook reads its body.
-- on postgres
DROP INDEX @ledger_key;
-- on postgres
ALTER TABLE @ledger RENAME received_at TO at;
-- on postgres
ALTER TABLE @ledger DROP CONSTRAINT ledger_pkey, ADD account {TEXT}, ADD told {INT},
  ADD standing {TEXT} NOT NULL DEFAULT 'counted', ADD note {TEXT};
-- on postgres
ALTER TABLE @ledger ALTER told TYPE {INT} USING amount, ADD PRIMARY KEY (seq, kind, reference);

-- SQLite cannot change a key in place. The pragma spares any view that names the table.
-- on sqlite
PRAGMA legacy_alter_table = ON;
-- on sqlite
ALTER TABLE ledger RENAME TO ledger_1;
-- on sqlite
PRAGMA legacy_alter_table = OFF;
-- on sqlite
CREATE TABLE ledger (
  seq {INT} NOT NULL, kind {TEXT} NOT NULL, source {TEXT} NOT NULL, reference {TEXT} NOT NULL,
  payment {TEXT}, currency {TEXT}, live {INT} NOT NULL, amount {INT} NOT NULL, at {INT} NOT NULL,
  account {TEXT}, told {INT}, standing {TEXT} NOT NULL DEFAULT 'counted', note {TEXT},
  PRIMARY KEY (seq, kind, reference)
) {CLUSTERED};
-- on sqlite
INSERT INTO ledger (seq, kind, source, reference, payment, currency, live, amount, at, told)
SELECT seq, kind, source, reference, payment, currency, live, amount, received_at, amount FROM ledger_1;
-- on sqlite
DROP TABLE ledger_1;

-- A native entry has no currency, and its event's id as its reference. The inbox's key covers
-- it, and a second index of random ids would double the pages that a commit writes.
CREATE UNIQUE INDEX ledger_key ON @ledger (reference, source, kind) WHERE currency IS NOT NULL;
CREATE INDEX ledger_payment ON @ledger (payment) WHERE kind <> 'payment';
CREATE INDEX ledger_time ON @ledger (at, seq, kind, reference);

CREATE TABLE @fact (
  payment {TEXT} NOT NULL, source {TEXT} NOT NULL, kind {TEXT} NOT NULL, reference {TEXT} NOT NULL,
  amount {INT} NOT NULL, currency {TEXT} NOT NULL, live {INT} NOT NULL, at {INT} NOT NULL,
  account {TEXT}, PRIMARY KEY (payment, source, kind, reference)
) {CLUSTERED};

ALTER TABLE @total ADD COLUMN account {TEXT};
ALTER TABLE @total ADD COLUMN returned {INT} NOT NULL DEFAULT 0;
CREATE INDEX total_account ON @total (account);

DROP TABLE @daily;
CREATE TABLE @quarter_hour (
  start {INT} NOT NULL, total_id {INT} NOT NULL, gross {INT} NOT NULL, refunded {INT} NOT NULL,
  charged_back {INT} NOT NULL, returned {INT} NOT NULL, PRIMARY KEY (start, total_id)
) {CLUSTERED};
INSERT INTO @quarter_hour (start, total_id, gross, refunded, charged_back, returned)
SELECT start, t.id, q.gross, q.refunded, q.charged_back, q.returned
FROM (
  SELECT at - at % 900000 AS start, source, currency, live,
    sum(CASE kind WHEN 'payment' THEN amount ELSE 0 END) AS gross,
    sum(CASE kind WHEN 'refund' THEN amount WHEN 'refund_reversal' THEN -amount ELSE 0 END) AS refunded,
    sum(CASE kind WHEN 'chargeback' THEN amount WHEN 'chargeback_reversal' THEN -amount ELSE 0 END) AS charged_back,
    sum(CASE WHEN kind IN ('refund_reversal', 'chargeback_reversal') THEN amount ELSE 0 END) AS returned
  FROM @ledger GROUP BY 1, 2, 3, 4
) AS q
JOIN @total t ON t.source = q.source AND t.live = q.live AND coalesce(t.currency, '') = coalesce(q.currency, '');
UPDATE @total SET returned = q.returned
FROM (SELECT total_id, sum(returned) AS returned FROM @quarter_hour GROUP BY total_id) AS q
WHERE q.total_id = total.id;

CREATE TABLE @effects (names {TEXT} NOT NULL) {STRICT};
INSERT INTO @effects (names) SELECT 'those of an earlier version' FROM @held WHERE had_effects = 1 LIMIT 1;
ALTER TABLE @held DROP COLUMN had_effects;
ALTER TABLE @held ADD COLUMN origin {TEXT} NOT NULL DEFAULT 'webhook';
CREATE INDEX held_event ON @held (event_id);

CREATE TABLE @seal (
  name {TEXT} NOT NULL, source {TEXT} NOT NULL, content {TEXT} NOT NULL, PRIMARY KEY (name, source)
) {CLUSTERED};

CREATE TABLE @sync (
  source {TEXT} PRIMARY KEY, state {TEXT} NOT NULL, owner {TEXT}, leased_until {INT} NOT NULL,
  due_at {INT} NOT NULL, complete_at {INT}, error {TEXT}
) {STRICT};
CREATE TABLE @difference (
  key {TEXT} PRIMARY KEY, source {TEXT} NOT NULL, reference {TEXT} NOT NULL, at {INT} NOT NULL,
  problem {TEXT} NOT NULL, message {TEXT} NOT NULL
) {STRICT};

CREATE TABLE @destination (
  source {TEXT} PRIMARY KEY, last_seq {INT} NOT NULL, state {TEXT} NOT NULL, probe_at {INT} NOT NULL,
  down_since {INT} NOT NULL, answer {TEXT}
) {STRICT};
CREATE TABLE @forward (
  source {TEXT} NOT NULL, seq {INT} NOT NULL, last_seq {INT} NOT NULL, state {TEXT} NOT NULL,
  due_at {INT} NOT NULL, attempts {INT} NOT NULL, failing_since {INT}, status {INT}, answer {TEXT},
  PRIMARY KEY (source, seq, last_seq)
) {CLUSTERED};
CREATE INDEX forward_due ON @forward (source, due_at);
CREATE INDEX forward_run ON @forward (seq) WHERE seq < last_seq;
