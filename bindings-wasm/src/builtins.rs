//! The few JavaScript built-ins that the binding needs. js-sys would link its closures into every wasm.

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "any[]")]
    pub type Array;

    #[wasm_bindgen(constructor)]
    pub fn new() -> Array;

    #[wasm_bindgen(static_method_of = Array, js_name = of)]
    pub fn of2(first: &JsValue, second: &JsValue) -> Array;

    #[wasm_bindgen(method)]
    pub fn push(this: &Array, item: &JsValue);

    #[wasm_bindgen(method, indexing_getter)]
    pub fn get(this: &Array, index: u32) -> JsValue;

    #[wasm_bindgen(method, getter)]
    pub fn length(this: &Array) -> u32;

    pub type Date;

    #[wasm_bindgen(constructor)]
    pub fn new(epoch_millis: f64) -> Date;

    /// Unlike assignment, it treats a key named `__proto__` as data.
    #[wasm_bindgen(js_namespace = Object, js_name = fromEntries)]
    pub fn from_entries(entries: &Array) -> JsValue;
}

impl Array {
    pub fn iter(&self) -> impl Iterator<Item = JsValue> {
        (0..self.length()).map(|index| self.get(index))
    }
}

impl<Item: Into<JsValue>> FromIterator<Item> for Array {
    fn from_iter<Items: IntoIterator<Item = Item>>(items: Items) -> Self {
        let array = Self::new();
        for item in items {
            array.push(&item.into());
        }
        array
    }
}
