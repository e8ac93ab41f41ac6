-- Up Migration

-- A reference's layout only ever gains columns, sampled columns and segments. "covers" says which of them a day was
-- counted in. "purged" marks a day that could not be counted any further, because the warehouse had lost its rows.
alter table profiles add covers text not null default '', add purged boolean not null default false;
