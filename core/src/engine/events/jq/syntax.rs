//! Parses an expression, and refuses what a filter must not do.

use jaq_core::load::lex::StrPart;
use jaq_core::load::parse::{BinaryOp, Pattern, Term};
use jaq_core::load::{Lexer, Parser};
use jaq_core::path::Part;

use super::depth;
use super::library::ALLOWED;
use crate::error::{error, nearest};
use crate::{Error, Result};

const MAX_DIGITS: usize = 40;

const ENDLESS: [&str; 6] = ["range", "repeat", "recurse", "while", "until", "combinations"];
const OUTSIDE: [&str; 13] = [
    "now",
    "env",
    "$ENV",
    "input",
    "inputs",
    "input_filename",
    "input_line_number",
    "localtime",
    "strflocaltime",
    "debug",
    "stderr",
    "halt",
    "halt_error",
];

pub struct Parsed<'a> {
    pub term: Term<&'a str>,
    pub reads_data: bool,
}

pub fn parse(text: &str) -> Result<Parsed<'_>> {
    let source = match text.trim().strip_prefix("${") {
        Some(rest) => rest.strip_suffix('}').ok_or_else(|| expected(text, "\"}\" at the end", ""))?,
        None => text,
    };
    depth::check_text(source)?;
    let tokens = Lexer::new(source).lex().map_err(|errors| match errors.first() {
        Some((wanted, rest)) => expected(text, wanted.as_str(), rest),
        None => expected(text, "token", ""),
    })?;
    depth::check_tokens(&tokens)?;
    let mut term =
        Parser::new(&tokens).parse(|parser| parser.term()).map_err(|errors| match errors.first() {
            Some((wanted, found)) => expected(text, wanted.as_str(), found.map_or("", |token| token.0)),
            None => expected(text, "term", ""),
        })?;
    depth::check_tree(&mut term)?;
    let (mut refusal, mut reads_data) = (None, false);
    walk(&mut term, &mut |term| {
        reads_data |= starts_with_data(term);
        refusal = refuse(text, term).or(refusal.take());
    });
    refusal.map_or(Ok(Parsed { term, reads_data }), Err)
}

fn starts_with_data(term: &Term<&str>) -> bool {
    let Term::Path(base, path) = term else { return false };
    let Some((Part::Index(Term::Str(None, key)), _)) = path.0.first() else { return false };
    matches!((&**base, key.as_slice()), (Term::Id, [StrPart::Str("data")]))
}

fn refuse(text: &str, term: &Term<&str>) -> Option<Error> {
    use BinaryOp::{Assign, Update, UpdateAlt, UpdateMath};
    match term {
        Term::Def(definitions, _) => {
            let name = definitions.first().map_or("", |definition| definition.name);
            Some(unsupported(text, name, "\"def\" could run without end".into()))
        }
        Term::BinOp(_, Assign | Update | UpdateAlt | UpdateMath(_), _) => {
            Some(unsupported(text, text, "it cannot assign".into()).with_hint("\"==\" compares"))
        }
        Term::Call(name, _) | Term::Str(Some(name), _) if !ALLOWED.split(' ').any(|known| known == *name) => {
            Some(undefined(text, name))
        }
        Term::Num(digits) if digits.len() > MAX_DIGITS => {
            Some(error!(TooLarge, "a number in jq is over the limit of {MAX_DIGITS} digits"))
        }
        _ => None,
    }
}

/// The error for a function or variable that filters do not have.
pub fn undefined(text: &str, name: &str) -> Error {
    if ENDLESS.contains(&name) {
        return unsupported(text, name, format!("\"{name}\" could run without end"));
    }
    if OUTSIDE.contains(&name) {
        return unsupported(text, name, format!("\"{name}\" reaches outside the event"));
    }
    let error = unsupported(text, name, format!("\"{name}\" is not defined"));
    match nearest(name, ALLOWED.split(' ')) {
        Some(known) if known == name => error.with_hint("check the number of its arguments"),
        Some(known) => error.with_hint(format!("did you mean \"{known}\"?")),
        None => error,
    }
}

fn unsupported(text: &str, part: &str, reason: String) -> Error {
    point(error!(Unsupported, "this jq cannot be used in a filter: {reason}"), text, part)
}

fn expected(text: &str, wanted: &str, found: &str) -> Error {
    point(error!(Syntax, "invalid jq: expected {wanted}"), text, found)
}

/// Points at `part` if it is a slice of `text`, and otherwise at the end.
fn point(error: Error, text: &str, part: &str) -> Error {
    let start = part.as_ptr().addr().wrapping_sub(text.as_ptr().addr()).min(text.len());
    error.with_span(text, start..(start + part.len()).min(text.len()))
}

/// Visits a term and all that it contains, innermost first.
pub fn walk<'a>(term: &mut Term<&'a str>, visit: &mut impl FnMut(&mut Term<&'a str>)) {
    for child in children(term) {
        walk(child, visit);
    }
    visit(term);
}

pub fn children<'t, 'a>(term: &'t mut Term<&'a str>) -> Vec<&'t mut Term<&'a str>> {
    match term {
        Term::Id | Term::Recurse | Term::Num(_) | Term::Break(_) | Term::Var(_) | Term::Arr(None) => {
            Vec::new()
        }
        Term::Arr(Some(inner)) | Term::Neg(inner) | Term::Label(_, inner) => vec![inner],
        Term::Str(_, parts) => (parts.iter_mut())
            .filter_map(|part| if let StrPart::Term(term) = part { Some(term) } else { None })
            .collect(),
        Term::Obj(entries) => {
            entries.iter_mut().flat_map(|(key, value)| [key].into_iter().chain(value)).collect()
        }
        Term::BinOp(left, BinaryOp::Pipe(Some(pattern)), right) => {
            [&mut **left, right].into_iter().chain(pattern_keys(pattern)).collect()
        }
        Term::BinOp(left, _, right) => vec![left, right],
        Term::Fold(_, source, pattern, arguments) => {
            arguments.iter_mut().chain([&mut **source]).chain(pattern_keys(pattern)).collect()
        }
        Term::TryCatch(body, handler) => [&mut **body].into_iter().chain(handler.as_deref_mut()).collect(),
        Term::IfThenElse(branches, otherwise) => branches
            .iter_mut()
            .flat_map(|(test, then)| [test, then])
            .chain(otherwise.as_deref_mut())
            .collect(),
        Term::Def(definitions, body) => {
            definitions.iter_mut().map(|definition| &mut definition.body).chain([&mut **body]).collect()
        }
        Term::Call(_, arguments) => arguments.iter_mut().collect(),
        Term::Path(base, path) => {
            let indices = path.0.iter_mut().flat_map(|(part, _)| match part {
                Part::Index(index) => [Some(index), None],
                Part::Range(from, to) => [from.as_mut(), to.as_mut()],
            });
            [&mut **base].into_iter().chain(indices.flatten()).collect()
        }
    }
}

/// The keys in a destructuring pattern, which are expressions too.
pub fn pattern_keys<'t, 'a>(pattern: &'t mut Pattern<&'a str>) -> Vec<&'t mut Term<&'a str>> {
    match pattern {
        Pattern::Var(_) => Vec::new(),
        Pattern::Arr(items) => items.iter_mut().flat_map(pattern_keys).collect(),
        Pattern::Obj(entries) => {
            entries.iter_mut().flat_map(|(key, inner)| [key].into_iter().chain(pattern_keys(inner))).collect()
        }
    }
}
