//! Runs seeded histories on every core. `KALENDS_HISTORIES` sets how many, and `KALENDS_SEED` replays one, printing
//! each step.

use std::collections::BTreeSet;

/// `history` gives the names of what it met, and together they must have met all of `expected`.
pub fn check(count: u64, history: fn(u64, bool) -> BTreeSet<&'static str>, expected: &[&str]) {
    let setting = |name| std::env::var(name).ok().map(|number| number.parse::<u64>().unwrap());
    if let Some(seed) = setting("KALENDS_SEED") {
        history(seed, true);
        return;
    }
    let count = setting("KALENDS_HISTORIES").unwrap_or(count);
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let share = |first: usize| {
        let (mut met, mut failed) = (BTreeSet::new(), Vec::new());
        for seed in (first as u64..count).step_by(threads) {
            match std::panic::catch_unwind(|| history(seed, false)) {
                Ok(more) => met.extend(more),
                Err(_) if failed.len() == 5 => break,
                Err(_) => failed.push(seed),
            }
        }
        (met, failed)
    };
    let (met, failed): (Vec<_>, Vec<_>) = std::thread::scope(|scope| {
        let shares: Vec<_> = (0..threads).map(|first| scope.spawn(move || share(first))).collect();
        shares.into_iter().map(|share| share.join().unwrap()).unzip()
    });
    assert!(failed.concat().is_empty(), "these seeds failed: {:?}", failed.concat());
    let missed: Vec<_> = expected.iter().filter(|name| !met.iter().any(|met| met.contains(*name))).collect();
    assert!(missed.is_empty(), "no history reached {missed:?}");
}
