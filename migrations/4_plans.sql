-- Up Migration

-- Holidays and events that people planned in Slack. The models of one plan share its id.
create table plans (
  model text not null,
  id text not null,
  kind text not null,
  name text not null,
  first_day date not null,
  last_day date not null,
  planned_by text not null,
  primary key (model, id)
);
