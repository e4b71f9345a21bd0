-- The tables and columns that a node of version 0.1.0 reads in every sync. Without a sync it refuses all reads.
select
  (select token from breakwater.epoch),
  (select count(*) from (select seq, keys, deleted from breakwater.changes) log),
  (select pruned_through from breakwater.pruning),
  (select count(*) from breakwater.nodes)
