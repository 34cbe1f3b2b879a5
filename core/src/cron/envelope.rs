//! What may surround or replace cron's fields: a zone prefix, a macro, or one of AWS's wrappers.

use super::dialect::{Dialect, Feature};
use super::{Cron, split_fields};
use crate::error::{Error, Result, error};
use crate::language::{Meaning, key};
use crate::text::{digits, is_blank, span_of, split_while, strip_one_of, strip_prefix, trim, unquote};
use crate::time::civil::WEEKDAY_NAMES;
use crate::time::{DAY, Duration, HOUR, MINUTE, SECOND, Time, Zone};

pub(crate) enum Expression<'a> {
    Fields(Cron<'a>),
    /// `@every 90m` or `rate(5 minutes)`
    Every(Duration),
    /// `at(2027-01-04T09:00:00)`
    At(Time),
}

/// Each macro's fields, and those that croniter uses when it has a seed.
/// cron-parser lacks the first, and alone has the last four.
const MACROS: [(&str, &str, &str); 11] = [
    ("@midnight", "0 0 * * *", "H H(0-2) * * * H"),
    ("@yearly", "0 0 1 1 *", "H H H(1-28) H * H"),
    ("@annually", "0 0 1 1 *", "H H H(1-28) H * H"),
    ("@monthly", "0 0 1 * *", "H H H(1-28) * * H"),
    ("@weekly", "0 0 * * 0", "H H * * H H"),
    ("@daily", "0 0 * * *", "H H * * * H"),
    ("@hourly", "0 * * * *", "H * * * * H"),
    ("@minutely", "* * * * *", ""),
    ("@secondly", "* * * * * *", ""),
    ("@weekdays", "0 0 * * 1-5", ""),
    ("@weekends", "0 0 * * 0,6", ""),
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
        let allowed = dialect.unwrap_or(Dialect::Unix).require(Feature::ZonePrefix, key::ZONE_PREFIX);
        let prefix = &body[..body.len() - rest.len()];
        allowed.map_err(|error| error.hinting(key::ZONE_PREFIX_HINT).at(text, prefix))?;
        let name = unquote(name);
        zone = Some(Zone::named(name).map_err(|error| error.at(text, name))?);
        body = trim(rest);
    }
    let expression = match split_while(body, u8::is_ascii_alphabetic) {
        (name, rest) if name.len() > 1 && trim(rest).starts_with('(') => wrapped(body, name, dialect),
        _ if body.starts_with('@') => expand_macro(body, dialect.unwrap_or(Dialect::Unix), seed),
        _ => {
            let dialect = dialect.unwrap_or(Dialect::Unix);
            let cron = Cron::read(body, body, dialect, seed);
            cron.map(Expression::Fields).map_err(|error| pasted_with(body, dialect, seed).unwrap_or(error))
        }
    };
    Ok((expression.map_err(|error| error.at(text, body))?, zone))
}

/// Names what was pasted along with an expression, which a complaint about some field would hide.
#[cold]
fn pasted_with(body: &str, dialect: Dialect, seed: Option<&str>) -> Option<Error> {
    if body.starts_with(['"', '\'', '`', '“', '‘']) {
        return Some(error!(Syntax, key::IN_QUOTES).hinting(key::IN_QUOTES_HINT));
    }
    let (words, count) = split_fields(body, dialect);
    let may_be_field = |word: &str| {
        let is_weekday = WEEKDAY_NAMES.iter().any(|name| strip_prefix(word, &name[..2]).is_some());
        strip_one_of(word, b"0123456789*?HL").is_some() || (is_weekday && count <= 7)
    };
    let word = words.iter().take(count).skip(5).find(|word| !may_be_field(word))?;
    let (fields, rest) = body.split_at(span_of(body, word).start);
    // One plain word is more likely a misspelt weekday, and that error names it.
    let is_surplus = !rest.bytes().all(|byte| byte.is_ascii_alphanumeric() || b",-".contains(&byte));
    (is_surplus && Cron::read(fields, fields, dialect, seed).is_ok()).then(|| surplus(body, rest))
}

#[cold]
fn surplus(body: &str, rest: &str) -> Error {
    error!(Syntax, key::SURPLUS, Meaning::excerpt(trim(rest))).hinting(key::SURPLUS_HINT).at(body, trim(rest))
}

