//! A calendar's document as a syntax tree, with the dates of each node.

use std::sync::Arc;

use super::dates::Dates;
use super::derived::Operator;
use super::fiscal::Fiscal;
use super::ics::Feed;
use super::moves::{By, Mover};
use super::periods::Per;
use crate::rrule::Recurrence;
use crate::time::civil::{Day, END_DAY, FIRST_DAY};

/// Clones are cheap, and every use of a name shares one node.
#[derive(Clone)]
pub(crate) struct Tree {
    pub node: Arc<Node>,
    pub dates: Dates,
    /// How many levels deep its document goes, names and all.
    pub height: usize,
}

pub(crate) struct Node {
    pub form: Form,
    pub bounds: Bounds,
}

/// The keys that any calendar may have. Every day is inclusive.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Bounds {
    pub start: Option<Day>,
    pub end: Option<Day>,
    pub covers: Option<(Day, Day)>,
}

pub(crate) enum Form {
    Named(String, Tree),
    /// Monday is bit 0.
    Weekdays(u8),
    /// Inclusive ranges, as they were written.
    Listed(Vec<(Day, Day)>),
    Rule(Recurrence),
    Easter(i32),
    /// An iCalendar file.
    Feed(Feed),
    Code,
    Fiscal(Fiscal),
    Combined(Operator, Vec<Tree>),
    /// A `source` with no change but its bounds.
    Same(Tree),
    Moved(Tree, Reschedule),
    Offset {
        source: Tree,
        steps: i64,
        along: Tree,
    },
    Nth {
        source: Tree,
        positions: Vec<i64>,
        per: Per,
    },
}

/// A `reschedule` key.
pub(crate) struct Reschedule {
    pub skip: Tree,
    pub by: By,
}

impl Reschedule {
    pub(crate) fn mover(&self) -> Mover {
        Mover::new(self.skip.dates.clone(), self.by)
    }
}

impl Form {
    /// Visits the calendars that it is made from, each with whether its dates are those to stay off.
    pub(crate) fn each_part<'a>(&'a self, visit: &mut dyn FnMut(&'a Tree, bool)) {
        match self {
            Self::Weekdays(_)
            | Self::Listed(_)
            | Self::Rule(_)
            | Self::Easter(_)
            | Self::Feed(_)
            | Self::Code
            | Self::Fiscal(_) => {}
            Self::Named(_, tree) | Self::Same(tree) => visit(tree, false),
            Self::Combined(operator, members) => {
                let removes = matches!(operator, Operator::Difference | Operator::Xor);
                members.iter().enumerate().for_each(|(index, member)| visit(member, removes && index > 0));
            }
            Self::Moved(source, reschedule) => {
                visit(source, false);
                visit(&reschedule.skip, true);
            }
            Self::Offset { source, along, .. } => {
                [source, along].into_iter().for_each(|part| visit(part, false))
            }
            Self::Nth { source, per, .. } => {
                visit(source, false);
                if let Per::Starts(starts) = per {
                    visit(starts, false);
                }
            }
        }
    }
}

impl Tree {
    /// `dates` are those of `form`, before the bounds.
    pub(super) fn new(form: Form, mut dates: Dates, bounds: Bounds) -> Self {
        let mut height = 0;
        form.each_part(&mut |part, _| height = part.height.max(height));
        if let Some(covers) = bounds.covers {
            dates = dates.covering(covers);
        }
        dates = dates.bounded(bounds.start.unwrap_or(FIRST_DAY), bounds.end.map_or(END_DAY, |end| end + 1));
        Self { node: Arc::new(Node { form, bounds }), dates, height: height + 1 }
    }

    pub(super) fn of_weekdays(weekdays: u8) -> Self {
        Self::new(Form::Weekdays(weekdays), Dates::weekdays(weekdays), Bounds::default())
    }

    /// The same calendar, with its years kept for whoever asks next.
    pub(super) fn cached(self) -> Self {
        Self { dates: self.dates.cached(), ..self }
    }

    /// Its form, unless it has bounds too.
    pub(crate) fn bare_form(&self) -> Option<&Form> {
        (self.node.bounds == Bounds::default()).then_some(&self.node.form)
    }

    /// The days that it lacks. For all days less a list, a search knows that those end when the list does.
    pub(crate) fn complement(&self) -> Dates {
        match self.bare_form() {
            Some(Form::Named(_, tree)) => tree.complement(),
            Some(Form::Weekdays(weekdays)) => Dates::weekdays(!weekdays & 0x7f),
            Some(Form::Combined(Operator::Difference, members)) => {
                let removed = members[1..].iter().map(|member| member.dates.clone());
                Dates::combined(
                    Operator::Union,
                    [members[0].complement()].into_iter().chain(removed).collect(),
                )
            }
            _ => self.dates.clone().complement(),
        }
    }

    /// Its weekdays, if it is nothing but those.
    pub(crate) fn plain_weekdays(&self) -> Option<u64> {
        if let Form::Weekdays(weekdays) = self.bare_form()? { Some((*weekdays).into()) } else { None }
    }
}
