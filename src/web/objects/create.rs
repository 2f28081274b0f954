//! Making contexts, queues, memory objects, samplers and user events.

use std::sync::Arc;

use js_sys::{Function, Uint8Array};
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use super::values::{View, handles, whole};
use crate::convert::{Exported, from_js, to_js};
use crate::gpu::SharedBuffer;
use crate::runtime::{create, handle, notify, number_of, with};
use clscope::cl::constants::*;
use clscope::cl::{ContextOptions, HostData, ImageFormat, ImageShape, Memory, Observer, Result, error};

/// JavaScript's arrays have no addresses. Under `CL_MEM_USE_HOST_PTR` each is said to start here, since 0 means null.
pub const HOST_ADDRESS: u64 = 1;

#[wasm_bindgen]
pub fn devices_of_type(device_type: f64) -> Exported<Vec<f64>> {
    let devices = with(|runtime| runtime.devices(runtime.platform(), whole(device_type, "the device type")?))?;
    Ok(devices.into_iter().map(number_of).collect())
}

#[wasm_bindgen]
pub fn device_id(device: f64) -> Exported<String> {
    Ok(with(|runtime| Ok(runtime.profile(handle(device))?.id.clone()))?)
}

#[wasm_bindgen]
pub fn create_context(
    devices: &[f64],
    check: bool,
    may_simulate: bool,
    #[wasm_bindgen(
        unchecked_param_type = "(news: [output: data.KernelOutput, newDiagnostics: data.Diagnostic[]]) => void"
    )]
    observe: Function,
) -> Exported<f64> {
    let observer: Observer = Arc::new(move |output, new| notify(&observe, &to_js(&(output, new)).unwrap_or_default()));
    let options = ContextOptions { check, may_simulate, observer: Some(observer), ..Default::default() };
    Ok(create(|runtime| runtime.create_context(&handles(devices), options))?)
}

#[wasm_bindgen]
pub fn create_queue(context: f64, device: Option<f64>, properties: f64) -> Exported<f64> {
    Ok(create(|runtime| {
        runtime.create_queue(handle(context), device.map(handle), whole(properties, "the properties")?)
    })?)
}

/// As in WebCL, host data needs no flag to be copied.
fn flags_with(flags: f64, host: &Option<View>) -> Result<u64> {
    let flags = whole(flags, "the flags")?;
    Ok(if host.is_some() && flags & MEM_USE_HOST_PTR == 0 { flags | MEM_COPY_HOST_PTR } else { flags })
}

fn host_data(host: &Option<View>) -> Option<HostData<'_>> {
    host.as_ref().map(|memory| HostData { memory, address: HOST_ADDRESS })
}

#[wasm_bindgen]
pub fn create_buffer(context: f64, flags: f64, size: f64, host: Option<Uint8Array>) -> Exported<f64> {
    let host = host.map(View);
    Ok(create(|runtime| {
        runtime.create_buffer(handle(context), flags_with(flags, &host)?, whole(size, "the size")?, host_data(&host))
    })?)
}

#[wasm_bindgen]
pub fn create_sub_buffer(buffer: f64, flags: f64, origin: f64, size: f64) -> Exported<f64> {
    let (flags, origin, size) = (whole(flags, "the flags")?, whole(origin, "the origin")?, whole(size, "the size")?);
    Ok(create(|runtime| runtime.create_sub_buffer(handle(buffer), flags, origin, size))?)
}

/// `ImageDescriptor` of `pkg/src/objects/memory.ts`, without its `buffer`.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
struct Descriptor {
    #[serde(rename = "type")]
    image_type: Option<u32>,
    channel_order: Option<u32>,
    channel_type: Option<u32>,
    width: u64,
    height: u64,
    depth: u64,
    array_size: u64,
    row_pitch: u64,
    slice_pitch: u64,
}

impl Descriptor {
    fn format(&self) -> ImageFormat {
        ImageFormat { order: self.channel_order.unwrap_or(RGBA), data_type: self.channel_type.unwrap_or(UNORM_INT8) }
    }

    fn shape(&self, buffer: Option<Memory>) -> ImageShape {
        let Self { width, height, depth, array_size, row_pitch, slice_pitch, .. } = *self;
        let image_type = self.image_type.unwrap_or(MEM_OBJECT_IMAGE2D);
        ImageShape {
            image_type,
            width,
            height,
            depth,
            array_size,
            row_pitch,
            slice_pitch,
            buffer,
            ..Default::default()
        }
    }
}

#[wasm_bindgen]
pub fn create_image(
    context: f64,
    flags: f64,
    #[wasm_bindgen(unchecked_param_type = "object")] descriptor: &JsValue,
    buffer: Option<f64>,
    host: Option<Uint8Array>,
) -> Exported<f64> {
    let descriptor: Descriptor = from_js(descriptor)?;
    let (format, shape) = (descriptor.format(), descriptor.shape(buffer.map(handle)));
    let host = host.map(View);
    Ok(create(|runtime| {
        runtime.create_image(handle(context), flags_with(flags, &host)?, format, &shape, host_data(&host))
    })?)
}

#[wasm_bindgen(unchecked_return_type = "data.ImageFormat[]")]
pub fn supported_image_formats(context: f64, flags: f64, image_type: f64) -> Exported<JsValue> {
    let (flags, image_type) = (whole(flags, "the flags")?, whole(image_type, "the image type")?);
    Ok(to_js(&with(|runtime| runtime.supported_image_formats(handle(context), flags, image_type))?)?)
}

#[wasm_bindgen]
pub fn create_sampler(context: f64, normalized: bool, addressing: f64, filter: f64) -> Exported<f64> {
    let (addressing, filter) = (whole(addressing, "the addressing mode")?, whole(filter, "the filter mode")?);
    Ok(create(|runtime| runtime.create_sampler(handle(context), normalized, addressing, filter))?)
}

#[wasm_bindgen]
pub fn create_user_event(context: f64) -> Exported<f64> {
    Ok(create(|runtime| runtime.create_user_event(handle(context)))?)
}

#[wasm_bindgen]
pub fn import_buffer(
    context: f64,
    device: f64,
    flags: f64,
    size: f64,
    #[wasm_bindgen(unchecked_param_type = "GPUBuffer")] buffer: JsValue,
) -> Exported<f64> {
    let (flags, size, buffer) =
        (whole(flags, "the flags")?, whole(size, "the size")?, Box::new(SharedBuffer::new(buffer)));
    Ok(create(|runtime| runtime.import_buffer(handle(context), Some(handle(device)), flags, size, buffer))?)
}

#[wasm_bindgen(unchecked_return_type = "GPUBuffer")]
pub fn export_memory(memory: f64, device: f64) -> Exported<JsValue> {
    let buffer =
        with(|runtime| runtime.export_memory(handle(memory), Some(handle(device))))?.downcast::<SharedBuffer>();
    Ok(buffer.map(|buffer| buffer.into_js()).map_err(|_| error!(INVALID_OPERATION, "the memory is not a GPUBuffer"))?)
}
