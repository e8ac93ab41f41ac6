# The demo's configuration. Its two Parquet files are generated each time the demo starts.
channel: C0MODELS
models:
  churn:
    owner: U0OWNER
    cadence: monthly
    predictions:
      file: churn.parquet
      time: scored_on
      score: churn_score
      prediction: offered
    labels:
      label: churned
      delay: 60d
    reference: { from: 2025-11-01, to: 2026-01-31 }
    features:
      days_since_login: { type: numeric, importance: 0.24 }
      monthly_bill: { type: numeric, importance: 0.2 }
      tenure_months: { type: numeric, importance: 0.2 }
      minutes_used: { type: numeric, importance: 0.18 }
      support_wait_hours: { type: numeric, importance: 0.16 }
      contract: { type: categorical, importance: 0.02 }
    segments: [region]
    cost_per_flagged: 40 USD
    thresholds:
      - check: estimated
        subject: roc_auc
        below: 0.78
        why: The top decile gets a $40 offer, $28,000 a month, and the offer stops paying for itself near 0.76.
        action: Hold the next campaign and review for retraining.
        opens_review: true
        review_by: 2027-01-08
      - check: mean_score
        above: 0.2
        why: The retention budget assumes that about 18% of accounts are at risk, with two points to spare.
        action: Tell finance, and look for what has changed among the customers.
      - check: psi
        above: 0.2
        why: Past 0.2, these are no longer the customers that the offer was priced for.
        action: Ask marketing whether the customer base has changed, and reprice the offer.
    review:
      approvers: [U0OWNER, S0RISK]

  host_failure:
    owner: U0ONCALL
    window: day
    predictions:
      file: host_failure.parquet
      time: scored_on
      score: failure_score
      cutoff: 0.5
    labels:
      label: failed
      delay: 2d
    reference: { from: 2026-11-02, to: 2026-11-29 }
    features:
      cpu_p95: { type: numeric, importance: 0.35 }
      mem_p95: { type: numeric, importance: 0.3 }
      load1_mean: { type: numeric, importance: 0.25 }
      disk_wait_ms: { type: numeric, importance: 0.1 }
    thresholds:
      - &load_drift
        check: psi
        subject: cpu_p95
        above: 0.25
        why: Deploys and month ends move host load by up to 0.2 without harm. Past 0.25 the fleet itself has changed.
        action: Ask the platform team what changed in the fleet, then check precision.
      - <<: *load_drift
        subject: mem_p95
      - check: realised
        subject: precision
        drop: 0.1
        why: Each false flag wakes someone. Ten points less precision is when people stop trusting the pager.
        action: Review for retraining on the current fleet.
        opens_review: true
    review:
      approvers: [U0OWNER, S0RISK]
