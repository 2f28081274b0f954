//! Records a kernel's launch: its bind groups, its dispatches, and the reading of its time and of short printf output.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::as_written::IMMEDIATE_OFFSET;
use super::backup::Backup;
use super::batch::{Batch, Readbacks, Staged};
use super::bindings::{Binder, Bindings, UNIFORM_MULTIPLE, WriteBack, shader_arguments};
use super::forecast::Forecast;
use super::memory::Memories;
use super::mirrors::Mirrors;
use super::pipeline::Pipeline;
use super::printf::{COUNTER_BYTES, HEAD_BYTES};
use super::transfer::Transfers;
use clscope_backend::{ArgumentValue, Dispatch, Failure, FailureKind, MemoryId, MemoryRange};
use clscope_compiler::wgsl_out::{Grid, GroupBox, split_uniforms};

/// The cache of bind groups is cleared once it has this many entries.
const MAX_BIND_GROUPS: usize = 1024;
/// The most dispatches that one launch is split into.
const MAX_DISPATCHES: u64 = 1 << 17;
/// The size of the two timestamps, for a launch's start and end.
const TIMESTAMP_BYTES: u64 = 2 * wgpu::QUERY_SIZE as u64;

/// What decides a launch's bind groups: the pipeline's id, the sizes of the printf and scratch buffers, the memory of
/// each argument, and the real samplers.
type Key = (u64, [Option<u64>; 2], Vec<Option<MemoryRange>>, Vec<u32>);

/// What a dispatch needs besides its arguments, all known to be valid.
pub struct Prepared {
    pub pipeline: Arc<Pipeline>,
    pub printf: Option<wgpu::Buffer>,
    /// Present if `printf` may be too small for a slice.
    pub backup: Option<Backup>,
    pub scratch: Option<wgpu::Buffer>,
    pub forecast: Forecast,
}

impl Prepared {
    /// Whether the host must look at a part of the launch before it goes on.
    pub fn needs_slices(&self) -> bool {
        let prints_much = self.printf.is_some() && self.forecast.printf_bytes > HEAD_BYTES - COUNTER_BYTES;
        prints_much || (self.pipeline.is_split && self.forecast.may_be_long())
    }
}

#[derive(Default)]
pub struct Launcher {
    cache: FxHashMap<Key, Arc<Bindings>>,
    timer: Option<Timer>,
    /// Copies images to and from textures.
    transfers: Transfers,
    pub mirrors: Mirrors,
}

fn key(dispatch: &Dispatch, Prepared { pipeline, printf, scratch, .. }: &Prepared) -> Key {
    let memories = dispatch.arguments.iter().map(|argument| argument.memory_range().copied());
    let samplers = dispatch.arguments.iter().filter_map(|argument| match argument {
        ArgumentValue::Sampler(bits) if pipeline.shader.is_none() => Some(*bits),
        _ => None,
    });
    let sizes = [printf, scratch].map(|buffer| buffer.as_ref().map(wgpu::Buffer::size));
    (pipeline.id, sizes, memories.collect(), samplers.collect())
}

impl Launcher {
    /// Whether this is the first launch of a WGSL kernel with these buffers. Only WebGPU notices some of its faults: a
    /// uniform that is larger than a binding, or a shared buffer without the `UNIFORM` usage.
    pub fn may_be_refused(&self, dispatch: &Dispatch, prepared: &Prepared) -> bool {
        prepared.pipeline.shader.is_none() && !self.cache.contains_key(&key(dispatch, prepared))
    }

    /// Drops the bind groups and textures that use a memory that is being freed.
    pub fn forget(&mut self, memory: MemoryId, batch: &mut Batch) {
        self.mirrors.free(memory, batch);
        self.cache.retain(|(_, _, ranges, _), _| ranges.iter().flatten().all(|range| range.memory != memory));
    }

    /// Records a launch that does not need slices.
    pub fn launch_whole(
        &mut self,
        batch: &mut Batch,
        memories: &Memories,
        dispatch: &Dispatch,
        prepared: &Prepared,
    ) -> Result<Readbacks, Failure> {
        let all = GroupBox { first: [0; 3], groups: dispatch.range.groups().map(|count| count as u32) };
        let readbacks = self.launch(batch, memories, dispatch, prepared, all)?;
        batch.load.add(prepared.forecast);
        let read = |buffer| batch.read(buffer, 0..COUNTER_BYTES + prepared.forecast.printf_bytes);
        let printf = prepared.printf.as_ref().map(read).map(|staged| (staged, prepared.pipeline.clone()));
        Ok(Readbacks { printf, ..readbacks })
    }

