//! Kubernetes CronJobs: in manifests, lists, Helm templates and Kustomize's inline patches.

use super::expression::{iana_zone, miscased, refuse_zone_prefix};
use super::findings::{Findings, Found, Platform, is_near};
use super::kinds::File;
use super::templates::{Outline, is_placeholder, is_template};
use super::yaml::{self, Stream};
use crate::Zone;
use crate::cli::problem::Severity;
use crate::cron::Dialect;
use crate::error::error;
use crate::import::tree::Node;

const OUTLINE: Outline = Outline {
    branches: &["metadata", "spec", "items", "objects"],
    leaves: &["apiVersion", "kind", "name", "schedule", "timeZone", "suspend"],
};
/// A Job's name may have 63, and the controller adds 11 to the CronJob's.
const LONGEST_NAME: usize = 52;

pub(super) fn is_mentioned(file: &File) -> bool {
    file.code().any(|line| line.contains("kind") && line.to_ascii_lowercase().contains("cronjob"))
}

pub(super) fn check(file: &File, mut stream: Stream, findings: &mut Findings) {
    let is_template = is_template(file.text, &stream);
    if is_template {
        stream = OUTLINE.read(file.text);
    }
    stream.failures.extend(yaml::no_break_spaces(file.text, &["kind", "spec", "schedule", "timeZone"]));
    // A template's branches need not fit together, which matters only if that may hide a schedule.
    let is_literal = |line: &str| line.starts_with("schedule:") && !is_placeholder(line);
    if !is_template || file.code().any(is_literal) {
        file.report(&stream.failures, &["schedule"], findings);
    }
    let mut manifests = Manifests { findings, is_template };
    for document in &stream.documents {
        manifests.object(document);
        manifests.patches(document);
    }
}

struct Manifests<'a, 's> {
    findings: &'a mut Findings<'s>,
    is_template: bool,
}

impl Manifests<'_, '_> {
    fn object(&mut self, object: &Node) {
        // Other groups have kinds of this name, with rules of their own.
        let is_batch = |version: &str| version.trim().starts_with("batch/") || is_placeholder(version);
        let kind = object.all("kind").find(|kind| kind.text().is_some_and(|kind| is_near(kind, "CronJob")));
        match (kind, object.text_of("apiVersion")) {
            (Some(kind), version) if kind.text() == Some("CronJob") && version.is_none_or(is_batch) => {
                return self.cron_job(object);
            }
            (Some(kind), Some(version)) if is_batch(version) => {
                let error = error!(Invalid, "the kind is misspelt").with_hint("write CronJob");
                self.findings.error(kind.line, &error);
                return self.cron_job(object);
            }
            _ => {}
        }
        let is_list = object.text_of("kind").is_some_and(|kind| kind.ends_with("List") || kind == "Template");
        let lists = object.all("items").chain(object.all("objects")).filter(|_| is_list);
        for item in lists.chain([object]).filter_map(Node::items).flatten() {
            self.object(item);
        }
    }

    /// It may be a patch, so nothing is required of it.
    fn cron_job(&mut self, job: &Node) {
        let names: Vec<&Node> = job.all("metadata").flat_map(|metadata| metadata.all("name")).collect();
        for node in &names {
            if let Some(name) = node.text().filter(|name| name.len() > LONGEST_NAME && !is_placeholder(name))
            {
                let error = error!(
                    OutOfRange,
                    "a CronJob's name has at most {LONGEST_NAME} characters, but this has {}",
                    name.chars().count()
                );
                self.findings.error(node.line, &error.with_hint("shorten it").at(name, name));
            }
        }
        let name = names.last().and_then(|name| name.text()).filter(|name| !is_placeholder(name));
        for spec in job.all("spec") {
            for key in ["schedule", "timeZone"] {
                self.findings.misspelt(spec, key, Severity::Error);
                let template = spec.get("jobTemplate");
                let wrong_places = [template, template.and_then(|template| template.get("spec"))];
                for misplaced in wrong_places.into_iter().flatten().filter_map(|holder| holder.get(key)) {
                    let error = error!(UnknownKey, "\"{key}\" is in the wrong place");
                    self.findings
                        .error(misplaced.key_line, &error.with_hint("put it beside \"jobTemplate\""));
                }
            }
            let zone = self.zone(spec.all("timeZone"));
            let is_suspended = spec.text_of("suspend") == Some("true");
            for schedule in spec.all("schedule") {
                self.schedule(schedule, name, zone, is_suspended);
            }
        }
    }

