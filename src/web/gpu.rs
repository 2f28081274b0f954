//! Makes a back end of a `GPUDevice` that JavaScript already has. `pkg/src/gpu/backend.ts` is the other half.

use std::sync::Arc;

use js_sys::Reflect;
use wasm_bindgen::prelude::*;
use wgpu::BufferUsages;

use super::convert::{self, Thrown};
use clscope::backend::{Backend, External};
use clscope::cl::{self, Code};
use clscope::device::Profile;
use clscope_webgpu::{Interop, WebGpu};

#[wasm_bindgen]
extern "C" {
    /// A device whose next `createBuffer` gives the adopted buffer.
    type AdoptingDevice;

    #[wasm_bindgen(method)]
    fn adopt(this: &AdoptingDevice, buffer: &JsValue);
}

/// A `GPUBuffer` on its way to or from the application.
pub struct SharedBuffer(JsValue);

impl SharedBuffer {
    pub fn new(buffer: JsValue) -> Self {
        Self(buffer)
    }

    pub fn into_js(self) -> JsValue {
        self.0
    }
}

#[wasm_bindgen]
pub struct LiveBackend {
    profile: Arc<Profile>,
    backend: WebGpu,
}

impl LiveBackend {
    pub fn into_parts(self) -> (Arc<Profile>, Box<dyn Backend>) {
        (self.profile, Box::new(self.backend))
    }
}

/// `gpu` stands in for `navigator.gpu`, and grants the one device that `resolved` describes.
#[wasm_bindgen]
pub async fn open_backend(
    #[wasm_bindgen(unchecked_param_type = "{ requestAdapter(): Promise<object> }")] gpu: JsValue,
    #[wasm_bindgen(unchecked_param_type = "ResolvedDevice")] resolved: JsValue,
) -> Result<LiveBackend, JsValue> {
    let profile = convert::profile(&resolved).map_err(Thrown::from)?;
    // This global object is the glue's own, so the page's navigator is untouched.
    Reflect::set(&Reflect::get(&js_sys::global(), &"navigator".into())?, &"gpu".into(), &gpu)?;
    let instance = wgpu::Instance::default();
    let unavailable = |reason: String| Thrown::from(cl::Error::new(Code::DEVICE_NOT_AVAILABLE, reason));
    let adapter =
        instance.request_adapter(&Default::default()).await.map_err(|error| unavailable(error.to_string()))?;
    let opened = adapter.request_device(&Default::default()).await;
    let (device, queue) = opened.map_err(|error| unavailable(error.to_string()))?;
    let sub_group_sizes = profile.sub_groups.hardware_sizes();
    Ok(LiveBackend { profile, backend: WebGpu::new(device, queue, sub_group_sizes, Interop { import, export }) })
}

fn import(device: &wgpu::Device, external: External) -> Result<wgpu::Buffer, String> {
    let buffer = external.downcast::<SharedBuffer>().map_err(|_| "expected a GPUBuffer")?.into_js();
    let size =
        Reflect::get(&buffer, &"size".into()).ok().and_then(|size| size.as_f64()).ok_or("expected a GPUBuffer")?;
    // The caller has checked that it has these.
    let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
    device.as_webgpu().ok_or("the device is not WebGPU's")?.unchecked_ref::<AdoptingDevice>().adopt(&buffer);
    Ok(device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: size as u64,
        usage,
        mapped_at_creation: false,
    }))
}

fn export(buffer: &wgpu::Buffer) -> Option<External> {
    Some(Box::new(SharedBuffer::new(buffer.as_webgpu()?.into())))
}
