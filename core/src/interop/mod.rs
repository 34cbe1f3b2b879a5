//! Conversions from other crates' values, each behind a feature of that crate's name.

#[cfg(feature = "chrono-tz")]
mod chrono_tz;
#[cfg(feature = "cron")]
mod cron;
#[cfg(feature = "rrule")]
mod rrule;
