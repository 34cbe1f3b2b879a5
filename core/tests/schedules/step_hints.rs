//! What people write in cron for "every two weeks" gets a hint with the rule that they meant.

use kalends::Schedule;

use crate::support::{DAY, at, millis};

#[test]
fn a_step_that_was_meant_to_count_weeks_gets_the_rule_that_does() {
    let now = at(millis("2027-01-01"));
    for (cron, dialect, weeks, first) in [
        ("0 9 * * 1/2", "unix", 2, "2027-01-04T09:00"),
        ("30 17 * * FRI/2", "unix", 2, "2027-01-01T17:30"),
        ("0 9 * * 1/3", "unix", 3, "2027-01-04T09:00"),
        ("0 9 * * 1/14", "unix", 2, "2027-01-04T09:00"),
        ("0 9 * * */2", "unix", 2, "2027-01-01T09:00"),
        ("0 9 */14 * 3", "unix", 2, "2027-01-06T09:00"),
        ("0 9 */15 * 3", "unix", 2, "2027-01-06T09:00"),
        ("0 9 */2 * MON", "unix", 2, "2027-01-04T09:00"),
        ("0 9 1/14 * *", "unix", 2, "2027-01-01T09:00"),
        ("0 9 */7 * *", "unix", 1, "2027-01-01T09:00"),
        ("0 9 */28 * *", "unix", 4, "2027-01-01T09:00"),
        ("15 0 9 ? * 2/2", "quartz", 2, "2027-01-04T09:00:15"),
        ("0 0 9 ? * MON/2", "quartz", 2, "2027-01-04T09:00"),
        ("0 9 * * 1/2", "cron-parser", 2, "2027-01-04T09:00"),
        ("0 9 * * 1/2", "apscheduler", 2, "2027-01-05T09:00"),
        ("0 9 * * tue/2", "apscheduler", 2, "2027-01-05T09:00"),
    ] {
        let warnings = Schedule::builder(cron).key("dialect", dialect).build().unwrap().lint(now).unwrap();
        let [warning] = &warnings[..] else { panic!("{cron}: {warnings:?}") };
        assert_eq!(warning.code, kalends::WarningCode::UnevenStep, "{cron}");
        let rule = warning.hint.split(' ').find(|word| word.starts_with("FREQ=")).expect(&warning.hint);
        let meant = Schedule::builder(rule).key("start", &first[..10]).build().unwrap();
        let expected = [0, 1, 2, 3].map(|index| millis(first) + index * weeks * 7 * DAY);
        assert_eq!(meant.take_epochs(4, now).unwrap(), expected, "{cron}: {rule}");
    }
}
