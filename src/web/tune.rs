//! Tuning a launch. `pkg/src/tune` drives it.

use std::sync::Arc;

use serde::Deserialize;
use wasm_bindgen::prelude::*;

use crate::attachments::{JsAttachment, copy_attachment};
use crate::convert::{Exported, from_js, includes, to_js};
use crate::runtime::{handle, with};
use clscope::cl::{Files, Result};
use clscope::launch::{Settings, Tunable};
use clscope::tune::{Next, Proposer, Search, TuneOptions, launch_from_t1};

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"
/** Where to tune. `device` and `simulator` are handles. */
export type TuneSettings = { device: number; simulator: number; budget?: number; seed?: number };
"#;

#[derive(Deserialize)]
struct TuneSettings {
    device: f64,
    simulator: f64,
    budget: Option<u64>,
    seed: Option<u64>,
}

fn files(read: JsValue) -> Files {
    Arc::new(includes(read))
}

/// With the handle of the device.
fn options(settings: &JsValue, read: JsValue) -> Result<(f64, TuneOptions)> {
    let TuneSettings { device, simulator, budget, seed } = from_js(settings)?;
    let (compiler, files) = (crate::INSPECTOR.compiler, Some(files(read)));
    Ok((device, TuneOptions { compiler, files, simulator: handle(simulator), budget, seed }))
}

/// A search that has started. `finish_search` must consume it.
#[wasm_bindgen]
pub struct PendingSearch(Search);

#[wasm_bindgen]
pub fn start_search(
    json: &[u8],
    attachments: Vec<JsAttachment>,
    #[wasm_bindgen(unchecked_param_type = "TuneSettings")] settings: &JsValue,
    #[wasm_bindgen(unchecked_param_type = "ReadHeader")] read: JsValue,
) -> Exported<PendingSearch> {
    let (device, options) = options(settings, read)?;
    let tunable = Tunable::parse(json, attachments.iter().map(copy_attachment).collect())?;
    Ok(with(|runtime| Search::start(runtime, tunable, handle(device), options)).map(PendingSearch)?)
}

/// With `wait`, the next call is of no use until the runtime has been polled.
#[wasm_bindgen(unchecked_return_type = "'continue' | 'wait' | 'finish'")]
pub fn advance_search(search: &mut PendingSearch) -> Exported<String> {
    let next = match with(|runtime| search.0.advance(runtime))? {
        Next::Continue => "continue",
        Next::Wait => "wait",
        Next::Finish => "finish",
    };
    Ok(next.to_owned())
}

#[wasm_bindgen]
pub fn search_progress(search: &PendingSearch) -> f64 {
    search.0.progress()
}

#[wasm_bindgen(unchecked_return_type = "data.Tuning")]
pub fn finish_search(search: PendingSearch) -> Exported<JsValue> {
    Ok(to_js(&with(|runtime| Ok(search.0.finish(runtime)))?)?)
}

/// A proposal that has started. `finish_proposal` must consume it.
#[wasm_bindgen]
pub struct PendingProposal(Proposer);

#[wasm_bindgen]
pub fn start_proposal(
    json: &[u8],
    #[wasm_bindgen(unchecked_param_type = "TuneSettings")] settings: &JsValue,
    #[wasm_bindgen(unchecked_param_type = "ReadHeader")] read: JsValue,
) -> Exported<PendingProposal> {
    let (device, options) = options(settings, read)?;
    let profile = with(|runtime| runtime.profile(handle(device)).cloned())?;
    Ok(PendingProposal(Proposer::start(json, profile, options)?))
}

/// Tells whether it has ended.
#[wasm_bindgen]
pub fn advance_proposal(proposal: &mut PendingProposal) -> Exported<bool> {
    Ok(with(|runtime| proposal.0.advance(runtime))?)
}

#[wasm_bindgen(unchecked_return_type = "{ launch: string | null; notes: string[] }")]
pub fn finish_proposal(proposal: PendingProposal) -> Exported<JsValue> {
    Ok(to_js(&proposal.0.finish())?)
}

/// Gives a plain launch as JSON, which names the same attachments as `json`.
#[wasm_bindgen]
pub fn configure_launch(
    json: &[u8],
    #[wasm_bindgen(unchecked_param_type = "data.Candidate['parameters']")] parameters: &JsValue,
    #[wasm_bindgen(unchecked_param_type = "ReadHeader")] read: JsValue,
) -> Exported<String> {
    let chosen: Settings = from_js(parameters)?;
    Ok(Tunable::parse(json, Vec::new())?.configured(&chosen, Some(files(read)))?.to_string())
}

/// Gives the launch as JSON.
#[wasm_bindgen]
pub fn import_t1(file: &[u8], #[wasm_bindgen(unchecked_param_type = "ReadHeader")] read: JsValue) -> Exported<String> {
    Ok(launch_from_t1(file, Some(&files(read)))?)
}
