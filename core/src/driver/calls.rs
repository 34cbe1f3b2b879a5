//! The operations on jobs that users call.

use super::effects::Answer;
use super::history::Filter;
use super::pass::Pass;
use super::protocol::{Survey, Want};
use crate::engine::events::address_of;
use crate::engine::listing::Listing;
use crate::engine::{Engine, Event, Group, Prepared, RunOutcome, RunRecord, Status, Ticket};
use crate::error::error;
use crate::time::DAY;
use crate::{Result, Time, Value, Zone};

/// A job's document, read and found good.
#[derive(Clone, Debug)]
pub struct Job(pub(super) Prepared);

/// Each does what the scheduler's method of its name does.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum Call {
    Add(Job),
    Sync(Group),
    Remove(String),
    Get(String),
    Jobs(Listing),
    Runs(Filter),
    /// How many runs are due and have not started.
    Backlog,
    Emit(Event),
    Pause(String),
    Resume(String),
    /// With a nominal time and a payload, unless that is null.
    Trigger(String, Option<Time>, Value),
    /// With whether to take only the occurrences that are missing.
    Backfill(String, Time, Time, bool),
    Rerun(RunId),
    Cancel(RunId),
    Rebase,
}

/// What a user gave as a run's id.
#[derive(Clone, Debug)]
pub struct RunId(String, Option<Ticket>);

impl From<String> for RunId {
    fn from(text: String) -> Self {
        let ticket = Ticket::new(&text, 0).ok();
        Self(text, ticket)
    }
}

impl Call {
    /// The call that makes a group hold these jobs.
    ///
    /// # Errors
    /// `Invalid` for an empty name, or an id that comes twice.
    pub fn sync(group: &str, jobs: Vec<Job>) -> Result<Self> {
        Group::new(group, jobs.into_iter().map(|job| job.0).collect()).map(Self::Sync)
    }

    pub(super) fn is_read(&self) -> bool {
        matches!(self, Self::Get(_) | Self::Jobs(_) | Self::Runs(_) | Self::Backlog)
    }

    /// Whether it asks the store for more than jobs by name or event, and so has a transaction to itself.
    pub(super) fn is_wide(&self) -> bool {
        use Call::{Backfill, Backlog, Jobs, Rebase, Rerun, Runs, Sync};
        matches!(self, Sync(_) | Jobs(_) | Runs(_) | Backlog | Backfill(.., true) | Rerun(_) | Rebase)
    }

    /// The jobs that it adds or changes.
    pub(super) fn added(&self) -> &[Prepared] {
        match self {
            Self::Add(Job(job)) => std::slice::from_ref(job),
            Self::Sync(group) => &group.jobs,
            _ => &[],
        }
    }

    /// The one stored job that it is about.
    fn job(&self) -> Option<&str> {
        match self {
            Self::Remove(id) | Self::Get(id) | Self::Pause(id) | Self::Resume(id) => Some(id),
            Self::Trigger(id, ..) | Self::Backfill(id, ..) => Some(id),
            Self::Rerun(RunId(_, run)) | Self::Cancel(RunId(_, run)) => run.as_ref().map(Ticket::job),
            _ => None,
        }
    }

    /// What it must learn before it can name its jobs.
    pub(super) fn survey(&self, now: i64) -> Option<Survey> {
        match self {
            Self::Emit(_) => Some(Survey::Shapes),
            Self::Sync(group) => Some(Survey::Group(group.name.to_string())),
            Self::Backlog => Some(Survey::Backlog(now)),
            _ => None,
        }
    }

