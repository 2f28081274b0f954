//! Merges roots where WebGPU's limits leave no room for them apart.
//!
//! | Roots | Are merged | Into |
//! |---|---|---|
//! | Local variables | If their padding would exceed the limit | One array |
//! | Large constants | Always | One read-only buffer |
//! | The largest private variables | Past 8 KiB | The scratch buffer |
//! | Buffer arguments | If there are too few bindings | Packed buffers, which the host fills and copies back |

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::usage::Usage;
use crate::diagnostic::Diagnostic;
use crate::ir::*;
use crate::source::Span;
use crate::wgsl_out::objects::{Objects, Origin, aligned_offset, global};
use crate::wgsl_out::rewrite::{Lowered, Lowering, Rewriter, rewrite, substitute};
use crate::wgsl_out::words::Words;
use crate::wgsl_out::{Capabilities, MAX_OBJECT_BYTES, PackedPart, UniformValue};
use clscope_base::sort::sort_by_key;

/// Larger constants go in a buffer: a driver may copy an array in the shader for each work-item that indexes it.
const MAX_INLINE_CONSTANT_BYTES: u32 = 256;

/// WGSL promises 8 KiB of private variables, and Safari allows no more. Copies of built-in values take some of them.
const MAX_PRIVATE_BYTES: u64 = 8192 - 128;

/// Room for the flag that makes barriers uniform, which is added later.
const RESERVED_LOCAL_BYTES: u64 = 16;

/// With more local memory than this for each work-item, fewer groups would run at once.
const MAX_LOCAL_BYTES_PER_ITEM: u64 = 128;

/// Where a merged root now lies.
#[derive(Clone, Copy)]
enum Place {
    /// In this root, at this offset.
    At(GlobalId, u32),
    /// In this root, at the offset that the uniforms give for this argument.
    Packed(GlobalId, usize),
}

struct Merger<'a> {
    module: &'a mut Module,
    objects: &'a mut Objects,
    usage: &'a [Usage],
    moved: FxHashMap<GlobalId, Place>,
}

/// The alignment that a root is sure to keep if it is merged with others. Local memory is too scarce to pad.
pub fn guaranteed_alignment(global: &Global) -> u32 {
    global.align.max(if global.space == AddressSpace::Local { 1 } else { 4 })
}

/// Merges what has to be merged, and returns whether there was anything.
pub fn merge_roots(
    module: &mut Module,
    objects: &mut Objects,
    usage: &[Usage],
    capabilities: &Capabilities,
) -> Result<bool, Diagnostic> {
    let mut merger = Merger { module, objects, usage, moved: FxHashMap::default() };
    merger.merge_local_memory(capabilities.local_memory);
    let constants = usize::from(merger.merge_constants());
    let scratch = usize::from(merger.move_to_scratch()?);
    let printf = merger.roots(|_, origin| matches!(origin, Origin::Printf(_))).len();
    merger.pack_buffers((capabilities.storage_buffers as usize).saturating_sub(constants + scratch + printf))?;
    merger.redirect()?;
    Ok(!merger.moved.is_empty())
}

/// Moves the smallest private arrays to local memory while there is room to spare, and returns those.
///
/// A GPU keeps an array that is indexed at run time in cached global memory, where work-items that use different indices
/// wait for each other. In local memory each work-item has a bank to itself.
pub fn move_to_local_memory(
    module: &mut Module,
    objects: &mut Objects,
    usage: &[Usage],
    local_size: [u32; 3],
    capabilities: &Capabilities,
) -> Vec<GlobalId> {
    let asks_for_space = |function: &Function| function.body.any(&|it| matches!(it.op, Op::PointsInto(_)));
    let merger = Merger { module, objects, usage, moved: FxHashMap::default() };
    let has_overrides = !merger.roots(|_, origin| matches!(origin, Origin::LocalArgument(_))).is_empty();
    if has_overrides || merger.module.functions.iter().any(asks_for_space) {
        return Vec::new();
    }
    let items = local_size.into_iter().map(u64::from).product::<u64>();
    let limit =
        (MAX_LOCAL_BYTES_PER_ITEM * items).min(u64::from(capabilities.local_memory) * 2 / 3) + RESERVED_LOCAL_BYTES;
    let mut total = merger.total(&merger.roots(|global, _| global.space == AddressSpace::Local), 16);
    let mut arrays = merger.roots(|global, origin| *origin == Origin::Variable && global.size > 8);
    sort_by_key(&mut arrays, |&id| module.global(id).size);
    arrays.retain(|&id| {
        let global = &mut module.globals[id.index()];
        let bytes = u64::from(global.size).next_multiple_of(4) * items;
        total += bytes.next_multiple_of(16);
        if total <= limit {
            (global.space, global.size) = (AddressSpace::Local, bytes as u32);
            objects.set_origin(id, Origin::Declared);
        }
        total <= limit
    });
    arrays
}

