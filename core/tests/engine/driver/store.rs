//! A store of each kind, in memory, that answers the driver's requests as the SQL does.

use std::collections::{BTreeMap, BTreeSet};

use kalends::driver::{
    Claim, Extra, Found, Outlook, Reason, Reply, Request, Route, Storage, Survey, Surveyed, Want, Write,
    Written,
};
use kalends::engine::Record;
use kalends::{Error, ErrorCode, Result};

use super::ledger::Ledger;

#[derive(Default)]
struct Row {
    route: Route,
    refused: BTreeSet<String>,
}

#[derive(Default)]
pub struct Store {
    pub storage: Storage,
    pub records: BTreeMap<(String, String), String>,
    pub ledger: Ledger,
    rows: BTreeMap<String, Row>,
    /// Job, shape and address.
    filters: BTreeSet<(String, String, String)>,
    floor: u64,
    basis: String,
    /// Each listed worker's process and handlers.
    pub leases: BTreeMap<String, (usize, BTreeSet<String>)>,
    /// The worker whose lease each process renews.
    pub beating: BTreeMap<usize, String>,
    run_lock: Option<usize>,
    /// The process whose transaction has locked each job.
    locks: BTreeMap<String, usize>,
}

/// Stands for a lock on the whole file.
const EVERYTHING: &str = "";

impl Store {
    pub fn new(storage: Storage) -> Self {
        Self { storage, ..Self::default() }
    }

    pub fn records_of(&self, job: &str) -> Vec<Record> {
        let own = self.records.iter().filter(|((id, _), _)| job.is_empty() || id == job);
        own.map(|((job, key), value)| Record {
            job: job.clone(),
            key: key.clone(),
            value: Some(value.clone()),
            wake: None,
        })
        .collect()
    }

    pub fn roll_back(&mut self, process: usize) {
        self.locks.retain(|_, holder| *holder != process);
    }

    pub fn crash(&mut self, process: usize) {
        self.roll_back(process);
        self.unlock(process);
    }

    fn unlock(&mut self, process: usize) {
        self.beating.remove(&process);
        self.run_lock.take_if(|holder| *holder == process);
    }

    fn is_free(&self, job: &str, process: usize) -> bool {
        self.locks.get(job).is_none_or(|holder| *holder == process)
    }

    fn asked(&self, want: &Want) -> Vec<(Reason, String)> {
        let listening =
            self.filters.iter().filter(|(.., address)| want.addresses.contains(address)).map(|(job, ..)| job);
        let ahead =
            self.rows.iter().filter(|(_, row)| want.ahead.is_some_and(|(time, _)| row.route.horizon > time));
        let asked = want
            .named
            .iter()
            .chain(listening)
            .chain(ahead.map(|(job, _)| job))
            .map(|job| (Reason::Asked, job.clone()));
        let page = want
            .page
            .iter()
            .flat_map(|(after, limit)| self.rows.keys().filter(move |job| *job > after).take(*limit));
        asked.chain(page.map(|job| (Reason::Page, job.clone()))).collect()
    }

    /// Whether the request would wait for another transaction. A read takes the same locks, in place of a snapshot.
    pub fn blocks(&self, request: &Request, process: usize) -> bool {
        let Request::Choose(want) = request else { return false };
        !self.is_free(EVERYTHING, process)
            || self.asked(want).iter().any(|(_, job)| !self.is_free(job, process))
    }

    pub fn perform(&mut self, request: Request, process: usize) -> Result<Reply> {
        match request {
            Request::Load => return Ok(Reply::Records(self.records_of(""))),
            Request::Commit(records) => {
                records.into_iter().for_each(|record| self.put(record.job, record.key, record.value))
            }
            Request::Lock(_)
                if self.storage == Storage::Paged && *self.run_lock.get_or_insert(process) != process =>
            {
                return Err(Error::new(ErrorCode::StoreLocked, "another scheduler runs it"));
            }
            Request::Lock(worker) => _ = self.beating.insert(process, worker),
            Request::Unlock => self.unlock(process),
            Request::Withdraw(worker) => _ = self.leases.remove(&worker),
            Request::Survey(survey) => {
                assert!(matches!(survey, Survey::Shapes), "no errand needs {survey:?}");
                let names = self.filters.iter().map(|(_, shape, _)| shape.clone()).collect();
                return Ok(Reply::Surveyed(Surveyed { names, others: 0 }));
            }
            Request::Recall(query) => return Ok(Reply::Recalled(self.ledger.recall(&query))),
            Request::Choose(want) => return Ok(Reply::Found(self.choose(&want, process))),
            Request::Fetch(ranges) => {
                let fetch = |range: kalends::driver::KeyRange| {
                    assert_eq!(
                        self.locks.get(&range.job),
                        Some(&process),
                        "it read a job that it has not locked"
                    );
                    let records = self.records.range((range.job.clone(), range.from)..=(range.job, range.to));
                    records.take(range.limit).map(|((_, key), value)| (key.clone(), value.clone())).collect()
                };
                return Ok(Reply::Fetched(ranges.into_iter().map(fetch).collect()));
            }
            Request::Write(write) => return Ok(self.write(*write, process)),
            Request::End => self.roll_back(process),
            Request::Open | Request::Close => {}
        }
        Ok(Reply::Done)
    }

    fn put(&mut self, job: String, key: String, value: Option<String>) {
        match value {
            Some(value) => _ = self.records.insert((job, key), value),
            None if key == "job" => _ = (self.rows.remove(&job), self.records.remove(&(job, key))),
            None => _ = self.records.remove(&(job, key)),
        }
    }

