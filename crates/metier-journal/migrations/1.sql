CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    started BIGINT NOT NULL,
    caller TEXT NOT NULL,
    kind TEXT NOT NULL,
    bytes BIGINT NOT NULL,
    summary TEXT NOT NULL,
    record TEXT NOT NULL
);
CREATE INDEX runs_by_time ON runs (started, bytes);
CREATE INDEX runs_by_caller ON runs (caller, started);

CREATE TABLE uses (
    started BIGINT NOT NULL,
    run_id TEXT NOT NULL,
    skill TEXT NOT NULL,
    calls BIGINT NOT NULL,
    no_results BIGINT NOT NULL,
    errors BIGINT NOT NULL,
    millis BIGINT NOT NULL,
    slowest BIGINT NOT NULL,
    tokens BIGINT NOT NULL,
    PRIMARY KEY (started, run_id, skill)
);

CREATE TABLE visibility (
    skill TEXT PRIMARY KEY,
    hidden BIGINT NOT NULL,
    reason TEXT NOT NULL,
    since BIGINT NOT NULL
);
