//! Reading the history: a user's filter, and the pages that it takes to answer one.

use crate::document::Fields;
use crate::driver::protocol::RunQuery;
use crate::engine::{RunOutcome, RunRecord};
use crate::{Result, Time, Value, Zone};

const DEFAULT_LIMIT: usize = 100;
/// The most rows that one statement reads.
const PAGE: usize = 1000;
/// Above any record's number, and exact in every language.
const NO_BOUND: u64 = 1 << 53;

/// Which records `runs` is to list.
#[derive(Clone, Debug)]
pub struct Filter {
    /// Its limit is that of the whole answer.
    query: RunQuery,
    since: i64,
}

impl Filter {
    /// A `since` with no offset is in this zone.
    pub(crate) fn read(filter: &Value, zone: Zone) -> Result<Self> {
        let fields = Fields::new(filter, &["job", "outcome", "since", "limit", "before"])?;
        let names = RunOutcome::ALL.map(RunOutcome::as_str);
        let limit = fields.read("limit", |limit| limit.integer(1..=NO_BOUND.cast_signed()))?;
        let before = fields.read("before", |number| number.integer(0..=NO_BOUND.cast_signed()))?;
        let query = RunQuery {
            job: fields.read("job", Value::text)?.map(str::to_owned),
            id: None,
            outcome: fields
                .read("outcome", |name| Ok(RunOutcome::ALL[name.choice("an outcome", &names)?]))?,
            before: before.map_or(NO_BOUND, i64::cast_unsigned),
            limit: limit.map_or(DEFAULT_LIMIT, |limit| usize::try_from(limit).unwrap_or(usize::MAX)),
        };
        let since = fields.read("since", |since| Time::from_value(since, &zone)?.ceiling(&zone))?;
        Ok(Self { query, since: since.unwrap_or(i64::MIN) })
    }

    /// The newest record of one run.
    pub(in crate::driver) fn newest(job: &str, id: String) -> Self {
        let query =
            RunQuery { job: Some(job.into()), id: Some(id), outcome: None, before: NO_BOUND, limit: 1 };
        Self { query, since: i64::MIN }
    }

    /// All that a job has run with success since this time.
    pub(in crate::driver) fn successes(job: &str, since: i64) -> Self {
        let (job, outcome) = (Some(job.into()), Some(RunOutcome::Succeeded));
        Self { query: RunQuery { job, id: None, outcome, before: NO_BOUND, limit: usize::MAX }, since }
    }
}

/// A filter that is being answered.
#[derive(Default)]
pub(in crate::driver) struct Recall {
    /// `None` once there is no more to read.
    rest: Option<Filter>,
    pub found: Vec<RunRecord>,
}

impl Recall {
    pub fn new(filter: Option<Filter>) -> Self {
        // No job has such an id, and PostgreSQL would refuse to look for it.
        let can_exist = |filter: &Filter| !filter.query.job.as_ref().is_some_and(|job| job.contains('\0'));
        Self { rest: filter.filter(can_exist), found: Vec::new() }
    }

    /// The next page to read.
    pub fn query(&self) -> Option<RunQuery> {
        self.rest.as_ref().map(|rest| RunQuery { limit: rest.query.limit.min(PAGE), ..rest.query.clone() })
    }

    /// Takes that page. Each record comes with a time after which no older one began, so `since` needs no index.
    pub fn take(&mut self, page: Vec<(i64, RunRecord)>) {
        let Some(Filter { query, since }) = self.rest.take() else { return };
        let last = page.last().filter(|(time, _)| page.len() >= query.limit.min(PAGE) && *time >= since);
        let before = last.map(|(_, record)| record.number);
        let records = page.into_iter().map(|(_, record)| record).filter(|record| record.began() >= since);
        self.found.extend(records.take(query.limit - self.found.len()));
        self.rest = before
            .filter(|_| self.found.len() < query.limit)
            .map(|before| Filter { query: RunQuery { before, ..query }, since });
    }
}
