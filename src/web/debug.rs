//! The wasm module of the debugger. `pkg/src/debug` drives it.
//!
//! It has the simulator and no WebGPU. Like the full module, it borrows the C++ front end.

mod allocator;
mod attachments;
mod borrowed_cuda;
mod clock;
mod contents;
mod convert;
mod panic;
mod result;
mod wasm_engine;

use std::sync::Arc;

use wasm_bindgen::prelude::*;

use self::attachments::{JsAttachment, copy_attachment};
use self::contents::object_of;
use self::convert::{Exported, from_js, includes, profile, to_js};
use self::result::outcome_to_js;
use clscope::cl::Result;
use clscope::compiler::{Compiler, Language, compile_debuggable_opencl};
use clscope::launch::Launch;
use clscope::report::Inspector;
use clscope_debug::{Answer, Breakpoint, Debugger, Setup};

/// It only reads profiles.
const INSPECTOR: Inspector = Inspector::SMALL;

const COMPILER: Compiler = Compiler {
    compile: |input, target| match input.language() {
        Language::OpenCl => compile_debuggable_opencl(input, target),
        _ => (borrowed_cuda::COMPILER.compile)(input, target),
    },
    ..borrowed_cuda::COMPILER
};

/// wasm-bindgen calls this when the module is instantiated.
fn main() {
    panic::report_to_host();
    wasm_engine::install();
}

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"
/** Where a session starts. */
export type DebugSettings = { workItem?: readonly number[]; dispatch?: number; historyBytes?: number };
/** A variant of Rust's `Request`: its name, or an object whose one key is that. */
export type DebugRequest = string | Record<string, object>;
/** What a request has given. A move gives none of these. */
export type DebugAnswer = { contents?: stepping.MemoryContents; result?: launch.LaunchResult; lines?: stepping.LogLine[];
  isCut?: boolean; error?: unknown };
"#;

#[wasm_bindgen]
pub struct DebugHandle(Debugger);

/// Opening is the session's first request. `json` names its large arrays among `attachments`.
#[wasm_bindgen]
pub fn open_debugger(
    json: &[u8],
    attachments: Vec<JsAttachment>,
    #[wasm_bindgen(unchecked_param_type = "DebugSettings")] settings: &JsValue,
    #[wasm_bindgen(unchecked_param_type = "ReadHeader")] read: JsValue,
    #[wasm_bindgen(unchecked_param_type = "ResolvedDevice")] device: &JsValue,
) -> Exported<DebugHandle> {
    let launch = Launch::with_attachments(json, None, attachments.iter().map(copy_attachment).collect())?;
    let (profile, clock) = (profile(device)?, clock::nanoseconds);
    let setup = Setup { launch, profile, files: Some(Arc::new(includes(read))), compiler: COMPILER, clock };
    Ok(DebugHandle(Debugger::open(setup, from_js(settings)?)))
}

#[wasm_bindgen]
pub fn close_debugger(_debugger: DebugHandle) {}

#[wasm_bindgen]
pub fn start_request(
    debugger: &mut DebugHandle,
    #[wasm_bindgen(unchecked_param_type = "DebugRequest")] request: &JsValue,
) -> Exported<()> {
    Ok(debugger.0.start(from_js(request)?)?)
}

/// Gives the answer, or until there is one, the share that is done.
#[wasm_bindgen(unchecked_return_type = "DebugAnswer | number")]
pub fn advance_request(debugger: &mut DebugHandle) -> Exported<JsValue> {
    let fields: Vec<(&str, Result<JsValue>)> = match debugger.0.advance()? {
        None => return Ok(debugger.0.progress().into()),
        Some(Answer::Moved) => Vec::new(),
        Some(Answer::Writers(contents)) => vec![("contents", to_js(&contents))],
        Some(Answer::Finished(outcome)) => vec![("result", outcome_to_js(*outcome))],
        Some(Answer::Logged { lines, is_cut, outcome }) => {
            let ending = outcome.map_or_else(|error| ("error", to_js(&error)), |it| ("result", outcome_to_js(*it)));
            vec![("lines", to_js(&lines)), ("isCut", Ok(is_cut.into())), ending]
        }
    };
    let fields = fields.into_iter().map(|(name, value)| Ok((name.to_owned(), value?))).collect::<Result<Vec<_>>>()?;
    Ok(object_of(&mut fields.into_iter()))
}

#[wasm_bindgen]
pub fn interrupt_request(debugger: &DebugHandle) {
    debugger.0.interrupt();
}

#[wasm_bindgen(unchecked_return_type = "stepping.BreakpointStatus[]")]
pub fn set_breakpoints(
    debugger: &mut DebugHandle,
    #[wasm_bindgen(unchecked_param_type = "readonly stepping.Breakpoint[]")] list: &JsValue,
) -> Exported<JsValue> {
    Ok(to_js(&debugger.0.session()?.set_breakpoints(&from_js::<Vec<Breakpoint>>(list)?))?)
}

