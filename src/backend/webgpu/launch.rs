//! Records a kernel's launch: its bind groups, its dispatches, and the reading of its time and printf output.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::batch::{Batch, Readbacks, Staged};
use super::bindings::{Binder, Bindings, WriteBack, shader_arguments};
use super::memory::Memories;
use super::pipeline::Pipeline;
use crate::backend::{ArgumentValue, Dispatch, Failure, FailureKind, MemoryId, MemoryRange};
use crate::compiler::wgsl_out::{self, Grid};

/// Past this many sets of bind groups the cache starts again.
const MAX_BIND_GROUPS: usize = 1024;
/// The most dispatches that one launch is split into. Each covers at least 65,535 work-groups.
const MAX_DISPATCHES: u64 = 1 << 17;
/// A launch's start and end.
const TIMESTAMP_BYTES: u64 = 2 * wgpu::QUERY_SIZE as u64;

/// A pipeline, and the memory of each argument.
type Key = (u64, Vec<Option<MemoryRange>>);

#[derive(Default)]
pub struct Launcher {
    cache: FxHashMap<Key, Arc<Bindings>>,
    timer: Option<Timer>,
}

fn key(dispatch: &Dispatch, pipeline: &Pipeline) -> Key {
    (pipeline.id, dispatch.arguments.iter().map(|argument| argument.memory_range().copied()).collect())
}

impl Launcher {
    /// Only WebGPU notices some faults of WGSL as written: a uniform that is larger than a binding, or a shared buffer
    /// without the `UNIFORM` usage.
    pub fn is_unproven(&self, dispatch: &Dispatch, pipeline: &Pipeline) -> bool {
        pipeline.shader.is_none() && !self.cache.contains_key(&key(dispatch, pipeline))
    }

    pub fn forget(&mut self, memory: MemoryId) {
        self.cache.retain(|(_, ranges), _| ranges.iter().flatten().all(|range| range.memory != memory));
    }

    pub fn launch(
        &mut self,
        batch: &mut Batch,
        memories: &Memories,
        dispatch: &Dispatch,
        pipeline: &Arc<Pipeline>,
    ) -> Result<Readbacks, Failure> {
        batch.submit_if_long();
        let parts = split(dispatch, pipeline, memories, batch.gpu.limits.max_compute_workgroups_per_dimension)?;
        let bindings = self.bindings(batch, memories, dispatch, pipeline)?;
        if let Some(printf) = &pipeline.printf {
            batch.encoder().clear_buffer(printf, 0, None);
        }
        let is_timed = dispatch.timed && batch.gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        let timer = is_timed.then(|| &*self.timer.get_or_insert_with(|| Timer::new(&batch.gpu.device)));
        for (index, part) in parts.iter().enumerate() {
            let offset = (!part.uniforms.is_empty()).then(|| batch.push_uniforms(&part.uniforms));
            if let Some(timer) = timer {
                timer.begin_pass(batch, index == 0, index + 1 == parts.len());
            }
            batch.dispatch(pipeline, &bindings, offset, part.groups);
        }
        for WriteBack { stand_in, start, home } in &bindings.write_backs {
            batch.encoder().copy_buffer_to_buffer(stand_in, *start, &home.buffer, home.offset, home.size);
        }
        dispatch
            .arguments
            .iter()
            .filter_map(ArgumentValue::memory_range)
            .for_each(|range| batch.mark_used(range.memory));
        Ok(Readbacks {
            data: None,
            times: timer.map(|timer| timer.read(batch)),
            printf: pipeline.printf.as_ref().map(|buffer| (batch.read(buffer, 0..buffer.size()), pipeline.clone())),
        })
    }

    fn bindings(
        &mut self,
        batch: &mut Batch,
        memories: &Memories,
        dispatch: &Dispatch,
        pipeline: &Pipeline,
    ) -> Result<Arc<Bindings>, Failure> {
        let key = key(dispatch, pipeline);
        if let Some(bindings) = self.cache.get(&key) {
            return Ok(bindings.clone());
        }
        let bindings = Arc::new(Binder::new(batch, memories, dispatch).bind(pipeline)?);
        if bindings.is_reusable {
            if self.cache.len() >= MAX_BIND_GROUPS {
                self.cache.clear();
            }
            self.cache.insert(key, bindings.clone());
        }
        Ok(bindings)
    }
}

/// The dispatches of a launch, none with more than `max_groups` groups in a dimension.
fn split(
    dispatch: &Dispatch,
    pipeline: &Pipeline,
    memories: &Memories,
    max_groups: u32,
) -> Result<Vec<wgsl_out::Dispatch>, Failure> {
    let range = &dispatch.range;
    let count = range.groups().iter().map(|groups| groups.div_ceil(max_groups.into())).product::<u64>();
    let groups = range.groups().map(|groups| groups as u32);
    let refusal = match &pipeline.shader {
        Some(shader) if count <= MAX_DISPATCHES => {
            let grid = Grid { dimensions: range.dimensions, offset: range.offset.map(|offset| offset as u32), groups };
            return Ok(shader.bindings.dispatches(&grid, &shader_arguments(dispatch, memories), max_groups));
        }
        Some(_) => format!("the launch needs {count} dispatches, and the limit is {MAX_DISPATCHES}; make it smaller"),
        None if count > 1 => format!(
            "a WGSL kernel can have {max_groups} work-groups in each dimension, not {groups:?}; spread them over more"
        ),
        None => return Ok(vec![wgsl_out::Dispatch { groups, uniforms: Vec::new() }]),
    };
    Err(Failure::new(FailureKind::Unsupported, refusal))
}

/// Two timestamps. All launches share them, since each copies them out before the next begins.
struct Timer {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
}

impl Timer {
    fn new(device: &wgpu::Device) -> Self {
        let queries = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 };
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        let resolved = wgpu::BufferDescriptor { label: None, size: TIMESTAMP_BYTES, usage, mapped_at_creation: false };
        Self { queries: device.create_query_set(&queries), resolved: device.create_buffer(&resolved) }
    }

    /// The first and last dispatches of a launch get passes of their own, since a submission may come between.
    fn begin_pass(&self, batch: &mut Batch, is_first: bool, is_last: bool) {
        if is_first || is_last {
            batch.begin_timed_pass(wgpu::ComputePassTimestampWrites {
                query_set: &self.queries,
                beginning_of_pass_write_index: is_first.then_some(0),
                end_of_pass_write_index: is_last.then_some(1),
            });
        }
    }

    fn read(&self, batch: &mut Batch) -> Staged {
        batch.encoder().resolve_query_set(&self.queries, 0..2, &self.resolved, 0);
        batch.read(&self.resolved, 0..TIMESTAMP_BYTES)
    }
}
