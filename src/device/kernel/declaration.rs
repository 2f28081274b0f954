//! A kernel's name, arguments, attributes and local variables, whether from source or from a vendor's binary. They are
//! the same on every device.

use std::sync::Arc;

use super::Survey;
use crate::Profile;
use clscope_compiler::ir::{AddressSpace, Module};
use clscope_compiler::kernel::{Argument, ArgumentKind, CudaKernel, is_named};
use clscope_compiler::source::Span;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Declaration {
    pub name: String,
    pub span: Span,
    pub arguments: Vec<Argument>,
    /// `CL_KERNEL_ATTRIBUTES`.
    pub attributes: String,
    pub required_work_group_size: Option<[u64; 3]>,
    pub work_group_size_hint: Option<[u64; 3]>,
    pub required_sub_group_size: Option<u64>,
    /// In source order.
    pub local_variables: Vec<LocalVariable>,
    /// CUDA's `extern __shared__`, which is not among `local_variables`.
    pub dynamic_shared: Option<LocalVariable>,
    pub cuda: Option<Arc<CudaKernel>>,
    pub survey: Survey,
    /// Whether its arguments and attributes are unknown, as for a kernel in a compiler's log.
    pub is_name_only: bool,
    /// Whether we made `name` up, as for a lone line of a log.
    pub is_unnamed: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LocalVariable {
    pub name: String,
    pub size: u64,
    pub align: u64,
    pub span: Span,
}

impl Declaration {
    pub fn new(module: &Module, index: usize) -> Self {
        let kernel = &module.kernels[index];
        let variables = kernel.local_variables.iter().map(|&id| module.global(id)).map(|global| LocalVariable {
            name: global.name.clone(),
            size: global.size.into(),
            align: global.align.into(),
            span: global.span,
        });
        let mut local_variables: Vec<_> = variables.collect();
        let dynamic_shared = local_variables.pop_if(|_| kernel.cuda.as_ref().is_some_and(|it| it.has_dynamic_shared));
        Self {
            name: kernel.name.clone(),
            span: kernel.span,
            arguments: kernel.arguments.clone(),
            attributes: kernel.attributes.clone(),
            required_work_group_size: kernel.required_work_group_size.map(|size| size.map(u64::from)),
            work_group_size_hint: kernel.work_group_size_hint.map(|size| size.map(u64::from)),
            required_sub_group_size: kernel.required_sub_group_size.map(u64::from),
            local_variables,
            dynamic_shared,
            cuda: kernel.cuda.clone(),
            survey: Survey::of(module, kernel.function),
            is_name_only: false,
            is_unnamed: false,
        }
    }

    pub fn answers_to(&self, wanted: &str) -> bool {
        is_named(wanted, &self.name, self.cuda.as_deref())
    }

    /// The same kernel with one block of local memory in place of its variables.
    pub fn with_local_bytes(&self, size: u64) -> Self {
        let block = LocalVariable { name: "static".into(), size, align: 1, span: Span::NONE };
        Self { local_variables: Vec::from_iter((size > 0).then_some(block)), ..self.clone() }
    }

    /// The local size to assume when the caller gives none: the required one, else the hint, else the usual one.
    pub fn default_local_size(&self, profile: &Profile) -> Vec<u64> {
        let declared = self.required_work_group_size.or(self.work_group_size_hint);
        let bound = self.cuda.as_ref().and_then(|cuda| cuda.max_threads).map_or(u64::MAX, u64::from);
        declared.map_or_else(|| vec![profile.limits.usual_local_size.min(bound.max(1))], Vec::from)
    }

    /// Whether the argument at `index` is a pointer to `local` memory.
    pub fn takes_local(&self, index: usize) -> bool {
        let kind = self.arguments.get(index).map(|argument| argument.kind);
        matches!(kind, Some(ArgumentKind::Pointer { space: AddressSpace::Local, .. }))
    }

    pub fn required_work_items(&self) -> Option<u64> {
        self.required_work_group_size.map(|size| super::work_items(&size).unwrap_or(u64::MAX))
    }
}
