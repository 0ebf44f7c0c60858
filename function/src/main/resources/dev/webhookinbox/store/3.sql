-- Format 3. docs/architecture.md says what each table holds. Users keep tables of their own in a
-- SQLite file, so every new name begins with inbox_.

-- on postgres
-- Whoever migrates, the new tables belong to the owner of the old.
SELECT set_config('role', tableowner, true) FROM pg_tables
WHERE schemaname = 'webhook_inbox' AND tablename = 'inbox' AND tableowner <> current_user;

ALTER TABLE @ledger ADD COLUMN order_id {TEXT};
ALTER TABLE @ledger ADD COLUMN customer {TEXT};
ALTER TABLE @ledger ADD COLUMN invoice {TEXT};
ALTER TABLE @ledger ADD COLUMN version {INT} NOT NULL DEFAULT 1;
DROP INDEX @ledger_payment;
CREATE INDEX inbox_ledger_payment ON @ledger (payment) WHERE payment <> reference;
CREATE INDEX inbox_ledger_void ON @ledger (at, seq, kind, reference) WHERE standing = 'void';
CREATE INDEX inbox_ledger_order ON @ledger (order_id) WHERE order_id IS NOT NULL;
CREATE INDEX inbox_ledger_invoice ON @ledger (invoice) WHERE invoice IS NOT NULL;

CREATE TABLE @inbox_change (
  id {INT} PRIMARY KEY, total_id {INT} NOT NULL, kind {TEXT} NOT NULL, reference {TEXT} NOT NULL,
  amount {INT} NOT NULL, at {INT} NOT NULL, recorded_at {INT} NOT NULL, cause {TEXT} NOT NULL
) {STRICT};

WITH t AS MATERIALIZED (
  SELECT id, source, live, coalesce(currency, '') AS currency, coalesce(account, '') AS account FROM @total
)
INSERT INTO @inbox_change (id, total_id, kind, reference, amount, at, recorded_at, cause)
SELECT row_number() OVER (ORDER BY seq, kind, reference), t.id, kind, reference, amount, at, {NOW}, 'migration'
FROM @ledger l CROSS JOIN t
WHERE standing = 'counted' AND t.source = l.source AND t.live = l.live
  AND t.currency = coalesce(l.currency, '') AND t.account = coalesce(l.account, '');

CREATE TABLE @inbox_closing (
  id {INT} PRIMARY KEY, month {TEXT} NOT NULL, zone {TEXT} NOT NULL, start {INT} NOT NULL, until {INT} NOT NULL,
  closed_at {INT} NOT NULL, last_change {INT} NOT NULL, state {TEXT} NOT NULL, report {TEXT} NOT NULL
) {STRICT};

-- A payment whose one row in the ledger says all that is known of it has no row in these two.
CREATE TABLE @inbox_payment (
  reference {TEXT} NOT NULL, source {TEXT} NOT NULL, version {INT} NOT NULL, order_id {TEXT}, customer {TEXT},
  invoice {TEXT}, excess {INT} NOT NULL, migrated {INT} NOT NULL, PRIMARY KEY (reference, source)
) {CLUSTERED};

CREATE TABLE @inbox_observation (
  payment {TEXT} NOT NULL, source {TEXT} NOT NULL, position {INT} NOT NULL, seq {INT} NOT NULL,
  type {TEXT} NOT NULL, kind {TEXT}, reference {TEXT} NOT NULL, amount {INT} NOT NULL, currency {TEXT},
  live {INT} NOT NULL, at {INT} NOT NULL, account {TEXT}, number {INT} NOT NULL, text {TEXT},
  order_id {TEXT}, customer {TEXT}, invoice {TEXT}
) {STRICT};

INSERT INTO @inbox_payment (reference, source, version, excess, migrated)
SELECT coalesce(payment, reference), source, 1, 0, 1 FROM @ledger
WHERE kind <> 'payment' OR standing <> 'counted' OR payment <> reference
UNION SELECT payment, source, 1, 0, 1 FROM @fact;

-- Each entry becomes an observation, unless a fact made it, since the fact becomes one. Format 2 gave
-- a capture of Adyen's a fact of no amount, which says no more than its entry.
INSERT INTO @inbox_observation
  (payment, source, position, seq, type, kind, reference, amount, currency, live, at, account, number, text)
SELECT payment, source, row_number() OVER (PARTITION BY payment, source ORDER BY seq, type, kind, reference),
  seq, type, kind, reference, amount, currency, live, at, account, number, text
