//! The engine, through its public interface.
#![cfg(feature = "engine")]

mod backfills;
mod calendars;
mod cases;
mod driver;
mod edits;
mod histories;
mod hosts;
mod names;
mod policies;
mod reports;
mod sets;
mod simulation;
mod state;
mod support;
#[path = "../tables/mod.rs"]
mod tables;
