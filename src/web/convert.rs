//! Values as they cross between JavaScript and Rust.
//!
//! An export that takes or gives a `JsValue` names its TypeScript type in an attribute. `data.Report` is the type that
//! `tests/typescript.rs` derives from Rust's `Report`.

use std::sync::Arc;

use js_sys::{Function, Reflect, Uint8Array};
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

use clscope::cl::{self, Code};
use clscope::compiler::Includes;
use clscope::device::{DeviceError, Profile};
use clscope::json::{self, Misfit};

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"
/** A built-in model, the bytes of a profile or of clinfo's output with the GPU to take from it, or the live adapter. */
export type ResolvedDevice = { id: string } | { profile: Uint8Array; gpu?: string } | { adapter: data.AdapterFacts };
/** Gives the file at a path, or `undefined` if there is none. `list` gives the paths under a folder, a line each. */
export type ReadHeader = ((path: string) => Uint8Array | undefined) & { list(folder: string): string };
"#;

/// Plain data, as `JSON.parse` would give it.
pub fn to_js<T: Serialize + ?Sized>(value: &T) -> cl::Result<JsValue> {
    let serializer = serde_wasm_bindgen::Serializer::json_compatible();
    value.serialize(&serializer).map_err(|error| cl::Error::new(Code::INVALID_VALUE, error.to_string()))
}

/// Goes through JSON, whose reader notices unknown fields and can name the field at fault.
pub fn from_js<T: DeserializeOwned>(value: &JsValue) -> cl::Result<T> {
    json::read(&to_json(value)?).map_err(invalid_option)
}

fn invalid_option(misfit: Misfit) -> cl::Error {
    let message = match misfit.path().trim_start_matches('.') {
        "" => misfit.to_string(),
        path => format!("`{path}`: {misfit}"),
    };
    cl::Error::new(Code::INVALID_VALUE, message)
}

fn to_json(value: &JsValue) -> cl::Result<serde_json::Value> {
    let invalid = |message: String| cl::Error::new(Code::INVALID_VALUE, message);
    let text = js_sys::JSON::stringify(value).map_err(|_| invalid("the options must be plain data".into()))?;
    serde_json::from_str(text.as_string().as_deref().unwrap_or("null")).map_err(|error| invalid(error.to_string()))
}

/// An error on its way to JavaScript, where it is thrown as plain data.
pub struct Thrown(cl::Error);

/// What an export returns.
pub type Exported<T> = Result<T, Thrown>;

impl From<cl::Error> for Thrown {
    fn from(error: cl::Error) -> Self {
        Self(error)
    }
}

impl From<Thrown> for JsValue {
    fn from(Thrown(error): Thrown) -> Self {
        to_js(&error).unwrap_or_else(|_| error.message.into())
    }
}

pub fn invalid_device(error: DeviceError) -> cl::Error {
    cl::Error::new(Code::INVALID_DEVICE, error.to_string())
}

pub fn no_reader() -> cl::Error {
    cl::Error::new(Code::COMPILER_NOT_AVAILABLE, "this module does not read such a file")
}

/// The profile of a `ResolvedDevice`.
pub fn profile(device: &JsValue) -> cl::Result<Arc<Profile>> {
    let field = |name: &str| Reflect::get(device, &name.into()).ok().filter(|value| !value.is_undefined());
    if let Some(id) = field("id") {
        Profile::model(&id.as_string().unwrap_or_default()).map_err(invalid_device)
    } else if let Some(file) = field("profile") {
        let wanted = field("gpu").and_then(|gpu| gpu.as_string());
        let read = crate::INSPECTOR.device_in(&Uint8Array::new(&file).to_vec(), wanted.as_deref());
        read.map_err(invalid_device)?.map(Arc::new).ok_or_else(no_reader)
    } else {
        live_profile(&field("adapter").unwrap_or_default())
    }
}

pub fn live_profile(facts: &JsValue) -> cl::Result<Arc<Profile>> {
    Profile::from_adapter(&from_js(facts)?).map(Arc::new).map_err(invalid_device)
}

/// The headers that a `ReadHeader` gives. If that function throws, there is no such file.
pub fn includes(read: JsValue) -> impl Includes {
    Reader(read)
}

struct Reader(JsValue);

fn call(function: &JsValue, path: &str) -> Option<JsValue> {
    function.dyn_ref::<Function>()?.call1(&JsValue::UNDEFINED, &path.into()).ok().filter(|it| !it.is_undefined())
}

impl Includes for Reader {
    fn read(&self, path: &str) -> Option<Vec<u8>> {
        Some(Uint8Array::unchecked_from_js(call(&self.0, path)?).to_vec())
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let paths = Reflect::get(&self.0, &"list".into()).ok().and_then(|list| call(&list, folder)?.as_string());
        paths.unwrap_or_default().lines().map(str::to_owned).collect()
    }
}