FROM (
  SELECT p.reference AS payment, l.source, l.seq, 'Moved' AS type, l.kind, l.reference, l.amount, l.currency,
    l.live, l.at, l.account,
    CASE WHEN l.kind = 'refund' AND i.headers IS NULL AND l.at = i.received_at THEN 1 ELSE 0 END AS number,
    l.payment AS text
  FROM @ledger l
  CROSS JOIN @inbox_payment p
  LEFT JOIN @inbox i ON i.seq = l.seq
  WHERE p.reference = coalesce(l.payment, l.reference) AND p.source = l.source AND l.standing <> 'withdrawn'
    AND NOT EXISTS (
      SELECT 1 FROM @fact f WHERE f.payment = p.reference AND f.source = p.source AND (
        (f.kind = 'running_sum' AND l.kind = 'refund' AND f.reference = l.reference)
        OR (f.kind = 'dispute_won' AND l.kind = 'chargeback_reversal')))
  UNION ALL
  SELECT coalesce(payment, reference), source, 0, 'Voided', kind, reference, amount, currency, live, at, account, 0,
    coalesce(note, '')
  FROM @ledger WHERE standing = 'void'
  UNION ALL
  SELECT payment, source, 0,
    CASE kind WHEN 'running_sum' THEN 'RefundedSoFar' WHEN 'uncaptured' THEN 'LeftUncaptured'
      WHEN 'awaits_capture' THEN 'RefundedIfCaptured' WHEN 'may_be_release' THEN 'MayBeRelease'
      WHEN 'dispute_won' THEN 'DisputeDecided' ELSE 'NoMoney' END,
    NULL, reference, amount, currency, live, at, account, 0, CASE kind WHEN 'dispute_won' THEN 'won' END
  FROM @fact WHERE kind <> 'uncaptured' OR amount > 0
) AS observed;

DROP TABLE @fact;

UPDATE @inbox_payment SET excess = sums.refunded - sums.gross
FROM (
  SELECT coalesce(payment, reference) AS payment, source,
    sum(CASE kind WHEN 'payment' THEN amount ELSE 0 END) AS gross,
    sum(CASE kind WHEN 'refund' THEN amount WHEN 'refund_reversal' THEN -amount ELSE 0 END) AS refunded
  FROM @ledger WHERE standing = 'counted' AND currency IS NOT NULL
  GROUP BY 1, 2, currency, live HAVING min(CASE kind WHEN 'payment' THEN 0 ELSE 1 END) = 0
) AS sums
WHERE sums.refunded > sums.gross AND sums.payment = inbox_payment.reference AND sums.source = inbox_payment.source;

CREATE UNIQUE INDEX inbox_observation_key ON @inbox_observation (payment, source, position);
CREATE INDEX inbox_observation_labels ON @inbox_observation (seq) WHERE order_id IS NOT NULL OR customer IS NOT NULL;
CREATE INDEX inbox_payment_order ON @inbox_payment (order_id) WHERE order_id IS NOT NULL;
CREATE INDEX inbox_payment_invoice ON @inbox_payment (invoice) WHERE invoice IS NOT NULL;
CREATE INDEX inbox_payment_excess ON @inbox_payment (source, reference) WHERE excess > 0;

ALTER TABLE @sync ADD COLUMN set_up_at {INT};
ALTER TABLE @sync ADD COLUMN last_access {TEXT};
CREATE INDEX inbox_event_fetched ON @inbox (origin, seq) WHERE origin <> 'webhook';
CREATE TABLE @inbox_bookmark (
  source {TEXT} NOT NULL, account {TEXT} NOT NULL, state {TEXT} NOT NULL, tried_at {INT} NOT NULL, gone {INT} NOT NULL,
  connected_at {INT} NOT NULL,
  PRIMARY KEY (source, account)
) {STRICT};
CREATE TABLE @inbox_listed (source {TEXT} NOT NULL, account {TEXT} NOT NULL, hashes {BLOB} NOT NULL) {STRICT};
CREATE INDEX inbox_listed_account ON @inbox_listed (source, account);

