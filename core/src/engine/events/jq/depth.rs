//! jaq lexes, parses, compiles and runs by recursion. These checks, one before each stage, keep all
//! of that well inside a WebAssembly stack of 1 MB.

use std::mem::{discriminant, take};

use jaq_core::load::lex::{StrPart, Tok, Token};
use jaq_core::load::parse::{BinaryOp, Term};

use super::syntax::{children, walk};
use crate::Result;
use crate::error::error;

const MAX_OPENERS: usize = 48;
const MAX_TOKENS: usize = 400;
const MAX_LEVELS: usize = 48;

/// The tokens, other than brackets, for which the parser calls itself.
const PREFIXES: [&str; 8] = ["-", "try", "if", "reduce", "foreach", "label", "as", "def"];

fn check(amount: usize, limit: usize, what: &str) -> Result<()> {
    if amount > limit {
        return Err(error!(TooLarge, "the jq expression is over the limit of {limit} {what}"));
    }
    Ok(())
}

pub fn check_text(source: &str) -> Result<()> {
    check(source.matches(['(', '[', '{']).count(), MAX_OPENERS, "opening brackets")
}

pub fn check_tokens(tokens: &[Token<&str>]) -> Result<()> {
    check(count(tokens, &|_| true), MAX_TOKENS, "words and symbols")?;
    check(count(tokens, &|token| PREFIXES.contains(&token.0)), MAX_OPENERS, "keywords and minus signs")
}

fn count(tokens: &[Token<&str>], wanted: &dyn Fn(&Token<&str>) -> bool) -> usize {
    let inside =
        |token: &Token<&str>| match &token.1 {
            Tok::Block(tokens) => count(tokens, wanted),
            Tok::Str(parts) => (parts.iter())
                .map(|part| {
                    if let StrPart::Term(token) = part {
                        count(std::slice::from_ref(token), wanted)
                    } else {
                        0
                    }
                })
                .sum(),
            _ => 0,
        };
    tokens.iter().map(|token| usize::from(wanted(token)) + inside(token)).sum()
}

/// Long lists and chains of `and` or `or` are regrouped first, so that their length is not depth.
pub fn check_tree(term: &mut Term<&str>) -> Result<()> {
    walk(term, &mut |term| {
        if let Term::BinOp(_, operator @ (BinaryOp::Comma | BinaryOp::And | BinaryOp::Or), _) = term {
            let (operator, mut operands) = (operator.clone(), Vec::new());
            unchain(take(term), &operator, &mut operands);
            *term = balance(&mut operands, &operator);
        }
    });
    check(levels(term), MAX_LEVELS, "levels")
}

fn unchain<'a>(term: Term<&'a str>, operator: &BinaryOp<&str>, operands: &mut Vec<Term<&'a str>>) {
    match term {
        Term::BinOp(left, own, right) if discriminant(&own) == discriminant(operator) => {
            unchain(*left, operator, operands);
            unchain(*right, operator, operands);
        }
        operand => operands.push(operand),
    }
}

fn balance<'a>(operands: &mut [Term<&'a str>], operator: &BinaryOp<&'a str>) -> Term<&'a str> {
    if let [only] = operands {
        return take(only);
    }
    let (left, right) = operands.split_at_mut(operands.len() / 2);
    Term::BinOp(Box::new(balance(left, operator)), operator.clone(), Box::new(balance(right, operator)))
}

/// How deep the term is once compiled, where lists of parts become nests.
fn levels(term: &mut Term<&str>) -> usize {
    let own = match term {
        Term::Path(_, path) => path.0.len(),
        Term::Str(_, parts) => parts.len(),
        Term::Obj(entries) => entries.len(),
        Term::IfThenElse(branches, _) => branches.len(),
        // Its arguments run inside a library definition.
        Term::Call(..) => 4,
        _ => 1,
    };
    own.max(1) + children(term).into_iter().map(levels).max().unwrap_or(0)
}