    /// Judges each of the values, and gives the last.
    fn zone<'n>(&mut self, nodes: impl Iterator<Item = &'n Node>) -> Option<Zone> {
        let mut zone = Some(self.findings.settings.zone);
        for node in nodes.filter(|node| !node.is_null()) {
            zone = None;
            if !node.text().is_some_and(is_placeholder) {
                let named = iana_zone(Platform::Kubernetes, node)
                    .and_then(|zone| miscased(zone, node).map_or(Ok(zone), Err));
                zone = named.inspect_err(|error| self.findings.error(node.line, error)).ok();
            }
        }
        zone
    }

    fn schedule(&mut self, node: &Node, name: Option<&str>, zone: Option<Zone>, is_suspended: bool) {
        // An action on the next line leaves the value empty.
        if (self.is_template && node.text().is_none_or(str::is_empty))
            || node.text().is_some_and(is_placeholder)
        {
            return;
        }
        let Some(text) = self.findings.expression(node) else { return };
        let found = Found::new(Platform::Kubernetes, node.line, Some(text), name);
        if let Err(error) = refuse_zone_prefix(Platform::Kubernetes, text) {
            return self.findings.refuse(found, [error]);
        }
        let known = self.findings.problems.len();
        match self.findings.accept(found, text, Dialect::Kubernetes, zone) {
            Some(found) if is_suspended => {
                found.withhold_next("suspended");
                // A date that never comes is the usual schedule of a job that is only started by hand.
                self.findings.problems.extract_if(known.., |problem| problem.code == "never").for_each(drop);
            }
            Some(found) if text.trim_start().starts_with("@every") => {
                found.withhold_next("from its last run")
            }
            _ => {}
        }
    }

    /// The patches that Kustomize's and Flux's files hold as text.
    fn patches(&mut self, document: &Node) {
        let holders = [Some(document), document.get("spec")].into_iter().flatten();
        let lists = holders.flat_map(|holder| {
            ["patches", "patchesJson6902", "patchesStrategicMerge"].map(|key| holder.get(key))
        });
        for item in lists.flatten().filter_map(Node::items).flatten().chain([document]) {
            let node = item.get("patch").unwrap_or(item);
            let Some(text) =
                node.text().filter(|text| text.contains("schedule") || text.contains("timeZone"))
            else {
                continue;
            };
            let target = item.get("target").filter(|target| target.text_of("kind") == Some("CronJob"));
            let (schedules, problems) = (self.findings.schedules.len(), self.findings.problems.len());
            let stream = yaml::read(text, node.line - 1);
            if target.is_some() || text.contains("CronJob") {
                stream.failures.iter().for_each(|failure| self.findings.error(failure.line, &failure.error));
            }
            for patch in &stream.documents {
                match (patch.items(), target) {
                    (Some(operations), Some(target)) => self.operations(operations, target.text_of("name")),
                    _ => self.object(patch),
                }
            }
            // A patch in quotes has more lines than the file gives it.
            let found = self.findings.schedules[schedules..].iter_mut().map(|found| &mut found.line);
            let faulty =
                self.findings.problems[problems..].iter_mut().filter_map(|problem| problem.line.as_mut());
            found.chain(faulty).for_each(|line| *line = node.last_line.min(*line));
        }
    }

    /// A JSON patch (RFC 6902) of a CronJob.
    fn operations(&mut self, operations: &[Node], name: Option<&str>) {
        let values = |path| {
            let sets =
                move |step: &&Node| step.text_of("path") == Some(path) && step.text_of("op") != Some("test");
            operations.iter().filter(sets).filter_map(|step| step.get("value"))
        };
        let zone = self.zone(values("/spec/timeZone"));
        for schedule in values("/spec/schedule") {
            self.schedule(schedule, name, zone, false);
        }
    }
}