    /// Asks for the jobs that it concerns, given the names that its survey found.
    pub(super) fn want(&self, want: &mut Want, surveyed: &[String], now: i64) {
        // No job has such an id, and PostgreSQL would refuse to look for it.
        want.named.extend(self.job().filter(|id| !id.contains('\0')).map(str::to_owned));
        let added = self.added().iter().map(|job| job.id().to_string());
        want.named.extend(added.clone());
        match self {
            Self::Add(_) => want.creating.extend(added),
            Self::Sync(_) => {
                want.named.extend_from_slice(surveyed);
                want.creating.extend(added.filter(|id| surveyed.binary_search(id).is_err()));
            }
            Self::Backlog => want.named.extend_from_slice(surveyed),
            Self::Emit(event) => {
                want.addresses.extend(surveyed.iter().filter_map(|shape| address_of(event, shape)))
            }
            Self::Jobs(Listing { after, prefix, limit, .. }) => {
                let [after, prefix] = [after, prefix].map(|text| text.replace('\0', "\u{1}"));
                (want.page, want.prefix) = (Some((after, *limit)), prefix);
            }
            Self::Rebase => want.ahead = Some((now, usize::MAX)),
            _ => {}
        }
    }

    /// What it must read of the history, once its job is locked.
    pub(super) fn filter(&self) -> Option<Filter> {
        match self {
            Self::Runs(filter) => Some(filter.clone()),
            Self::Rerun(RunId(_, Some(run))) => Some(Filter::newest(run.job(), run.id())),
            // A run starts no sooner than its time, and the job's zone is within a day of UTC.
            Self::Backfill(id, start, _, true) => Some(Filter::successes(
                id,
                start.epoch_millis(&Zone::UTC).map_or(i64::MIN, |start| start - DAY),
            )),
            _ => None,
        }
    }

    /// `ended` are the attempts that the pass has ended so far, which the history does not have yet.
    pub(super) fn apply(
        &self,
        engine: &mut Engine,
        pass: &Pass,
        ended: &[RunRecord],
        now: i64,
    ) -> Result<Answer> {
        let (time, recalled) = (Time::from_epoch_millis(now), &pass.recall.found);
        let status = |status: Status| Answer::Status(Some(Box::new(status)));
        Ok(match self {
            Self::Add(Job(job)) => status(engine.put(job, now)?),
            Self::Sync(group) => Answer::Synced(engine.sync(group, &pass.surveyed.names, now)?),
            Self::Remove(id) => Answer::Flag(engine.remove(id, time)?),
            Self::Get(id) => Answer::Status(engine.get(id).map(Box::new)),
            Self::Jobs(listing) => Answer::Statuses(engine.list(listing, now)),
            Self::Runs(_) => Answer::Records(recalled.clone()),
            Self::Backlog => Answer::Count(engine.backlog(now).saturating_add(pass.surveyed.others)),
            Self::Emit(event) => Answer::Ids(engine.deliver(event, now)?),
            Self::Pause(id) => status(engine.pause(id, time)?),
            Self::Resume(id) => status(engine.resume(id, time)?),
            Self::Trigger(id, time, payload) => Answer::Id(engine.trigger_with(id, *time, payload, now)?),
            Self::Backfill(id, start, end, is_missing) => {
                let records = recalled.iter().chain(ended);
                let succeeded = records.filter(|run| run.job == id && run.outcome == RunOutcome::Succeeded);
                let times = is_missing.then(|| succeeded.map(|run| run.time).collect());
                Answer::Backfilled(engine.queue_backfill(id, *start, *end, times, now)?)
            }
            Self::Rerun(RunId(id, _)) => {
                let hint = match pass.has_history {
                    true => "`runs` lists the ids that it has",
                    false => "this scheduler keeps none: give it the option `history`",
                };
                let unknown = || error!(UnknownRun, "the history has no run {id:?}").with_hint(hint);
                Answer::Id(engine.rerun(recalled.first().ok_or_else(unknown)?, now)?)
            }
            Self::Cancel(RunId(_, run)) => {
                Answer::Flag(run.as_ref().map_or(Ok(false), |run| engine.cancel(run, now))?)
            }
            Self::Rebase => Answer::Ids(engine.rebase(time)?),
        })
    }
}
