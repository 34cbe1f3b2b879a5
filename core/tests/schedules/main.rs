//! Schedules and calendars, through the public API.

mod against_crates;
mod allocation;
mod calendar_model;
mod cases;
mod clock_walk;
mod code_calendars;
mod composition;
mod documents;
mod errors;
mod laws;
mod limits;
mod random;
mod seeking;
mod support;
mod zones;
