//! The packs that JavaScript has brought. `npm/src/locale.ts` loads each once, and then names it by number.

use std::cell::RefCell;

use kalends::Locale;
use wasm_bindgen::prelude::*;

use crate::builtins::Array;
use crate::output::Answer;

thread_local! {
    static LOADED: RefCell<Vec<Locale>> = const { RefCell::new(Vec::new()) };
}

/// Numbers start at 1, as 0 is English.
#[wasm_bindgen(js_name = loadLocale)]
pub fn load(pack: String) -> Answer<usize> {
    let locale = Locale::from_pack(pack)?;
    Ok(LOADED.with_borrow_mut(|loaded| {
        loaded.push(locale);
        loaded.len()
    }))
}

pub fn loaded(number: usize) -> Locale {
    LOADED.with_borrow(|loaded| loaded.get(number.wrapping_sub(1)).copied().unwrap_or_default())
}

#[wasm_bindgen(js_name = translateError, unchecked_return_type = "[string, string] | undefined")]
pub fn translate_error(wording: &str, locale: usize) -> JsValue {
    let translated = kalends::translate_error(wording, loaded(locale));
    translated.map(|[message, hint]| Array::of2(&message.into(), &hint.into())).into()
}
