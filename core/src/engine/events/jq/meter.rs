//! Rewrites a syntax tree so that running it pays for its work, through the `!` functions of
//! [`natives`](super::natives), which no expression can name.
//!
//! Every term pays a step for each output, which bounds time. Every value that is built is weighed
//! in full, which bounds memory and depth, and stops `[., .] | [., .] | …` from sharing its way to
//! a value too large to compare or print. What could build much from little pays beforehand.

use jaq_core::load::parse::{BinaryOp, Term};
use jaq_core::ops::{Cmp, Math};
use jaq_core::path::{Part, Path};

use super::syntax::{children, pattern_keys};

type Tree<'a> = Term<&'a str>;

/// Native functions whose time and output are in proportion to their input and arguments.
const LINEAR: &str = "ascii_downcase ascii_upcase endswith implode key_values keys_unsorted ltrim ltrimstr \
    max_by_or_empty min_by_or_empty reverse rtrim rtrimstr startswith tojson trim";

pub fn rewrite(mut term: Tree<'_>) -> Tree<'_> {
    match &mut term {
        // Only the library updates, and its paths must stay paths.
        Term::BinOp(_, BinaryOp::Update, update) => replace(update, rewrite),
        Term::Obj(entries) => {
            // `{$x}` takes its key from the variable's name.
            for (key, value) in entries.iter_mut().filter(|entry| !matches!(entry, (Term::Var(_), None))) {
                replace(key, |key| then(rewrite(key), "!key"));
                value.iter_mut().for_each(|value| replace(value, rewrite));
            }
        }
        _ => children(&mut term).into_iter().for_each(|child| replace(child, rewrite)),
    }
    if let Term::BinOp(_, BinaryOp::Pipe(Some(pattern)), _) | Term::Fold(_, _, pattern, _) = &mut term {
        pattern_keys(pattern).into_iter().for_each(|key| replace(key, |key| then(key, "!key")));
    }
    charge(term)
}

/// Makes a term pay for itself, once its children do.
fn charge(mut term: Tree<'_>) -> Tree<'_> {
    match term {
        Term::BinOp(left, BinaryOp::Math(operator), right) => {
            Term::Call(math_name(operator), vec![*left, *right])
        }
        Term::BinOp(left, BinaryOp::Cmp(operator), right) => {
            Term::Call(cmp_name(operator), vec![*left, *right])
        }
        // Their outputs are their children's, which are paid for.
        Term::BinOp(_, BinaryOp::Pipe(_) | BinaryOp::Comma | BinaryOp::Alt, _)
        | Term::IfThenElse(_, Some(_)) => term,
        Term::Arr(_) | Term::Obj(_) | Term::BinOp(_, BinaryOp::Update, _) => then(term, "!weigh"),
        Term::Str(..) => {
            children(&mut term).into_iter().for_each(|part| replace(part, |part| then(part, "!weigh")));
            then(term, "!weigh")
        }
        // Catching an error prints the values in it.
        Term::TryCatch(body, handler) => {
            let handler = handler.map_or_else(|| call("!empty"), |handler| *handler);
            Term::TryCatch(body, Some(Box::new(pipe(call("!weigh"), handler))))
        }
        Term::Path(base, path) => path.0.into_iter().fold(*base, |base, (part, optional)| {
            let base = if matches!(part, Part::Range(None, None) | Part::Index(_)) {
                base
            } else {
                then(base, "!glance")
            };
            let part = match part {
                Part::Index(index) => Part::Index(then(index, "!index")),
                Part::Range(from, to) => {
                    Part::Range(from.map(|from| then(from, "!from")), to.map(|to| then(to, "!to")))
                }
            };
            then(Term::Path(Box::new(base), Path(vec![(part, optional)])), "!step")
        }),
        Term::Call(name, arguments) => charge_call(name, arguments),
        _ => then(term, "!step"),
    }
}

fn charge_call<'a>(name: &'a str, arguments: Vec<Tree<'a>>) -> Tree<'a> {
    let (before, on_arguments, after) = match name {
        "length" => (Some("!glance"), None, "!step"),
        "has" => (None, Some("!key"), "!step"),
        "explode" => (Some("!spread"), None, "!step"),
        "sort" | "sort_by" | "group_by" => (Some("!sortable"), Some("!sortable"), "!weigh"),
        "contains" | "indices" => {
            (None, Some(if name == "contains" { "!contains" } else { "!indices" }), "!weigh")
        }
        _ if LINEAR.split(' ').any(|linear| linear == name) => (Some("!weigh"), Some("!weigh"), "!weigh"),
        _ => (None, None, "!step"),
    };
    let arguments = arguments.into_iter().map(|argument| match on_arguments {
        // A search costs the product of what is searched and what is sought, so it needs to see both.
        Some(meter @ ("!contains" | "!indices")) => Term::Call(meter, vec![argument]),
        Some(meter) => then(argument, meter),
        None => argument,
    });
    let term = then(Term::Call(name, arguments.collect()), after);
    match before {
        Some(meter) => pipe(call(meter), term),
        None => term,
    }
}

fn math_name(operator: Math) -> &'static str {
    match operator {
        Math::Add => "!+",
        Math::Sub => "!-",
        Math::Mul => "!*",
        Math::Div => "!/",
        Math::Rem => "!%",
    }
}

fn cmp_name(operator: Cmp) -> &'static str {
    match operator {
        Cmp::Lt => "!<",
        Cmp::Le => "!<=",
        Cmp::Gt => "!>",
        Cmp::Ge => "!>=",
        Cmp::Eq => "!==",
        Cmp::Ne => "!!=",
    }
}

fn replace<'a>(term: &mut Tree<'a>, change: impl FnOnce(Tree<'a>) -> Tree<'a>) {
    *term = change(std::mem::take(term));
}

fn call(name: &str) -> Tree<'_> {
    Term::Call(name, Vec::new())
}

fn pipe<'a>(left: Tree<'a>, right: Tree<'a>) -> Tree<'a> {
    Term::BinOp(Box::new(left), BinaryOp::Pipe(None), Box::new(right))
}

fn then<'a>(term: Tree<'a>, meter: &'a str) -> Tree<'a> {
    pipe(term, call(meter))
}
