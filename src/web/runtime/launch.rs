//! Running a launch. `pkg/src/objects/run.ts` drives it.

use std::sync::Arc;

use serde::Deserialize;
use wasm_bindgen::prelude::*;

use super::{handle, with};
use crate::attachments::{JsAttachment, copy_attachment};
use crate::convert::{Exported, from_js, includes};
use crate::result::outcome_to_js;
use clscope::launch::{Launch, Run, RunOptions};

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"
/** How to run a launch. `device` and `simulator` are handles. */
export type LaunchSettings = { device: number; simulator: number; mayFallBack: boolean; check: boolean; warmUpMs: number };
"#;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LaunchSettings {
    device: f64,
    simulator: f64,
    may_fall_back: bool,
    check: bool,
    warm_up_ms: f64,
}

/// A launch that has started. `finish_launch` or `cancel_launch` must consume it.
#[wasm_bindgen]
pub struct PendingLaunch(Run<Launch>);

#[wasm_bindgen]
pub fn start_launch(
    json: &[u8],
    expect: Option<Vec<u8>>,
    attachments: Vec<JsAttachment>,
    #[wasm_bindgen(unchecked_param_type = "LaunchSettings")] settings: &JsValue,
    #[wasm_bindgen(unchecked_param_type = "ReadHeader")] read: JsValue,
) -> Exported<PendingLaunch> {
    let LaunchSettings { device, simulator, may_fall_back, check, warm_up_ms } = from_js(settings)?;
    let launch = Launch::with_attachments(json, expect.as_deref(), attachments.iter().map(copy_attachment).collect())?;
    let options = RunOptions {
        check,
        files: Some(Arc::new(includes(read))),
        fallback: may_fall_back.then(|| handle(simulator)),
        simulator: Some(handle(simulator)),
        warm_up_ms,
    };
    Ok(with(|runtime| Run::start(runtime, launch, handle(device), options)).map(PendingLaunch)?)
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
    Ok(outcome_to_js(with(|runtime| launch.0.finish(runtime))?)?)
}

#[wasm_bindgen]
pub fn cancel_launch(launch: PendingLaunch) -> Exported<()> {
    Ok(with(|runtime| {
        launch.0.cancel(runtime);
        Ok(())
    })?)
}
