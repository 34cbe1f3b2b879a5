//! A place among the words, from which the rules of the grammar read on or go back.

use super::refusal::{Read, Span, Why};
use super::words::{Kind, Word};

/// What a rule gives: nothing if the words are not its own, and a refusal if they are but make no sense.
pub(super) type Found<T> = Read<Option<T>>;

/// The value of an `Option`, or else the rule ends, having found nothing.
macro_rules! need {
    ($option:expr) => {
        match $option {
            Some(value) => value,
            None => return Ok(None),
        }
    };
}
pub(super) use need;

pub(super) struct Cursor<'a> {
    words: &'a [Word],
    at: usize,
    /// The first word that no rule has got past.
    furthest: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(words: &'a [Word]) -> Self {
        Self { words, at: 0, furthest: 0 }
    }

    pub fn peek(&self) -> Option<&'a Word> {
        self.words.get(self.at)
    }

    pub fn kind(&self) -> Option<Kind> {
        self.peek().map(|word| word.kind)
    }

    pub fn previous(&self) -> Option<&'a Word> {
        self.words.get(self.at.checked_sub(1)?)
    }

    /// Of the next word, or of the last if there are no more.
    pub fn span(&self) -> Span {
        self.peek().or(self.words.last()).map(|word| word.span).unwrap_or_default()
    }

    /// From `first` to the last word read.
    pub fn since(&self, first: Span) -> Span {
        self.previous().filter(|last| last.span.end > first.start).map_or(first, |last| first.to(last.span))
    }

    pub fn skip(&mut self, count: usize) {
        self.at += count;
        self.furthest = self.furthest.max(self.at);
    }

    /// The words from here on.
    pub fn ahead(&self) -> &'a [Word] {
        &self.words[self.at..]
    }

    /// How many words the first of these alternatives has that comes next. They are written as in `"up to|until"`.
    fn length_of(&self, alternatives: &str) -> Option<usize> {
        alternatives.split('|').find_map(|alternative| {
            let mut ahead = self.ahead().iter();
            let mut is_next = |wanted| ahead.next().is_some_and(|word| word.text == wanted);
            alternative.split(' ').try_fold(0, |length, wanted| is_next(wanted).then_some(length + 1))
        })
    }

    pub fn sees(&self, alternatives: &str) -> bool {
        self.length_of(alternatives).is_some()
    }

    /// Of the alternative that comes next.
    pub fn span_of(&self, alternatives: &str) -> Span {
        let last = self.length_of(alternatives).map(|length| self.ahead()[length - 1].span);
        self.span().to(last.unwrap_or(self.span()))
    }

    pub fn eat(&mut self, alternatives: &str) -> bool {
        self.want(alternatives).is_some()
    }

    /// As [`eat`](Self::eat), for words that a rule cannot do without.
    pub fn want(&mut self, alternatives: &str) -> Option<()> {
        self.length_of(alternatives).map(|length| self.skip(length))
    }

    /// Reads the next word if `meaning` has one for it.
    pub fn take<T>(&mut self, meaning: impl FnOnce(&'a Word) -> Option<T>) -> Option<T> {
        self.peek().and_then(meaning).inspect(|_| self.skip(1))
    }

    pub fn number(&mut self) -> Option<u32> {
        self.take(|word| if let Kind::Number { value, .. } = word.kind { Some(value) } else { None })
    }

    pub fn ordinal(&mut self) -> Option<u32> {
        self.take(|word| if let Kind::Ordinal(nth) = word.kind { Some(nth) } else { None })
    }

    /// Reads what stands between two items of a list.
    pub fn separator(&mut self) -> Option<()> {
        self.want(", and|and also|and|as well as|,|/|+")
    }

    /// Reads what stands between the ends of a range. After "between" that may be "and".
    pub fn range_word(&mut self, is_between: bool) -> Option<()> {
        self.want("-|to|through to|through|until|up to").or_else(|| is_between.then(|| self.want("and"))?)
    }

    /// Reads the "only" of "weekdays only", but not that of "only on weekdays".
    pub fn eat_trailing_only(&mut self) {
        if !self.sees("only on|only in|only during|only if") {
            self.eat("only");
        }
    }

    /// Tries a rule, and goes back if it finds nothing.
    pub fn attempt<T>(&mut self, rule: impl FnOnce(&mut Self) -> Found<T>) -> Found<T> {
        let start = self.at;
        rule(self).inspect(|found| self.at = if found.is_some() { self.at } else { start })
    }

    /// As [`attempt`](Self::attempt), for a rule that never refuses.
    pub fn maybe<T>(&mut self, rule: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.attempt(|cursor| Ok(rule(cursor))).ok()?
    }

    /// Whether a rule would find something here.
    pub fn would<T>(&self, rule: impl FnOnce(&mut Self) -> Option<T>) -> bool {
        rule(&mut Self { ..*self }).is_some()
    }

    /// The refusal for when no rule applies.
    pub fn stuck<T>(&self) -> Read<T> {
        match self.words.get(self.furthest) {
            Some(word) => word.span.refuse(Why::Misfit),
            None => self.words.last().map(|word| word.span).unwrap_or_default().refuse(Why::Unfinished),
        }
    }
}