    /// Records these groups of a launch, in as many dispatches as they need. What they print stays in the printf
    /// buffer.
    pub fn launch(
        &mut self,
        batch: &mut Batch,
        memories: &Memories,
        dispatch: &Dispatch,
        prepared: &Prepared,
        groups: GroupBox,
    ) -> Result<Readbacks, Failure> {
        batch.submit_if_long();
        let (pipeline, max_groups) = (&prepared.pipeline, batch.gpu.limits.max_compute_workgroups_per_dimension);
        let bindings = self.bindings(batch, memories, dispatch, prepared)?;
        bindings.textures.iter().for_each(|(texture, _)| texture.copy(batch, &mut self.transfers, false));
        if let Some(printf) = &prepared.printf {
            batch.encoder().clear_buffer(printf, 0, Some(COUNTER_BYTES));
        }
        let is_timed = dispatch.timed && batch.gpu.has_timestamps;
        let timer = is_timed.then(|| &*self.timer.get_or_insert_with(|| Timer::new(&batch.gpu.device)));
        let regrouping = pipeline.regrouping();
        let mut tiles = groups
            .tiles(regrouping.most_groups(max_groups))
            .flat_map(|tile| tile.runs(pipeline.groups_at_once()))
            .peekable();
        while let Some(tile) = tiles.next() {
            let uniforms = uniforms(dispatch, pipeline, memories, tile);
            let offset = (!uniforms.is_empty()).then(|| batch.push_uniforms(&uniforms));
            if let Some(timer) = timer {
                timer.begin_pass(batch, tile.first == groups.first, tiles.peek().is_none());
            }
            batch.dispatch(pipeline, &bindings, offset, regrouping.dispatch_size(tile.groups, max_groups));
        }
        self.mirrors.note_launch(dispatch);
        for (texture, _) in bindings.textures.iter().filter(|(_, is_written)| *is_written) {
            texture.copy(batch, &mut self.transfers, true);
        }
        for WriteBack { temporary, start, original } in &bindings.write_backs {
            batch.encoder().copy_buffer_to_buffer(temporary, *start, &original.buffer, original.offset, original.size);
        }
        dispatch
            .arguments
            .iter()
            .filter_map(ArgumentValue::memory_range)
            .for_each(|range| batch.mark_used(range.memory));
        let warnings = pipeline.shader.as_ref().map(|shader| shader.warnings.clone()).unwrap_or_default();
        Ok(Readbacks {
            warnings,
            is_timed: dispatch.timed,
            times: timer.map(|timer| timer.read(batch)),
            ..Readbacks::default()
        })
    }

    fn bindings(
        &mut self,
        batch: &mut Batch,
        memories: &Memories,
        dispatch: &Dispatch,
        prepared: &Prepared,
    ) -> Result<Arc<Bindings>, Failure> {
        let sampled = prepared.pipeline.shader.iter().flat_map(|shader| &shader.textures);
        let mirrors: Vec<_> = sampled
            .map(|image| self.mirrors.current((batch, &mut self.transfers), memories, dispatch, image))
            .collect();
        let key = key(dispatch, prepared);
        if let Some(bindings) = self.cache.get(&key) {
            return Ok(bindings.clone());
        }
        let bindings = Arc::new(Binder::new(batch, memories, dispatch).bind(prepared, &mirrors)?);
        // The key does not tell apart two images of one buffer, which have different textures.
        if bindings.is_reusable && mirrors.is_empty() {
            if self.cache.len() >= MAX_BIND_GROUPS {
                self.cache.clear();
            }
            self.cache.insert(key, bindings.clone());
        }
        Ok(bindings)
    }
}

/// Refuses a launch with more work-groups than its pipeline can be dispatched for.
pub fn check_size(dispatch: &Dispatch, pipeline: &Pipeline, max_groups: u32) -> Result<(), Failure> {
    let groups = dispatch.range.groups();
    let product = |counts: [u64; 3]| counts.into_iter().fold(1, u64::saturating_mul);
    let tiles = product(groups.map(|count| count.div_ceil(max_groups.into())));
    let count = tiles.max(product(groups).div_ceil(pipeline.groups_at_once()));
    let refusal = if groups.iter().any(|&count| count > u32::MAX.into()) {
        format!("WebGPU counts work-groups in 32 bits, too few for {groups:?}; spread them over more dimensions")
    } else if count > MAX_DISPATCHES {
        format!("the launch needs {count} dispatches, and the limit is {MAX_DISPATCHES}; make it smaller")
    } else if count > 1 && !pipeline.is_split {
        format!(
            "this kernel can have {max_groups} work-groups in each dimension, not {groups:?}; spread them over more"
        )
    } else {
        return Ok(());
    };
    Err(Failure::new(FailureKind::Unsupported, refusal))
}

/// The uniforms of the dispatch that runs these groups. Empty if the shader has none.
fn uniforms(dispatch: &Dispatch, pipeline: &Pipeline, memories: &Memories, run: GroupBox) -> Vec<u8> {
    let range = &dispatch.range;
    let groups = range.groups().map(|groups| groups as u32);
    match &pipeline.shader {
        Some(shader) => {
            let grid = Grid { dimensions: range.dimensions, offset: range.offset, groups };
            shader.bindings.uniforms(&grid, run, &shader_arguments(dispatch, memories))
        }
        None => {
            let mut bytes = if pipeline.is_split { split_uniforms(run.first, groups, range.local) } else { Vec::new() };
            if let Some(ArgumentValue::Bytes(immediate)) = dispatch.arguments.last() {
                bytes.resize(IMMEDIATE_OFFSET, 0);
                bytes.extend(immediate);
                bytes.resize(bytes.len().next_multiple_of(UNIFORM_MULTIPLE as usize), 0);
            }
            bytes
        }
    }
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
