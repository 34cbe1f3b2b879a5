//! What the fuzz targets share: a grammar of inputs, and the laws that hold for whatever parses.

pub mod calendar;
pub mod engine;
pub mod explain;
pub mod grammar;
pub mod schedule;
pub mod series;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::time::Duration;

use fastrand::Rng;
use kalends::ErrorCode::{NotCovered, SearchLimit, TooLarge};
use kalends::{Limits, Result, Value};

/// With so small a budget, work that the budget does not count stands out.
const STEPS: u64 = 50_000;
/// Processor time, so that a busy machine finds nothing.
const SLOW: Duration = Duration::from_secs(2);

pub fn limits() -> Limits {
    let mut limits = Limits::default();
    (limits.steps, limits.results, limits.requests) = (STEPS, 100_000, 20);
    limits
}

/// Checks one input. Its zones and times come from a generator that it seeds, so a finding is plain text.
pub fn run(text: &str, check: impl FnOnce(&str, &mut Rng)) {
    let start = cpu_time::ThreadTime::now();
    check(text, &mut Rng::with_seed(BuildHasherDefault::<DefaultHasher>::default().hash_one(text)));
    assert!(start.elapsed() < SLOW, "slow input: {:?}", start.elapsed());
}

/// What was accepted. A refusal must be one that the hosts can show.
pub fn accepted<T>(result: Result<T>) -> Option<T> {
    let check = |error: &kalends::Error| {
        assert!(!error.message().is_empty());
        assert_eq!(error.span_utf16().is_some(), error.span_chars().is_some());
    };
    result.inspect_err(check).ok()
}

/// A query's answer, or `None` if it met a limit or the end of `covers`. It may fail in no other way.
#[track_caller]
pub fn answer<T>(result: Result<T>) -> Option<T> {
    match result {
        Err(error) if matches!(error.code(), SearchLimit | TooLarge | NotCovered) => None,
        result => Some(result.unwrap()),
    }
}

/// Holds a query to its expected answer, unless it met a limit.
#[macro_export]
macro_rules! law {
    ($query:expr, $expected:expr, $($context:tt)+) => {
        if let Some(answer) = $crate::answer($query) {
            assert_eq!(answer, $expected, "{}: {}", stringify!($query), format_args!($($context)+));
        }
    };
}

/// A target that checks text, and whose mutations include fresh text from `$generate`.
#[macro_export]
macro_rules! target {
    ($generate:expr, $check:expr) => {
        libfuzzer_sys::fuzz_target!(|bytes: &[u8]| $crate::run(&String::from_utf8_lossy(bytes), $check));
        libfuzzer_sys::fuzz_mutator!(|bytes: &mut [u8], size: usize, most: usize, seed: u32| {
            $crate::mutate(bytes, size, most, seed, $generate)
        });
    };
}

/// Changing bytes finds the faults of parsers, but seldom a new input that parses. Generating does.
pub fn mutate(
    bytes: &mut [u8],
    size: usize,
    most: usize,
    seed: u32,
    generate: fn(&mut Rng) -> String,
) -> usize {
    let mut random = Rng::with_seed(seed.into());
    match (random.u8(..3) == 0).then(|| generate(&mut random)) {
        Some(text) if text.len() <= most => {
            bytes[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        _ => libfuzzer_sys::fuzzer_mutate(bytes, size, most),
    }
}

/// JSON, or else the text itself.
pub fn document(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|_| text.into())
}

/// A document as it comes back from being stored.
pub fn stored(document: &Value) -> Value {
    serde_json::from_str(&serde_json::to_string(document).unwrap()).unwrap()
}
