//! How far the parts of a calendar that can run out reach: lists, feeds and `covers`.

use super::tree::{Form, Tree};
use crate::error::Result;
use crate::points::Budget;
use crate::time::civil::{Day, END_DAY, FIRST_DAY};

/// What one such part knows.
#[derive(Clone, Copy)]
pub(crate) enum Reach {
    /// The last day of a `covers` key.
    Covers(Day),
    /// The first and last date of a list or feed.
    List {
        first: Day,
        last: Day,
        /// Its dates are days off, and neither `covers` nor `end` says how long it is meant to last.
        is_open_holidays: bool,
    },
}

pub(crate) struct Reaches<'a> {
    pub budget: &'a mut Budget,
    pub visit: &'a mut dyn FnMut(Reach),
}

impl Reaches<'_> {
    /// Visits those in `tree`, whose own dates are days off if `is_skipped`.
    pub(crate) fn of(&mut self, tree: &Tree, is_skipped: bool) -> Result<()> {
        self.within(tree, is_skipped, false, END_DAY)
    }

    /// No day after `until` matters, and `is_declared` below a `covers` or an `end`.
    fn within(&mut self, tree: &Tree, is_skipped: bool, is_declared: bool, until: Day) -> Result<()> {
        // Names let a short document have very many paths.
        self.budget.spend(1)?;
        let (form, bounds) = (&tree.node.form, tree.node.bounds);
        let until = bounds.end.map_or(until, |end| end.min(until));
        if let Some((_, last)) = bounds.covers.filter(|(_, last)| *last < until) {
            (self.visit)(Reach::Covers(last));
        }
        let is_declared = is_declared || bounds.covers.is_some() || bounds.end.is_some();
        if matches!(form, Form::Listed(_) | Form::Feed(_)) {
            let dates = tree.dates.surely();
            let first = dates.first(FIRST_DAY, END_DAY, self.budget)?;
            if let Some((first, last)) = first.zip(dates.last(FIRST_DAY, END_DAY, self.budget)?) {
                (self.visit)(Reach::List { first, last, is_open_holidays: is_skipped && !is_declared });
            }
        }
        let mut outcome = Ok(());
        form.each_part(&mut |part, is_avoided| {
            if outcome.is_ok() {
                outcome = self.within(part, is_skipped != is_avoided, is_declared, until);
            }
        });
        outcome
    }
}
