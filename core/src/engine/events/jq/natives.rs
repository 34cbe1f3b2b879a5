//! The native functions: the meters that [`meter`](super::meter) inserts, and the table of all of ours.

use std::cell::Cell;

use jaq_core::box_iter::box_once;
use jaq_core::data::HasLut;
use jaq_core::native::{Fun, run, v};
use jaq_core::ops::{Cmp, Math};
use jaq_core::{Cv, DataT, Exn, Lut, RunPtr, ValXs};
use jaq_json::Val;
use jaq_std::ValT;

use super::{dates, numbers, regex, scalars};
use crate::Error;
use crate::engine::events::budget::Budget;
use crate::engine::events::json::MAX_DEPTH;
use crate::error::error;

// Prices, in the budget's units.
pub const STEP: u64 = 32;
pub const NODE: u64 = 16;

/// Above this, floats and integers no longer compare exactly.
const EXACT: f64 = (1u64 << 53) as f64;

pub struct Metered;

impl DataT for Metered {
    type V<'a> = Val;
    type Data<'a> = &'a Session<'a>;
}

/// One run of one program.
pub struct Session<'a> {
    lut: &'a Lut<Metered>,
    budget: &'a Budget,
    stop: Cell<Option<Error>>,
    /// Whether an integer, and a float, of 2^53 or more has been weighed.
    inexact: [Cell<bool>; 2],
}

impl<'a> HasLut<'a, Metered> for &'a Session<'a> {
    fn lut(&self) -> &'a Lut<Metered> {
        self.lut
    }
}

pub type Call<'a> = Cv<'a, Metered>;
pub type Answer<'a, T = Val> = Result<T, Exn<'a, Val>>;

impl<'a> Session<'a> {
    pub fn new(lut: &'a Lut<Metered>, budget: &'a Budget) -> Self {
        Self { lut, budget, stop: Cell::new(None), inexact: Default::default() }
    }

    /// Why the run was halted.
    pub fn take_stop(&self) -> Error {
        self.stop.take().unwrap_or_else(|| error!(Invalid, "the jq expression halted"))
    }

    /// Pays, or halts in a way that `try` cannot catch.
    pub fn pay<T>(&self, payment: impl FnOnce(&Budget) -> crate::Result<T>) -> Answer<'a, T> {
        payment(self.budget).map_err(|error| {
            self.stop.set(Some(error));
            Exn::halt(1)
        })
    }

    pub fn spend(&self, units: u64) -> Answer<'a, ()> {
        self.pay(|budget| budget.spend(units))
    }

    /// Pays for visiting all of a value, and returns the price.
    pub fn weigh(&self, value: &Val) -> Answer<'a, u64> {
        self.spend(STEP)?;
        self.pay(|_| self.weigh_at(value, 0))
    }

    fn weigh_at(&self, value: &Val, depth: usize) -> crate::Result<u64> {
        // An `until` list and a few constructors may wrap the deepest event.
        if depth > MAX_DEPTH + 16 {
            return Err(error!(TooLarge, "the jq expression built a value that is nested too deep"));
        }
        let own = NODE + text_length(value);
        self.budget.spend(own)?;
        let add = |sum: u64, inner| Ok(sum + self.weigh_at(inner, depth + 1)?);
        match value {
            Val::Arr(items) => items.iter().try_fold(own, add),
            Val::Obj(entries) => entries.iter().flat_map(|(key, item)| [key, item]).try_fold(own, add),
            Val::Num(_) if value.as_f64().is_some_and(|number| number.abs() >= EXACT) => {
                self.inexact[usize::from(value.is_int())].set(true);
                Ok(own)
            }
            _ => Ok(own),
        }
    }
}

pub fn fail<'a>(message: impl ToString) -> Exn<'a, Val> {
    jaq_core::Error::str(message).into()
}

pub fn as_str<'a>(value: &Val) -> Answer<'a, &str> {
    std::str::from_utf8(value.try_as_utf8_bytes()?).map_err(fail)
}

