//! The wasm module that answers an editor's questions, in all three languages. It makes no reports.

mod allocator;
mod convert;
mod panic;

use serde::Deserialize;
use wasm_bindgen::prelude::*;

use self::convert::{Exported, from_js, includes, profile, to_js};
use clscope::cl::{Code, Error};
use clscope::compiler::Language;
use clscope::report::Inspector;
use clscope_editor::{Cache, Program};

/// Reads devices' profiles.
const INSPECTOR: Inspector = Inspector::SMALL;

thread_local! {
    static CACHE: Cache = Cache::default();
}

/// wasm-bindgen calls this when the module is instantiated.
fn main() {
    panic::report_to_host();
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Build {
    file_name: String,
    language: Option<Language>,
    options: Option<String>,
}

/// `devices` has one for each of `programs`.
#[wasm_bindgen(unchecked_return_type = "editing.Answer")]
pub fn answer(
    #[wasm_bindgen(unchecked_param_type = "editing.Question")] question: &JsValue,
    #[wasm_bindgen(unchecked_param_type = "{ fileName: string; language?: data.Language; options?: string }[]")]
    programs: &JsValue,
    #[wasm_bindgen(unchecked_param_type = "ResolvedDevice[]")] devices: Vec<JsValue>,
    #[wasm_bindgen(unchecked_param_type = "ReadHeader")] read: JsValue,
) -> Exported<JsValue> {
    let program = |(Build { file_name, language, options }, device)| {
        Ok(Program { file_name, language, options: options.unwrap_or_default(), target: profile(device)?.target() })
    };
    let programs =
        from_js::<Vec<Build>>(programs)?.into_iter().zip(&devices).map(program).collect::<Result<Vec<_>, Error>>()?;
    let question = from_js(question)?;
    let answer = CACHE.with(|cache| clscope_editor::answer(&question, &programs, &includes(read), cache));
    Ok(to_js(&answer.map_err(|reason| Error::new(Code::INVALID_VALUE, reason))?)?)
}
