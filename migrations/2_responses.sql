-- Up Migration

-- Documents are `json`, not `jsonb`, which refuses the NUL characters that warehouse values can hold.

create table model_states (
  model text primary key,
  checked_at timestamptz not null,
  retry_at timestamptz,
  reference_choice integer not null,
  state json not null
);

-- Never changed: a day that is judged again gets a further revision.
create table verdicts (
  model text not null,
  day date not null,
  revision integer not null,
  judged_at timestamptz not null,
  thresholds_through integer not null,
  reference_choice integer not null,
  body bytea not null,
  primary key (model, day, revision)
);

-- Batches that `driftwatch gate` has blocked. The bot owes one a look while `seen` is behind `runs`.
create table blocked_batches (
  model text not null,
  day date not null,
  runs integer not null default 1,
  seen integer not null default 0,
  primary key (model, day)
);

create table reference_requests (
  id integer generated always as identity primary key,
  model text not null,
  body json not null
);

-- A row without a definition records that the threshold was removed.
create table threshold_versions (
  id integer generated always as identity primary key,
  model text not null,
  threshold text not null,
  version integer not null,
  since timestamptz not null,
  definition json,
  unique (model, threshold, version)
);

create table incidents (
  model text not null,
  number integer not null,
  channel text not null,
  thread text not null,
  open boolean not null,
  body json not null,
  primary key (model, number)
);
create unique index one_open_incident on incidents (model) where open;
create index on incidents (thread);

create table reviews (
  model text not null,
  number integer not null,
  open boolean not null,
  call_at timestamptz,
  body json not null,
  primary key (model, number)
);
create unique index one_open_review on reviews (model) where open;

create table digests (
  channel text not null,
  slot text not null,
  states json not null,
  primary key (channel, slot)
);

-- One row for each Slack message. New content raises `revision`, and the message is edited to match.
create table outbox (
  id bigint generated always as identity primary key,
  key text not null unique,
  channel text not null,
  parent text,
  series text,
  facts json,
  content json not null,
  revision integer not null default 1,
  sent_revision integer not null default 0,
  ts text,
  pending boolean generated always as (ts is null or sent_revision < revision) stored,
  queued_at timestamptz not null,
  -- Set while a post may or may not have reached Slack.
  attempted_at timestamptz,
  not_before timestamptz,
  refusal text
);
create index on outbox (channel, id) where pending;

-- Private answers, kept for a day so that their Share button posts exactly what was seen.
create table answers (
  id uuid primary key,
  asked_at timestamptz not null,
  content json not null
);

create table leases (
  name text primary key,
  holder text not null,
  expires_at timestamptz not null
);

create table audit_log (
  seq bigint primary key,
  model text,
  entry text not null,
  hash text not null
);
create index on audit_log (model, seq);

-- Kept apart from the log, so that entries removed from its end are missed.
create table audit_head (
  seq bigint not null,
  hash text not null
);
insert into audit_head values (0, '');

create function refuse_audit_change() returns trigger language plpgsql as $$
begin
  raise exception 'The audit log is append-only.';
end
$$;
create trigger append_only before update or delete or truncate on audit_log
  for each statement execute function refuse_audit_change();