impl Merger<'_> {
    /// The accessed roots that pass a test.
    fn roots(&self, test: impl Fn(&Global, &Origin) -> bool) -> Vec<GlobalId> {
        let ids = (0..self.usage.len() as u32).map(GlobalId).filter(|id| self.usage[id.index()].accessed);
        ids.filter(|&id| test(self.module.global(id), self.objects.origin(id))).collect()
    }

    /// The local memory that these roots take when each is rounded up to `multiple`.
    fn total(&self, roots: &[GlobalId], multiple: u64) -> u64 {
        let sizes = roots.iter().map(|&id| u64::from(self.module.global(id).size).next_multiple_of(multiple));
        sizes.sum::<u64>() + RESERVED_LOCAL_BYTES
    }

    /// Merges the local variables if they do not fit apart. WebGPU rounds each variable up to 16 bytes, where OpenCL
    /// pads only to alignment.
    fn merge_local_memory(&mut self, limit: u32) {
        let mut roots = self.roots(|global, origin| global.space == AddressSpace::Local && *origin == Origin::Declared);
        if roots.len() > 1 && self.total(&roots, 16) > limit.into() {
            // Kernels cast `local char *` to wider types, so each gets whole words if there is room. An alignment past
            // a word's gains nothing, since accesses rely on no more.
            let least_align = if self.total(&roots, 4) > limit.into() { 1 } else { 4 };
            for id in &roots {
                let global = &mut self.module.globals[id.index()];
                global.align = global.align.clamp(least_align, 4);
            }
            let order = |Global { align, size, .. }: &Global| (Reverse(*align), size % align);
            sort_by_key(&mut roots, |&id| order(self.module.global(id)));
            self.concatenate(&roots, global("local_memory", AddressSpace::Local, 0, Span::NONE), Origin::Declared);
        }
    }

    /// Moves the large constants to a buffer, and returns whether there were any.
    fn merge_constants(&mut self) -> bool {
        let usage = self.usage;
        let mut roots = self.roots(|global, origin| {
            let is_constant = matches!(global.space, AddressSpace::Constant | AddressSpace::Global);
            is_constant && *origin == Origin::Declared && global.size > MAX_INLINE_CONSTANT_BYTES
        });
        roots.retain(|&id| !usage[id.index()].written || self.module.global(id).space == AddressSpace::Constant);
        if let Some(&first) = roots.first() {
            let name = if roots.len() == 1 { &self.module.global(first).name } else { "constants" };
            let merged =
                Global { initializer: Some(Vec::new()), ..global(name, AddressSpace::Constant, 0, Span::NONE) };
            self.concatenate(&roots, merged, Origin::Constants);
        }
        !roots.is_empty()
    }

    /// Moves the largest private variables to a buffer, until the rest fit. Returns whether any had to move.
    fn move_to_scratch(&mut self) -> Result<bool, Diagnostic> {
        let mut roots = self.roots(|_, origin| *origin == Origin::Variable);
        sort_by_key(&mut roots, |&id| self.module.global(id).size);
        let mut total = 0;
        roots.retain(|&id| {
            total += u64::from(self.module.global(id).size).next_multiple_of(16);
            total > MAX_PRIVATE_BYTES
        });
        let Some(&largest) = roots.last() else { return Ok(false) };
        let span = self.module.global(largest).span;
        if total > MAX_OBJECT_BYTES.into() {
            let message =
                format!("each work-item has {total} bytes of private variables, more than a WebGPU buffer holds");
            return Err(Diagnostic::error(span, message));
        }
        self.concatenate(&roots, global("private_memory", AddressSpace::Private, 0, span), Origin::Scratch);
        Ok(true)
    }

    /// Lays the roots end to end in `merged`, and adds that to the module.
    fn concatenate(&mut self, roots: &[GlobalId], mut merged: Global, origin: Origin) {
        let id = GlobalId(self.module.globals.len() as u32);
        for &root in roots {
            let part = &mut self.module.globals[root.index()];
            let start = merged.size.checked_next_multiple_of(guaranteed_alignment(part)).unwrap_or(u32::MAX);
            merged.size = start.saturating_add(part.size);
            if let Some(bytes) = &mut merged.initializer {
                bytes.resize(start as usize, 0);
                bytes.extend(part.initializer.take().unwrap_or_default());
            }
            let relocations = part.relocations.drain(..);
            merged.relocations.extend(relocations.map(|it| Relocation { offset: it.offset + start, ..it }));
            self.moved.insert(root, Place::At(id, start));
        }
        merged.size = merged.size.checked_next_multiple_of(16).unwrap_or(u32::MAX);
        self.objects.add(&mut self.module.globals, merged, origin);
    }

    /// Packs the last buffers together until `bindings` are enough, read-only ones first since they need no copy back.
    /// Read-only and written buffers are packed apart, so that WGSL still counts reads of the former as uniform.
    fn pack_buffers(&mut self, bindings: usize) -> Result<(), Diagnostic> {
        let buffers = self.roots(|_, origin| matches!(origin, Origin::Buffer(_)));
        let mut excess = buffers.len().saturating_sub(bindings);
        for (written, name) in [(false, "packed_inputs"), (true, "packed_outputs")] {
            let kind: Vec<_> = buffers.iter().copied().filter(|id| self.usage[id.index()].written == written).collect();
            let saved = excess.min(kind.len().saturating_sub(1));
            if saved > 0 {
                self.pack(&kind[kind.len() - saved - 1..], written, name);
                excess -= saved;
            }
        }
        if excess > 0 {
            let message = "this kernel needs more storage buffers than the device can bind";
            return Err(Diagnostic::error(self.module.kernels[0].span, message));
        }
        Ok(())
    }

    fn pack(&mut self, roots: &[GlobalId], written: bool, name: &str) {
        let id = GlobalId(self.module.globals.len() as u32);
        let mut parts = Vec::new();
        for &root in roots {
            let Origin::Buffer(arguments) = self.objects.origin(root) else { continue };
            self.moved.insert(root, Place::Packed(id, arguments[0]));
            parts.push(PackedPart { arguments: arguments.clone(), written });
        }
        let packed = global(name, AddressSpace::Global, 0, Span::NONE);
        self.objects.add(&mut self.module.globals, packed, Origin::Packed(parts));
    }

    /// Makes the code and the initialisers point to where the roots went.
    fn redirect(&mut self) -> Result<(), Diagnostic> {
        let size_type = self.module.size_type();
        let Module { functions, globals, .. } = &mut *self.module;
        for relocation in globals.iter_mut().flat_map(|global| &mut global.relocations) {
            if let Some(&Place::At(target, start)) = self.moved.get(&relocation.target) {
                *relocation = Relocation { target, addend: relocation.addend + i64::from(start), ..*relocation };
            }
        }
        for function in functions.iter_mut().filter(|_| !self.moved.is_empty()) {
            rewrite(function, size_type, &mut PartSizes { globals, objects: self.objects, moved: &self.moved })?;
            substitute(function, size_type, |builder, value| {
                let Definition::Global(root) = builder.function.definition(value) else { return None };
                let place = *self.moved.get(&root)?;
                let (Place::At(target, _) | Place::Packed(target, _)) = place;
                let base = builder.function.intern(builder.ty(value), Definition::Global(target));
                Some(match place {
                    Place::At(_, start) => builder.offset_bytes(base, start),
                    Place::Packed(_, argument) => {
                        let start = part_start(globals, self.objects, builder, argument);
                        aligned_offset(builder, base, start)
                    }
                })
            });
        }
        Ok(())
    }
}

