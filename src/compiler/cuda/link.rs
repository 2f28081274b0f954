//! Joins a kernel to the memory of one launch, by giving it more parameters.
//!
//! A CUDA kernel reaches memory through more than its pointer arguments: through pointers inside structs, through
//! `__device__` and `__constant__` variables, and through any address that it loads. Back ends know only arguments, so
//! [`link`] derives a kernel that takes each of these as one. After the kernel's own, its arguments are:
//!
//! 1. a buffer for each of [`pointer_fields`], and of [`Linkage::integers`];
//! 2. a `long` for each of [`Linkage::moved`], which counts steps from the buffer's start;
//! 3. a buffer for each of [`Linkage::variables`], and for each of [`Linkage::reached`];
//! 4. the [`AddressTable`], by which a back end turns the addresses in memory into pointers and back.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::reach::{PointerField, pointer_fields};
use crate::analysis::call_order;
use crate::builtins::Element;
use crate::ir::*;
use crate::kernel::{Argument, ArgumentKind, CudaKernel, DataType, KnownTexture, Layout, Qualifiers, Shape};
use crate::passes::remove_unreachable;
use crate::source::Span;

const GENERIC: Type = Type::Pointer(AddressSpace::Generic);

/// What a launch changes in a kernel. Launches that agree on this share one derived kernel.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Linkage {
    /// The bytes of `extern __shared__`, in place of those that the kernel was built with.
    pub dynamic_shared: Option<u32>,
    /// The integers that are known to hold the addresses of buffers.
    pub integers: Vec<PointerField>,
    /// The pointers that do not start where their buffers do: the index of each one's argument, and the bytes of a step.
    pub moved: Vec<(usize, u32)>,
    /// The globals that live in buffers.
    pub variables: Vec<GlobalId>,
    /// The names of the buffers that only a loaded address leads to.
    pub reached: Vec<String>,
    pub textures: Vec<KnownTexture>,
}

/// The bytes of a linked kernel's last argument: for each of the others, its buffer's address and size as two `ulong`s.
/// Both are 0 for an argument with no address.
pub struct AddressTable;

impl AddressTable {
    pub const ENTRY_BYTES: u32 = 16;

    pub fn encode(entries: impl Iterator<Item = [u64; 2]>) -> Vec<u8> {
        entries.flatten().flat_map(u64::to_le_bytes).collect()
    }

    pub fn addresses(bytes: &[u8]) -> impl Iterator<Item = u64> {
        bytes.as_chunks().0.iter().step_by(2).map(|&address| u64::from_le_bytes(address))
    }
}

/// A module whose only kernel is `module.kernels[kernel]`, with the arguments that this file's head lists.
pub fn link(module: &Module, kernel: usize, linkage: &Linkage) -> Module {
    let mut linked = Module { kernels: vec![module.kernels[kernel].clone()], ..extract_with_ids(module, kernel) };
    let fields = [pointer_fields(&linked.kernels[0]), linkage.integers.clone()].concat();
    let mut linker = Linker { span: linked.kernels[0].span, module: &mut linked };
    let buffers: Vec<_> = fields.iter().map(|field| linker.add_buffer(&field.path, field.item.clone())).collect();
    linker.replace_fields(&fields, &buffers);
    linkage.moved.iter().for_each(|&(argument, stride)| linker.move_pointer(argument, stride));
    linker.replace_variables(&linkage.variables);
    for name in &linkage.reached {
        linker.add_buffer(name, DataType::opaque("void".into()));
    }
    let size = linker.module.kernels[0].arguments.len() as u32 * AddressTable::ENTRY_BYTES;
    let table = DataType::new("addresses".into(), size, AddressTable::ENTRY_BYTES, Shape::Opaque);
    let kind = ArgumentKind::Value(layout_of(&table));
    linker.add_argument("device_addresses", kind, table, Type::Pointer(AddressSpace::Constant));

    let kernel = &mut linked.kernels[0];
    let cuda = kernel.cuda.as_deref().cloned().unwrap_or_default();
    if let Some((bytes, id)) = linkage.dynamic_shared.zip(kernel.local_variables.last())
        && cuda.has_dynamic_shared
    {
        linked.globals[id.index()].size = bytes;
    }
    kernel.cuda = Some(Arc::new(CudaKernel { is_linked: true, textures: linkage.textures.clone(), ..cuda }));
    remove_unreachable(&mut linked);
    Pipeline::new("link_memory", linked).finish()
}

