//! The parts of the language that depend on the device and the build options.

use crate::Target;
use crate::builtins::Element;
use crate::ir::AddressSpace;
use crate::options::BuildOptions;

pub struct Dialect<'a> {
    pub target: &'a Target,
    /// `__OPENCL_C_VERSION__`.
    pub version: u32,
    pub has_double: bool,
    /// Whether `half` values may be used. Pointers to `half` are always allowed.
    pub has_half: bool,
    pub has_generic_space: bool,
    pub has_global_variables: bool,
    /// The type of `0.5`.
    pub unsuffixed_float: Element,
}

impl<'a> Dialect<'a> {
    pub fn new(options: &BuildOptions, target: &'a Target) -> Self {
        let version = options.language_version();
        let has_feature = |name: &str| version == 200 || version > 200 && target.features.iter().any(|own| own == name);
        let has_double = target.has_extension("cl_khr_fp64");
        let literals_are_double = has_double && !options.single_precision_constant;
        Self {
            target,
            version,
            has_double,
            has_half: target.has_extension("cl_khr_fp16"),
            has_generic_space: has_feature("__opencl_c_generic_address_space"),
            has_global_variables: has_feature("__opencl_c_program_scope_global_variables"),
            unsuffixed_float: if literals_are_double { Element::Double } else { Element::Float },
        }
    }

    /// The address space of `*p` when `p` is declared without one, as in `int *p`.
    pub fn default_pointee_space(&self) -> AddressSpace {
        if self.has_generic_space { AddressSpace::Generic } else { AddressSpace::Private }
    }
}
