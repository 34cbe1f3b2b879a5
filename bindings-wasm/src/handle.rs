//! The schedules, calendars and hours that JavaScript objects stand for. `npm/src/handle.ts` decides how long each stays.

use std::cell::RefCell;

use kalends::{Calendar, Hours, Schedule, Value};
use slab::Slab;
use wasm_bindgen::prelude::*;

thread_local! {
    // Values are cloned out (they are `Arc`s), so no borrow is open when a code calendar calls back in.
    static HELD: RefCell<Slab<Value>> = const { RefCell::new(Slab::new()) };
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "{ readonly id: number }")]
    pub type Handle;

    #[wasm_bindgen(method, getter)]
    fn id(this: &Handle) -> usize;
}

impl Handle {
    pub fn value(&self) -> Value {
        held(self.id())
    }

    pub fn schedule(&self) -> Schedule {
        held_schedule(self.id())
    }

    pub fn calendar(&self) -> Calendar {
        match self.value() {
            Value::Calendar(calendar) => calendar,
            _ => unreachable!("a Calendar's handle holds a calendar"),
        }
    }

    pub fn hours(&self) -> Hours {
        match self.value() {
            Value::Hours(hours) => hours,
            _ => unreachable!("an Hours' handle holds hours"),
        }
    }
}

fn held(id: usize) -> Value {
    HELD.with_borrow(|held| held[id].clone())
}

pub fn held_schedule(id: usize) -> Schedule {
    HELD.with_borrow(|held| match &held[id] {
        Value::Schedule(schedule) => schedule.clone(),
        _ => unreachable!("a Schedule's handle holds a schedule"),
    })
}

/// Keeps `value` until [`release`] is called with the returned id.
pub fn hold(value: impl Into<Value>) -> usize {
    HELD.with_borrow_mut(|held| held.insert(value.into()))
}

#[wasm_bindgen]
pub fn release(id: usize) {
    HELD.with_borrow_mut(|held| held.remove(id));
}

#[wasm_bindgen]
pub fn equal(left: &Handle, right: &Handle) -> bool {
    crate::reach::equal(&left.value(), &right.value())
}
