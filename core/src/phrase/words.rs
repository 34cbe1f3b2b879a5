//! Splitting text into words, numbers, times and dates, each in one spelling.

use super::letters::{is_latin, is_letter, unaccented};
use super::refusal::{Read, Span, Why};
use super::vocabulary::{self, compound, is_one_of, standard};
use crate::text::{digits, is_blank, split_while, strip_prefix};
use crate::time::civil::Day;
use crate::time::parse_day;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// Or a mark of punctuation.
    Plain,
    Plural,
    /// `width` is its count of digits, which is 0 if it is spelt out.
    Number {
        value: u32,
        width: usize,
    },
    /// In hundredths.
    Decimal(u32),
    Ordinal(u32),
    /// `width` is the hour's count of digits.
    Clock {
        hour: u32,
        minute: u32,
        second: u32,
        width: usize,
    },
    /// As in `:15`.
    Minute(u32),
    Date(Day),
    /// As in `Europe/Paris`.
    ZoneName,
}

#[derive(Clone, Debug)]
pub(super) struct Word {
    pub kind: Kind,
    /// As the grammar spells it.
    pub text: String,
    /// As it was typed, in lower case and without accents.
    pub written: String,
    pub span: Span,
}

const ZONE_AREAS: &str = "africa america antarctica arctic asia atlantic australia brazil canada chile etc europe indian mexico pacific us";

pub(super) fn split(text: &str) -> Read<Vec<Word>> {
    let mut splitter = Splitter { text, at: 0, words: Vec::new() };
    while let Some(next) = splitter.rest().chars().next() {
        match next {
            '0'..='9' => splitter.number()?,
            'a'..='z' | 'A'..='Z' => splitter.word(),
            _ => splitter.mark(next)?,
        }
    }
    Ok(splitter.words)
}

struct Splitter<'a> {
    text: &'a str,
    at: usize,
    words: Vec<Word>,
}