/// A copy with the same ids, in which the functions that the kernel does not call are empty.
fn extract_with_ids(module: &Module, kernel: usize) -> Module {
    let mut functions = vec![Function::default(); module.functions.len()];
    for id in call_order(module, [module.kernels[kernel].function]).functions {
        functions[id.index()] = module.function(id).clone();
    }
    Module { functions, globals: module.globals.clone(), kernels: Vec::new(), debug: module.debug.clone(), ..*module }
}

fn layout_of(ty: &DataType) -> Layout {
    let numeric = if let Shape::Scalar(element) = ty.shape { Some((element, 1)) } else { None };
    Layout { size: ty.size, align: ty.align.max(1), numeric }
}

struct Linker<'a> {
    module: &'a mut Module,
    span: Span,
}

impl Linker<'_> {
    fn entry(&mut self) -> &mut Function {
        let id = self.module.kernels[0].function;
        &mut self.module.functions[id.index()]
    }

    /// The first of the parameters that carry an argument.
    fn parameter(&mut self, argument: usize) -> Value {
        let position = self.module.kernels[0].first_parameter(argument);
        self.entry().body.parameters[position]
    }

    fn add_argument(&mut self, name: &str, kind: ArgumentKind, data_type: Arc<DataType>, ty: Type) -> Value {
        let (name, type_name, qualifiers) = (name.to_owned(), data_type.name.clone(), Qualifiers::default());
        let argument = Argument { name, type_name, kind, data_type, qualifiers, binding: None, span: self.span };
        self.module.kernels[0].arguments.push(argument);
        let parameter = self.entry().new_value(ty);
        self.entry().body.parameters.push(parameter);
        parameter
    }

    fn add_buffer(&mut self, name: &str, item: Arc<DataType>) -> Value {
        let kind = ArgumentKind::Pointer { space: AddressSpace::Global, pointee: layout_of(&item) };
        self.add_argument(name, kind, DataType::buffer_of(item), Type::Pointer(AddressSpace::Global))
    }

    /// Puts each field's buffer in place of its address, where the kernel loads or copies that from a fixed place. It
    /// is then known which buffer the pointer is into. Elsewhere the address serves.
    fn replace_fields(&mut self, fields: &[PointerField], buffers: &[Value]) {
        let owners: Vec<Value> = fields.iter().map(|field| self.parameter(field.argument)).collect();
        let function = self.entry();
        let places = places_within(function, &owners);
        let mut body = std::mem::take(&mut function.body);
        let (mut builder, mut replaced) = (Builder::new(function, Type::I64), FxHashMap::default());
        // The buffers of the fields within `bytes` bytes at `pointer`, each with its distance from there.
        let within = |pointer: Value, bytes: u32| {
            let place = places.get(&pointer).copied();
            fields.iter().zip(&owners).zip(buffers).filter_map(move |((field, &owner), &buffer)| {
                let (_, start) = place.filter(|place| place.0 == owner)?;
                let distance = u32::try_from(i64::from(field.offset) - start).ok()?;
                (distance + PointerField::BYTES <= bytes).then_some((distance, (field, buffer)))
            })
        };
        let type_of = |field: &PointerField| if field.is_integer { Type::I64 } else { GENERIC };
        let value_of = |builder: &mut Builder, (field, buffer): (&PointerField, Value)| {
            let pointer = builder.convert(Conversion::AddressSpace, buffer, GENERIC);
            builder.convert(Conversion::PointerToInteger, pointer, type_of(field))
        };
        for ((field, &owner), &buffer) in fields.iter().zip(&owners).zip(buffers) {
            if builder.ty(owner) == Type::I64 {
                replaced.insert(owner, value_of(&mut builder, (field, buffer)));
            }
        }
        body.instructions.splice(0..0, builder.take_instructions());
        body.visit_blocks_mut(&mut |block| {
            for instruction in std::mem::take(&mut block.instructions) {
                builder.span = instruction.span;
                match (&instruction.op, &instruction.operands[..], &instruction.results[..]) {
                    (Op::Load(_), &[source], &[result])
                        if let Some((_, found)) = within(source, PointerField::BYTES).next()
                            && builder.ty(result) == type_of(found.0) =>
                    {
                        replaced.insert(result, value_of(&mut builder, found));
                    }
                    (&Op::Copy { bytes, align }, &[target, source], _) => {
                        builder.push(instruction);
                        for (distance, found) in within(source, bytes) {
                            let pointer = value_of(&mut builder, found);
                            let place = builder.offset_bytes(target, distance);
                            builder.store(place, &[pointer], MemoryAccess::aligned(align.min(PointerField::BYTES)));
                        }
                    }
                    _ => builder.push(instruction),
                }
            }
            block.instructions = builder.take_instructions();
        });
        body.replace_uses(&mut |value| replaced.get(&value).copied().unwrap_or(value));
        function.body = body;
    }

    fn move_pointer(&mut self, argument: usize, stride: u32) {
        let (start, span) = (self.parameter(argument), self.span);
        let name = format!("{}_start", self.module.kernels[0].arguments[argument].name);
        let long = DataType::new("long".into(), 8, 8, Shape::Scalar(Element::Long));
        let steps = self.add_argument(&name, ArgumentKind::Value(layout_of(&long)), long, Type::I64);
        let function = self.entry();
        let moved = function.new_value(function.ty(start));
        function.body.replace_uses(&mut |value| if value == start { moved } else { value });
        function.body.instructions.insert(0, Instruction::new(Op::Offset { stride }, &[start, steps], &[moved], span));
    }

    /// Makes each variable a parameter of the kernel, and of each function on the way to one that uses it.
    fn replace_variables(&mut self, variables: &[GlobalId]) {
        let mut of_kernel = Vec::new();
        for &id in variables {
            let Global { name, space, size, align, data_type, .. } = self.module.global(id).clone();
            let ty = data_type.unwrap_or_else(|| DataType::new(name.clone(), size, align, Shape::Opaque));
            let kind = ArgumentKind::Pointer { space, pointee: Layout { align, ..layout_of(ty.innermost_item()) } };
            of_kernel.push((id, self.add_argument(&name, kind, ty, Type::Pointer(space))));
        }
        let kernel = self.module.kernels[0].function;
        let order = call_order(self.module, [kernel]);
        // No back end runs recursion, and each says so.
        if variables.is_empty() || order.recursion.is_some() {
            return;
        }
        let mut taken: FxHashMap<FunctionId, Vec<GlobalId>> = FxHashMap::default();
        for id in order.functions {
            let mut function = std::mem::take(&mut self.module.functions[id.index()]);
            let mut body = std::mem::take(&mut function.body);
            body.visit_blocks_mut(&mut |block| {
                for call in &mut block.instructions {
                    let Op::Call(callee) = call.op else { continue };
                    for &variable in &taken[&callee] {
                        let ty = Type::Pointer(self.module.global(variable).space);
                        call.operands.push(function.intern(ty, Definition::Global(variable)));
                    }
                }
            });
            let mut parameters = if id == kernel { of_kernel.clone() } else { Vec::new() };
            body.replace_uses(&mut |value| match function.definition(value) {
                Definition::Global(variable) if variables.contains(&variable) => {
                    let known = parameters.iter().find(|(own, _)| *own == variable).map(|&(_, parameter)| parameter);
                    known.unwrap_or_else(|| parameters.push_mut((variable, function.new_value(function.ty(value)))).1)
                }
                _ => value,
            });
            if id != kernel {
                body.parameters.extend(parameters.iter().map(|&(_, parameter)| parameter));
            }
            taken.insert(id, parameters.into_iter().map(|(variable, _)| variable).collect());
            function.body = body;
            self.module.functions[id.index()] = function;
        }
    }
}

/// For each pointer that is one of `owners` plus a constant: which one, and the constant.
pub(super) fn places_within(function: &Function, owners: &[Value]) -> FxHashMap<Value, (Value, i64)> {
    let mut places: FxHashMap<_, _> = owners.iter().map(|&owner| (owner, (owner, 0_i64))).collect();
    function.body.visit(&mut |Instruction { op, operands, results, .. }| {
        let Some(&(owner, start)) = operands.first().and_then(|pointer| places.get(pointer)) else { return };
        let bytes = match *op {
            Op::Convert(Conversion::AddressSpace) => 0,
            Op::Offset { stride } if let Some(index) = function.as_constant(operands[1]) => {
                function.ty(operands[1]).sign_extend(index).saturating_mul(stride.into())
            }
            _ => return,
        };
        places.extend(start.checked_add(bytes).filter(|&at| at >= 0).map(|at| (results[0], (owner, at))));
    });
    places
}
