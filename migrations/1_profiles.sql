-- Up Migration

-- Never changed or removed: going back to an earlier reference adds a row to reference_choices.
create table reference_versions (
  id integer generated always as identity primary key,
  model text not null,
  model_version text not null,
  number integer not null,
  shape text not null,
  spec jsonb not null,
  layout json not null,
  rows bigint not null,
  created_at timestamptz not null,
  unique (model, model_version, number)
);

-- The latest row of a model version says which reference is in force.
create table reference_choices (
  id integer generated always as identity primary key,
  reference_id integer not null references reference_versions,
  configured text not null,
  actor text not null,
  reason text not null,
  chosen_at timestamptz not null
);

-- Frozen rows are the reference itself. The others are live days, counted in that reference's bins.
create table profiles (
  reference_id integer not null references reference_versions,
  model_version text not null,
  frozen boolean not null,
  day date not null,
  stamp text not null,
  fingerprint json not null,
  counts bytea not null,
  details bytea not null,
  primary key (reference_id, model_version, frozen, day)
);
