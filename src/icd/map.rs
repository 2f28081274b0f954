//! Mapping, and the host memory that a mapping needs.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::c::{Address, Pointer, put, required};
use super::call::{Events, enqueue};
use super::driver::Driver;
use super::handles::Handles;
use super::image_commands::pixels;
use clscope::backend::allocation::filled;
use clscope::cl::{Code, Error, Event, HostBytes, HostMemory, MapTarget, Mapping, Result, Runtime, require};

/// Aligned for the widest type of OpenCL C.
#[derive(Clone)]
#[repr(align(128))]
struct Line(#[expect(dead_code, reason = "it is reached through the address")] [u8; 128]);

/// The host memory of a mapping. If we allocated it, it lasts until the unmap and every command that uses it have
/// ended.
#[derive(Clone)]
pub struct Mapped {
    address: Address,
    storage: Option<Arc<Vec<Line>>>,
}

/// The storage of current mappings, by address.
pub type Mappings = FxHashMap<usize, Mapped>;

impl Mapped {
    fn new(mapping: &Mapping) -> Result<Self> {
        if let Some(address) = mapping.address {
            return Ok(Self { address: Address(address as usize), storage: None });
        }
        let lines = filled(Line([0; _]), mapping.size.div_ceil(size_of::<Line>() as u64), "a mapping");
        let mut lines = lines.map_err(|failure| Error::new(Code::MAP_FAILURE, failure.message))?;
        Ok(Self { address: Address(lines.as_mut_ptr() as usize), storage: Some(Arc::new(lines)) })
    }
}

impl HostBytes for Mapped {
    fn size(&self) -> u64 {
        self.address.size()
    }

    fn read(&self, offset: u64, into: &mut [u8]) {
        self.address.read(offset, into);
    }
}

impl HostMemory for Mapped {
    fn write(&mut self, offset: u64, from: &[u8]) {
        self.address.write(offset, from);
    }
}

unsafe fn map(
    blocking: u32,
    events: Events,
    code: *mut i32,
    action: impl FnOnce(&mut Runtime, &Handles, MapTarget, &[Event]) -> Result<Event>,
) -> *mut c_void {
    let mut address = 0;
    let outcome = enqueue(blocking, events, |Driver { runtime, handles, mappings, .. }, wait| {
        let mut made = None;
        let mut target = |mapping: &Mapping| {
            let mapped = made.insert(Mapped::new(mapping)?).clone();
            address = mapped.address.0;
            Ok((address as u64, Box::new(mapped) as Box<dyn HostMemory>))
        };
        let event = action(runtime, handles, &mut target, wait)?;
        mappings.extend(made.filter(|mapped| mapped.storage.is_some()).map(|mapped| (address, mapped)));
        Ok(event)
    });
    put(code, outcome);
    if outcome == 0 { address as *mut c_void } else { null_mut() }
}

pub unsafe extern "C" fn clEnqueueMapBuffer(
    queue: Pointer,
    buffer: Pointer,
    blocking: u32,
    flags: u64,
    offset: usize,
    size: usize,
    count: u32,
    wait: *const Pointer,
    event: *mut Pointer,
    code: *mut i32,
) -> *mut c_void {
    map(blocking, Events(count, wait, event), code, |runtime, handles, target, wait| {
        runtime.enqueue_map_buffer(
            handles.get(queue),
            handles.get(buffer),
            flags,
            (offset as u64, size as u64),
            target,
            wait,
        )
    })
}

pub unsafe extern "C" fn clEnqueueMapImage(
    queue: Pointer,
    image: Pointer,
    blocking: u32,
    flags: u64,
    origin: *const usize,
    region: *const usize,
    row_pitch: *mut usize,
    slice_pitch: *mut usize,
    count: u32,
    wait: *const Pointer,
    event: *mut Pointer,
    code: *mut i32,
) -> *mut c_void {
    map(blocking, Events(count, wait, event), code, |runtime, handles, target, wait| {
        let mut with_pitches = |mapping: &Mapping| {
            required(row_pitch, "the place for the row pitch")?;
            require!(
                mapping.slice_pitch == 0 || !slice_pitch.is_null(),
                INVALID_VALUE,
                "the place for the slice pitch is NULL"
            );
            put(row_pitch, mapping.row_pitch as usize);
            put(slice_pitch, mapping.slice_pitch as usize);
            target(mapping)
        };
        runtime.enqueue_map_image(
            handles.get(queue),
            pixels(handles.get(image), origin, region)?,
            flags,
            &mut with_pitches,
            wait,
        )
    })
}

pub unsafe extern "C" fn clEnqueueUnmapMemObject(
    queue: Pointer,
    memory: Pointer,
    pointer: *mut c_void,
    count: u32,
    wait: *const Pointer,
    event: *mut Pointer,
) -> i32 {
    let address = pointer as usize;
    enqueue(0, Events(count, wait, event), |Driver { runtime, handles, mappings, .. }, wait| {
        let host = mappings.get(&address).cloned().unwrap_or(Mapped { address: Address(address), storage: None });
        let event =
            runtime.enqueue_unmap(handles.get(queue), handles.get(memory), address as u64, Box::new(host), wait)?;
        mappings.remove(&address);
        Ok(event)
    })
}
