//! Running a launch. `pkg/src/objects/run.ts` drives it.

use std::sync::Arc;

use js_sys::{ArrayBuffer, Uint8Array};
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

use super::values::handle;
use super::with;
use crate::convert::{Exported, from_js, includes, to_js};
use clscope::cl::Scalar;
use clscope::launch::{Attachment, Contents, Expectation, Launch, Run, RunOptions};

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"
/** An array that a launch's JSON names by its index. Without an `element`, it is plain bytes. */
export type Attachment = { bytes: Uint8Array; element?: data.ScalarType };
/** How to run a launch. `device` and `fallback` are handles. */
export type LaunchSettings = { device: number; fallback?: number; check: boolean; warmUpMs: number; expect?: launch.Expectation };
"#;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "Attachment")]
    pub type JsAttachment;

    #[wasm_bindgen(method, getter)]
    fn bytes(this: &JsAttachment) -> Vec<u8>;

    #[wasm_bindgen(method, getter)]
    fn element(this: &JsAttachment) -> Option<String>;
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LaunchSettings {
    device: f64,
    fallback: Option<f64>,
    check: bool,
    warm_up_ms: f64,
    #[serde(default)]
    expect: serde_json::Value,
}

/// A launch that has started. `finish_launch` or `cancel_launch` must consume it.
#[wasm_bindgen]
pub struct PendingLaunch(Run<Launch>);

#[wasm_bindgen]
pub fn start_launch(
    json: &[u8],
    attachments: Vec<JsAttachment>,
    #[wasm_bindgen(unchecked_param_type = "LaunchSettings")] settings: &JsValue,
    #[wasm_bindgen(unchecked_param_type = "ReadHeader")] read: JsValue,
) -> Exported<PendingLaunch> {
    let LaunchSettings { device, fallback, check, warm_up_ms, expect } = from_js(settings)?;
    let launch = Launch::with_attachments(json, attachments.iter().map(copy_attachment).collect())?;
    let options = RunOptions {
        check,
        files: Some(Arc::new(includes(read))),
        fallback: fallback.map(handle),
        warm_up_ms,
        expect: Expectation::read(expect)?,
    };
    Ok(with(|runtime| Run::start(runtime, launch, handle(device), options)).map(PendingLaunch)?)
}

fn copy_attachment(array: &JsAttachment) -> Attachment {
    Attachment { element: array.element().and_then(|name| Scalar::from_name(&name)), bytes: array.bytes() }
}

/// The share that is done, or nothing once the launch has ended.
#[wasm_bindgen]
pub fn advance_launch(launch: &mut PendingLaunch) -> Exported<Option<f64>> {
    Ok(with(|runtime| {
        let has_ended = launch.0.advance(runtime);
        Ok((!has_ended).then(|| launch.0.progress(runtime)))
    })?)
}

#[wasm_bindgen(unchecked_return_type = "launch.LaunchResult")]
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
