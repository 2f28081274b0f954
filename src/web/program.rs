//! The wasm module that runs whole CUDA programs. `pkg/src/program.ts` drives it.
//!
//! Each program has a runtime of its own, so nothing that it made outlives it.

mod allocator;
mod clock;
mod contents;
mod convert;
mod gpu;
mod panic;
mod wasm_engine;

use std::sync::Arc;
use std::task::Wake;

use js_sys::{Array, Function, Uint8Array};
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use self::contents::{Key, data_to_js, number_to_js, object_of};
use self::convert::{Exported, from_js, includes, to_js};
use clscope::cl::{Code, Error, Result, Runtime, Source};
use clscope::compiler::{Compiler, Language};
use clscope::device::Profile;
use clscope::launch::Expectation;
use clscope::report::Inspector;
use clscope::text;
use clscope_host::{Captured, Options, Output, Run, State};

const INSPECTOR: Inspector = Inspector::CUDA;

/// wasm-bindgen calls this when the module is instantiated.
fn main() {
    panic::report_to_host();
    wasm_engine::install();
}

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"
/** How to run a program. `paths` has the name of each of its files. */
export type ProgramSettings = { fileName?: string; options?: string; args?: readonly string[]; paths: string[]; check?: boolean;
  capture?: number; startTime: number; maxSteps?: number };
/** What the caller should do next, and what has been printed since the last call. */
export type ProgramProgress = { state: "busy" | "device" | "input" | "ended"; output: ["stdout" | "stderr", Uint8Array][] };
"#;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ProgramSettings {
    file_name: Option<String>,
    options: Option<String>,
    args: Option<Vec<String>>,
    paths: Vec<String>,
    check: Option<bool>,
    capture: Option<usize>,
    start_time: u64,
    max_steps: Option<u64>,
}

struct Waker(Function);

impl Wake for Waker {
    fn wake(self: Arc<Self>) {
        _ = self.0.call0(&JsValue::UNDEFINED);
    }
}

/// A program that has started. `finish_program` or `cancel_program` must consume it.
#[wasm_bindgen]
pub struct PendingProgram {
    runtime: Runtime,
    run: Run,
}

/// `backend` is given exactly when `device` is the live adapter. `wake` is called when a wait for the device may be over.
#[wasm_bindgen]
#[expect(clippy::too_many_arguments, reason = "bytes and functions cannot go in the settings, which are JSON")]
pub fn start_program(
    source: &[u8],
    #[wasm_bindgen(unchecked_param_type = "ProgramSettings")] settings: &JsValue,
    expect: Option<Vec<u8>>,
    files: Vec<Uint8Array>,
    #[wasm_bindgen(unchecked_param_type = "ReadHeader")] read: JsValue,
    #[wasm_bindgen(unchecked_param_type = "ResolvedDevice")] device: &JsValue,
    backend: Option<gpu::LiveBackend>,
    #[wasm_bindgen(unchecked_param_type = "() => void")] wake: Function,
) -> Exported<PendingProgram> {
    let ProgramSettings { file_name, options, args, paths, check, capture, start_time, max_steps } = from_js(settings)?;
    let text = text::decode(source).map_err(|binary| Error::new(Code::INVALID_VALUE, binary.to_string()))?;
    let source = Source::named(text.into(), file_name, Some(Language::Cuda));
    let source = Source { files: Some(Arc::new(includes(read))), ..source };
    let options = Options {
        build_options: options.unwrap_or_default(),
        arguments: args.unwrap_or_default(),
        files: paths.into_iter().zip(files.iter().map(Uint8Array::to_vec)).collect(),
        check: check.unwrap_or(false),
        expectation: expect.as_deref().map(Expectation::of_program).transpose()?,
        capture,
        start_time,
        max_steps,
    };
    let mut runtime = Runtime::with_compiler(clock::nanoseconds, Compiler::CUDA);
    runtime.set_waker(Arc::new(Waker(wake)).into());
    let simulator = runtime.add_model(Profile::model("simulator").map_err(convert::invalid_device)?)?;
    let device = match backend.map(gpu::LiveBackend::into_parts) {
        Some((profile, backend)) => runtime.add_live_device(profile, backend)?,
        None => runtime.add_model(convert::profile(device)?)?,
    };
    let run = Run::start(&mut runtime, &source, [device, simulator], options)?;
    Ok(PendingProgram { runtime, run })
}

#[wasm_bindgen(unchecked_return_type = "ProgramProgress")]
pub fn advance_program(program: &mut PendingProgram, milliseconds: u32) -> JsValue {
    let state = match program.run.advance(&mut program.runtime, u64::from(milliseconds) * 1_000_000) {
        State::Busy => "busy",
        State::AwaitsDevice => "device",
        State::AwaitsInput => "input",
        State::Ended => "ended",
    };
    let output = program.run.take_output().map(|(output, bytes)| {
        let name = if output == Output::Stdout { "stdout" } else { "stderr" };
        Array::of2(&name.into(), &Uint8Array::from(bytes))
    });
    let fields = [("state".to_owned(), state.into()), ("output".to_owned(), output.collect::<Array>().into())];
    object_of(&mut fields.into_iter())
}

/// With no bytes, standard input has ended.
#[wasm_bindgen]
pub fn add_program_input(program: &mut PendingProgram, bytes: Option<Vec<u8>>) {
    program.run.add_input(bytes.as_deref());
}

#[wasm_bindgen(unchecked_return_type = "results.ProgramResult")]
pub fn finish_program(program: PendingProgram) -> Exported<JsValue> {
    let PendingProgram { mut runtime, run } = program;
    let outcome = run.finish(&mut runtime);
    // The back ends free their buffers when they are next polled.
    runtime.poll();
    Ok(outcome_to_js(outcome?)?)
}

#[wasm_bindgen]
pub fn cancel_program(program: PendingProgram) {
    let PendingProgram { mut runtime, run } = program;
    run.cancel(&mut runtime);
    runtime.poll();
}

fn outcome_to_js(mut outcome: clscope_host::Outcome) -> Result<JsValue> {
    let captured = outcome.captured.take().map(|launch| ("captured", captured_to_js(launch)));
    let files =
        object_of(&mut outcome.files.iter().map(|(path, bytes)| (path.clone(), Uint8Array::from(&bytes[..]).into())));
    let result = to_js(&outcome)?;
    for (name, value) in [("files", files)].into_iter().chain(captured) {
        Key::new(name).set(result.unchecked_ref(), &value);
    }
    Ok(result)
}

fn captured_to_js(value: Captured) -> JsValue {
    match value {
        Captured::Null => JsValue::NULL,
        Captured::Bool(flag) => flag.into(),
        Captured::Number(scalar, number) => number_to_js(scalar, number),
        Captured::Text(text) => text.into(),
        Captured::List(items) => items.into_iter().map(captured_to_js).collect::<Array>().into(),
        Captured::Object(fields) => {
            object_of(&mut fields.into_iter().map(|(name, value)| (name, captured_to_js(value))))
        }
        Captured::Data(contents) => data_to_js(&contents),
    }
}
