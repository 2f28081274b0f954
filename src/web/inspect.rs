//! The exports that every module has. None keeps any state.
//!
//! For a file that this module has no reader for, they throw [`no_reader`], and the package asks the full module.

use std::sync::Arc;

use wasm_bindgen::prelude::*;

use super::INSPECTOR;
use super::convert::{from_js, includes, invalid_device, live_profile, no_reader, profile, to_js};
use crate::convert::Exported;
use clscope::cl::{Code, Error, Result};
use clscope::device::Profile;
use clscope::report::{self, DeviceSummary};
use clscope::text;

/// The live device, if there are `facts` of one, and then the built-in ones.
fn all_profiles(facts: &JsValue) -> Result<Vec<Arc<Profile>>> {
    let live = (!facts.is_undefined()).then(|| live_profile(facts)).transpose()?;
    Ok(live.into_iter().chain(Profile::models()).collect())
}

#[wasm_bindgen(unchecked_return_type = "data.Report")]
pub fn inspect(
    file: &[u8],
    #[wasm_bindgen(unchecked_param_type = "data.ReportOptions")] options: &JsValue,
    #[wasm_bindgen(unchecked_param_type = "ReadHeader")] read: JsValue,
    #[wasm_bindgen(unchecked_param_type = "ResolvedDevice")] device: &JsValue,
) -> Exported<JsValue> {
    let (profile, options) = (profile(device)?, from_js(options)?);
    if !INSPECTOR.can_read(file, &options) {
        return Err(no_reader().into());
    }
    Ok(to_js(&INSPECTOR.inspect(file, &profile, &options, &includes(read)).map_err(Error::from)?)?)
}

#[wasm_bindgen(unchecked_return_type = "data.Comparison")]
pub fn compare(
    file: &[u8],
    #[wasm_bindgen(unchecked_param_type = "data.ReportOptions")] options: &JsValue,
    #[wasm_bindgen(unchecked_param_type = "ReadHeader")] read: JsValue,
    #[wasm_bindgen(unchecked_param_type = "data.AdapterFacts | undefined")] facts: &JsValue,
) -> Exported<JsValue> {
    let (profiles, options) = (all_profiles(facts)?, from_js(options)?);
    if !INSPECTOR.can_read(file, &options) {
        return Err(no_reader().into());
    }
    Ok(to_js(&INSPECTOR.compare(file, &profiles, &options, &includes(read)).map_err(Error::from)?)?)
}

#[wasm_bindgen(unchecked_return_type = "data.DeviceSummary[]")]
pub fn devices(
    #[wasm_bindgen(unchecked_param_type = "data.AdapterFacts | undefined")] facts: &JsValue,
) -> Exported<JsValue> {
    Ok(to_js(&all_profiles(facts)?.iter().map(|profile| DeviceSummary::of(profile)).collect::<Vec<_>>())?)
}

#[wasm_bindgen]
pub fn device_info(
    #[wasm_bindgen(unchecked_param_type = "ResolvedDevice")] device: &JsValue,
    #[wasm_bindgen(unchecked_param_type = "data.ClinfoForm")] form: &JsValue,
) -> Exported<String> {
    Ok(INSPECTOR.clinfo(&*profile(device)?, from_js(form)?).ok_or_else(no_reader)?)
}

#[wasm_bindgen(unchecked_return_type = "data.Profile")]
pub fn export_profile(#[wasm_bindgen(unchecked_param_type = "ResolvedDevice")] device: &JsValue) -> Exported<JsValue> {
    Ok(to_js(&*profile(device)?)?)
}

#[wasm_bindgen(unchecked_return_type = "data.Profile[]")]
pub fn import_profiles(file: &[u8]) -> Exported<JsValue> {
    Ok(to_js(&INSPECTOR.devices_in(file).map_err(invalid_device)?.ok_or_else(no_reader)?)?)
}

#[wasm_bindgen(unchecked_return_type = "data.DeviceSummary")]
pub fn describe_device(#[wasm_bindgen(unchecked_param_type = "ResolvedDevice")] device: &JsValue) -> Exported<JsValue> {
    Ok(to_js(&DeviceSummary::of(&*profile(device)?))?)
}

#[wasm_bindgen(unchecked_return_type = "data.QueryDescription[]")]
pub fn describe_queries() -> Exported<JsValue> {
    Ok(to_js(&report::queries())?)
}

#[wasm_bindgen]
pub fn decode_source(file: &[u8]) -> Exported<String> {
    Ok(text::decode(file).map(Into::into).map_err(|binary| Error::new(Code::INVALID_VALUE, binary.to_string()))?)
}
