//! Commands. Each export starts with the queue and the wait list, and gives the command's event.

use js_sys::{Function, Uint8Array};
use wasm_bindgen::prelude::*;

use super::create::HOST_ADDRESS;
use super::values::{View, handles, triple, whole, wholes};
use crate::convert::Exported;
use crate::runtime::{create, handle};
use clscope::cl::{
    Code, Direction, Error, Extent, HostMemory, ImageRegion, Mapping, Pitches, Rectangle, Result, WorkSize,
};
use clscope::cl::{error, require};

fn direction(is_read: bool) -> Direction {
    if is_read { Direction::Read } else { Direction::Write }
}

/// An [`Extent`] on its way from the export that makes it to the one that consumes it.
#[wasm_bindgen]
pub struct BufferPart(Extent);

#[wasm_bindgen]
pub fn linear_part(offset: f64, other_offset: f64, size: f64) -> Exported<BufferPart> {
    let (offset, other_offset) = (whole(offset, "the offset")?, whole(other_offset, "the offset")?);
    Ok(BufferPart(Extent::Linear { offset, other_offset, size: whole(size, "the size")? }))
}

/// `pitches` are the row and slice pitches of this side, then of the other.
#[wasm_bindgen]
pub fn rectangular_part(origin: &[f64], other_origin: &[f64], region: &[f64], pitches: &[f64]) -> Exported<BufferPart> {
    let pitches = wholes(pitches, "a pitch")?;
    let side = |origin, at: usize| -> Result<_> {
        Ok(Rectangle { origin: triple(origin, 0, "an origin")?, row_pitch: pitches[at], slice_pitch: pitches[at + 1] })
    };
    let region = triple(region, 1, "the region")?;
    Ok(BufferPart(Extent::Rectangular { this: side(origin, 0)?, other: side(other_origin, 2)?, region }))
}

/// As [`BufferPart`], for an [`ImageRegion`].
#[wasm_bindgen]
pub struct ImagePart(ImageRegion);

#[wasm_bindgen]
pub fn image_part(image: f64, origin: &[f64], region: &[f64]) -> Exported<ImagePart> {
    Ok(ImagePart(ImageRegion {
        image: handle(image),
        origin: triple(origin, 0, "the origin")?,
        size: triple(region, 1, "the region")?,
    }))
}

#[wasm_bindgen]
pub fn transfer_buffer(
    queue: f64,
    wait: &[f64],
    buffer: f64,
    is_read: bool,
    host: Uint8Array,
    part: BufferPart,
) -> Exported<f64> {
    let host = Box::new(View(host));
    Ok(create(|runtime| {
        runtime.enqueue_buffer_transfer(handle(queue), handle(buffer), direction(is_read), part.0, host, &handles(wait))
    })?)
}

#[wasm_bindgen]
pub fn copy_buffer(queue: f64, wait: &[f64], source: f64, target: f64, part: BufferPart) -> Exported<f64> {
    Ok(create(|runtime| {
        runtime.enqueue_copy_buffer(handle(queue), handle(source), handle(target), part.0, &handles(wait))
    })?)
}

#[wasm_bindgen]
pub fn fill_buffer(queue: f64, wait: &[f64], buffer: f64, pattern: &[u8], offset: f64, size: f64) -> Exported<f64> {
    let (offset, size) = (whole(offset, "the offset")?, whole(size, "the size")?);
    Ok(create(|runtime| {
        runtime.enqueue_fill_buffer(handle(queue), handle(buffer), pattern, offset, size, &handles(wait))
    })?)
}

#[wasm_bindgen]
pub fn transfer_image(
    queue: f64,
    wait: &[f64],
    is_read: bool,
    row: f64,
    slice: f64,
    host: Uint8Array,
    part: ImagePart,
) -> Exported<f64> {
    let (pitches, host) =
        (Pitches { row: whole(row, "the row pitch")?, slice: whole(slice, "the slice pitch")? }, Box::new(View(host)));
    Ok(create(|runtime| {
        runtime.enqueue_image_transfer(handle(queue), part.0, direction(is_read), pitches, host, &handles(wait))
    })?)
}

#[wasm_bindgen]
pub fn copy_image(queue: f64, wait: &[f64], target: f64, origin: &[f64], source: ImagePart) -> Exported<f64> {
    let origin = triple(origin, 0, "the origin")?;
    Ok(create(|runtime| runtime.enqueue_copy_image(handle(queue), source.0, handle(target), origin, &handles(wait)))?)
}

#[wasm_bindgen]
pub fn copy_with_buffer(
    queue: f64,
    wait: &[f64],
    reads_image: bool,
    buffer: f64,
    offset: f64,
    part: ImagePart,
) -> Exported<f64> {
    let (direction, offset) = (direction(reads_image), whole(offset, "the offset")?);
    Ok(create(|runtime| {
        runtime.enqueue_copy_with_buffer(handle(queue), part.0, direction, handle(buffer), offset, &handles(wait))
    })?)
}

