//! Finds or makes the pipeline for a dispatch.
//!
//! A kernel has one pipeline for each layout of its launches: local size, sizes of `local` arguments, and shared buffers.
//! The bounds on its integers are not part of the key. They only ever grow, so a few translations serve all launches.
//!
//! A WGSL kernel runs as written where it can, and is otherwise translated too, with a warning that says why.

use std::sync::{Arc, Weak};
use std::task::{Context, Poll, ready};

use rustc_hash::FxHashMap;

use super::checked::Checked;
use super::memory::Memories;
use super::objects::Slot;
use super::pipeline::Pipeline;
use super::specialize::{integer_facts, layout_facts};
use super::{Gpu, as_written};
use clscope_backend::{Dispatch, Failure, FailureKind};
use clscope_compiler::diagnostic::Diagnostic;
use clscope_compiler::source::Span;
use clscope_compiler::wgsl_out::{Capabilities, Integers, Shader, Specialization, SubGroupSupport, translate};
use clscope_compiler::{Compilation, Language};

/// The cache is cleared once it has this many pipelines, which only a sweep over hundreds of local sizes would cause.
const MAX_PIPELINES: usize = 512;

const SLOWER: &str = "the results hold, but the time is not that of your shader";

#[derive(Clone, PartialEq, Eq, Hash)]
enum Form {
    AsWritten(Vec<Slot>),
    /// For WGSL, with the reason and its place.
    Translated(Option<(Span, String)>),
}

type Polled = Poll<Result<Arc<Pipeline>, Failure>>;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    /// The compilation's address, which the entry's `Weak` keeps from being reused.
    compilation: usize,
    kernel: usize,
    form: Form,
    specialization: Specialization,
    sub_group_size: u32,
}

struct Cached {
    compilation: Weak<Compilation>,
    /// The bounds that the pipeline assumes, which hold for all its launches so far. A launch with larger integers
    /// replaces it by a more general one.
    integers: Integers,
    pipeline: Checked<Arc<Pipeline>>,
}

pub struct Pipelines {
    sub_group_sizes: Option<[u32; 2]>,
    cache: FxHashMap<Key, Cached>,
    last_id: u64,
}

impl Pipelines {
    pub fn new(sub_group_sizes: Option<[u32; 2]>) -> Self {
        Self { sub_group_sizes, cache: FxHashMap::default(), last_id: 0 }
    }

    /// The dispatch's pipeline, once WebGPU has accepted it. `can_be_sliced` asks for one that can run in slices.
    pub fn poll(
        &mut self,
        gpu: &Gpu,
        memories: &Memories,
        dispatch: &Dispatch,
        can_be_sliced: bool,
        context: &mut Context,
    ) -> Polled {
        let (groups, max_groups) = (dispatch.range.groups(), gpu.limits.max_compute_workgroups_per_dimension);
        let split = can_be_sliced || groups.iter().any(|&count| count > max_groups.into());
        let mut poll = |form: &Form, split| {
            let layout =
                if let Form::AsWritten(_) = form { Default::default() } else { layout_facts(dispatch, memories) };
            let key = Key {
                compilation: Arc::as_ptr(&dispatch.compilation).addr(),
                kernel: dispatch.kernel,
                form: form.clone(),
                specialization: Specialization { split, ..layout },
                sub_group_size: dispatch.sub_group_size,
            };
            self.poll_variant(gpu, dispatch, key, context)
        };
        let mut poll_form = |form: Form| match (poll(&form, split), &form) {
            // The text as written may still run, and otherwise has its errors in the right places.
            (Poll::Ready(Err(_)), Form::AsWritten(_)) if split => poll(&form, false),
            (Poll::Ready(Ok(pipeline)), _) if !split && pipeline.groups_at_once() < groups.iter().product() => {
                poll(&form, true)
            }
            (outcome, _) => outcome,
        };
        if dispatch.compilation.language != Language::Wgsl {
            return poll_form(Form::Translated(None))
                .map_err(|failure| failure.reworded(dispatch.compilation.language));
        }
        let refusal = match as_written::slots(gpu, dispatch) {
            Err(reason) => Failure::at(FailureKind::Unsupported, *reason),
            Ok(slots) => match ready!(poll_form(Form::AsWritten(slots))) {
                Err(failure) if as_written::may_lack_a_feature(dispatch, &failure) => failure,
                outcome => return Poll::Ready(outcome),
            },
        };
        let reason = match refusal.diagnostics.first() {
            Some(error) => (error.span, error.message.clone()),
            None => (dispatch.declaration().span, refusal.message.lines().next().unwrap_or_default().to_owned()),
        };
        poll_form(Form::Translated(Some(reason))).map_err(|failure| match refusal.kind {
            FailureKind::Unsupported => failure.reworded(Language::Wgsl),
            _ => refusal,
        })
    }