-- An entry can differ from the provider's events and from its statement, so the table gets another key.
CREATE TABLE @inbox_old_difference AS SELECT * FROM @difference;
DROP TABLE @difference;
CREATE TABLE @difference (
  key {TEXT} NOT NULL, source {TEXT} NOT NULL, reference {TEXT} NOT NULL, at {INT} NOT NULL, problem {TEXT} NOT NULL,
  message {TEXT} NOT NULL, account {TEXT} NOT NULL DEFAULT '', fresh {INT} NOT NULL DEFAULT 0, dismissed_at {INT},
  why {TEXT}, subject {TEXT} NOT NULL DEFAULT '', until {INT}, PRIMARY KEY (subject, key)
) {STRICT};
CREATE INDEX inbox_difference_account ON @difference (source, account);
INSERT INTO @difference (key, source, reference, at, problem, message, account)
SELECT key, source, reference, at, problem, message, coalesce((
  SELECT min(l.account) FROM @ledger l WHERE l.reference = d.reference AND l.source = d.source AND l.currency IS NOT NULL), '')
FROM @inbox_old_difference d;
DROP TABLE @inbox_old_difference;

CREATE TABLE @inbox_statement (
  source {TEXT} NOT NULL, account {TEXT} NOT NULL, live {INT} NOT NULL, state {TEXT} NOT NULL,
  PRIMARY KEY (source, account, live)
) {STRICT};

CREATE TABLE @inbox_statement_row (
  seq {INT} PRIMARY KEY, source {TEXT} NOT NULL, account {TEXT} NOT NULL, live {INT} NOT NULL, id {TEXT} NOT NULL,
  type {TEXT} NOT NULL, category {TEXT} NOT NULL, at {INT} NOT NULL, amount {INT} NOT NULL, currency {TEXT} NOT NULL,
  fee {INT} NOT NULL, reference {TEXT} NOT NULL, kind {TEXT}, payment {TEXT}, paid {INT}, paid_currency {TEXT},
  entered {TEXT}, aside {INT} NOT NULL, payout {TEXT}, listing {INT} NOT NULL
) {STRICT};
CREATE INDEX inbox_statement_row_time ON @inbox_statement_row (account, source, live, at, seq);
CREATE INDEX inbox_statement_row_reference ON @inbox_statement_row (reference);
CREATE INDEX inbox_statement_row_payment ON @inbox_statement_row (payment) WHERE payment IS NOT NULL;
CREATE INDEX inbox_statement_row_payout ON @inbox_statement_row (payout, at, seq) WHERE payout IS NOT NULL;

CREATE TABLE @inbox_statement_sum (
  length {INT} NOT NULL, start {INT} NOT NULL, source {TEXT} NOT NULL, account {TEXT} NOT NULL, live {INT} NOT NULL,
  currency {TEXT} NOT NULL, payments {INT} NOT NULL, refunds {INT} NOT NULL, disputes {INT} NOT NULL, fees {INT} NOT NULL,
  other {INT} NOT NULL, payouts {INT} NOT NULL, conversion {INT} NOT NULL, timing {INT} NOT NULL, not_booked {INT} NOT NULL,
  unexplained {INT} NOT NULL, PRIMARY KEY (length, start, source, account, live, currency)
) {CLUSTERED};

CREATE TABLE @inbox_statement_step (
  payment {TEXT} NOT NULL, source {TEXT} NOT NULL, account {TEXT} NOT NULL, live {INT} NOT NULL, at {INT} NOT NULL,
  verdict {TEXT} NOT NULL, amount {INT} NOT NULL, currency {TEXT} NOT NULL
) {STRICT};
CREATE INDEX inbox_statement_step_payment ON @inbox_statement_step (payment);
CREATE INDEX inbox_statement_step_waits ON @inbox_statement_step (source, payment) WHERE verdict IN ('AWAITED', 'PENDING');

CREATE TABLE @inbox_matched (
  source {TEXT} NOT NULL, live {INT} NOT NULL, last_row {INT} NOT NULL, last_change {INT} NOT NULL, PRIMARY KEY (source, live)
) {STRICT};

CREATE TABLE @inbox_payout (
  id {TEXT} NOT NULL, source {TEXT} NOT NULL, account {TEXT} NOT NULL, live {INT} NOT NULL, amount {INT} NOT NULL,
  currency {TEXT} NOT NULL, status {TEXT} NOT NULL, created {INT} NOT NULL, day {TEXT} NOT NULL, arrival {TEXT},
  trace {TEXT}, contents {TEXT} NOT NULL, due {INT} NOT NULL, rows_net {INT}, PRIMARY KEY (id, source)
) {STRICT};
CREATE INDEX inbox_payout_day ON @inbox_payout (day, source, id);
CREATE INDEX inbox_payout_pending ON @inbox_payout (created) WHERE status = 'pending';
CREATE INDEX inbox_payout_differs ON @inbox_payout (created) WHERE rows_net <> amount;
CREATE INDEX inbox_payout_due ON @inbox_payout (source, account) WHERE due = 1;

