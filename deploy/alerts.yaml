groups:
  - name: breakwater
    rules:
      # It knows a node by the job's name, or by what the target has exported within the last day.
      - alert: BreakwaterNodeDown
        expr: up{job="breakwater"} == 0 or (up == 0 and on (job, instance) last_over_time(breakwater_follower_lag_seconds[1d]))
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: Prometheus cannot reach the node.
      # Service discovery drops a dead node, which then has no "up" at all.
      - alert: BreakwaterNoNodes
        expr: absent(breakwater_follower_lag_seconds)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No node reports any metrics.
      - alert: BreakwaterFollowerLag
        expr: breakwater_follower_lag_seconds > 1
        for: 30s
        labels: { severity: critical }
        annotations:
          summary: The node cannot follow the change log, so it refuses reads or serves them degraded.
      - alert: BreakwaterAuditMismatch
        expr: increase(breakwater_audit_mismatches_total[15m]) > 0
        labels: { severity: critical }
        annotations:
          summary: The auditor found and repaired cached entries that differed from Postgres.
      - alert: BreakwaterServerErrors
        expr: sum by (instance) (rate(breakwater_requests_total{status=~"5.."}[5m])) / sum by (instance) (rate(breakwater_requests_total[5m])) > 0.01
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: More than 1% of requests end in a 5xx status.
      - alert: BreakwaterInternalErrors
        expr: increase(breakwater_internal_errors_total[10m]) > 0
        labels: { severity: warning }
        annotations:
          summary: Requests met an unexpected error, which GraphQL may have sent with status 200.
      - alert: BreakwaterSheddingLoad
        expr: rate(breakwater_shed_total[1m]) > 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: Queries are refused because too many are waiting for Postgres.
      - alert: BreakwaterRedisDown
        expr: breakwater_redis_up == 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: Redis is unreachable, read-only, full or denied scripting, so the node works without it.
      - alert: BreakwaterSlowWrites
        expr: histogram_quantile(0.5, sum by (le) (rate(breakwater_write_wait_seconds_bucket[5m]))) > 0.1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The median write waits over 100 ms for the other nodes.
      - alert: BreakwaterSlowRequests
        expr: histogram_quantile(0.99, sum by (instance, le) (rate(breakwater_request_duration_seconds_bucket[5m]))) > 0.5
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The slowest 1% of requests take over half a second.
      - alert: BreakwaterRefreshesFailing
        expr: rate(breakwater_rebuilds_total{outcome="failed"}[5m]) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Background refreshes keep failing.
      - alert: BreakwaterIdentityFlapping
        expr: increase(breakwater_identity_changes_total[15m]) > 3
        labels: { severity: warning }
        annotations:
          summary: The database keeps getting a new identity, which empties the cache each time.
