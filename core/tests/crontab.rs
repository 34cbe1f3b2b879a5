//! Crontabs: what `load_jobs` makes of them.
#![cfg(feature = "engine")]

use kalends::import::load_jobs;
use kalends::{Error, ErrorCode, Limits};
use serde_json::{Value as Json, json};

const CRONTAB: &str = "\
# m h dom mon dow command
MAILTO = \"ops@example.com\"
17 * * * * root cd / && run-parts /etc/cron.hourly

CRON_TZ='Asia/Tokyo'
TZ=UTC
-*/5 9-17 * * MON-FRI mon A=1 poll # as it is
CRON_TZ=
@daily rotate
";

fn load(text: &str) -> Result<Json, Error> {
    Ok(serde_json::to_value(load_jobs(text, None, &Limits::default())?).unwrap())
}

fn underlined(error: &Error) -> &str {
    &error.text().unwrap()[error.span().unwrap()]
}

#[test]
fn each_line_is_a_job_with_the_settings_above_it() {
    let jobs = load(CRONTAB).unwrap();
    let each = |key: &str| jobs.as_array().unwrap().iter().map(|job| job[key].clone()).collect::<Json>();
    assert_eq!(
        each("schedule"),
        json!([{"cron": "17 * * * *"}, {"cron": "*/5 9-17 * * MON-FRI", "timezone": "Asia/Tokyo"}, {"cron": "@daily"}])
    );
    let later = json!({"MAILTO": "ops@example.com", "TZ": "UTC"});
    assert_eq!(
        each("payload"),
        json!([
            {"command": "root cd / && run-parts /etc/cron.hourly", "environment": {"MAILTO": "ops@example.com"}},
            {"command": "mon A=1 poll # as it is", "environment": later},
            {"command": "rotate", "environment": later},
        ])
    );
    assert_eq!(each("handler"), json!(["crontab", "crontab", "crontab"]));
}

#[test]
fn how_the_file_was_saved_makes_no_difference() {
    for saved in [
        format!("\u{feff}{CRONTAB}"),
        CRONTAB.replace('\n', "\r\n"),
        CRONTAB.replace('\n', "\r"),
        CRONTAB.replace('\n', " \n\t"),
        CRONTAB.replace("17 * * * * ", "17\t*  *\u{a0}* *\t"),
        CRONTAB.trim_end().to_owned(),
    ] {
        assert_eq!(load(&saved).unwrap(), load(CRONTAB).unwrap(), "{saved:?}");
    }
}

#[test]
fn a_faulty_line_is_pointed_at() {
    for (line, message, part) in [
        ("  0 24 * * * backup", "hour 24", "24"),
        ("0 9 * * /bin/backup now", "has fewer", "0 9 * *"),
        ("0 9", "has fewer", "0 9"),
        ("-", "has fewer", ""),
        ("0 0 9 * * * backup", "has more", "0 0 9 * * *"),
        ("0 0 9 * * MON-FRI backup", "has more", "0 0 9 * * MON-FRI"),
        ("0 9 * * ? 2027 backup", "has more", "0 9 * * ? 2027"),
        ("0 9 * * *", "no command", "0 9 * * *"),
        ("@dayly backup", "unknown macro", "@dayly"),
        ("@reboot warm", "an event", "@reboot warm"),
        ("CRON_TZ=\"Europe/Berln\"", "unknown time zone", "Europe/Berln"),
    ] {
        let error = load(&format!("A=1\r\n\r\n{line}\r\n")).unwrap_err();
        assert!(error.message().contains(message), "{line}: {error}");
        assert_eq!((error.path(), underlined(&error)), (Some("line 3"), part), "{line}");
    }
}

#[test]
fn settings_repeated_in_every_job_count_towards_the_limit() {
    let jobs: String = (0..100).map(|index| format!("@daily task {index}\n")).collect();
    let error = load(&format!("A={}\n{jobs}", "x".repeat(1 << 20))).unwrap_err();
    assert_eq!(error.code(), ErrorCode::TooLarge);
}

#[test]
fn equal_lines_are_jobs_of_their_own() {
    let jobs = load("@daily sync\n@hourly poll\n@daily sync\n@daily  sync").unwrap();
    let ids: Vec<_> = jobs.as_array().unwrap().iter().map(|job| job["id"].as_str().unwrap()).collect();
    assert_eq!(
        ids,
        ["job-210eadb0f7b274e4", "job-f7f4676b670192b3", "job-210eadb0f7b274e4-2", "job-210eadb0f7b274e4-3"]
    );
}
