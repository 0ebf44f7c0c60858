# Prometheus rules, for a job named webhook-inbox.
groups:
  - name: webhook-inbox
    rules:
      - alert: WebhookInboxDown
        expr: up{job="webhook-inbox"} == 0 or absent(up{job="webhook-inbox"}) or webhook_inbox_attention{kind="database"} > 0
        for: 2m
        annotations:
          summary: Deliveries cannot be stored, and not every sender retries.
      - alert: WebhookInboxNeedsAttention
        expr: max by (kind) (webhook_inbox_attention{kind!="database"}) > 0
        for: 5m
        annotations:
          summary: "{{ $labels.kind }}: GET /admin/status says what to do."
      - alert: WebhookInboxSlow
        expr: >
          sum(rate(webhook_inbox_delivery_seconds_total[5m]))
          / sum(rate(webhook_inbox_deliveries_total[5m])) > 1
        for: 10m
        annotations:
          summary: Answers take over a second on average; at four they become 503s.
