//! Queries, with their answers as JavaScript values.

use js_sys::{Array, Uint8Array};
use serde::Serialize;
use wasm_bindgen::prelude::*;

use super::program::argument_index;
use super::values::{whole, wholes};
use crate::convert::{Exported, to_js};
use crate::runtime::{handle, number_of, with};
use clscope::cl::info::{SubGroupInput, Subject, Value};
use clscope::cl::{Handle, Result, error};
use clscope::device::query::Answer;

/// `call` is one of the `InfoCall`s of `pkg/src/objects/object.ts`, and `about` is its device or argument index.
#[wasm_bindgen(unchecked_return_type = "unknown")]
pub fn get_info(object: f64, call: &str, name: f64, about: Option<f64>) -> Exported<JsValue> {
    let device = about.map(handle);
    let subject = match call {
        "platform" => Subject::Platform(handle(object)),
        "device" => Subject::Device(handle(object)),
        "context" => Subject::Context(handle(object)),
        "command queue" => Subject::Queue(handle(object)),
        "memory object" => Subject::Memory(handle(object)),
        "image" => Subject::Image(handle(object)),
        "sampler" => Subject::Sampler(handle(object)),
        "program" => Subject::Program(handle(object)),
        "build" => Subject::Build(handle(object), device),
        "kernel" => Subject::Kernel(handle(object)),
        "argument" => Subject::Argument(handle(object), argument_index(about.unwrap_or(f64::NAN))?),
        "work-group" => Subject::WorkGroup(handle(object), device),
        "amd" => Subject::Amd(handle(object), device),
        "event" => Subject::Event(handle(object)),
        "profiling" => Subject::Profiling(handle(object)),
        _ => return Err(error!(INVALID_VALUE, "there is no info call for a {call}").into()),
    };
    Ok(ask(subject, name)?)
}

#[wasm_bindgen(unchecked_return_type = "unknown")]
pub fn get_sub_group_info(
    kernel: f64,
    device: Option<f64>,
    name: f64,
    input: &[f64],
    dimensions: f64,
) -> Exported<JsValue> {
    let input = SubGroupInput {
        sizes: &wholes(input, "the input")?,
        dimensions: whole(dimensions, "the number of dimensions")?,
    };
    Ok(ask(Subject::SubGroup(handle(kernel), device.map(handle), input), name)?)
}

/// Why an event failed, or null.
#[wasm_bindgen(unchecked_return_type = "unknown")]
pub fn event_failure(event: f64) -> Exported<JsValue> {
    Ok(with(|runtime| to_js(&runtime.event_failure(handle(event))?))?)
}

#[wasm_bindgen(unchecked_return_type = "data.KernelOutput | null")]
pub fn kernel_output(event: f64) -> Exported<JsValue> {
    Ok(with(|runtime| to_js(&runtime.kernel_output(handle(event))?))?)
}

/// An object in an answer, which JavaScript replaces by its wrapper.
#[derive(Serialize)]
struct Reference {
    handle: f64,
}

#[derive(Serialize)]
struct NameVersion {
    name: String,
    version: u32,
}

fn ask(subject: Subject, name: f64) -> Result<JsValue> {
    // A misspelt `CL.NAME` is undefined, which arrives as NaN.
    let name = whole(name, "the query, a constant such as CL.KERNEL_NUM_ARGS,")?;
    let reference = |object: Handle| Reference { handle: number_of(object) };
    match with(|runtime| runtime.info(subject, name))? {
        Value::Plain(Answer::Ulong(number) | Answer::Size(number)) => Ok((number as f64).into()),
        Value::Plain(Answer::Sizes(numbers)) | Value::Ulongs(numbers) => {
            Ok(numbers.into_iter().map(|number| JsValue::from(number as f64)).collect::<Array>().into())
        }
        Value::Plain(Answer::Bytes(bytes)) => Ok(Uint8Array::from(&bytes[..]).into()),
        Value::Plain(Answer::NameVersions(list)) => {
            to_js(&list.into_iter().map(|(name, version)| NameVersion { name, version }).collect::<Vec<_>>())
        }
        Value::Plain(answer) => to_js(&answer),
        Value::Int(number) => Ok(number.into()),
        Value::Handle(object) => to_js(&object.map(reference)),
        Value::Handles(objects) => to_js(&objects.into_iter().map(reference).collect::<Vec<_>>()),
        Value::Format(format) => to_js(&format),
        Value::Binaries(binaries) => {
            Ok(binaries.iter().map(|binary| Uint8Array::from(&binary[..])).collect::<Array>().into())
        }
    }
}
