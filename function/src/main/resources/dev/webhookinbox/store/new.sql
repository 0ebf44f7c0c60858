-- A new inbox, in the current format. The numbered files lead an older one to the same tables.
-- docs/architecture.md says what each holds. Times are Unix milliseconds, and flags are 0 or 1.

-- on postgres
-- Even with IF NOT EXISTS, CREATE SCHEMA needs a right that the owner of a schema may lack.
DO $$ BEGIN IF to_regnamespace('webhook_inbox') IS NULL THEN CREATE SCHEMA webhook_inbox; END IF; END $$;

CREATE TABLE @inbox_format (version {INT} NOT NULL) {STRICT};
INSERT INTO @inbox_format (version) VALUES (0);

-- Deliveries

CREATE TABLE @inbox (
  seq {INT} PRIMARY KEY, source {TEXT} NOT NULL, id {TEXT} NOT NULL, type {TEXT} NOT NULL,
  fingerprint {TEXT} NOT NULL, received_at {INT} NOT NULL, sender_id {TEXT}, concerns {TEXT},
  origin {TEXT} NOT NULL DEFAULT 'webhook', alias {TEXT}, headers {TEXT}, changed {INT}
) {STRICT};
CREATE UNIQUE INDEX inbox_key ON @inbox (id, source);
CREATE INDEX inbox_source ON @inbox (source, seq);
CREATE INDEX inbox_type ON @inbox (type, seq);
CREATE INDEX inbox_time ON @inbox (received_at, seq);
CREATE INDEX inbox_sender_id ON @inbox (sender_id) WHERE sender_id IS NOT NULL;
CREATE INDEX inbox_concerns ON @inbox (concerns) WHERE concerns IS NOT NULL;
CREATE INDEX inbox_event_fetched ON @inbox (origin, seq) WHERE origin <> 'webhook';

CREATE TABLE @body (seq {INT} PRIMARY KEY, bytes {BLOB} NOT NULL) {STRICT};
-- on postgres
-- Compressing bodies, or moving small ones out of line, would be done under the write lock.
ALTER TABLE @body SET (toast_tuple_target = 8160), ALTER bytes SET STORAGE EXTERNAL;

CREATE TABLE @held (
  id {TEXT} PRIMARY KEY, source {TEXT} NOT NULL, event_id {TEXT} NOT NULL, type {TEXT} NOT NULL,
  reason {TEXT} NOT NULL, message {TEXT} NOT NULL, received_at {INT} NOT NULL, headers {BLOB} NOT NULL,
  body {BLOB} NOT NULL, origin {TEXT} NOT NULL DEFAULT 'webhook'
) {STRICT};
CREATE INDEX held_order ON @held (received_at, id);
CREATE INDEX held_event ON @held (event_id);

CREATE TABLE @seal (
  name {TEXT} NOT NULL, source {TEXT} NOT NULL, content {TEXT} NOT NULL, PRIMARY KEY (name, source)
) {CLUSTERED};

CREATE TABLE @effects (names {TEXT} NOT NULL) {STRICT};
CREATE TABLE @effect_guard (
  id {INT} PRIMARY KEY, missing {INT} REFERENCES @effect_guard DEFERRABLE INITIALLY DEFERRED
) {STRICT};

-- Money

CREATE TABLE @ledger (
  seq {INT} NOT NULL, kind {TEXT} NOT NULL, source {TEXT} NOT NULL, reference {TEXT} NOT NULL,
  payment {TEXT}, currency {TEXT}, live {INT} NOT NULL, amount {INT} NOT NULL, at {INT} NOT NULL,
  account {TEXT}, told {INT}, standing {TEXT} NOT NULL DEFAULT 'counted', note {TEXT},
  order_id {TEXT}, customer {TEXT}, invoice {TEXT}, version {INT} NOT NULL DEFAULT 1,
  PRIMARY KEY (seq, kind, reference)
) {CLUSTERED};
-- A native entry has no currency, and its event's id as its reference. The inbox's key covers
-- it, and a second index of random ids would double the pages that a commit writes.
CREATE UNIQUE INDEX ledger_key ON @ledger (reference, source, kind) WHERE currency IS NOT NULL;
CREATE INDEX ledger_time ON @ledger (at, seq, kind, reference);
CREATE INDEX inbox_ledger_payment ON @ledger (payment) WHERE payment <> reference;
CREATE INDEX inbox_ledger_void ON @ledger (at, seq, kind, reference) WHERE standing = 'void';
CREATE INDEX inbox_ledger_order ON @ledger (order_id) WHERE order_id IS NOT NULL;
CREATE INDEX inbox_ledger_invoice ON @ledger (invoice) WHERE invoice IS NOT NULL;

CREATE TABLE @inbox_payment (
  reference {TEXT} NOT NULL, source {TEXT} NOT NULL, version {INT} NOT NULL, order_id {TEXT}, customer {TEXT},
  invoice {TEXT}, excess {INT} NOT NULL, migrated {INT} NOT NULL, PRIMARY KEY (reference, source)
) {CLUSTERED};
CREATE INDEX inbox_payment_order ON @inbox_payment (order_id) WHERE order_id IS NOT NULL;
CREATE INDEX inbox_payment_invoice ON @inbox_payment (invoice) WHERE invoice IS NOT NULL;
CREATE INDEX inbox_payment_excess ON @inbox_payment (source, reference) WHERE excess > 0;

