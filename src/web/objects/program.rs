//! Programs, kernels and their arguments.

use std::sync::Arc;

use js_sys::{Array, Uint8Array};
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use super::values::{handles, whole};
use crate::convert::{Exported, from_js, includes, to_js};
use crate::runtime::{create, handle, number_of, with};
use clscope::cl::{ArgumentInput, Code, Device, Error, Kind, Number, Result, Source};
use clscope::compiler::Language;
use clscope::text;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Naming {
    file_name: Option<String>,
    language: Option<Language>,
}

#[wasm_bindgen]
pub fn create_program(
    context: f64,
    bytes: &[u8],
    #[wasm_bindgen(unchecked_param_type = "{ fileName?: string; language?: data.Language }")] naming: &JsValue,
    #[wasm_bindgen(unchecked_param_type = "ReadHeader")] read: JsValue,
) -> Exported<f64> {
    let Naming { file_name, language } = from_js(naming)?;
    let text = text::decode(bytes).map_err(|binary| Error::new(Code::INVALID_VALUE, binary.to_string()))?;
    let source = Source { files: Some(Arc::new(includes(read))), ..Source::named(text.into(), file_name, language) };
    Ok(create(|runtime| runtime.create_program(handle(context), source))?)
}

#[wasm_bindgen]
pub fn create_program_with_binaries(context: f64, devices: &[f64], binaries: Vec<Uint8Array>) -> Exported<f64> {
    let binaries: Vec<_> = binaries.iter().map(Uint8Array::to_vec).collect();
    let binary = |index: usize| binaries.get(index).map_or(&[][..], Vec::as_slice);
    let pairs: Vec<_> =
        handles::<Device>(devices).into_iter().enumerate().map(|(index, device)| (device, binary(index))).collect();
    Ok(create(|runtime| runtime.create_program_with_binaries(handle(context), &pairs))?)
}

#[wasm_bindgen]
pub fn build_program(program: f64, devices: &[f64], options: &str) -> Exported<()> {
    Ok(with(|runtime| runtime.build_program(handle(program), &handles(devices), options))?)
}

#[wasm_bindgen]
pub fn compile_program(
    program: f64,
    devices: &[f64],
    options: &str,
    names: Vec<String>,
    headers: &[f64],
) -> Exported<()> {
    let headers: Vec<_> = names.into_iter().zip(handles(headers)).collect();
    Ok(with(|runtime| runtime.compile_program(handle(program), &handles(devices), options, &headers))?)
}

/// A failed link leaves no program, as its error holds the diagnostics.
#[wasm_bindgen]
pub fn link_program(context: f64, devices: &[f64], options: &str, inputs: &[f64]) -> Exported<f64> {
    Ok(create(|runtime| {
        let (program, outcome) = runtime.link_program(handle(context), &handles(devices), options, &handles(inputs))?;
        outcome.map(|()| program).inspect_err(|_| runtime.release_all(program.0))
    })?)
}

#[wasm_bindgen(unchecked_return_type = "data.Diagnostic[]")]
pub fn build_diagnostics(program: f64, device: Option<f64>) -> Exported<JsValue> {
    Ok(with(|runtime| to_js(runtime.build_diagnostics(handle(program), device.map(handle))?))?)
}

#[wasm_bindgen]
pub fn create_kernel(program: f64, name: &str) -> Exported<f64> {
    Ok(create(|runtime| runtime.create_kernel(handle(program), name))?)
}

#[wasm_bindgen(unchecked_return_type = "number[]")]
pub fn create_kernels(program: f64) -> Exported<Array> {
    Ok(with(|runtime| runtime.create_kernels(handle(program)))?.into_iter().map(number_of).map(JsValue::from).collect())
}

#[wasm_bindgen]
pub fn clone_kernel(kernel: f64) -> Exported<f64> {
    Ok(create(|runtime| runtime.clone_kernel(handle(kernel)))?)
}

pub fn argument_index(index: f64) -> Result<u32> {
    whole(index, "the argument's index").map_err(|error| Error { code: Code::INVALID_ARG_INDEX, ..error })
}

fn set_argument(kernel: f64, index: f64, input: ArgumentInput) -> Result<()> {
    with(|runtime| runtime.set_argument(handle(kernel), argument_index(index)?, input))
}

/// Sets a memory object or a sampler, or with no `object` a null pointer.
#[wasm_bindgen]
pub fn set_object_argument(kernel: f64, index: f64, object: Option<f64>, noun: &str) -> Exported<()> {
    let input = match object {
        Some(sampler) if noun == Kind::Sampler.noun() => ArgumentInput::Sampler(handle(sampler)),
        Some(memory) => ArgumentInput::Memory(handle(memory)),
        None => ArgumentInput::Null,
    };
    Ok(set_argument(kernel, index, input)?)
}

#[wasm_bindgen]
pub fn set_local_argument(kernel: f64, index: f64, size: f64) -> Exported<()> {
    let size =
        whole(size, "the size of local memory").map_err(|error| Error { code: Code::INVALID_ARG_SIZE, ..error })?;
    Ok(set_argument(kernel, index, ArgumentInput::Local(size))?)
}

#[wasm_bindgen]
pub fn set_bytes_argument(kernel: f64, index: f64, bytes: &[u8]) -> Exported<()> {
    Ok(set_argument(kernel, index, ArgumentInput::Bytes(bytes))?)
}

/// Sets a scalar or vector. Anything but a number or a bigint in `lanes` is refused.
#[wasm_bindgen]
pub fn set_numbers_argument(
    kernel: f64,
    index: f64,
    #[wasm_bindgen(unchecked_param_type = "unknown[]")] lanes: Vec<JsValue>,
) -> Exported<()> {
    let number =
        |lane: JsValue| lane.as_f64().map(Number::Float).or_else(|| i128::try_from(lane).ok().map(Number::Integer));
    let numbers: Option<Vec<_>> = lanes.into_iter().map(number).collect();
    let expected =
        "expected a memory object, a sampler, null, { local }, a typed array, a number or an array of numbers";
    Ok(set_argument(
        kernel,
        index,
        ArgumentInput::Numbers(&numbers.ok_or_else(|| Error::new(Code::INVALID_ARG_VALUE, expected))?),
    )?)
}
