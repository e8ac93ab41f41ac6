-- Up Migration

-- Never changed or removed: going back to an earlier reference adds a row to reference_choices.
create table reference_versions (
  id integer generated always as identity primary key,
  model text not null,
  model_version text not null,
  number integer not null,
  shape text not null,
  spec json not null,
  layout json not null,
  first_day date not null,
  last_day date not null,
  rows bigint not null,
  created_at timestamptz not null,
  unique (model, model_version, number)
);

-- "configured" identifies what the configuration asked for at the time. A choice holds until that changes.
create table reference_choices (
  id integer generated always as identity primary key,
  reference_id integer not null references reference_versions,
  configured text not null,
  actor text not null,
  reason text not null,
  chosen_at timestamptz not null
);

-- What each day's rows summed to when last read. "shape" identifies the configuration that selected them.
create table fingerprints (
  model text not null,
  shape text not null,
  day date not null,
  summary json not null,
  totals json not null,
  primary key (model, shape, day)
);

-- Frozen rows are the reference itself. The others are live days, counted in that reference's bins.
-- "counts" and "details" are deflated CBOR.
create table profiles (
  reference_id integer not null references reference_versions,
  model_version text not null,
  frozen boolean not null,
  day date not null,
  rows_stamp text not null,
  labels_stamp text,
  counts bytea not null,
  details bytea not null,
  primary key (reference_id, model_version, frozen, day)
);
alter table profiles alter counts set storage external, alter details set storage external;