fn part_start(globals: &mut Vec<Global>, objects: &mut Objects, builder: &mut Builder, argument: usize) -> Value {
    objects.uniform(globals, builder, &format!("start_of_{argument}"), UniformValue::PartStart { argument })
}

/// Answers `Op::BufferSize` for a packed buffer, which ends where the next one starts.
struct PartSizes<'a> {
    globals: &'a mut Vec<Global>,
    objects: &'a mut Objects,
    moved: &'a FxHashMap<GlobalId, Place>,
}

impl Lowering for PartSizes<'_> {
    fn lower(&mut self, rewriter: &mut Rewriter, instruction: &Instruction) -> Result<Lowered, Diagnostic> {
        let builder = &mut rewriter.builder;
        if instruction.op == Op::BufferSize
            && let Definition::Global(root) = builder.function.definition(instruction.operands[0])
            && let Some(&Place::Packed(packed, argument)) = self.moved.get(&root)
            && let Origin::Packed(parts) = self.objects.origin(packed)
        {
            let next = parts.iter().map(|part| part.arguments[0]).skip_while(|&first| first != argument).nth(1);
            let end = match next {
                Some(next) => part_start(self.globals, self.objects, builder, next),
                None => {
                    let address = builder.global_address(packed, AddressSpace::Global);
                    builder.value(Op::BufferSize, &[address], Type::I32)
                }
            };
            let start = part_start(self.globals, self.objects, builder, argument);
            return Ok(Lowered::value(builder.op(BinaryOp::Sub, end, start)));
        }
        Ok(Lowered::Kept)
    }
}