impl<'a> Splitter<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// Moves on to where `rest` is all that is left, and gives the span passed.
    fn advance(&mut self, rest: &str) -> Span {
        let start = std::mem::replace(&mut self.at, self.text.len() - rest.len());
        Span { start, end: self.at }
    }

    fn push(&mut self, kind: Kind, text: &str, span: Span) {
        let written = unaccented(&self.text[span.start..span.end]);
        let mut word = Word { kind, text: text.to_owned(), written, span };
        if let Some(last) = self.words.last()
            && let Some((kind, text)) = joined(last, &word)
        {
            word = Word { kind, text: text.to_owned(), written: text.to_owned(), span: last.span.to(span) };
            self.words.pop();
        }
        self.words.push(word);
    }

    fn take(&mut self, kind: Kind, text: &str, rest: &str) {
        let span = self.advance(rest);
        self.push(kind, text, span);
    }

    fn last_kind(&self) -> Option<Kind> {
        self.words.last().map(|word| word.kind)
    }

    fn word(&mut self) {
        let whole = self.rest();
        let follows_number = matches!(self.last_kind(), Some(Kind::Number { .. } | Kind::Clock { .. }));
        let is_attached = self.words.last().is_some_and(|last| last.span.end == self.at);
        let ends_word = |rest: &&str| !rest.starts_with(is_latin);
        for (spelling, text, fits) in [
            ("a.m", "am", true),
            ("p.m", "pm", true),
            ("a. m", "am", true),
            ("p. m", "pm", true),
            ("a", "am", follows_number && is_attached),
            ("p", "pm", follows_number),
            ("m-f", "weekday", !follows_number),
        ] {
            if fits && let Some(rest) = strip_prefix(whole, spelling).filter(ends_word) {
                return self.take(Kind::Plain, text, rest);
            }
        }
        let mut rest = whole.trim_start_matches(is_latin);
        let mut spelling = unaccented(&whole[..whole.len() - rest.len()]);
        if rest.starts_with('/') && is_one_of(&spelling, ZONE_AREAS) {
            let rest = whole.trim_start_matches(|next| {
                is_latin(next) || matches!(next, '0'..='9' | '/' | '_' | '+' | '-')
            });
            return self.take(Kind::ZoneName, "", rest);
        }
        if let Some(after) = rest.strip_prefix(['\'', '’']).filter(|after| !ends_word(after)) {
            rest = after.trim_start_matches(is_latin);
            spelling = format!("{spelling}'{}", unaccented(&after[..after.len() - rest.len()]));
        }
        let span = self.advance(rest);
        let (words, is_plural) = standard(&spelling);
        for word in words.split(' ') {
            let kind = match (vocabulary::cardinal(word), vocabulary::ordinal(word)) {
                _ if is_plural => Kind::Plural,
                (Some(value), _) => Kind::Number { value, width: 0 },
                (_, Some(nth)) if !spelling.starts_with('s') || spelling == word => Kind::Ordinal(nth),
                _ => Kind::Plain,
            };
            self.push(kind, word, span);
        }
    }

    fn number(&mut self) -> Read<()> {
        let whole = self.rest();
        let (first, rest) = split_while(whole, u8::is_ascii_digit);
        let (value, width) = (amount(first), first.len());
        if width == 4
            && let Some((month, rest)) = digits_after(rest, &['-', '/'])
            && let Some((day, rest)) = digits_after(rest, &['-', '/'])
        {
            let span = self.advance(rest);
            self.date(&format!("{first}-{month:0>2}-{day:0>2}"), span)?;
            if digits_after(rest, &['T', 't']).is_some() {
                self.take(Kind::Plain, "at", &rest[1..]);
            }
            return Ok(());
        }
        let dotted = digits_after(rest, &['.']).filter(|(_, rest)| digits_after(rest, &['.']).is_some());
        if let Some((second, rest)) = digits_after(rest, &['/']).or(dotted) {
            return self.numeric_date(value, amount(second), rest);
        }
        if let Some((fraction, rest)) = digits_after(rest, &['.'])
            && fraction.len() <= 2
            && let (unit, _) = split_while(rest.trim_start(), u8::is_ascii_alphabetic)
            && is_one_of(&standard(&unit.to_ascii_lowercase()).0, "minute hour h")
        {
            let hundredths = amount(fraction) * if fraction.len() == 1 { 10 } else { 1 };
            self.take(Kind::Decimal(value.saturating_mul(100).saturating_add(hundredths)), "", rest);
            return Ok(());
        }
        let is_duration = |(_, rest): &(&str, &str)| rest.starts_with(['m', 'M']);
        let in_hours = digits_after(rest, &['h', 'H']).filter(|found| !is_duration(found));
        if let Some((minutes, rest)) = digits_after(rest, &[':', '.']).or(in_hours) {
            let (seconds, rest) = digits_after(rest, &[':']).unwrap_or(("00", rest));
            let span = self.advance(rest);
            let (minute, second) = (amount(minutes), amount(seconds));
            let is_sound =
                width <= 2 && minutes.len() == 2 && seconds.len() == 2 && minute < 60 && second < 60;
            span.refuse_if(!is_sound, Why::Impossible("09:30"))?;
            // Only the 24-hour clock is written as 9h30.
            self.push(
                Kind::Clock { hour: value, minute, second, width },
                in_hours.map_or("", |_| "24h"),
                span,
            );
            return Ok(());
        }
        let (suffix, after) = split_while(rest, u8::is_ascii_alphabetic);
        if is_one_of(&suffix.to_ascii_lowercase(), "st nd rd th") {
            self.take(Kind::Ordinal(value), "", after);
        } else {
            self.take(Kind::Number { value, width }, first, rest);
        }
        Ok(())
    }

    /// "25/12/2027" or "12/25/2027", where only one of the numbers can be the month.
    fn numeric_date(&mut self, first: u32, second: u32, rest: &str) -> Read<()> {
        let (year, rest) = digits_after(rest, &['/', '.']).unwrap_or(("", rest));
        let span = self.advance(rest);
        let (month, day) = (first.min(second), first.max(second));
        let is_clear = (1..=12).contains(&month) && day > 12 && year.len() == 4;
        span.refuse_if(!is_clear, Why::Ambiguous("3 April 2027", "March 4, 2027"))?;
        self.date(&format!("{year}-{month:02}-{day:02}"), span)
    }

    fn date(&mut self, iso: &str, span: Span) -> Read<()> {
        let Ok(date) = parse_day(iso) else { return span.refuse(Why::Impossible("2027-01-31")) };
        self.push(Kind::Date(date), "", span);
        Ok(())
    }

    fn mark(&mut self, mark: char) -> Read<()> {
        let (before, rest) = (&self.text[..self.at], &self.rest()[mark.len_utf8()..]);
        let follows_letter = before.ends_with(is_latin);
        let (number, after_number) = split_while(rest, u8::is_ascii_digit);
        let text = match mark {
            ':' if !follows_letter && !number.is_empty() => {
                let span = self.advance(after_number);
                span.refuse_if(number.len() != 2 || amount(number) > 59, Why::Impossible(":15"))?;
                self.push(Kind::Minute(amount(number)), "", span);
                return Ok(());
            }
            '.' if !follows_letter && !number.is_empty() => ".",
            '?' if rest.chars().all(is_blank) => "",
            '.' | ':' | '!' | '"' | '\'' | '‘' | '’' | '“' | '”' => "",
            '-' | '‐' | '‑' if self.is_hyphen(before, rest) => "",
            '-' | '‐' | '‑' | '–' | '—' | '−' => "-",
            ',' | '(' | ')' | '[' | ']' => ",",
            '\n' if !self.words.is_empty() => ",",
            ';' => ";",
            '/' => "/",
            '+' => "+",
            '&' => "and",
            '@' => "at",
            _ if is_blank(mark) => "",
            _ => {
                // The whole word that this stands in.
                let start = before.trim_end_matches(is_latin).len();
                let end = self.advance(rest.trim_start_matches(is_letter)).end;
                return Span { start, end }.refuse(Why::Misfit);
            }
        };
        let span = self.advance(rest);
        let repeats_comma = text == "," && self.words.last().is_some_and(|last| last.text == ",");
        if !text.is_empty() && !repeats_comma {
            self.push(Kind::Plain, text, span);
        }
        Ok(())
    }

    /// Whether a dash joins the parts of one word, as in "second-to-last", and is not a range.
    fn is_hyphen(&self, before: &str, rest: &str) -> bool {
        let (next, _) = split_while(rest, u8::is_ascii_alphabetic);
        let Some(last) = self.words.last().filter(|last| last.span.end == before.len() && !next.is_empty())
        else {
            return false;
        };
        let (next, _) = standard(&next.to_ascii_lowercase());
        let is_range_end = |word: &str| {
            vocabulary::weekday(word).or(vocabulary::month(word)).is_some()
                || is_one_of(word, "am pm noon midnight")
        };
        !is_range_end(&last.text) && !is_range_end(&next)
    }
}

/// The one word that two make, as "twenty" and "first" do.
fn joined(first: &Word, second: &Word) -> Option<(Kind, &'static str)> {
    if let Kind::Number { value: tens @ 20.., width: 0 } = first.kind
        && tens % 10 == 0
    {
        return match second.kind {
            Kind::Number { value: ones @ 1..=9, width: 0 } => {
                Some((Kind::Number { value: tens + ones, width: 0 }, ""))
            }
            Kind::Ordinal(ones @ 1..=9) if !second.text.is_empty() => Some((Kind::Ordinal(tens + ones), "")),
            _ => None,
        };
    }
    let word = compound(&first.text, &second.text).filter(|_| first.kind == Kind::Plain)?;
    Some((second.kind, word))
}

/// The digits after one of `marks`, and what follows them.
fn digits_after<'a>(text: &'a str, marks: &[char]) -> Option<(&'a str, &'a str)> {
    Some(split_while(text.strip_prefix(marks)?, u8::is_ascii_digit)).filter(|(number, _)| !number.is_empty())
}

/// A number too large for any place stays too large.
fn amount(number: &str) -> u32 {
    digits(number).unwrap_or(0).min(i32::MAX.into()) as u32
}
