//! The results of `lint`, `explain`, `convert` and `inspect`, as the records in `kalends._results`.

use std::ops::Range;

use kalends::{Conversion, DescribeOptions, Explanation, HourCycle, Locale, TextForm, Warning, WarningCode};
use pyo3::prelude::*;

use crate::code_calendar::Owners;
use crate::error::{Result, expected};
use crate::schedule::Schedule;
use crate::{read, write};

fn record<'py>(py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
    py.import("kalends._results")?.getattr(name)
}

fn in_chars(text: &str, bytes: Range<usize>) -> (usize, usize) {
    (text[..bytes.start].chars().count(), text[..bytes.end].chars().count())
}

/// A `locale` argument: a tag, or `None` for English.
pub fn locale(tag: Option<&Bound<'_, PyAny>>) -> Result<Locale> {
    tag.map_or(Ok(Locale::ENGLISH), |tag| Ok(Locale::named(read::text(tag)?)?))
}

/// The arguments of `describe`.
pub fn options(
    clock: Option<&Bound<'_, PyAny>>,
    tag: Option<&Bound<'_, PyAny>>,
    brief: Option<&Bound<'_, PyAny>>,
) -> Result<DescribeOptions> {
    let brief =
        brief.map(|brief| brief.extract().map_err(|_| expected("True or False", brief))).transpose()?;
    let clock = HourCycle::from_hours(clock.map_or(Ok(24), read::integer)?)?;
    Ok(DescribeOptions { locale: locale(tag)?, clock, brief: brief.unwrap_or(false) })
}

/// The language of a tag, as the packs name it.
#[pyfunction]
pub fn language_of(tag: &Bound<'_, PyAny>) -> Result<&'static str> {
    Ok(locale(Some(tag))?.tag())
}

/// An error's message and hint in a language, unless another release worded it.
#[pyfunction]
pub fn translate_error(wording: &str, tag: &Bound<'_, PyAny>) -> Result<Option<(String, String)>> {
    Ok(kalends::translate_error(wording, locale(Some(tag))?).map(Into::into))
}

pub fn warnings(py: Python<'_>, warnings: Vec<Warning>) -> Result<Vec<Bound<'_, PyAny>>> {
    let class = record(py, "LintWarning")?;
    let convert = |Warning { code, message, hint, fix, text, span, path, .. }| {
        let span = text.as_deref().zip(span).map(|(text, span)| in_chars(text, span));
        Ok(class.call1((WarningCode::as_str(code), message, hint, fix, text, span, path))?)
    };
    warnings.into_iter().map(convert).collect()
}

pub fn explanation(py: Python<'_>, answer: Explanation) -> Result<Bound<'_, PyAny>> {
    Ok(record(py, "Explanation")?.call1((answer.matches, answer.code.as_str(), answer.reason))?)
}

pub fn conversion(py: Python<'_>, conversion: Conversion) -> Result<Bound<'_, PyAny>> {
    let schedule = Schedule { inner: conversion.schedule, owners: Owners::default() };
    Ok(record(py, "Conversion")?.call1((conversion.text, schedule, warnings(py, conversion.warnings)?))?)
}

/// A schedule's document with its code calendars in place, which `to_dict` refuses if they have no name.
#[pyfunction]
pub fn live_document<'py>(py: Python<'py>, schedule: &Schedule) -> Result<Bound<'py, PyAny>> {
    write::value(py, &schedule.inner.to_live_document(), &schedule.owners)
}

/// The form and the fields of schedule text.
#[pyfunction]
pub fn form_and_fields<'py>(
    text: &Bound<'py, PyAny>,
    dialect: Option<&Bound<'py, PyAny>>,
    tag: Option<&Bound<'py, PyAny>>,
) -> Result<(Option<&'static str>, Vec<Bound<'py, PyAny>>)> {
    let (class, text) = (record(text.py(), "InspectedField")?, read::text(text)?);
    let inspection = kalends::inspect_in(
        text,
        dialect.and_then(|dialect| read::text(dialect).ok()?.parse().ok()),
        locale(tag)?,
    );
    let fields = inspection.fields.into_iter();
    let fields = fields.map(|field| {
        class.call1((field.name, in_chars(text, field.span), field.help, field.label, field.values))
    });
    Ok((inspection.form.map(TextForm::as_str), fields.collect::<PyResult<_>>()?))
}
