//! The names that `calendars` defines.

use std::cell::RefCell;

use super::tree::{Bounds, Form, Tree};
use crate::Limits;
use crate::document::Value;
use crate::error::{Error, Result, error, nearest};
use crate::text::{quoted, trim};
use crate::time::parse_day;

const BUILT_IN: [(&str, u8); 3] = [("all", 0x7f), ("weekdays", 0x1f), ("weekends", 0x60)];

/// The weekdays of a built-in calendar.
pub(crate) fn built_in(name: &str) -> Option<u8> {
    BUILT_IN.iter().find(|(known, _)| known.eq_ignore_ascii_case(trim(name))).map(|(_, weekdays)| *weekdays)
}

/// The calendars that one `calendars` key names, and those of the documents around it.
pub(crate) struct Scope<'a> {
    pub limits: &'a Limits,
    outer: Option<&'a Scope<'a>>,
    /// In order of name.
    names: Vec<Name<'a>>,
    first_fault: RefCell<Option<Error>>,
}

struct Name<'a> {
    name: &'a str,
    document: &'a Value,
    state: RefCell<State>,
}

enum State {
    Unread,
    Reading,
    Read(Tree),
}

impl<'a> Scope<'a> {
    pub(crate) fn root(limits: &'a Limits) -> Self {
        Self { limits, outer: None, names: Vec::new(), first_fault: RefCell::default() }
    }

    /// Reads a `calendars` key. Each name is compiled once, and every use shares its cached years.
    pub(crate) fn nested(&'a self, calendars: &'a Value, depth: usize) -> Result<Self> {
        let Value::Map(entries) = calendars else {
            return Err(calendars.expected("an object of named calendars"));
        };
        let named = crate::document::in_key_order(entries);
        let names = named
            .map(|(name, document)| Name { name, document, state: RefCell::new(State::Unread) })
            .collect();
        let scope = Self { limits: self.limits, outer: Some(self), names, first_fault: RefCell::default() };
        for (index, name) in scope.names.iter().enumerate() {
            if scope.names.get(index + 1).is_some_and(|next| next.name == name.name) {
                return Err(
                    error!(Invalid, "the calendar {} is named twice", quoted(name.name)).under_key(name.name)
                );
            }
            // One name may lead to another, but a fault belongs to the definition that holds it.
            scope.resolve(name, depth).map_err(|error| scope.first_fault.take().unwrap_or(error))?;
        }
        Ok(scope)
    }

    fn scopes(&self) -> impl Iterator<Item = &Scope<'a>> {
        std::iter::successors(Some(self), |scope| scope.outer)
    }

    pub(super) fn lookup(&self, name: &str, depth: usize) -> Result<Tree> {
        for scope in self.scopes() {
            if let Ok(index) = scope.names.binary_search_by(|known| known.name.cmp(name)) {
                let tree = scope.resolve(&scope.names[index], depth + 1)?;
                let dates = tree.dates.clone();
                return Ok(Tree::new(Form::Named(name.to_owned(), tree), dates, Bounds::default()));
            }
        }
        built_in(name).map(Tree::of_weekdays).ok_or_else(|| self.unknown(name))
    }

    fn resolve(&self, name: &Name, depth: usize) -> Result<Tree> {
        let tree = match name.state.replace(State::Reading) {
            State::Read(tree) => tree,
            State::Reading => {
                return Err(error!(
                    Invalid,
                    "the calendar {} is defined in terms of itself",
                    quoted(name.name)
                ));
            }
            State::Unread => {
                let tree = self.calendar(name.document, depth).inspect_err(|error| {
                    self.first_fault.borrow_mut().get_or_insert_with(|| error.clone().under_key(name.name));
                })?;
                tree.cached()
            }
        };
        name.state.replace(State::Read(tree.clone()));
        Ok(tree)
    }

    #[cold]
    fn unknown(&self, name: &str) -> Error {
        let known = self.scopes().flat_map(|scope| &scope.names).map(|known| known.name);
        let hint = match nearest(name, known.chain(BUILT_IN.map(|(name, _)| name))) {
            Some(nearest) => format!("did you mean \"{nearest}\"?"),
            None if parse_day(name).is_ok() => "write a list of dates as {dates: […]}".to_owned(),
            None => "define it under \"calendars\"; a code calendar has to be supplied again after loading"
                .to_owned(),
        };
        error!(UnknownCalendar, "unknown calendar {}", quoted(name)).with_hint(hint)
    }
}