    fn can_run(&self, worker: &str, row: &Row) -> bool {
        let has = |handler: &String| {
            self.leases.get(worker).is_some_and(|(_, handlers)| handlers.contains(handler))
        };
        !row.refused.contains(worker)
            && (self.storage == Storage::Paged || row.route.handler.as_ref().is_none_or(has))
    }

    /// The rows that a worker may start, or with `is_alarm` tick.
    fn lines<'a>(&'a self, worker: &'a str, is_alarm: bool) -> impl Iterator<Item = (&'a String, &'a Route)> {
        let is_ours = move |row: &Row| match &row.route.workers {
            workers if is_alarm && !workers.is_empty() && self.storage == Storage::Shared => {
                workers.iter().any(|it| it == worker)
            }
            _ => self.can_run(worker, row),
        };
        self.rows
            .iter()
            .filter(move |(_, row)| !row.route.held && is_ours(row))
            .map(|(job, row)| (job, &row.route))
    }

    fn choose(&mut self, want: &Want, process: usize) -> Found {
        let mut found = Found { floor: self.floor, basis: self.basis.clone(), ..Found::default() };
        let mut chosen = self.asked(want);
        if let Some(claim) = &want.claim {
            if claim.enrol {
                self.leases.retain(|_, _| self.storage == Storage::Shared);
                self.leases.entry(claim.worker.clone()).or_insert((process, BTreeSet::new()));
            }
            match self.leases.get_mut(&claim.worker) {
                Some((_, handlers)) => handlers.extend(claim.offered.iter().cloned()),
                None => return Found { is_evicted: true, ..found },
            }
            let is_offered = |row: &&mut Row| {
                row.route.handler.as_ref().is_some_and(|handler| claim.offered.contains(handler))
            };
            for row in self.rows.values_mut().filter(|row| row.route.held).filter(is_offered) {
                row.route =
                    Route { held: false, start: None, extra: None, alarm: Some(0), ..row.route.clone() };
            }
            chosen.extend(self.claim(claim, process));
            found.alive = self.leases.keys().cloned().collect();
        }
        self.locks.extend((self.storage == Storage::Paged).then(|| (EVERYTHING.to_owned(), process)));
        for (reason, job) in chosen {
            self.locks.insert(job.clone(), process);
            found.jobs.extend(
                self.records.get(&(job.clone(), "job".into())).map(|main| (reason, job, main.clone())),
            );
        }
        found
    }

    fn claim(&self, claim: &Claim, process: usize) -> Vec<(Reason, String)> {
        let mut chosen = Vec::new();
        let mut take = |reason, is_alarm, limit, time: &dyn Fn(&Route) -> Option<i64>| {
            let free = self.lines(&claim.worker, is_alarm).filter(|(job, _)| self.is_free(job, process));
            let line: BTreeSet<_> = free.filter_map(|(job, route)| Some((time(route)?, job))).collect();
            chosen.extend(line.into_iter().take(limit).map(|(_, job)| (reason, job.clone())));
        };
        take(Reason::Due, true, claim.alarms, &|route| route.alarm.filter(|&time| time <= claim.now));
        take(Reason::Start, false, claim.starts, &|route| route.start.filter(|&time| time <= claim.through));
        take(Reason::Backfill, false, claim.starts, &|route| {
            (route.extra == Some(Extra::Backfill)).then_some(0)
        });
        take(Reason::Due, false, claim.alone.into(), &|route| {
            (route.extra == Some(Extra::Alone)).then_some(0)
        });
        for (job, row @ Row { route, .. }) in
            self.rows.iter().filter(|(job, _)| claim.sweep && self.is_free(job, process))
        {
            let alarm = route.alarm.filter(|_| route.workers.is_empty());
            let is_due =
                route.extra.is_some() || route.start.into_iter().chain(alarm).any(|time| time <= claim.now);
            if route.workers.iter().any(|worker| !self.leases.contains_key(worker)) {
                chosen.push((Reason::Due, job.clone()));
            }
            if is_due && !route.held && !self.leases.keys().any(|worker| self.can_run(worker, row)) {
                chosen.push((Reason::Orphan, job.clone()));
            }
        }
        chosen
    }

    fn write(&mut self, write: Write, process: usize) -> Reply {
        for (job, main, route) in write.jobs {
            assert_eq!(self.locks.get(&job), Some(&process), "it wrote a job that it has not locked");
            self.rows.insert(job.clone(), Row { route, refused: BTreeSet::new() });
            self.put(job, "job".into(), Some(main));
        }
        write.records.into_iter().for_each(|(job, key, value)| self.put(job, key, value));
        for (job, filters) in write.filters {
            self.filters.retain(|(other, ..)| *other != job);
            self.filters.extend(filters.into_iter().map(|(shape, address)| (job.clone(), shape, address)));
        }
        self.floor = self.floor.max(write.floor.unwrap_or(0));
        if let Some(basis) =
            write.basis.filter(|basis| basis.from.as_ref().is_none_or(|from| *from == self.basis))
        {
            self.basis = basis.to;
        }
        self.roll_back(process);
        let written = self.ledger.write(write.journal);
        let Some(Claim { worker, .. }) = write.claim else { return Reply::Written(written) };
        for (job, holds) in write.refused {
            let row = self.rows.get_mut(&job).unwrap();
            row.route.held |= holds;
            row.refused.insert(worker.clone());
        }
        let has = |extra| self.lines(&worker, false).any(|(_, route)| route.extra == Some(extra));
        let outlook = Outlook {
            start: self
                .lines(&worker, false)
                .filter_map(|(job, route)| Some((route.start?, job.clone())))
                .min(),
            alarm: self.lines(&worker, true).filter_map(|(_, route)| route.alarm).min(),
            backfill: has(Extra::Backfill),
            alone: has(Extra::Alone),
            held: false,
        };
        Reply::Written(Written { outlook, ..written })
    }
}
