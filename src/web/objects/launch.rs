//! Running a launch. `pkg/src/objects/run.ts` drives it.

use std::sync::Arc;

use js_sys::{ArrayBuffer, Uint8Array};
use serde::Serialize;
use wasm_bindgen::prelude::*;

use super::values::handle;
use super::with;
use crate::convert::Exported;
use crate::convert::{includes, to_js};
use clscope::cl::Scalar;
use clscope::launch::{Attachment, Contents, Launch, Run, RunOptions};

#[wasm_bindgen]
pub struct PendingLaunch(Run<Launch>);

/// Each of `arrays` has its element's name in `elements`, or an empty one if it is plain bytes.
#[wasm_bindgen]
#[expect(clippy::too_many_arguments)]
pub fn start_launch(
    json: &[u8],
    arrays: Vec<Uint8Array>,
    elements: Vec<String>,
    device: f64,
    fallback: Option<f64>,
    check: bool,
    warm_up_ms: f64,
    read: JsValue,
) -> Exported<PendingLaunch> {
    let attach =
        |(array, name): (Uint8Array, String)| Attachment { element: Scalar::from_name(&name), bytes: array.to_vec() };
    let launch = Launch::with_attachments(json, arrays.into_iter().zip(elements).map(attach).collect())?;
    let options =
        RunOptions { check, files: Some(Arc::new(includes(read))), fallback: fallback.map(handle), warm_up_ms };
    Ok(with(|runtime| Run::start(runtime, launch, handle(device), options)).map(PendingLaunch)?)
}

/// The share that is done, or nothing once the launch has ended.
#[wasm_bindgen]
pub fn advance_launch(launch: &mut PendingLaunch) -> Exported<Option<f64>> {
    Ok(with(|runtime| Ok((!launch.0.advance(runtime)).then(|| launch.0.progress(runtime))))?)
}

#[wasm_bindgen]
pub fn finish_launch(launch: PendingLaunch) -> Exported<JsValue> {
    Ok(to_js(&with(|runtime| launch.0.finish(runtime))?.convert(typed_array))?)
}

#[wasm_bindgen]
pub fn cancel_launch(launch: PendingLaunch) -> Exported<()> {
    Ok(with(|runtime| {
        launch.0.cancel(runtime);
        Ok(())
    })?)
}

#[derive(Serialize)]
struct Data {
    #[serde(with = "serde_wasm_bindgen::preserve")]
    data: JsValue,
}

fn typed_array(contents: Contents) -> Data {
    let buffer = || -> ArrayBuffer { Uint8Array::from(&contents.bytes[..]).buffer() };
    let data = match contents.element {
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
    };
    Data { data }
}