pub fn as_number<'a>(value: &Val) -> Answer<'a, f64> {
    value.as_f64().ok_or_else(|| jaq_core::Error::typ(value.clone(), "number").into())
}

pub fn text_length(value: &Val) -> u64 {
    value.as_bytes().map_or(0, |bytes| bytes.len() as u64)
}

fn item_count(value: &Val) -> u64 {
    match value {
        Val::Arr(items) => items.len() as u64,
        Val::Obj(entries) => entries.len() as u64,
        _ => 0,
    }
}

/// Passes its input on, once `price` has been paid for it.
fn toll<'a>(
    (context, input): Call<'a>,
    price: fn(&'a Session<'a>, &Val) -> Answer<'a, u64>,
) -> ValXs<'a, Val> {
    let session = *context.data();
    box_once(price(session, &input).and_then(|units| session.spend(STEP + units)).map(|()| input))
}

fn key_price<'a>(_: &Session, key: &Val) -> Answer<'a, u64> {
    match key {
        Val::Arr(_) | Val::Obj(_) => Err(fail("cannot use an array or object as a key")),
        _ => Ok(text_length(key)),
    }
}

/// Pays for a key, and makes a whole number of it as `round` does.
fn position<'a>(call: Call<'a>, round: fn(Val) -> Val) -> ValXs<'a, Val> {
    Box::new(toll(call, key_price).map(move |key| key.map(round)))
}

/// jaq's own counts a negative index from the end, and refuses a fraction.
fn has((mut context, input): Call<'_>) -> Answer<'_> {
    let key = context.pop_var();
    Ok(Val::Bool(match (&input, key.as_f64()) {
        (Val::Null, _) => false,
        (Val::Obj(entries), _) => entries.contains_key(&key),
        (Val::Arr(items), Some(index)) => (0.0..items.len() as f64).contains(&index.trunc()),
        _ => return Err(jaq_core::Error::index(input, key).into()),
    }))
}

fn sorting_price<'a>(session: &Session<'a>, value: &Val) -> Answer<'a, u64> {
    let weight = session.weigh(value)?;
    // Their order is not transitive, and Rust's sort may panic on that.
    if session.inexact.iter().all(Cell::get) {
        return Err(fail("cannot sort both integers and fractions beyond 2^53"));
    }
    Ok(weight * u64::from(item_count(value).max(1).ilog2()) / 4)
}

