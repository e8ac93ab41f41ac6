-- Up Migration

-- What each route was last told of a thread.
create table route_alerts (
  thread text not null,
  route text not null,
  body json not null,
  primary key (thread, route)
);

-- The outbox of PagerDuty and alert webhooks. A row holds no address or key, and goes once its event is accepted.
create table route_outbox (
  id bigint generated always as identity primary key,
  route text not null,
  event json not null,
  call json not null,
  queued_at timestamptz not null,
  -- Set once the event has been refused, or has failed several times.
  failure text
);
