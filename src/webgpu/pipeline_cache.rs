//! Finds or makes the pipeline for a dispatch.
//!
//! A kernel has one pipeline for each layout of its launches: local size, sizes of `local` arguments, and shared buffers.
//! The bounds on its integers are not part of the key. They only ever grow, so a few translations serve all launches.
//! Nor are the `known_values` of a large launch, which change seldom.
//!
//! A WGSL kernel runs as written where it can, and is otherwise translated too, with a warning that says why.

use std::sync::{Arc, Weak};
use std::task::{Context, Poll, ready};

use rustc_hash::{FxHashMap, FxHashSet};

use super::arithmetic::{self, ArithmeticTest};
use super::checked::Checked;
use super::known_values::History;
use super::memory::Memories;
use super::objects::Slot;
use super::pipeline::Pipeline;
use super::specialize::{integer_facts, is_large, layout_facts};
use super::{Gpu, as_written};
use clscope_backend::{Dispatch, Failure, FailureKind};
use clscope_compiler::builtins::Arithmetic;
use clscope_compiler::diagnostic::Diagnostic;
use clscope_compiler::source::Span;
use clscope_compiler::wgsl_out::{
    Capabilities, Integers, KnownValues, Shader, Specialization, SubGroupSupport, translate,
};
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

/// A compilation's address, which an entry's `Weak` keeps from being reused, and a kernel's index.
type KernelKey = (usize, usize);
type Polled = Poll<Result<Arc<Pipeline>, Failure>>;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    kernel: KernelKey,
    form: Form,
    specialization: Specialization,
    sub_group_size: u32,
}

struct Cached {
    compilation: Weak<Compilation>,
    /// The bounds that the pipeline assumes, which hold for all its launches so far. A launch with larger integers
    /// replaces it by a more general one.
    integers: Integers,
    known: KnownValues,
    pipeline: Checked<Arc<Pipeline>>,
}

pub struct Pipelines {
    sub_group_sizes: Option<[u32; 2]>,
    cache: FxHashMap<Key, Cached>,
    last_id: u64,
    /// The large launches of each kernel.
    histories: FxHashMap<KernelKey, (Weak<Compilation>, History)>,
    arithmetic_test: Option<ArithmeticTest>,
    /// What is known to be translatable, and waits for that test.
    waiting: FxHashSet<Key>,
}

fn kernel_key(dispatch: &Dispatch) -> KernelKey {
    (Arc::as_ptr(&dispatch.compilation).addr(), dispatch.kernel)
}

impl Pipelines {
    pub fn new(sub_group_sizes: Option<[u32; 2]>) -> Self {
        let (cache, histories, waiting) = Default::default();
        Self { sub_group_sizes, cache, last_id: 0, histories, arithmetic_test: None, waiting }
    }

    /// Call once for each launch, after it has been given its pipeline.
    pub fn note_launch(&mut self, dispatch: &Dispatch) {
        if is_large(dispatch) {
            let first = || (Arc::downgrade(&dispatch.compilation), History::default());
            self.histories.entry(kernel_key(dispatch)).or_insert_with(first).1.add(dispatch);
        }
    }

    fn known_values(&self, dispatch: &Dispatch, key: &Key) -> KnownValues {
        match self.histories.get(&key.kernel) {
            _ if !key.specialization.is_large => KnownValues::default(),
            Some((_, history)) => history.known_for(dispatch),
            None => History::default().known_for(dispatch),
        }
    }

    /// What a translation may assume of the adapter's instructions. `None` while those are being tested.
    fn arithmetic(&mut self, gpu: &Gpu, dispatch: &Dispatch, form: &Form) -> Option<Arithmetic> {
        if matches!(form, Form::AsWritten(_)) || !arithmetic::matters_to(dispatch.module()) {
            return Some(Arithmetic::default());
        }
        self.arithmetic_test.get_or_insert_with(|| ArithmeticTest::start(gpu)).answer()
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
                if let Form::AsWritten(_) = form { Default::default() } else { layout_facts(gpu, dispatch, memories) };
            let key = Key {
                kernel: kernel_key(dispatch),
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
        let known = self.known_values(dispatch, &key);
        if let Some(cached) = self.cache.get_mut(&key) {
            integers = integers.common(&cached.integers);
            if integers == cached.integers && known == cached.known {
                let outcome = cached.pipeline.poll(context).map_ok(Arc::clone);
                if matches!(&outcome, Poll::Ready(Err(failure)) if failure.kind == FailureKind::OutOfMemory) {
                    // There may be room by the next launch.
                    self.cache.remove(&key);
                }
                return outcome;
            }
        }
        let specialization = Specialization { integers, known, ..key.specialization.clone() };
        let Some(arithmetic) = self.arithmetic(gpu, dispatch, &key.form) else {
            // A refusal must not wait, since it decides on which device the launch runs.
            if !self.waiting.contains(&key) {
                self.translate(gpu, dispatch, &specialization, Arithmetic::default())?;
                self.waiting.insert(key);
            }
            return Poll::Pending;
        };
        self.waiting.remove(&key);
        let earlier = self.cache.remove(&key).map(|cached| cached.pipeline);
        let is_full = self.cache.len() >= MAX_PIPELINES;
        self.cache.retain(|_, cached| !is_full && cached.compilation.strong_count() > 0);
        self.histories.retain(|_, (compilation, _)| compilation.strong_count() > 0);
        let pipeline = self
            .create(gpu, dispatch, &key.form, (&specialization, arithmetic), earlier)
            .unwrap_or_else(|error| Checked::known(Err(error)));
        let (compilation, Specialization { integers, known, .. }) =
            (Arc::downgrade(&dispatch.compilation), specialization);
        self.cache.insert(key.clone(), Cached { compilation, integers, known, pipeline });
        self.poll_variant(gpu, dispatch, key, context)
    }

    /// Other integers often leave the shader as it was, and then the `earlier` pipeline still serves.
    fn create(
        &mut self,
        gpu: &Gpu,
        dispatch: &Dispatch,
        form: &Form,
        (specialization, arithmetic): (&Specialization, Arithmetic),
        earlier: Option<Checked<Arc<Pipeline>>>,
    ) -> Result<Checked<Arc<Pipeline>>, Failure> {
        let (shader, slots) = match form {
            Form::AsWritten(slots) => (None, slots.clone()),
            Form::Translated(reason) => {
                let mut shader = self.translate(gpu, dispatch, specialization, arithmetic)?;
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

    fn translate(
        &self,
        gpu: &Gpu,
        dispatch: &Dispatch,
        specialization: &Specialization,
        arithmetic: Arithmetic,
    ) -> Result<Shader, Failure> {
        let capabilities = Capabilities {
            sub_group_size: dispatch.sub_group_size,
            sub_groups: SubGroupSupport::of(dispatch.sub_group_size, self.sub_group_sizes),
            storage_buffers: gpu.limits.max_storage_buffers_per_shader_stage,
            local_memory: gpu.limits.max_compute_workgroup_storage_size,
            arithmetic,
        };
        translate(dispatch.module(), dispatch.kernel, specialization, &capabilities)
            .map_err(|diagnostic| Failure::at(FailureKind::Unsupported, diagnostic))
    }
}
