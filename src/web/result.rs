//! A launch's result as JavaScript has it.

use js_sys::{Array, Object};
use wasm_bindgen::prelude::*;

use crate::contents::{Key, data_to_js, object_of};
use crate::convert::to_js;
use clscope::cl::Result;
use clscope::launch::{Arguments, Contents, Outcome};

pub fn outcome_to_js(mut outcome: Outcome) -> Result<JsValue> {
    let (Arguments { names, contents }, buffers) =
        (std::mem::take(&mut outcome.args), std::mem::take(&mut outcome.buffers));
    let result: Object = to_js(&outcome.convert(drop))?.unchecked_into();
    let args = contents.into_iter().map(|contents| contents.map_or(JsValue::NULL, contents_to_js));
    let args = match names {
        Some(names) => object_of(&mut names.into_iter().zip(args)),
        None => args.collect::<Array>().into(),
    };
    Key::new("args").set(&result, &args);
    if !buffers.is_empty() {
        let buffers = object_of(&mut buffers.into_iter().map(|(name, contents)| (name, contents_to_js(contents))));
        Key::new("buffers").set(&result, &buffers);
    }
    Ok(result.into())
}

fn contents_to_js(contents: Contents) -> JsValue {
    let data = data_to_js(&contents);
    let shape =
        contents.shape().map(|shape| shape.into_iter().map(|length| JsValue::from(length as f64)).collect::<Array>());
    object_of(&mut [("data".to_owned(), data)].into_iter().chain(shape.map(|shape| ("shape".to_owned(), shape.into()))))
}
