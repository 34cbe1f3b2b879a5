//! The engine, through its public interface.
#![cfg(feature = "engine")]

mod calendars;
mod cases;
mod hosts;
mod policies;
mod reports;
mod simulation;
mod state;
mod support;
#[path = "../tables/mod.rs"]
mod tables;
