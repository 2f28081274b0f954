//! The module's variables and entry points: what each kernel declares, and how its function receives them.
//!
//! | WGSL variable | In the IR |
//! |---|---|
//! | `workgroup` | A global |
//! | A binding | An argument of the kernel |
//! | `private` | A variable of the kernel's function |
//!
//! Any other function that uses a binding or a `private` variable takes a pointer to it as an extra parameter.

use std::sync::Arc;

use naga::common::wgsl::TypeContext;
use naga::proc::Layouter;
use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{GlobalVariable, Handle, TypeInner};
use rustc_hash::FxHashMap;

use super::types::{self, Shape};
use super::{Result, function, locate, pointers, texture};
use crate::Target;
use crate::diagnostic::Diagnostic;
use crate::ir::{AddressSpace, FunctionId, Global, GlobalId, Module};
use crate::kernel::{Argument, ArgumentKind, Binding, DataType, Kernel, Layout, Qualifiers};
use crate::source::{SourceFile, Span};
use clscope_base::sort::sort_by_key;

/// The most that one variable or constant outside the buffers may take. WGSL promises 8 KiB to 64 KiB.
const MAX_VARIABLE_BYTES: u32 = 16 << 20;

/// The validated shader.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub module: &'a naga::Module,
    pub info: &'a ModuleInfo,
    pub layouts: &'a Layouter,
    /// By the index of the type.
    pub data_types: &'a [Arc<DataType>],
    pub file: &'a SourceFile,
}

/// The IR so far.
pub struct Output {
    pub module: Module,
    /// By the index of the shader's function. naga lists a function after those that it calls.
    pub functions: Vec<FunctionId>,
    pub workgroup_variables: FxHashMap<Handle<GlobalVariable>, GlobalId>,
    /// The `constant` global for each constant expression that is an array or a struct.
    pub tables: FxHashMap<Handle<naga::Expression>, GlobalId>,
}

pub fn lower(module: &naga::Module, info: &ModuleInfo, file: &SourceFile, target: &Target) -> Result<Module> {
    let mut layouts = Layouter::default();
    layouts.update(module.to_ctx()).map_err(|error| Diagnostic::error(Span::NONE, error.to_string()))?;
    let source = Source { module, info, layouts: &layouts, data_types: &types::data_types(module, &layouts), file };
    source.check_sizes()?;
    let mut output = Output {
        module: Module { relaxed_math: true, ..Module::new(target.pointer_bytes) },
        functions: Vec::new(),
        workgroup_variables: FxHashMap::default(),
        tables: FxHashMap::default(),
    };
    for (handle, variable) in module.global_variables.iter() {
        if variable.space == naga::AddressSpace::WorkGroup && !pointers::is_stand_in(variable) {
            let name = variable.name.as_deref().unwrap_or_default();
            let global = source.global(name, AddressSpace::Local, variable.ty, source.variable_span(handle));
            output.workgroup_variables.insert(handle, output.module.add_global(global));
        }
    }
    for (handle, _) in module.functions.iter() {
        let lowered = function::lower_helper(source, &mut output, handle);
        output.functions.push(output.module.add_function(lowered));
    }
    for (index, entry) in module.entry_points.iter().enumerate() {
        if entry.stage == naga::ShaderStage::Compute {
            let kernel = source.kernel(&mut output, entry, info.get_entry_point(index));
            output.module.kernels.push(kernel);
        }
    }
    sort_by_key(&mut output.module.kernels, |kernel| kernel.span.start);
    Ok(output.module)
}

impl<'a> Source<'a> {
    pub fn locate(self, span: naga::Span) -> Span {
        locate(span, self.file)
    }

    pub fn variable_span(self, variable: Handle<GlobalVariable>) -> Span {
        self.locate(self.module.global_variables.get_span(variable))
    }