-- Whether an event that announced nothing changed its payment's state all the same.
ALTER TABLE @inbox ADD COLUMN changed {INT};

-- Both tables get another key. What they held becomes that of the destination called default.
CREATE TABLE @inbox_old_destination AS SELECT * FROM @destination;
CREATE TABLE @inbox_old_forward AS SELECT * FROM @forward;
DROP TABLE @destination;
DROP TABLE @forward;

CREATE TABLE @destination (
  source {TEXT} NOT NULL, last_seq {INT} NOT NULL, state {TEXT} NOT NULL DEFAULT 'up',
  probe_at {INT} NOT NULL DEFAULT 0, down_since {INT} NOT NULL DEFAULT 0, answer {TEXT},
  name {TEXT} NOT NULL DEFAULT 'default', failures {INT} NOT NULL DEFAULT 0, slow {INT} NOT NULL DEFAULT 0,
  owner {TEXT}, leased_until {INT} NOT NULL DEFAULT 0, since {INT} NOT NULL DEFAULT 0,
  recorded_from {INT} NOT NULL DEFAULT 0, types {TEXT}, earlier_types {TEXT}, earlier_until {INT} NOT NULL DEFAULT 0,
  dismissals {INT} NOT NULL DEFAULT 0,
  PRIMARY KEY (name, source)
) {STRICT};
CREATE TABLE @forward (
  seq {INT} NOT NULL, destination {TEXT} NOT NULL DEFAULT 'default', source {TEXT} NOT NULL,
  state {TEXT} NOT NULL DEFAULT 'queued', blame {TEXT} NOT NULL DEFAULT 'app', due_at {INT} NOT NULL DEFAULT 0,
  attempts {INT} NOT NULL DEFAULT 0, failing_since {INT}, generation {INT} NOT NULL DEFAULT 0, status {INT}, answer {TEXT},
  PRIMARY KEY (seq, destination)
) {CLUSTERED};
CREATE INDEX inbox_forward_due ON @forward (destination, source, due_at, seq);

INSERT INTO @destination (source, last_seq, state, probe_at, down_since, answer, recorded_from)
SELECT source, last_seq, state, probe_at, down_since, answer, last_seq FROM @inbox_old_destination;
INSERT INTO @forward (seq, source, state, blame, due_at, attempts, failing_since, status, answer)
SELECT seq, source, CASE WHEN state = 'failed' THEN state WHEN attempts = 0 THEN 'queued' ELSE 'waiting' END,
  CASE WHEN state = 'deferred' OR failing_since = 0 OR status IN (400, 409, 413, 415, 422) THEN 'event' ELSE 'app' END,
  due_at, attempts, failing_since, status, answer
FROM @inbox_old_forward WHERE seq = last_seq;

-- Format 2 had one row for a run of events that was being sent. The cursor goes back to before it.
UPDATE @destination SET last_seq = runs.first - 1
FROM (SELECT source, min(seq) AS first FROM @inbox_old_forward WHERE seq < last_seq GROUP BY source) AS runs
WHERE runs.source = destination.source AND runs.first <= destination.last_seq;

CREATE TABLE @inbox_sent (
  seq {INT} NOT NULL, destination {TEXT} NOT NULL, state {TEXT} NOT NULL, attempts {INT} NOT NULL, status {INT},
  at {INT} NOT NULL, PRIMARY KEY (seq, destination)
) {CLUSTERED};
CREATE INDEX inbox_sent_withheld ON @inbox_sent (destination) WHERE state = 'withheld';

-- What it had passed since then, outside any run, is not to be sent again.
INSERT INTO @inbox_sent (seq, destination, state, attempts, at)
SELECT i.seq, d.name, 'no_record', 0, 0 FROM @destination d CROSS JOIN @inbox i
WHERE i.source = d.source AND i.seq > d.last_seq AND i.seq <= d.recorded_from AND NOT EXISTS (
  SELECT 1 FROM @inbox_old_forward f WHERE f.source = i.source AND i.seq BETWEEN f.seq AND f.last_seq);

DROP TABLE @inbox_old_destination;
DROP TABLE @inbox_old_forward;

CREATE TABLE @inbox_marked (seq {INT} PRIMARY KEY) {STRICT};
CREATE TABLE @inbox_notice (id {INT} PRIMARY KEY, told {TEXT} NOT NULL, leased_until {INT} NOT NULL) {STRICT};
