//! What may surround or replace cron's fields: a zone prefix, a macro, or one of AWS's wrappers.

use super::Cron;
use super::dialect::{Dialect, Feature};
use crate::error::{Result, error};
use crate::text::{digits, is_blank, quoted, split_while, strip_prefix, trim};
use crate::time::{DAY, Duration, HOUR, MINUTE, SECOND, Time, Zone};

pub(crate) enum Expression<'a> {
    Fields(Cron<'a>),
    /// `@every 90m` or `rate(5 minutes)`
    Every(Duration),
    /// `at(2027-01-04T09:00:00)`
    At(Time),
}

/// Each macro's fields, and those that croniter uses when it has a seed.
const MACROS: [(&str, &str, &str); 7] = [
    ("@yearly", "0 0 1 1 *", "H H H(1-28) H * H"),
    ("@annually", "0 0 1 1 *", "H H H(1-28) H * H"),
    ("@monthly", "0 0 1 * *", "H H H(1-28) * * H"),
    ("@weekly", "0 0 * * 0", "H H * * H H"),
    ("@daily", "0 0 * * *", "H H * * * H"),
    ("@midnight", "0 0 * * *", "H H(0-2) * * * H"),
    ("@hourly", "0 * * * *", "H * * * * H"),
];

/// Reads an expression, and the zone that its prefix names.
pub(crate) fn parse<'a>(
    text: &'a str,
    dialect: Option<Dialect>,
    seed: Option<&'a str>,
) -> Result<(Expression<'a>, Option<Zone>)> {
    let mut body = trim(text);
    let mut zone = None;
    if let Some(assignment) = strip_prefix(body, "CRON_TZ=").or_else(|| strip_prefix(body, "TZ=")) {
        let (name, rest) = assignment.split_at(assignment.find(is_blank).unwrap_or(assignment.len()));
        let allowed = dialect.unwrap_or(Dialect::Unix).require(Feature::ZonePrefix, "a zone prefix");
        let prefix = &body[..body.len() - rest.len()];
        allowed.map_err(|error| error.with_hint("give the zone as \"timezone\"").at(text, prefix))?;
        let name = name.trim_matches(['"', '\'']);
        zone = Some(Zone::named(name).map_err(|error| error.at(text, name))?);
        body = trim(rest);
    }
    let expression = match split_while(body, u8::is_ascii_alphabetic) {
        (name, rest) if name.len() > 1 && trim(rest).starts_with('(') => wrapped(body, name, dialect),
        _ if body.starts_with('@') => expand_macro(body, dialect.unwrap_or(Dialect::Unix), seed),
        _ => Cron::read(body, body, dialect.unwrap_or(Dialect::Unix), seed).map(Expression::Fields),
    };
    Ok((expression.map_err(|error| error.at(text, body))?, zone))
}

fn expand_macro<'a>(body: &'a str, dialect: Dialect, seed: Option<&'a str>) -> Result<Expression<'a>> {
    dialect.require(Feature::Macros, "macros")?;
    if let Some(duration) =
        strip_prefix(body, "@every").filter(|rest| rest.is_empty() || rest.starts_with(is_blank))
    {
        return every(duration, dialect).map(Expression::Every).map_err(|error| error.at(body, duration));
    }
    if body.eq_ignore_ascii_case("@reboot") {
        return Err(error!(Unsupported, "@reboot names an event, not a time")
            .with_hint("run the task when your program starts"));
    }
    let Some((_, plain, hashed)) = MACROS.iter().find(|(name, ..)| name.eq_ignore_ascii_case(body)) else {
        return Err(
            error!(Syntax, "unknown macro {}", quoted(body)).suggesting(body, &MACROS.map(|(name, ..)| name))
        );
    };
    let cron = match (dialect, seed) {
        (Dialect::Croniter, Some(_)) => Cron::read(body, hashed, dialect, seed)?,
        _ => Cron { dialect, ..Cron::read(body, plain, Dialect::Unix, seed)? },
    };
    Ok(Expression::Fields(cron))
}

fn every(text: &str, dialect: Dialect) -> Result<Duration> {
    let duration = text.parse::<Duration>();
    match dialect {
        Dialect::Unix => duration?.nonzero(),
        // Go's durations have no days, and robfig/cron keeps whole seconds, at least one.
        Dialect::Kubernetes => match duration? {
            duration if duration.is_elapsed() => {
                Ok(Duration::from_millis((duration.millis() / SECOND * SECOND).max(SECOND) as u64))
            }
            _ => Err(dialect.refuses("days or longer units after @every").with_hint("use hours, as in 24h")),
        },
        _ => Err(dialect.refuses("@every")),
    }
}

fn wrapped<'a>(body: &'a str, name: &str, dialect: Option<Dialect>) -> Result<Expression<'a>> {
    const WRAPPERS: [&str; 3] = ["cron", "rate", "at"];
    let wrapper = WRAPPERS.iter().position(|wrapper| wrapper.eq_ignore_ascii_case(name));
    let wrapper = wrapper.ok_or_else(|| {
        error!(Syntax, "unknown wrapper {}", quoted(name)).suggesting(name, &WRAPPERS).at(body, name)
    })?;
    if let Some(other) = dialect.filter(|dialect| *dialect != Dialect::Aws) {
        return Err(other
            .refuses("AWS's wrappers")
            .with_hint("leave \"dialect\" out, or use aws")
            .at(body, name));
    }
    let inside = trim(&body[name.len()..])[1..].strip_suffix(')');
    let inside = trim(inside.ok_or_else(|| error!(Syntax, "{name}( is not closed by )"))?);
    let expression = match WRAPPERS[wrapper] {
        "cron" => Cron::read(inside, inside, Dialect::Aws, None).map(Expression::Fields),
        "rate" => rate(inside).map(Expression::Every),
        _ => inside.parse().map(Expression::At),
    };
    expression.map_err(|error| error.at(body, inside))
}

/// AWS counts a day as 24 elapsed hours.
fn rate(text: &str) -> Result<Duration> {
    let (amount, unit) = split_while(text, u8::is_ascii_digit);
    let found = [("minute", MINUTE), ("hour", HOUR), ("day", DAY)]
        .into_iter()
        .find_map(|(name, size)| Some((name, size, strip_prefix(trim(unit), name)?)));
    let Some((count, (name, size, ending))) = digits(amount).zip(found) else {
        return Err(error!(Syntax, "{} is not a rate", quoted(text))
            .with_hint("give a whole number of minutes, hours or days, as in rate(5 minutes)"));
    };
    let wanted = if count == 1 { "" } else { "s" };
    if !ending.eq_ignore_ascii_case(wanted) {
        return Err(error!(Syntax, "AWS wants a singular unit for 1, and a plural one otherwise")
            .with_hint(format!("write rate({amount} {name}{wanted})")));
    }
    Duration::elapsed(count.saturating_mul(size))?.nonzero()
}
