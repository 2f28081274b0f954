//! Describes a WGSL kernel, which needs no translation.

use super::{BINDINGS_VERSION, BindingAccess, Bindings, Entry, Resource, Shader};
use crate::ir::{AddressSpace, Module};
use crate::kernel::{Argument, ArgumentKind};
use crate::source::{SourceFile, Span};

/// The source itself, with the bindings that it declares.
pub fn shader(file: &SourceFile, module: &Module, kernel: usize) -> Shader {
    let kernel = &module.kernels[kernel];
    let statements = || file.text.lines().filter_map(|line| line.split("//").next()).flat_map(|line| line.split(';'));
    let enables = |name: &str| statements().any(|it| it.trim_start().starts_with("enable ") && it.contains(name));
    let features = [("f16", "shader-f16"), ("subgroups", "subgroups")];
    let bindings = Bindings {
        version: BINDINGS_VERSION,
        workgroup_size: kernel.required_work_group_size.unwrap_or([1; 3]),
        workgroup_bytes: kernel.local_variables.iter().map(|&id| module.global(id).size.next_multiple_of(16)).sum(),
        features: features.into_iter().filter(|(name, _)| enables(name)).map(|(_, feature)| feature).collect(),
        overrides: Vec::new(),
        entries: kernel.arguments.iter().enumerate().filter_map(entry).collect(),
    };
    let mut end = file.base;
    let line_spans = file.text.split_inclusive('\n').map(|line| {
        let start = end;
        end += line.len() as u32;
        Span { start, end, ..Span::NONE }
    });
    let (wgsl, entry_point) = (file.text.to_string(), kernel.name.clone());
    Shader {
        wgsl,
        entry_point,
        bindings,
        line_spans: line_spans.collect(),
        printf_calls: Vec::new(),
        warnings: Vec::new(),
        textures: Vec::new(),
        regrouping: super::Regrouping::NONE,
    }
}

fn entry((index, argument): (usize, &Argument)) -> Option<Entry> {
    let (Some(at), ArgumentKind::Pointer { space, .. }) = (argument.binding, argument.kind) else { return None };
    let access = match space {
        AddressSpace::Constant => BindingAccess::Uniform,
        _ if argument.qualifiers.is_const => BindingAccess::ReadOnlyStorage,
        _ => BindingAccess::Storage,
    };
    let resource = Resource::Buffer { arguments: vec![index] };
    Some(Entry {
        group: at.group,
        binding: at.binding,
        name: argument.name.clone(),
        access,
        element_bytes: 4,
        resource,
    })
}
