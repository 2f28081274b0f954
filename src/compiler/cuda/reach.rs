//! Finds the memory that a kernel can reach other than through its pointer arguments.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::texture::{self, TextureRead};
use crate::analysis::call_order;
use crate::ir::*;
use crate::kernel::{Argument, ArgumentKind, DataType, Kernel, Shape};
use crate::passes::{self, Plan};
use clscope_base::sort::sort;

/// Further pointers in a kernel's structs are followed by their addresses, which is slower on WebGPU.
const MAX_POINTER_FIELDS: usize = 64;

/// A pointer inside an argument that is passed by value.
#[derive(Clone, Debug, PartialEq)]
pub struct PointerField {
    pub argument: usize,
    /// In the argument's bytes.
    pub offset: u32,
    /// Such as `A.elements` or `list.tensors[2]`.
    pub path: String,
    /// What it points to.
    pub item: Arc<DataType>,
    /// Whether it is declared as an integer, which may then be the whole argument.
    pub is_integer: bool,
}

impl PointerField {
    pub const BYTES: u32 = 8;
}

/// In order of argument and offset. Those in unions are left out, since their bytes may hold something else.
pub fn pointer_fields(kernel: &Kernel) -> Vec<PointerField> {
    fn visit(ty: &DataType, argument: usize, offset: u32, path: String, found: &mut Vec<PointerField>) {
        match &ty.shape {
            _ if !ty.holds_pointer() || found.len() == MAX_POINTER_FIELDS => {}
            Shape::Pointer(item) => {
                found.push(PointerField { argument, offset, path, item: item.clone(), is_integer: false })
            }
            Shape::Array { item, length: Some(length), stride } => {
                for index in 0..(*length).min(MAX_POINTER_FIELDS as u32) {
                    visit(item, argument, offset + index * stride, format!("{path}[{index}]"), found);
                }
            }
            Shape::Struct(_) => {
                for field in ty.fields().iter().filter(|field| !ty.shares_bytes(field)) {
                    visit(&field.ty, argument, offset + field.offset, format!("{path}.{}", field.name), found);
                }
            }
            _ => {}
        }
    }
    let mut found = Vec::new();
    for (index, argument) in kernel.arguments.iter().enumerate() {
        if matches!(argument.kind, ArgumentKind::Value(_)) {
            visit(&argument.data_type, index, 0, argument.name.clone(), &mut found);
        }
    }
    found
}

/// The globals of a kernel that must live in buffers, in order of id: those that a kernel can write, those that
/// `is_set_by_host`, and those that point to one of these or that one of these points to.
pub fn variables_of(module: &Module, kernel: usize, is_set_by_host: &dyn Fn(GlobalId) -> bool) -> Vec<GlobalId> {
    let mut used = Vec::new();
    for id in call_order(module, [module.kernels[kernel].function]).functions {
        let function = module.function(id);
        function.body.visit_uses(&mut |value| match function.definition(value) {
            Definition::Global(id) if module.global(id).is_per_program() && !used.contains(&id) => used.push(id),
            _ => {}
        });
    }
    let is_variable = |&id: &GlobalId| {
        let global = module.global(id);
        global.space == AddressSpace::Global || global.initializer.is_none() || is_set_by_host(id)
    };
    let mut variables = Vec::new();
    for root in used {
        let (mut family, mut next) = (vec![root], 0);
        while let Some(&id) = family.get(next) {
            for relocation in &module.global(id).relocations {
                family.extend((!family.contains(&relocation.target)).then_some(relocation.target));
            }
            next += 1;
        }
        if family.iter().any(is_variable) {
            variables.append(&mut family);
        }
    }
    sort(&mut variables);
    variables.dedup();
    variables
}

/// The buffers that a linked kernel can get to, beyond those of its arguments, fields and variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Nothing,
    Textures,
    /// It loads a pointer, or makes one from an integer.
    Anything,
}

