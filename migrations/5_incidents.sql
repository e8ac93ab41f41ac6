-- Up Migration

-- A model has an open incident for each cause.
drop index one_open_incident;
create index on incidents (model) where open;

-- "audit_seq" is the last audit entry when something was drawn. Any later one may have made it out of date.
alter table answers add audit_seq bigint not null default 0;

-- Who has opened the Home tab lately.
create table homes (
  member text primary key,
  opened_at timestamptz not null,
  audit_seq bigint not null
);
