-- Up Migration

-- How many times in a row Slack has failed on a message in a way that may be the message's own fault.
alter table outbox add failures integer not null default 0;