impl Reach {
    /// `linked` comes from [`super::link`].
    pub fn of(linked: &Module) -> Self {
        // Unoptimised code loads every pointer from its variable.
        let mut module = linked.clone();
        if passes::optimize(&mut module, &Plan::for_wgsl(None)).is_err() {
            return Reach::Anything;
        }
        let mut reach = Reach::Nothing;
        for function in &module.functions {
            function.body.visit(&mut |instruction| reach = reach.max(Self::of_instruction(instruction, function)));
        }
        reach
    }

    pub(crate) fn of_instruction(Instruction { op, results, .. }: &Instruction, function: &Function) -> Self {
        match op {
            Op::Load(_) | Op::Convert(Conversion::IntegerToPointer) if function.ty(results[0]).is_pointer() => {
                Reach::Anything
            }
            _ if texture::texel_of(op).is_some() => Reach::Textures,
            _ => Reach::Nothing,
        }
    }
}

/// The values of a module's one kernel that are by-value arguments, or are loaded from a fixed place in one. Each has its
/// argument and its offset there.
pub(super) fn argument_sources(module: &Module) -> FxHashMap<Value, (usize, u32)> {
    let (kernel, mut sources) = (&module.kernels[0], FxHashMap::default());
    let function = module.function(kernel.function);
    for (index, _) in kernel.arguments.iter().enumerate().filter(|(_, it)| matches!(it.kind, ArgumentKind::Value(_))) {
        sources.insert(function.body.parameters[kernel.first_parameter(index)], (index, 0));
    }
    let places = super::link::places_within(function, &function.body.parameters);
    function.body.visit(&mut |instruction| {
        if let Op::Load(_) = instruction.op
            && let Some((owner, offset)) = places.get(&instruction.operands[0])
            && let Some(&(argument, _)) = sources.get(owner)
        {
            sources.insert(instruction.results[0], (argument, *offset as u32));
        }
    });
    sources
}

/// What the integers among a kernel's arguments stand for, as far as its optimised code shows.
#[derive(Default)]
pub struct Handles {
    pub textures: Vec<TextureRead>,
    /// Those that it casts to pointers.
    pub pointers: Vec<PointerField>,
}

impl Handles {
    pub fn of_kernel(module: &Module, kernel: usize) -> Self {
        let optimized = passes::optimize_for_analysis(module, kernel, passes::Inlining::Eager, None);
        optimized.map(|module| Self::of(&module)).unwrap_or_default()
    }

    /// `optimized` has one kernel, with its calls inlined.
    pub(crate) fn of(optimized: &Module) -> Self {
        let (kernel, mut handles) = (&optimized.kernels[0], Self::default());
        let function = optimized.function(kernel.function);
        let sources = argument_sources(optimized);
        function.body.visit(&mut |instruction| {
            let Some(&(argument, offset)) = instruction.operands.first().and_then(|it| sources.get(it)) else { return };
            match instruction.op {
                Op::Convert(Conversion::IntegerToPointer) => handles.add_pointer(kernel, argument, offset),
                _ => handles.add_texture(TextureRead::of(instruction, function, argument, offset)),
            }
        });
        handles
    }

    fn add_pointer(&mut self, kernel: &Kernel, argument: usize, offset: u32) {
        if self.pointers.iter().all(|known| (known.argument, known.offset) != (argument, offset)) {
            let Argument { name, data_type, .. } = &kernel.arguments[argument];
            let (path, item) = (format!("{name}{}", data_type.path_to(offset)), DataType::opaque("void".into()));
            self.pointers.push(PointerField { argument, offset, path, item, is_integer: true });
        }
    }

    fn add_texture(&mut self, read: Option<TextureRead>) {
        let Some(read) = read else { return };
        match self.textures.iter_mut().find(|known| (known.argument, known.offset) == (read.argument, read.offset)) {
            Some(known) => known.channels = known.channels.max(read.channels),
            None => self.textures.push(read),
        }
    }
}
