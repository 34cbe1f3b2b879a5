//! Schedules and calendars, through the public API.

mod against_crates;
mod allocation;
mod calendar_model;
mod calls;
mod case_kinds;
mod cases;
mod clock_walk;
mod code_calendars;
mod composition;
mod conversions;
mod counting;
mod coverage;
mod documents;
mod errors;
mod explaining;
mod hours_model;
mod languages;
mod laws;
mod limits;
mod offsets;
mod phrases;
mod random;
mod seeking;
mod series_model;
mod step_hints;
mod support;
#[path = "../tables/mod.rs"]
mod tables;
mod typed;
mod zones;