    pub fn inner(self, ty: Handle<naga::Type>) -> &'a TypeInner {
        &self.module.types[ty].inner
    }

    pub fn size_and_align(self, ty: Handle<naga::Type>) -> (u32, u32) {
        (self.layouts[ty].size, self.layouts[ty].alignment.round_up(1))
    }

    /// A global of zeros.
    pub fn global(self, name: &str, space: AddressSpace, ty: Handle<naga::Type>, span: Span) -> Global {
        let (size, align) = self.size_and_align(ty);
        Global {
            name: name.to_owned(),
            space,
            size,
            align,
            initializer: Some(Vec::new()),
            relocations: Vec::new(),
            span,
        }
    }

    /// The module's variables that a function or its callees name.
    pub fn used_variables(
        self,
        info: &'a FunctionInfo,
    ) -> impl Iterator<Item = (Handle<GlobalVariable>, &'a GlobalVariable)> {
        self.module
            .global_variables
            .iter()
            .filter(|(handle, it)| !info[*handle].is_empty() && !pointers::is_stand_in(it))
    }

    /// An entry point's arguments, in order of group and binding.
    pub fn bindings(self, info: &'a FunctionInfo) -> Vec<(Handle<GlobalVariable>, &'a GlobalVariable)> {
        let is_bound = |space| !matches!(space, naga::AddressSpace::Private | naga::AddressSpace::WorkGroup);
        let mut bound: Vec<_> = self.used_variables(info).filter(|(_, variable)| is_bound(variable.space)).collect();
        sort_by_key(&mut bound, |(_, variable)| (variable.binding.is_none(), variable.binding));
        bound
    }

    fn check_sizes(self) -> Result<()> {
        let module = self.module;
        let globals = module.global_variables.iter().filter(|(_, variable)| variable.binding.is_none());
        let globals = globals.map(|(handle, variable)| (variable.ty, module.global_variables.get_span(handle)));
        let constants = module.constants.iter().map(|(handle, it)| (it.ty, module.constants.get_span(handle)));
        let functions = module.functions.iter().map(|(_, function)| function);
        let locals = functions.chain(module.entry_points.iter().map(|entry| &entry.function)).flat_map(|function| {
            function.local_variables.iter().map(|(handle, it)| (it.ty, function.local_variables.get_span(handle)))
        });
        match globals.chain(constants).chain(locals).find(|(ty, _)| self.layouts[*ty].size > MAX_VARIABLE_BYTES) {
            Some((_, span)) => {
                let message = format!("this is too large: the limit is {} MiB", MAX_VARIABLE_BYTES >> 20);
                Err(Diagnostic::error(self.locate(span), message).with_hint("put it in a storage buffer").into())
            }
            None => Ok(()),
        }
    }

    fn kernel(self, output: &mut Output, entry: &'a naga::EntryPoint, info: &'a FunctionInfo) -> Kernel {
        let span = self.declaration_of(&entry.name);
        let function = function::lower_entry_point(self, output, entry, info, span);
        let [x, y, z] = entry.workgroup_size;
        let mut local_variables: Vec<GlobalId> = self
            .used_variables(info)
            .filter_map(|(handle, _)| output.workgroup_variables.get(&handle).copied())
            .collect();
        sort_by_key(&mut local_variables, |&id| output.module.global(id).span.start);
        Kernel {
            name: entry.name.clone(),
            span,
            function: output.module.add_function(function),
            arguments: self.bindings(info).into_iter().map(|(handle, _)| self.argument(handle)).collect(),
            attributes: format!("reqd_work_group_size({x},{y},{z})"),
            required_work_group_size: Some(entry.workgroup_size),
            work_group_size_hint: None,
            required_sub_group_size: None,
            local_variables,
        }
    }

    /// Searches the text for an entry point's name, since naga keeps no span for it.
    fn declaration_of(self, name: &str) -> Span {
        let text = &*self.file.text;
        let declares = |&at: &usize| {
            text[..at].trim_end().ends_with("fn") && text[at + name.len()..].trim_start().starts_with('(')
        };
        let found = text.match_indices(name).map(|(at, _)| at).find(declares);
        found.map_or(Span::NONE, |at| self.locate(naga::Span::from(at..at + name.len())))
    }

    fn argument(self, handle: Handle<GlobalVariable>) -> Argument {
        let variable = &self.module.global_variables[handle];
        let kind = match *self.inner(variable.ty) {
            TypeInner::Sampler { .. } => ArgumentKind::Sampler,
            TypeInner::Image { dim, arrayed, class } => {
                let (kind, access) = texture::image_type(dim, arrayed, class);
                ArgumentKind::Image { kind, access }
            }
            _ => ArgumentKind::Pointer {
                space: types::address_space(variable.space),
                pointee: self.pointee(variable.ty),
            },
        };
        let is_writable = variable.space.access().contains(naga::StorageAccess::STORE);
        let is_buffer = matches!(kind, ArgumentKind::Pointer { .. });
        let min_size = if is_buffer { self.size_and_align(variable.ty).0 } else { 0 };
        Argument {
            name: variable.name.clone().unwrap_or_default(),
            type_name: self.module.to_ctx().type_to_string(variable.ty),
            kind,
            data_type: self.data_types[variable.ty.index()].clone(),
            qualifiers: Qualifiers { is_const: is_buffer && !is_writable, ..Qualifiers::default() },
            binding: variable.binding.map(|at| Binding {
                group: at.group,
                binding: at.binding,
                min_size,
                handle: texture::handle(self.inner(variable.ty)),
            }),
            span: self.variable_span(handle),
        }
    }

    /// A binding that is an array points to its elements, as in C.
    fn pointee(self, ty: Handle<naga::Type>) -> Layout {
        let ty = if let TypeInner::Array { base, .. } = *self.inner(ty) { base } else { ty };
        let (size, align) = self.size_and_align(ty);
        let shape = Shape::of(self.inner(ty)).filter(|shape| shape.columns == 1);
        let numeric = shape.map(|shape| (types::element(shape.scalar), shape.rows as u8));
        Layout { size: size.next_multiple_of(align), align, numeric }
    }
}
