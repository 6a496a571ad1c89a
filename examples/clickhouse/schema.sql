-- Table: rows go into `deliveries`. Query `summaries`, which shows each once, however often it was loaded.
CREATE TABLE deliveries
(
    host LowCardinality(String),
    id String,
    fingerprint String,
    fingerprint_version UInt16,
    count UInt64,
    passed UInt64,
    first_observed_timestamp DateTime64(3, 'UTC'),
    last_observed_timestamp DateTime64(3, 'UTC'),
    level LowCardinality(String),
    tags Array(String),
    sample String,
    variants Array(Tuple(fingerprint String, count UInt64, passed UInt64, difference String)),
    unattributed UInt64,
    storm_started_timestamp Nullable(DateTime64(3, 'UTC')),
    storm_total UInt64,
    storm_ended_timestamp Nullable(DateTime64(3, 'UTC')),
    places Array(String),
    uncovered UInt64
)
ENGINE = ReplacingMergeTree
PARTITION BY toDate(last_observed_timestamp)
ORDER BY (last_observed_timestamp, host, id);

CREATE VIEW summaries AS SELECT * FROM deliveries FINAL;

-- Shares: a row for each variant, and `unattributed:HEAD` for any remainder, so that it adds up to the summaries'
-- totals. Group by this fingerprint, which is the same everywhere. A summary's own is that of whichever variant its
-- host met first, so one fault's remainder can stand under several heads.
CREATE VIEW shares AS
SELECT host, last_observed_timestamp AS time, level, tags, sample, fingerprint_version,
       share.1 AS fingerprint, share.2 AS suppressed, share.3 AS passed, share.4 AS difference
FROM
(
    SELECT * EXCEPT (fingerprint, passed),
           toUInt64(passed - arraySum(variants.passed)) AS unlisted_passed,
           concat('unattributed:', fingerprint) AS remainder,
           arrayJoin(arrayPushBack(variants, (remainder, unattributed, unlisted_passed, ''))) AS share
    FROM summaries
)
WHERE suppressed + passed > 0;
