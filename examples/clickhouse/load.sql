-- Load: reads the file {path} as the log of {host}. It finds a summary anywhere in its line, with its members in any
-- order. It also looks inside JSON strings, up to four deep, since a logger's pattern, Docker's json-file driver and a
-- shipper may each put it in one. A summary of release 0.1 that stands twice in one file counts twice.
INSERT INTO deliveries
WITH
    $$"event"\s*:\s*"DUPLICATE_SUPPRESSED"$$ AS marker,
    -- While the summary is inside a JSON string, take that string's text.
    arrayFold((text, _) -> if(match(text, marker), text, JSONExtractString(
                  extract(text, $$"(?:[^"\\]|\\.)*DUPLICATE_SUPPRESSED\\.(?:[^"\\]|\\.)*"$$))),
              range(4), toValidUTF8(line)) AS plain,
    -- From the marker outwards, cut at each brace that is outside a string. Keep the pieces up to the object's own braces.
    extract(plain, concat(marker, '.*')) AS tail,
    extractAll(tail, $$(?:"(?:[^"\\]|\\.)*"|[^"{}])*[{}]$$) AS after,
    extractAll(reverseUTF8(left(plain, length(plain) - length(tail))), $$(?:"(?:[^"]|"\\)*"|[^"{}])*[{}]$$) AS before,
    indexOf(arrayCumSum(piece -> if(endsWith(piece, '{'), 1, -1), before), 1) AS opening,
    indexOf(arrayCumSum(piece -> if(endsWith(piece, '}'), 1, -1), after), 1) AS closing,
    concat(reverseUTF8(arrayStringConcat(arrayResize(before, opening))),
           arrayStringConcat(arrayResize(after, closing))) AS json,
    -- A summary of release 0.1 has no id. It is known by its text, and its rank among equal ones in the file.
    concat(hex(sipHash64(json)), ':', toString(row_number() OVER (PARTITION BY json))) AS stand_in_id
SELECT {host:String}, if(JSONHas(json, 'id'), JSONExtractString(json, 'id'), stand_in_id),
       JSONExtractString(json, 'fingerprint'), JSONExtractUInt(json, 'fingerprint_version'),
       JSONExtractUInt(json, 'count'), JSONExtractUInt(json, 'passed'),
       parseDateTime64BestEffortOrZero(JSONExtractString(json, 'first_observed_timestamp'), 3),
       parseDateTime64BestEffortOrZero(JSONExtractString(json, 'last_observed_timestamp'), 3),
       JSONExtractString(json, 'level'), JSONExtract(json, 'tags', 'Array(String)'), JSONExtractString(json, 'sample'),
       JSONExtract(json, 'variants', 'Array(Tuple(fingerprint String, count UInt64, passed UInt64, difference String))'),
       JSONExtractUInt(json, 'unattributed'),
       parseDateTime64BestEffortOrNull(JSONExtractString(json, 'storm_started_timestamp'), 3),
       JSONExtractUInt(json, 'storm_total'),
       parseDateTime64BestEffortOrNull(JSONExtractString(json, 'storm_ended_timestamp'), 3),
       JSONExtractArrayRaw(json, 'values'), JSONExtractUInt(json, 'uncovered')
FROM (SELECT line FROM file({path:String}, LineAsString) WHERE position(line, 'DUPLICATE_SUPPRESSED') > 0)
WHERE JSONExtractUInt(json, 'format_version') = 1;