CREATE TABLE @inbox_observation (
  payment {TEXT} NOT NULL, source {TEXT} NOT NULL, position {INT} NOT NULL, seq {INT} NOT NULL,
  type {TEXT} NOT NULL, kind {TEXT}, reference {TEXT} NOT NULL, amount {INT} NOT NULL, currency {TEXT},
  live {INT} NOT NULL, at {INT} NOT NULL, account {TEXT}, number {INT} NOT NULL, text {TEXT},
  order_id {TEXT}, customer {TEXT}, invoice {TEXT}
) {STRICT};
CREATE UNIQUE INDEX inbox_observation_key ON @inbox_observation (payment, source, position);
CREATE INDEX inbox_observation_labels ON @inbox_observation (seq) WHERE order_id IS NOT NULL OR customer IS NOT NULL;

CREATE TABLE @inbox_change (
  id {INT} PRIMARY KEY, total_id {INT} NOT NULL, kind {TEXT} NOT NULL, reference {TEXT} NOT NULL,
  amount {INT} NOT NULL, at {INT} NOT NULL, recorded_at {INT} NOT NULL, cause {TEXT} NOT NULL
) {STRICT};

CREATE TABLE @total (
  id {INT} PRIMARY KEY, source {TEXT} NOT NULL, currency {TEXT}, live {INT} NOT NULL,
  amount {INT} NOT NULL, gross {INT} NOT NULL, refunded {INT} NOT NULL, charged_back {INT} NOT NULL,
  account {TEXT}, returned {INT} NOT NULL DEFAULT 0
) {STRICT};
CREATE INDEX total_account ON @total (account);
INSERT INTO @total (id, source, live, amount, gross, refunded, charged_back) VALUES (1, 'default', 1, 0, 0, 0, 0);

CREATE TABLE @quarter_hour (
  start {INT} NOT NULL, total_id {INT} NOT NULL, gross {INT} NOT NULL, refunded {INT} NOT NULL,
  charged_back {INT} NOT NULL, returned {INT} NOT NULL, PRIMARY KEY (start, total_id)
) {CLUSTERED};

CREATE TABLE @inbox_closing (
  id {INT} PRIMARY KEY, month {TEXT} NOT NULL, zone {TEXT} NOT NULL, start {INT} NOT NULL, until {INT} NOT NULL,
  closed_at {INT} NOT NULL, last_change {INT} NOT NULL, state {TEXT} NOT NULL, report {TEXT} NOT NULL
) {STRICT};

-- Sync

CREATE TABLE @sync (
  source {TEXT} PRIMARY KEY, state {TEXT} NOT NULL, owner {TEXT}, leased_until {INT} NOT NULL,
  due_at {INT} NOT NULL, complete_at {INT}, error {TEXT}, set_up_at {INT}, last_access {TEXT}
) {STRICT};

CREATE TABLE @inbox_bookmark (
  source {TEXT} NOT NULL, account {TEXT} NOT NULL, state {TEXT} NOT NULL, tried_at {INT} NOT NULL, gone {INT} NOT NULL,
  connected_at {INT} NOT NULL,
  PRIMARY KEY (source, account)
) {STRICT};

CREATE TABLE @inbox_listed (source {TEXT} NOT NULL, account {TEXT} NOT NULL, hashes {BLOB} NOT NULL) {STRICT};
CREATE INDEX inbox_listed_account ON @inbox_listed (source, account);

CREATE TABLE @difference (
  key {TEXT} NOT NULL, source {TEXT} NOT NULL, reference {TEXT} NOT NULL, at {INT} NOT NULL, problem {TEXT} NOT NULL,
  message {TEXT} NOT NULL, account {TEXT} NOT NULL DEFAULT '', fresh {INT} NOT NULL DEFAULT 0, dismissed_at {INT},
  why {TEXT}, subject {TEXT} NOT NULL DEFAULT '', until {INT}, PRIMARY KEY (subject, key)
) {STRICT};
CREATE INDEX inbox_difference_account ON @difference (source, account);

-- Statements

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

-- Forwarding and notices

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

CREATE TABLE @inbox_sent (
  seq {INT} NOT NULL, destination {TEXT} NOT NULL, state {TEXT} NOT NULL, attempts {INT} NOT NULL, status {INT},
  at {INT} NOT NULL, PRIMARY KEY (seq, destination)
) {CLUSTERED};
CREATE INDEX inbox_sent_withheld ON @inbox_sent (destination) WHERE state = 'withheld';

CREATE TABLE @inbox_marked (seq {INT} PRIMARY KEY) {STRICT};

CREATE TABLE @inbox_notice (id {INT} PRIMARY KEY, told {TEXT} NOT NULL, leased_until {INT} NOT NULL) {STRICT};