#[wasm_bindgen(unchecked_return_type = "stepping.DebugState")]
pub fn debug_state(debugger: &mut DebugHandle) -> Exported<JsValue> {
    Ok(to_js(&debugger.0.session()?.state())?)
}

#[wasm_bindgen(unchecked_return_type = "stepping.DebugDispatch[]")]
pub fn debug_dispatches(debugger: &mut DebugHandle) -> Exported<JsValue> {
    Ok(to_js(&debugger.0.session()?.dispatches())?)
}

#[wasm_bindgen]
pub fn debug_history_size(debugger: &mut DebugHandle) -> Exported<usize> {
    Ok(debugger.0.session()?.history_size())
}

#[wasm_bindgen(unchecked_return_type = "stepping.BreakableLines[]")]
pub fn breakable_lines(debugger: &mut DebugHandle) -> Exported<JsValue> {
    Ok(to_js(&debugger.0.session()?.breakable_lines())?)
}

#[wasm_bindgen(unchecked_return_type = "stepping.LogLine[]")]
pub fn debug_logs(debugger: &mut DebugHandle) -> Exported<JsValue> {
    Ok(to_js(&debugger.0.session()?.logs())?)
}

#[wasm_bindgen]
pub fn debug_printed(debugger: &mut DebugHandle) -> Exported<String> {
    Ok(debugger.0.session()?.printed())
}

#[wasm_bindgen(unchecked_return_type = "Record<string, stepping.PlainValue>")]
pub fn debug_variables(
    debugger: &mut DebugHandle,
    #[wasm_bindgen(unchecked_param_type = "stepping.DebugWhere")] at: &JsValue,
) -> Exported<JsValue> {
    Ok(to_js(&debugger.0.session()?.variables(&from_js(at)?)?)?)
}

#[wasm_bindgen(unchecked_return_type = "stepping.DebugScope[]")]
pub fn debug_scopes(
    debugger: &mut DebugHandle,
    #[wasm_bindgen(unchecked_param_type = "stepping.DebugWhere")] at: &JsValue,
) -> Exported<JsValue> {
    Ok(to_js(&debugger.0.session()?.scopes(&from_js(at)?)?)?)
}

#[wasm_bindgen(unchecked_return_type = "stepping.DebugVariable[]")]
pub fn debug_children(
    debugger: &mut DebugHandle,
    path: &str,
    #[wasm_bindgen(unchecked_param_type = "stepping.DebugWhere & stepping.DebugRange")] at: &JsValue,
) -> Exported<JsValue> {
    Ok(to_js(&debugger.0.session()?.children(path, &from_js(at)?, from_js(at)?)?)?)
}

#[wasm_bindgen(unchecked_return_type = "[stepping.DebugVariable, stepping.PlainValue]")]
pub fn debug_evaluate(
    debugger: &mut DebugHandle,
    expression: &str,
    #[wasm_bindgen(unchecked_param_type = "stepping.DebugWhere")] at: &JsValue,
) -> Exported<JsValue> {
    Ok(to_js(&debugger.0.session()?.evaluate(expression, &from_js(at)?)?)?)
}

#[wasm_bindgen(unchecked_return_type = "stepping.DebugHover | null")]
pub fn debug_expression_at(
    debugger: &mut DebugHandle,
    file: Option<String>,
    line: u32,
    column: u32,
) -> Exported<JsValue> {
    Ok(to_js(&debugger.0.session()?.expression_at(file.as_deref(), line, column))?)
}

#[wasm_bindgen(unchecked_return_type = "stepping.GroupValues")]
pub fn debug_across(debugger: &mut DebugHandle, expression: &str, frame: Option<usize>) -> Exported<JsValue> {
    Ok(to_js(&debugger.0.session()?.across(expression, frame)?)?)
}

#[wasm_bindgen(unchecked_return_type = "stepping.GroupLanes")]
pub fn debug_lanes(debugger: &mut DebugHandle) -> Exported<JsValue> {
    Ok(to_js(&debugger.0.session()?.lanes())?)
}

#[wasm_bindgen(unchecked_return_type = "stepping.MemoryDescription[]")]
pub fn debug_memories(debugger: &mut DebugHandle) -> Exported<JsValue> {
    Ok(to_js(&debugger.0.session()?.memories())?)
}

#[wasm_bindgen(unchecked_return_type = "stepping.MemoryContents")]
pub fn debug_memory(
    debugger: &mut DebugHandle,
    name: &str,
    #[wasm_bindgen(unchecked_param_type = "stepping.DebugRange")] range: &JsValue,
) -> Exported<JsValue> {
    Ok(to_js(&debugger.0.session()?.memory(name, from_js(range)?)?)?)
}
