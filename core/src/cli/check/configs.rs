//! JSON, with or without comments, and TOML as trees.

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::error::error;
use crate::import::tree::{DEEPEST, Data, Entry, Failure, Node};

/// With `is_jsonc` it may have comments and trailing commas.
pub(super) fn json(text: &str, is_jsonc: bool) -> Result<Node, Failure> {
    let options = ParseOptions {
        allow_comments: is_jsonc,
        allow_trailing_commas: is_jsonc,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    let lines = Lines::of(text);
    match parse_to_ast(text, &CollectOptions::default(), &options) {
        Ok(parsed) => parsed.value.map_or(Ok(Node::new(1, Data::Null)), |value| lines.json(value, 0)),
        Err(failure) => Err(lines.failure("JSON", failure.range().start, &failure.kind().to_string())),
    }
}

pub(super) fn toml(text: &str) -> Result<Node, Failure> {
    let lines = Lines::of(text);
    match DeTable::parse(text) {
        Ok(table) => lines.toml(Spanned::new(table.span(), DeValue::Table(table.into_inner())), 0),
        Err(failure) => {
            Err(lines.failure("TOML", failure.span().map_or(0, |span| span.start), failure.message()))
        }
    }
}

/// Turns the parsers' byte offsets into lines.
struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    fn of(text: &'a str) -> Self {
        let starts = text.match_indices('\n').map(|(at, _)| at + 1).filter(|start| *start < text.len());
        Self { text, starts: [0].into_iter().chain(starts).collect() }
    }

    fn at(&self, offset: usize) -> usize {
        self.starts.partition_point(|start| *start <= offset)
    }

    fn failure(&self, format: &str, offset: usize, cause: &str) -> Failure {
        let line = self.at(offset);
        let start = self.starts[line - 1];
        let shown = self.text[start..].lines().next().unwrap_or_default();
        let column = (offset - start).min(shown.len());
        let mut letters = cause.chars();
        let cause: String =
            letters.next().map(|first| first.to_ascii_lowercase()).into_iter().chain(letters).collect();
        Failure { line, error: error!(Syntax, "invalid {format}: {cause}").with_span(shown, column..column) }
    }

    fn json(&self, value: ast::Value, depth: usize) -> Result<Node, Failure> {
        let line = self.at(value.start());
        let inner = |value| self.json(value, depth + 1);
        let data = match value {
            _ if depth > DEEPEST => return Err(Failure::too_deep(line)),
            ast::Value::NullKeyword(_) => Data::Null,
            ast::Value::StringLit(text) => Data::Text(text.value.into_owned()),
            ast::Value::NumberLit(number) => Data::Text(number.value.into()),
            ast::Value::BooleanLit(flag) => Data::Text(flag.value.to_string()),
            ast::Value::Array(list) => {
                Data::List(list.elements.into_iter().map(inner).collect::<Result<_, _>>()?)
            }
            ast::Value::Object(object) => {
                let entries = object.properties.into_iter().map(|ast::ObjectProp { name, value, .. }| {
                    Ok(Entry::new(name.as_str().into(), self.at(name.start()), inner(value)?))
                });
                Data::Map(entries.collect::<Result<_, _>>()?)
            }
        };
        Ok(Node::new(line, data))
    }

    fn toml(&self, value: Spanned<DeValue>, depth: usize) -> Result<Node, Failure> {
        let (span, inner) = (value.span(), |value| self.toml(value, depth + 1));
        let line = self.at(span.start);
        let data = match value.into_inner() {
            _ if depth > DEEPEST => return Err(Failure::too_deep(line)),
            DeValue::String(text) => Data::Text(text.into_owned()),
            DeValue::Array(items) => Data::List(items.into_iter().map(inner).collect::<Result<_, _>>()?),
            DeValue::Table(table) => {
                let entries = table.into_iter().map(|(key, value)| {
                    Ok(Entry::new(key.get_ref().to_string(), self.at(key.span().start), inner(value)?))
                });
                Data::Map(entries.collect::<Result<_, _>>()?)
            }
            _ => Data::Text(self.text.get(span).unwrap_or_default().into()),
        };
        Ok(Node::new(line, data))
    }
}
