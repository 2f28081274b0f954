//! A buffer's contents as JavaScript has them: typed arrays for numbers, and objects for structs.

use std::collections::BTreeMap;

use js_sys::{Array, ArrayBuffer, Object, Reflect, Uint8Array};
use wasm_bindgen::prelude::*;

use clscope::cl::{Number, Scalar};
use clscope::launch::{Contents, Part};

/// The name of a property.
pub struct Key {
    name: JsValue,
    /// Assigning to `__proto__` would change the object's prototype.
    needs_defining: bool,
}

impl Key {
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), needs_defining: name == "__proto__" }
    }

    pub fn set(&self, object: &Object, value: &JsValue) {
        if self.needs_defining {
            let flags = ["enumerable", "writable", "configurable"].map(|flag| (flag.to_owned(), JsValue::TRUE));
            Object::define_property(object, &self.name, object_of(&mut flags.into_iter()).unchecked_ref());
        }
        Reflect::set(object, &self.name, value).expect_throw("the object is a plain one");
    }
}

pub fn object_of(entries: &mut dyn Iterator<Item = (String, JsValue)>) -> JsValue {
    let object = Object::new();
    entries.for_each(|(name, value)| Key::new(&name).set(&object, &value));
    object.into()
}

pub fn data_to_js(contents: &Contents) -> JsValue {
    match contents.element() {
        Some(element) => typed_array(element, contents),
        None => part_to_js(contents.value(), &mut BTreeMap::new()),
    }
}

pub fn number_to_js(scalar: Scalar, number: Number) -> JsValue {
    match (scalar, number) {
        (Scalar::Long, Number::Integer(integer)) => (integer as i64).into(),
        (Scalar::ULong, Number::Integer(integer)) => (integer as u64).into(),
        _ => number.to_float().into(),
    }
}

/// `keys` spares a field's name from crossing to JavaScript once for each struct.
fn part_to_js<'a>(part: Part<'a>, keys: &mut BTreeMap<&'a str, Key>) -> JsValue {
    match part {
        Part::Bool(flag) => flag.into(),
        Part::Number(scalar, number) => number_to_js(scalar, number),
        Part::List(items) => items.map(|item| part_to_js(item, keys)).collect::<Array>().into(),
        Part::Fields(fields) => {
            let object = Object::new();
            for (name, field) in fields {
                let value = part_to_js(field, keys);
                keys.entry(name).or_insert_with(|| Key::new(name)).set(&object, &value);
            }
            object.into()
        }
    }
}

fn typed_array(element: Scalar, contents: &Contents) -> JsValue {
    let buffer = || -> ArrayBuffer { Uint8Array::from(&contents.packed()[..]).buffer() };
    match element {
        Scalar::Char => js_sys::Int8Array::new(&buffer()).into(),
        Scalar::UChar => Uint8Array::new(&buffer()).into(),
        Scalar::Short => js_sys::Int16Array::new(&buffer()).into(),
        Scalar::UShort => js_sys::Uint16Array::new(&buffer()).into(),
        Scalar::Int => js_sys::Int32Array::new(&buffer()).into(),
        Scalar::UInt => js_sys::Uint32Array::new(&buffer()).into(),
        Scalar::Long => js_sys::BigInt64Array::new(&buffer()).into(),
        Scalar::ULong => js_sys::BigUint64Array::new(&buffer()).into(),
        Scalar::Float => js_sys::Float32Array::new(&buffer()).into(),
        Scalar::Double => js_sys::Float64Array::new(&buffer()).into(),
        // Node 20 has no Float16Array, and a float holds every half.
        Scalar::Half => {
            let floats: Vec<_> = contents.numbers().map(|number| number.to_float() as f32).collect();
            js_sys::Float32Array::from(&floats[..]).into()
        }
    }
}
