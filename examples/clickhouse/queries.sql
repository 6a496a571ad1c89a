-- Top faults: the faults with the most records in the last hour.
SELECT fingerprint, sum(shares.suppressed) AS suppressed, sum(shares.suppressed + passed) AS records,
       any(sample) AS headline, any(difference) AS variant
FROM shares
WHERE time > now() - INTERVAL 1 HOUR
GROUP BY fingerprint_version, fingerprint
ORDER BY records DESC
LIMIT 20;

-- Hosts affected: the faults that the most hosts have.
SELECT fingerprint, uniqExact(host) AS hosts, sumMap(map(toString(host), suppressed + passed)) AS records_by_host,
       any(sample) AS headline
FROM shares
WHERE time > now() - INTERVAL 1 HOUR
GROUP BY fingerprint_version, fingerprint
ORDER BY hosts DESC
LIMIT 20;

-- Rate over time: a summary counts in the minute of its last record, so a rate can be late by one `report_interval`, or
-- by `backoff`.
SELECT toStartOfMinute(time) AS minute, sum(suppressed + passed) AS records, records / 60 AS per_second
FROM shares
WHERE time > now() - INTERVAL 1 HOUR
GROUP BY minute
ORDER BY minute;

-- Storms: when each started and ended, on each host.
SELECT host, any(sample) AS headline, storm_started_timestamp AS started, max(storm_ended_timestamp) AS ended,
       max(storm_total) AS suppressed
FROM summaries
WHERE last_observed_timestamp > now() - INTERVAL 1 HOUR AND started IS NOT NULL
GROUP BY host, fingerprint, level, tags, started
ORDER BY started;

-- Ranges: the range of each number across the fleet, and the host that had the greatest. `places` has a JSON object for
-- each of a summary's `values`. They belong to a whole group, so this query and the next know a fault by its `sample`.
SELECT sample, JSONExtractString(place, 'name') AS name,
       argMin(JSONExtractString(place, 'least'), JSONExtractFloat(place, 'least_number')) AS least,
       argMax(JSONExtractString(place, 'greatest'), JSONExtractFloat(place, 'greatest_number') AS top) AS greatest,
       argMax(host, top) AS greatest_on
FROM summaries ARRAY JOIN places AS place
WHERE last_observed_timestamp > now() - INTERVAL 1 HOUR AND JSONHas(place, 'least')
GROUP BY sample, name;

-- Frequent values: which peer, shard or user the suppressed records named, on how many hosts, and when. Where
-- `at_least` is set, some summary had too many values to list or left records uncovered, and the count is a lower
-- bound. `distinct` cannot be added up across hosts.
SELECT sample, JSONExtractString(place, 'name') AS name, JSONExtractString(entry, 'value') AS value,
       sum(JSONExtractUInt(entry, 'count')) AS suppressed, any(partial) AS at_least, uniqExact(host) AS hosts,
       min(JSONExtractString(entry, 'first')) AS first, max(JSONExtractString(entry, 'last')) AS last
FROM
(
    SELECT host, sample, place,
           max(JSONExtractBool(place, 'estimated') OR uncovered > 0)
               OVER (PARTITION BY sample, JSONExtractString(place, 'name')) AS partial
    FROM summaries ARRAY JOIN places AS place
    WHERE last_observed_timestamp > now() - INTERVAL 1 HOUR
)
ARRAY JOIN JSONExtractArrayRaw(place, 'frequent') AS entry
GROUP BY sample, name, value
ORDER BY suppressed DESC
LIMIT 20;

-- Alert by level: counts the records that were logged, and adds those that were not. `logs` stands for your own table
-- of log records; put your own threshold in place of 1000. Look back over at least twice the longest time between
-- summaries: `report_interval`, or `backoff` if that is longer.
SELECT level, sum(weight) AS records
FROM
(
    SELECT level, 1 AS weight FROM logs
    WHERE time > now() - INTERVAL 10 MINUTE AND position(message, 'DUPLICATE_SUPPRESSED') = 0
    UNION ALL
    SELECT level, count AS weight FROM summaries
    WHERE last_observed_timestamp > now() - INTERVAL 10 MINUTE
)
GROUP BY level
HAVING records > 1000;
