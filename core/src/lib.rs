//! Cron, RRULE, intervals, calendar algebra and DST from one scheduling engine.