fn expand_macro<'a>(body: &'a str, dialect: Dialect, seed: Option<&'a str>) -> Result<Expression<'a>> {
    dialect.require(Feature::Macros, key::MACROS)?;
    if matches!(dialect, Dialect::Kubernetes | Dialect::CronParser)
        && body.bytes().any(|byte| byte.is_ascii_uppercase())
    {
        return Err(dialect.refuses(key::MACRO_CAPITALS).hinting(key::MACRO_CAPITALS_HINT));
    }
    if let Some(duration) =
        strip_prefix(body, "@every").filter(|rest| rest.is_empty() || rest.starts_with(is_blank))
    {
        return every(duration, dialect).map(Expression::Every).map_err(|error| error.at(body, duration));
    }
    if body.eq_ignore_ascii_case("@reboot") {
        return Err(error!(Unsupported, key::REBOOT).hinting(key::REBOOT_HINT));
    }
    let word = body.split(is_blank).next().unwrap_or(body);
    if word.len() < body.len() {
        return Err(surplus(body, &body[word.len()..]));
    }
    let known = if dialect == Dialect::CronParser { 1..11 } else { 0..7 };
    let Some((_, plain, hashed)) =
        MACROS[known.clone()].iter().find(|(name, ..)| name.eq_ignore_ascii_case(body))
    else {
        return Err(error!(Syntax, key::UNKNOWN_MACRO, Meaning::excerpt(body))
            .suggesting(body, &MACROS.map(|(name, ..)| name)[known]));
    };
    let cron = match (dialect, seed) {
        (Dialect::Croniter, Some(_)) => Cron::read(body, hashed, dialect, seed)?,
        _ => Cron { dialect, ..Cron::read(body, plain, Dialect::Unix, seed)? },
    };
    Ok(Expression::Fields(cron))
}

fn every(text: &str, dialect: Dialect) -> Result<Duration> {
    const GO_UNITS: [&str; 5] = ["", "h", "m", "s", "ms"];
    let duration = text.parse::<Duration>();
    match dialect {
        Dialect::Unix => duration?.nonzero(),
        // Go's durations have no days, and robfig/cron keeps whole seconds, at least one.
        Dialect::Kubernetes => match duration? {
            _ if trim(text)
                .split(|next: char| !next.is_ascii_alphabetic() && !is_blank(next))
                .any(|unit| !GO_UNITS.contains(&unit)) =>
            {
                Err(dialect.refuses(key::GO_DURATION).hinting(key::GO_DURATION_HINT))
            }
            duration => Ok(Duration::from_millis((duration.millis() / SECOND * SECOND).max(SECOND) as u64)),
        },
        _ => Err(dialect.refuses("@every")),
    }
}

fn wrapped<'a>(body: &'a str, name: &str, dialect: Option<Dialect>) -> Result<Expression<'a>> {
    const WRAPPERS: [&str; 3] = ["cron", "rate", "at"];
    let wrapper = WRAPPERS.iter().position(|wrapper| wrapper.eq_ignore_ascii_case(name));
    let wrapper = wrapper.ok_or_else(|| {
        error!(Syntax, key::UNKNOWN_WRAPPER, Meaning::excerpt(name))
            .suggesting(name, &WRAPPERS)
            .at(body, name)
    })?;
    if let Some(other) = dialect.filter(|dialect| *dialect != Dialect::Aws) {
        return Err(other.refuses(key::WRAPPERS).hinting(key::WRAPPERS_HINT).at(body, name));
    }
    let inside = trim(&body[name.len()..])[1..].strip_suffix(')');
    let inside = trim(inside.ok_or_else(|| error!(Syntax, key::NOT_CLOSED, name))?);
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
        .find_map(|(name, size)| Some((size, strip_prefix(trim(unit), name)?)));
    let found = found.filter(|(_, ending)| ending.is_empty() || ending.eq_ignore_ascii_case("s"));
    let Some((count, (size, _))) = digits(amount).zip(found) else {
        return Err(error!(Syntax, key::BAD_RATE, Meaning::excerpt(text)).hinting(key::BAD_RATE_HINT));
    };
    Duration::elapsed(count.saturating_mul(size))?.nonzero()
}
