//! The one error type, and spelling suggestions for its hints.

use std::{fmt, ops::Range, sync::Arc};

use crate::language::{Meaning, key, mean, parameters, wording};
use crate::text::span_of;
use crate::{Locale, Value};

/// The result of anything that can fail in this crate.
pub type Result<T> = std::result::Result<T, Error>;

/// The kind of an [`Error`]. Codes are stable; messages may be reworded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::IntoStaticStr)]
#[non_exhaustive]
#[strum(serialize_all = "snake_case")]
pub enum ErrorCode {
    /// Text that cannot be read.
    Syntax,
    /// A number or time outside what its place allows.
    OutOfRange,
    /// A value of the wrong type, or parts that contradict each other.
    Invalid,
    /// Something well formed that Kalends, or the chosen cron dialect, does not do.
    Unsupported,
    /// A key that the document does not have.
    UnknownKey,
    /// A name that is not a time zone.
    UnknownZone,
    /// A name that no `calendars` key defines.
    UnknownCalendar,
    /// An id that no job has.
    UnknownJob,
    /// An id that no run in a scheduler's history has.
    UnknownRun,
    /// A code calendar failed; [`std::error::Error::source`] gives its error.
    CalendarFailed,
    /// A query needs a date outside a calendar's `covers`.
    NotCovered,
    /// Input or an answer past one of the [`Limits`](crate::Limits).
    TooLarge,
    /// A job has too many requests waiting.
    QueueFull,
    /// A search gave up. This is not "never fires", which is an empty answer.
    SearchLimit,
    /// A scheduler's store failed, or did not answer.
    StoreFailed,
    /// Another scheduler or program holds the store.
    StoreLocked,
    /// A newer release wrote the store.
    StoreVersion,
}

impl ErrorCode {
    /// The code as JavaScript and Python show it, such as `out_of_range`.
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

/// What went wrong, where, and what to try.
///
/// ```
/// let error = kalends::Schedule::new("30 24 * * MON").unwrap_err();
/// assert_eq!(error.code().as_str(), "out_of_range");
/// assert_eq!(error.message(), "hour 24 is outside 0-23");
/// assert_eq!(error.span(), Some(3..5));
/// assert_eq!(error.hint(), Some("midnight is hour 0"));
/// ```
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    code: ErrorCode,
    message: String,
    hint: Option<String>,
    /// What the message and the hint mean, where they can be translated.
    meanings: [Meaning; 2],
    path: Option<String>,
    place: Option<(String, Range<usize>)>,
    cause: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

/// Builds an [`Error`] from a code's name, and a format string or, to be translated, a message's key and parts.
macro_rules! error {
    ($code:ident, $format:literal $($values:tt)*) => {
        $crate::Error::formatted($crate::ErrorCode::$code, format_args!($format $($values)*))
    };
    ($code:ident, $($message:tt)+) => {
        $crate::Error::meaning($crate::ErrorCode::$code, $crate::language::mean!($($message)+))
    };
}
pub(crate) use error;

impl Error {
    /// An error with only a code and a message.
    #[cold]
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        let (message, meanings) = (message.into(), Default::default());
        Self(Box::new(Details { code, message, hint: None, meanings, path: None, place: None, cause: None }))
    }

    #[cold]
    pub(crate) fn formatted(code: ErrorCode, message: fmt::Arguments) -> Self {
        Self::new(code, fmt::format(message))
    }

    #[cold]
    pub(crate) fn meaning(code: ErrorCode, message: Meaning) -> Self {
        let mut error = Self::new(code, message.in_english());
        error.0.meanings[0] = message;
        error
    }

    /// Adds what to try, in a way that can be translated.
    pub(crate) fn hinting(self, hint: impl Into<Meaning>) -> Self {
        #[cold]
        fn add(error: Error, hint: Meaning) -> Error {
            let mut error = error.with_hint(hint.in_english());
            error.0.meanings[1] = hint;
            error
        }
        add(self, hint.into())
    }