/// Yields its argument, once looking for it in the input has been paid for.
fn search((mut context, input): Call<'_>, linear_in_text: bool) -> Answer<'_> {
    let (sought, session) = (context.pop_var(), *context.data());
    let (whole, part) = (session.weigh(&input)?, session.weigh(&sought)?);
    if !(linear_in_text && input.as_bytes().is_some()) {
        session.spend(whole.saturating_mul(part / NODE).saturating_add(NODE * text_length(&input)))?;
    }
    Ok(sought)
}

pub fn operands(mut call: Call<'_>) -> (&Session<'_>, Val, Val) {
    let right = call.0.pop_var();
    let left = call.0.pop_var();
    (call.0.data(), left, right)
}

fn calculate(call: Call<'_>, operator: Math) -> Answer<'_> {
    let (session, left, right) = operands(call);
    session.weigh(&left)?;
    session.weigh(&right)?;
    let length = text_length(&left) + text_length(&right);
    match operator {
        Math::Mul => {
            session.spend(length.saturating_mul(left.as_f64().or(right.as_f64()).unwrap_or(0.0) as u64))?
        }
        Math::Div => session.spend(length * NODE)?,
        _ => {}
    }
    finite(numbers::calculate(operator, left, right)?)
}

/// Integers cannot grow without bound, and NaN, which has no place in an order, is never made.
pub fn finite<'a>(value: Val) -> Answer<'a> {
    match value.as_f64() {
        Some(number) if !number.is_finite() => Err(fail("the result is not a finite number")),
        _ => Ok(value),
    }
}

fn compare(call: Call<'_>, operator: Cmp) -> Answer<'_> {
    let (session, left, right) = operands(call);
    session.spend(STEP + text_length(&left).min(text_length(&right)))?;
    if item_count(&left) > 0 && item_count(&right) > 0 {
        session.weigh(&left)?;
        session.weigh(&right)?;
    }
    Ok(operator.run(&left, &right).into())
}

const OWN: &[(&str, usize, RunPtr<Metered>)] = &[
    ("!step", 0, |call| toll(call, |_, _| Ok(0))),
    ("!glance", 0, |call| toll(call, |_, value| Ok(text_length(value) + item_count(value)))),
    ("!spread", 0, |call| toll(call, |_, value| Ok(NODE * text_length(value)))),
    ("!weigh", 0, |call| toll(call, |session, value| session.weigh(value).map(|_| 0))),
    ("!key", 0, |call| toll(call, key_price)),
    ("!index", 0, |call| position(call, numbers::truncated)),
    ("!from", 0, |call| position(call, numbers::slice_start)),
    ("!to", 0, |call| position(call, numbers::slice_end)),
    ("!sortable", 0, |call| toll(call, sorting_price)),
    ("!contains", 1, |call| box_once(search(call, true))),
    ("!indices", 1, |call| box_once(search(call, false))),
    ("!+", 2, |call| box_once(calculate(call, Math::Add))),
    ("!-", 2, |call| box_once(calculate(call, Math::Sub))),
    ("!*", 2, |call| box_once(calculate(call, Math::Mul))),
    ("!/", 2, |call| box_once(calculate(call, Math::Div))),
    ("!%", 2, |call| box_once(calculate(call, Math::Rem))),
    ("!<", 2, |call| box_once(compare(call, Cmp::Lt))),
    ("!<=", 2, |call| box_once(compare(call, Cmp::Le))),
    ("!>", 2, |call| box_once(compare(call, Cmp::Gt))),
    ("!>=", 2, |call| box_once(compare(call, Cmp::Ge))),
    ("!==", 2, |call| box_once(compare(call, Cmp::Eq))),
    ("!!=", 2, |call| box_once(compare(call, Cmp::Ne))),
    ("has", 1, |call| box_once(has(call))),
    ("tonumber", 0, |call| box_once(numbers::parse(call))),
    ("fromjson", 0, |call| box_once(scalars::from_json(call))),
    ("encode_base64", 0, |call| box_once(scalars::to_base64(call))),
    ("decode_base64", 0, |call| box_once(scalars::from_base64(call))),
    ("sqrt", 0, |call| box_once(scalars::map_number(call, libm::sqrt))),
    ("exp", 0, |call| box_once(scalars::map_number(call, libm::exp))),
    ("log", 0, |call| box_once(scalars::map_number(call, libm::log))),
    ("log2", 0, |call| box_once(scalars::map_number(call, libm::log2))),
    ("log10", 0, |call| box_once(scalars::map_number(call, libm::log10))),
    ("trunc", 0, |call| box_once(scalars::map_number(call, libm::trunc))),
    ("pow", 2, |call| box_once(scalars::power(call))),
    ("fromdateiso8601", 0, |call| box_once(dates::from_iso(call))),
    ("todateiso8601", 0, |call| box_once(dates::to_iso(call))),
    ("gmtime", 0, |call| box_once(dates::to_parts(call))),
    ("mktime", 0, |call| box_once(dates::to_seconds(call))),
    ("strftime", 1, |call| box_once(dates::format(call))),
    ("strptime", 1, |call| box_once(dates::parse(call))),
    ("test", 2, |call| box_once(regex::test(call))),
    ("matches", 2, |call| box_once(regex::parts(call, regex::Keep::Matches))),
    ("split_", 2, |call| box_once(regex::parts(call, regex::Keep::Between))),
    ("split_matches", 2, |call| box_once(regex::parts(call, regex::Keep::Both))),
];

/// Ours come first, and so take the place of jaq's of the same name.
pub fn all() -> impl Iterator<Item = Fun<Metered>> {
    let own = OWN.iter().map(|&(name, arity, function)| run::<Metered>((name, v(arity), function)));
    own.chain(jaq_core::funs()).chain(jaq_std::base_funs()).chain(jaq_json::funs())
}
