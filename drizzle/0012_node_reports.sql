-- Each node rewrites its row every second. Unlogged, so that this costs no flush and no replication.
create unlogged table breakwater.node_reports (
  node uuid primary key,
  reported_at timestamptz not null,
  report json not null
) with (fillfactor = 20);
--> statement-breakpoint
-- Without Redis a ban is known only to the node that made it, which finds here that it is to end.
create unlogged table breakwater.ban_lifts (
  node uuid not null references breakwater.node_reports on delete cascade,
  client text not null,
  primary key (node, client)
);
--> statement-breakpoint
call breakwater.reserve_for_nodes('breakwater.node_reports');
--> statement-breakpoint
call breakwater.reserve_for_nodes('breakwater.ban_lifts');
