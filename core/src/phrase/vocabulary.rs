//! The spellings that stand for each word of the grammar.

use crate::error::nearest;
use crate::time::civil::{MONTH_NAMES, WEEKDAY_NAMES};

/// What the grammar sees, then the other spellings of it.
const SYNONYMS: &[(&str, &str)] = &[
    ("every", "each ev"),
    ("every day", "everyday"),
    ("every night", "nightly"),
    ("every weekday", "weekdaily"),
    ("a", "an"),
    ("and", "plus"),
    ("through", "thru"),
    ("until", "till til untill"),
    ("noon", "midday noontime"),
    ("second", "sec secs s"),
    ("minute", "min m mn"),
    ("hour", "hr"),
    ("day", "d"),
    ("week", "wk w"),
    ("month", "mth"),
    ("quarter", "qtr"),
    ("year", "yr y annum"),
    ("yearly", "annually annual"),
    ("workday", "businessday workingday"),
    ("weekday night", "weeknight"),
    ("last", "final"),
    ("second last", "penultimate"),
    ("nearest", "closest"),
    ("previous", "preceding prior"),
    ("next", "following"),
    ("alternate", "alternating"),
    ("end of month", "eom monthend"),
    ("end of quarter", "eoq"),
    ("end of year", "eoy"),
    ("except", "excepting excluding exclude excl skipping skip omitting omit barring"),
    ("starting", "starts beginning begins begin commencing effective since"),
    ("ending", "ends stopping stops stop finishing expires expiring"),
    ("run", "runs running repeat repeats repeating repeated recurring recurs recur occurs occurring"),
    ("occurrence", "repetition iteration instance execution session"),
    (
        "move",
        "moved moves moving shift shifted shifts roll rolled rolls rolling pushed push rescheduled postponed deferred",
    ),
    ("is", "falls fall lands land"),
    ("if", "when whenever"),
    ("it is", "it's its"),
    ("that is", "that's"),
    ("is not", "isn't isnt doesn't"),
    ("not", "don't never"),
    ("i would", "i'd"),
    ("oclock", "o'clock"),
    ("monday , wednesday , friday", "mwf"),
    ("monday", "mon mo"),
    ("tuesday", "tue tues tu"),
    ("wednesday", "wed weds we"),
    ("thursday", "thu thur thurs th"),
    ("friday", "fri fr"),
    ("saturday", "sat sa"),
    ("sunday", "sun su"),
    ("september", "sept"),
];

/// Two words that are one.
const COMPOUNDS: &[(&str, &str, &str)] = &[
    ("business working work", "day", "workday"),
    ("week", "day", "weekday"),
    ("calendar", "day", "day"),
    ("calendar", "month", "month"),
    ("calendar", "quarter", "quarter"),
    ("calendar", "year", "year"),
    ("public bank", "holiday", "holiday"),
    ("mid", "night", "midnight"),
    ("mid", "day", "noon"),
    ("o", "clock", "oclock"),
    ("time", "zone", "timezone"),
];

const NOUNS: &str = "second minute hour day week fortnight month quarter year weekday weekend workday holiday morning \
                     afternoon evening night occurrence interval";
const CARDINALS: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen \
                         sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety";
const ORDINALS: &str = "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth \
                        thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth thirtieth";
const OFTEN_MISSPELT: &str = "every other daily hourly weekly fortnightly monthly quarterly yearly midnight except \
                              starting until between through business working before after";

pub(super) fn is_one_of(word: &str, words: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

/// The grammar's words for a spelling in lower case, and whether it is a plural.
pub(super) fn standard(spelling: &str) -> (String, bool) {
    let find = |spelling: &str| {
        let synonym = SYNONYMS.iter().find(|(_, others)| is_one_of(spelling, others));
        let month = MONTH_NAMES.iter().find(|name| name[..3].eq_ignore_ascii_case(spelling));
        synonym.map(|(words, _)| *words).or(month.copied()).unwrap_or(spelling).to_ascii_lowercase()
    };
    let words = find(spelling);
    let singular = spelling.strip_suffix("'s").or(spelling.strip_suffix('s'));
    let is_noun = |word: &str| is_one_of(word, NOUNS) || weekday(word).is_some();
    match singular.filter(|singular| singular.len() > 1 && words == spelling).map(find) {
        Some(singular) if singular.split(' ').all(is_noun) => (singular, true),
        _ => (words, false),
    }
}

pub(super) fn compound(first: &str, second: &str) -> Option<&'static str> {
    let found = COMPOUNDS.iter().find(|(firsts, known, _)| *known == second && is_one_of(first, firsts));
    found.map(|(.., word)| *word)
}

/// From Monday, 0.
pub(super) fn weekday(word: &str) -> Option<u32> {
    position(word, &WEEKDAY_NAMES)
}

/// From January, 0.
pub(super) fn month(word: &str) -> Option<u32> {
    position(word, &MONTH_NAMES)
}

fn position(word: &str, names: &[&str]) -> Option<u32> {
    names.iter().position(|name| name.eq_ignore_ascii_case(word)).map(|index| index as u32)
}

pub(super) fn cardinal(word: &str) -> Option<u32> {
    number_in(word, CARDINALS)
}

pub(super) fn ordinal(word: &str) -> Option<u32> {
    number_in(word, ORDINALS)
}

/// The list counts in ones up to twenty, and then in tens.
fn number_in(word: &str, list: &str) -> Option<u32> {
    let index = list.split(' ').position(|known| known == word)? as u32;
    Some(if index > 20 { (index - 18) * 10 } else { index })
}

/// The word that was probably meant, if this is none of ours.
pub(super) fn suggestion(written: &str) -> Option<&'static str> {
    let known = [OFTEN_MISSPELT, NOUNS].into_iter().flat_map(|list| list.split(' '));
    let (word, _) = standard(&written.to_ascii_lowercase());
    nearest(written, known.chain(WEEKDAY_NAMES).chain(MONTH_NAMES)).filter(|known| {
        written.len() > 3
            && known.len().abs_diff(written.len()) < 2
            && known[..1].eq_ignore_ascii_case(written.get(..1).unwrap_or_default())
            && word.eq_ignore_ascii_case(written)
            && !known.eq_ignore_ascii_case(&word)
    })
}