    /// Adds what to try.
    #[cold]
    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        (self.0.hint, self.0.meanings[1]) = (Some(hint.into()), Meaning::default());
        self
    }

    /// Points at a range of bytes in `text`.
    #[cold]
    pub fn with_span(mut self, text: &str, bytes: Range<usize>) -> Self {
        self.0.place = text.get(bytes.clone()).map(|_| (text.to_owned(), bytes));
        self
    }

    /// Puts a document key in front of the path.
    pub fn under_key(self, key: &str) -> Self {
        self.under(key.to_owned())
    }

    /// Puts a list index in front of the path.
    pub fn under_index(self, index: usize) -> Self {
        self.under(format!("[{index}]"))
    }

    #[cold]
    fn under(mut self, mut path: String) -> Self {
        if let Some(rest) = &self.0.path {
            path.push_str(if rest.starts_with('[') { "" } else { "." });
            path.push_str(rest);
        }
        self.0.path = Some(path);
        self
    }

    /// Makes its message a part of the one that `wrap` gives.
    #[cold]
    pub(crate) fn within(mut self, wrap: &dyn Fn(Meaning) -> Meaning) -> Self {
        let inner = std::mem::take(&mut self.0.meanings[0]);
        let is_english = inner.is_empty();
        let whole = wrap(if is_english { self.message().into() } else { inner });
        self.0.message = whole.in_english();
        self.0.meanings[0] = if is_english { Meaning::default() } else { whole };
        self
    }

    /// Puts words in front of the message, which then stays English.
    #[cold]
    pub(crate) fn prefixed(mut self, words: &str) -> Self {
        self.0.message.insert_str(0, words);
        self.0.meanings[0] = Meaning::default();
        self
    }

    /// Points at `part`, a slice of `text`. A span that already points into `part` is kept.
    #[cold]
    pub(crate) fn at(self, text: &str, part: &str) -> Self {
        let outer = span_of(text, part);
        let span =
            self.span().map_or(outer.clone(), |inner| outer.start + inner.start..outer.start + inner.end);
        self.with_span(text, span)
    }

    /// Suggests the nearest of the `known` words, or else lists them.
    #[cold]
    pub(crate) fn suggesting(self, word: &str, known: &[&str]) -> Self {
        self.hinting(match nearest(word, known.iter().copied()) {
            Some(nearest) => mean!(key::DID_YOU_MEAN, nearest),
            None => mean!(key::USE_ONE_OF, known.join(", ")),
        })
    }

    /// Keeps the error behind this one, as its [`source`](std::error::Error::source).
    #[must_use]
    pub fn caused_by(mut self, cause: Box<dyn std::error::Error + Send + Sync>) -> Self {
        self.0.cause = Some(cause.into());
        self
    }

    /// The kind of error.
    pub fn code(&self) -> ErrorCode {
        self.0.code
    }

    /// The cause in words, without the path or hint.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// What to try.
    pub fn hint(&self) -> Option<&str> {
        self.0.hint.as_deref()
    }

    /// The values in the message and the hint, by name. There are none if the error has no translations.
    pub fn params(&self) -> Vec<(String, Value)> {
        let mut found = Vec::new();
        self.translatable().iter().for_each(|meaning| parameters(meaning, &mut found));
        found
    }

    /// The same error in another language. Only those that typing a schedule, a phrase or a zone can give
    /// are translated.
    ///
    /// ```
    /// let error = kalends::Schedule::new("30 24 * * MON").unwrap_err().localize("de".parse()?);
    /// assert_eq!(error.hint(), Some("Mitternacht ist Stunde 0"));
    /// # Ok::<(), kalends::Error>(())
    /// ```
    #[must_use]
    pub fn localize(&self, locale: Locale) -> Self {
        let mut error = self.clone();
        if let [message, hint] = self.translatable() {
            error.0.message = locale.render(message);
            error.0.hint = (!hint.is_empty()).then(|| locale.render(hint)).or(error.0.hint);
        }
        error
    }

    /// What a host keeps with its copy of the error, for [`translate_error`](crate::translate_error).
    #[doc(hidden)]
    pub fn wording(&self) -> Option<String> {
        let [message, hint] = self.translatable() else { return None };
        Some(wording(message, hint))
    }

    /// The meanings of the message and the hint, or neither if the message is English alone.
    pub(crate) fn translatable(&self) -> &[Meaning] {
        if self.0.meanings[0].is_empty() { &[] } else { &self.0.meanings }
    }

    /// The place in the document, such as `union[0].cron`.
    pub fn path(&self) -> Option<&str> {
        self.0.path.as_deref()
    }

    /// The text that the span points into.
    pub fn text(&self) -> Option<&str> {
        self.0.place.as_ref().map(|(text, _)| text.as_str())
    }

    /// The half-open range of bytes at fault in [`text`](Self::text).
    pub fn span(&self) -> Option<Range<usize>> {
        self.0.place.as_ref().map(|(_, span)| span.clone())
    }

    /// The span in JavaScript's string indices.
    pub fn span_utf16(&self) -> Option<Range<usize>> {
        self.span_measured(|text| text.chars().map(char::len_utf16).sum())
    }

    /// The span in Python's string indices.
    pub fn span_chars(&self) -> Option<Range<usize>> {
        self.span_measured(|text| text.chars().count())
    }

    fn span_measured(&self, length: fn(&str) -> usize) -> Option<Range<usize>> {
        let (text, span) = self.0.place.as_ref()?;
        Some(length(&text[..span.start])..length(&text[..span.end]))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if let Some(path) = self.path() {
            write!(formatter, "{path}: ")?;
        }
        formatter.write_str(self.message())?;
        self.hint().map_or(Ok(()), |hint| write!(formatter, " ({hint})"))
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.cause.as_deref().map(|cause| cause as _)
    }
}

/// `None` in place of an answer that needs a date outside a calendar's `covers`.
pub(crate) fn if_covered<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if error.code() == ErrorCode::NotCovered => Ok(None),
        outcome => outcome.map(Some),
    }
}

/// The known word that `word` most likely misspells, ignoring letter case.
pub(crate) fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    nearest_of(word, &mut known.into_iter())
}

/// Not generic, so that the wasm has one copy.
fn nearest_of<'a>(word: &str, known: &mut dyn Iterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST_WORD: usize = 64;
    if word.len() > LONGEST_WORD {
        return None;
    }
    let word = word.to_ascii_lowercase();
    known
        .filter(|candidate| candidate.len() <= LONGEST_WORD)
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_ascii_lowercase()), candidate))
        .filter(|(distance, candidate)| *distance <= (candidate.len().max(word.len()) + 1) / 3)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}
