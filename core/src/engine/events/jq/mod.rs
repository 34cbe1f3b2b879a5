//! jq expressions, run by jaq.
//!
//! An expression is safe to run for two reasons. [`syntax`] refuses whatever could loop or look
//! outside the event, and [`meter`] rewrites the rest so that it pays for its time and memory.

mod dates;
mod depth;
mod library;
mod meter;
mod natives;
mod numbers;
mod regex;
mod scalars;
mod syntax;
mod values;

use std::fmt::{self, Write};

use jaq_core::load::parse::Def;
use jaq_core::load::{Arena, File, Loader};
use jaq_core::{Compiler, Ctx, ValT, Vars};
pub(super) use jaq_json::Val;

use self::natives::{Metered, Session};
pub(super) use self::values::{member, to_val, to_value};
use super::budget::Budget;
use crate::Result;
use crate::error::error;

/// jq's messages quote whole values.
const MAX_MESSAGE: usize = 200;

pub(crate) struct Program {
    filter: jaq_core::Filter<Metered>,
    /// Whether one of its paths starts with `.data`, and so it expects a whole event.
    pub reads_data: bool,
    /// About how many bytes it holds.
    pub size: usize,
}

/// Whether the text has the form `${ … }`.
pub(super) fn is_wrapped(text: &str) -> bool {
    text.trim_start().starts_with("${")
}

impl Program {
    /// Compiles an expression, with or without `${ }` around it.
    pub fn new(text: &str) -> Result<Self> {
        let mut parsed = syntax::parse(text)?;
        let mut definitions = library::needed_by(&mut parsed.term);
        let size = 2048 + 512 * definitions.len() + 64 * text.len();
        definitions.push(Def { name: "main", args: Vec::new(), body: meter::rewrite(parsed.term) });

        let arena = Arena::default();
        let modules = Loader::new(definitions).load(&arena, File { code: "main", path: () });
        let modules = modules.map_err(|_| error!(Syntax, "the jq expression does not load"))?;
        let filter = Compiler::default().with_funs(natives::all()).compile(modules).map_err(|errors| {
            let first = errors.into_iter().flat_map(|(_, undefined)| undefined).next();
            syntax::undefined(text, first.map_or("", |(name, _)| name))
        })?;
        Ok(Self { filter, reads_data: parsed.reads_data, size })
    }

    /// Whether any output is neither false nor null, as `select` would judge it.
    pub fn holds(&self, input: Val, budget: &Budget) -> Result<bool> {
        Ok(self.find(input, budget, ValT::as_bool)?.is_some())
    }

    /// The first output that is not null.
    pub fn first(&self, input: Val, budget: &Budget) -> Result<Option<Val>> {
        self.find(input, budget, |output| !matches!(output, Val::Null))
    }

    fn find(&self, input: Val, budget: &Budget, wanted: fn(&Val) -> bool) -> Result<Option<Val>> {
        let session = Session::new(&self.filter.lut, budget);
        let mut outputs = self.filter.id.run((Ctx::<Metered>::new(&session, Vars::new([])), input));
        let found = outputs.find(|output| output.as_ref().map_or(true, wanted));
        found.transpose().map_err(|exception| match exception.get_err() {
            Ok(error) => {
                let mut message = Clipped(String::new());
                let ellipsis = if write!(message, "{error}").is_err() { "…" } else { "" };
                error!(Invalid, "the jq expression failed: {}{ellipsis}", message.0)
            }
            Err(_) => session.take_stop(),
        })
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Program").finish_non_exhaustive()
    }
}

/// Fails once it is full, so that the rest of a large value is never formatted.
struct Clipped(String);

impl Write for Clipped {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for letter in text.chars() {
            if self.0.len() >= MAX_MESSAGE {
                return Err(fmt::Error);
            }
            self.0.push(letter);
        }
        Ok(())
    }
}