    fn poll_variant(&mut self, gpu: &Gpu, dispatch: &Dispatch, key: Key, context: &mut Context) -> Polled {
        let mut integers =
            if let Form::AsWritten(_) = key.form { Integers::default() } else { integer_facts(dispatch) };
        if let Some(cached) = self.cache.get_mut(&key) {
            integers = integers.common(&cached.integers);
            if integers == cached.integers {
                let outcome = cached.pipeline.poll(context).map_ok(Arc::clone);
                if matches!(&outcome, Poll::Ready(Err(failure)) if failure.kind == FailureKind::OutOfMemory) {
                    // There may be room by the next launch.
                    self.cache.remove(&key);
                }
                return outcome;
            }
        }
        let earlier = self.cache.remove(&key).map(|cached| cached.pipeline);
        let is_full = self.cache.len() >= MAX_PIPELINES;
        self.cache.retain(|_, cached| !is_full && cached.compilation.strong_count() > 0);
        let specialization = Specialization { integers, ..key.specialization.clone() };
        let pipeline = self
            .create(gpu, dispatch, &key.form, &specialization, earlier)
            .unwrap_or_else(|error| Checked::known(Err(error)));
        let (compilation, integers) = (Arc::downgrade(&dispatch.compilation), specialization.integers);
        self.cache.insert(key.clone(), Cached { compilation, integers, pipeline });
        self.poll_variant(gpu, dispatch, key, context)
    }

    /// Larger integers often leave the shader as it was, and then the `earlier` pipeline still serves.
    fn create(
        &mut self,
        gpu: &Gpu,
        dispatch: &Dispatch,
        form: &Form,
        specialization: &Specialization,
        earlier: Option<Checked<Arc<Pipeline>>>,
    ) -> Result<Checked<Arc<Pipeline>>, Failure> {
        let (shader, slots) = match form {
            Form::AsWritten(slots) => (None, slots.clone()),
            Form::Translated(reason) => {
                let mut shader = self.translate(gpu, dispatch, specialization)?;
                if let Some((span, reason)) = reason {
                    shader.warnings.iter_mut().for_each(|warning| Language::Wgsl.reword_diagnostic(warning));
                    let message = format!("this ran on the GPU as a translation, not as written: {reason}");
                    shader.warnings.insert(0, Diagnostic::warning(*span, message).with_hint(SLOWER));
                }
                (Some(shader), Vec::new())
            }
        };
        if let Some(earlier) = earlier.filter(|earlier| earlier.get().is_some_and(|pipeline| pipeline.shader == shader))
        {
            return Ok(earlier);
        }
        self.last_id += 1;
        Pipeline::create(gpu, dispatch, self.last_id, shader, slots, specialization.split)
    }

    fn translate(&self, gpu: &Gpu, dispatch: &Dispatch, specialization: &Specialization) -> Result<Shader, Failure> {
        let capabilities = Capabilities {
            sub_group_size: dispatch.sub_group_size,
            sub_groups: SubGroupSupport::of(dispatch.sub_group_size, self.sub_group_sizes),
            storage_buffers: gpu.limits.max_storage_buffers_per_shader_stage,
            local_memory: gpu.limits.max_compute_workgroup_storage_size,
        };
        translate(dispatch.module(), dispatch.kernel, specialization, &capabilities)
            .map_err(|diagnostic| Failure::at(FailureKind::Unsupported, diagnostic))
    }
}