#[wasm_bindgen]
pub fn fill_image(queue: f64, wait: &[f64], color: &[f64], part: ImagePart) -> Exported<f64> {
    let color =
        color.try_into().map_err(|_| error!(INVALID_VALUE, "a colour is an array of red, green, blue and alpha"))?;
    Ok(create(|runtime| runtime.enqueue_fill_image(handle(queue), part.0, color, &handles(wait)))?)
}

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"
/** Gives the array for a mapping. `offset` is its start in the memory object's host data, if there is any. */
export type ProvideMapping = (size: number, offset: number | undefined, rowPitch: number, slicePitch: number) => Uint8Array;
"#;

/// Asks a `ProvideMapping` for the array to map into. `unmap` will know the mapping by `id`.
fn map_target(id: u32, provide: Function) -> impl FnMut(&Mapping) -> Result<(u64, Box<dyn HostMemory>)> {
    move |mapping| {
        let [size, row, slice] =
            [mapping.size, mapping.row_pitch, mapping.slice_pitch].map(|number| JsValue::from(number as f64));
        let offset = JsValue::from(mapping.address.map(|address| (address - HOST_ADDRESS) as f64));
        let array = provide.call4(&JsValue::UNDEFINED, &size, &offset, &row, &slice);
        let array = array.map_err(|_| error!(MAP_FAILURE, "the host has no room for {} bytes", mapping.size))?;
        Ok((id.into(), Box::new(View(array.unchecked_into()))))
    }
}

#[wasm_bindgen]
pub fn map_buffer(
    queue: f64,
    wait: &[f64],
    id: u32,
    #[wasm_bindgen(unchecked_param_type = "ProvideMapping")] provide: Function,
    flags: f64,
    buffer: f64,
    range: &[f64],
) -> Exported<f64> {
    let (flags, range) = (whole(flags, "the flags")?, (whole(range[0], "the offset")?, whole(range[1], "the size")?));
    let mut target = map_target(id, provide);
    Ok(create(|runtime| {
        runtime.enqueue_map_buffer(handle(queue), handle(buffer), flags, range, &mut target, &handles(wait))
    })?)
}

#[wasm_bindgen]
pub fn map_image(
    queue: f64,
    wait: &[f64],
    id: u32,
    #[wasm_bindgen(unchecked_param_type = "ProvideMapping")] provide: Function,
    flags: f64,
    part: ImagePart,
) -> Exported<f64> {
    let (flags, mut target) = (whole(flags, "the flags")?, map_target(id, provide));
    Ok(create(|runtime| runtime.enqueue_map_image(handle(queue), part.0, flags, &mut target, &handles(wait)))?)
}

#[wasm_bindgen]
pub fn unmap(queue: f64, wait: &[f64], memory: f64, id: u32, host: Uint8Array) -> Exported<f64> {
    Ok(create(|runtime| {
        runtime.enqueue_unmap(handle(queue), handle(memory), id.into(), Box::new(View(host)), &handles(wait))
    })?)
}

#[wasm_bindgen]
pub fn migrate(queue: f64, wait: &[f64], memories: &[f64], flags: f64) -> Exported<f64> {
    Ok(create(|runtime| {
        runtime.enqueue_migrate(handle(queue), &handles(memories), whole(flags, "the flags")?, &handles(wait))
    })?)
}

#[wasm_bindgen]
pub fn marker(queue: f64, wait: &[f64]) -> Exported<f64> {
    Ok(create(|runtime| runtime.enqueue_marker(handle(queue), &handles(wait)))?)
}

#[wasm_bindgen]
pub fn barrier(queue: f64, wait: &[f64]) -> Exported<f64> {
    Ok(create(|runtime| runtime.enqueue_barrier(handle(queue), &handles(wait)))?)
}

#[wasm_bindgen]
pub fn launch_kernel(
    queue: f64,
    wait: &[f64],
    kernel: f64,
    dimensions: f64,
    offset: Option<Vec<f64>>,
    global: &[f64],
    local: Option<Vec<f64>>,
) -> Exported<f64> {
    require!(
        [1.0, 2.0, 3.0].contains(&dimensions),
        INVALID_WORK_DIMENSION,
        "workDim must be 1, 2 or 3, not {dimensions}"
    );
    require!(
        global.len() as f64 == dimensions,
        INVALID_GLOBAL_WORK_SIZE,
        "the global size must be an array of workDim numbers"
    );
    let sizes = |sizes: &[f64], what, code| wholes(sizes, what).map_err(|error| Error { code, ..error });
    let offset = offset.map(|offset| sizes(&offset, "an offset", Code::INVALID_GLOBAL_OFFSET)).transpose()?;
    let global = sizes(global, "a global size", Code::INVALID_GLOBAL_WORK_SIZE)?;
    let local = local.map(|local| sizes(&local, "a local size", Code::INVALID_WORK_GROUP_SIZE)).transpose()?;
    let size = WorkSize { offset: offset.as_deref(), global: &global, local: local.as_deref() };
    Ok(create(|runtime| runtime.enqueue_kernel(handle(queue), handle(kernel), size, &handles(wait)))?)
}
