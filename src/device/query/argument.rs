//! `clGetKernelArgInfo`.

use super::names::{ACCESS_QUALIFIER, ADDRESS_QUALIFIER, TYPE_QUALIFIER};
use super::{Answer, Names, Type};
use clscope_compiler::builtins::Access;
use clscope_compiler::ir::AddressSpace;
use clscope_compiler::kernel::{Argument, ArgumentKind};

pub struct ArgumentQuery {
    pub name: &'static str,
    pub code: u32,
    pub ty: Type,
    pub explanation: &'static str,
    getter: fn(&Argument) -> Answer,
}

impl ArgumentQuery {
    pub fn answer(&self, argument: &Argument) -> Answer {
        (self.getter)(argument)
    }
}

pub static ARGUMENT_QUERIES: &[ArgumentQuery] = &[
    ArgumentQuery {
        name: "CL_KERNEL_ARG_NAME",
        code: 0x119A,
        ty: Type::Text,
        explanation: "The argument's name.",
        getter: |argument| Answer::Text(argument.name.clone()),
    },
    ArgumentQuery {
        name: "CL_KERNEL_ARG_TYPE_NAME",
        code: 0x1198,
        ty: Type::Text,
        explanation: "Its type as declared, without qualifiers. Typedef names stay, and `unsigned int` becomes `uint`.",
        getter: |argument| Answer::Text(argument.type_name.clone()),
    },
    ArgumentQuery {
        name: "CL_KERNEL_ARG_ADDRESS_QUALIFIER",
        code: 0x1196,
        ty: Type::Enum(ADDRESS_QUALIFIER),
        explanation: "The memory that it points to. An image is global, and an argument passed by value is private.",
        getter: address_qualifier,
    },
    ArgumentQuery {
        name: "CL_KERNEL_ARG_ACCESS_QUALIFIER",
        code: 0x1197,
        ty: Type::Enum(ACCESS_QUALIFIER),
        explanation: "Whether an image is read or written. All other arguments have none.",
        getter: access_qualifier,
    },
    ArgumentQuery {
        name: "CL_KERNEL_ARG_TYPE_QUALIFIER",
        code: 0x1199,
        ty: Type::Mask(TYPE_QUALIFIER),
        explanation: "`const` and `volatile` of what it points to, and `restrict` of the pointer. `constant` memory is \
                      `const`, and an argument passed by value has none.",
        getter: type_qualifier,
    },
];

fn enumerant(names: &'static Names, c_name: &str) -> Answer {
    Type::Enum(names).of(names.value_of(c_name).unwrap_or(0))
}

fn address_qualifier(argument: &Argument) -> Answer {
    let name = match argument.kind {
        ArgumentKind::Pointer { space: AddressSpace::Local, .. } => "CL_KERNEL_ARG_ADDRESS_LOCAL",
        ArgumentKind::Pointer { space: AddressSpace::Constant, .. } => "CL_KERNEL_ARG_ADDRESS_CONSTANT",
        ArgumentKind::Pointer { .. } | ArgumentKind::Image { .. } => "CL_KERNEL_ARG_ADDRESS_GLOBAL",
        ArgumentKind::Value(_) | ArgumentKind::Sampler => "CL_KERNEL_ARG_ADDRESS_PRIVATE",
    };
    enumerant(ADDRESS_QUALIFIER, name)
}

fn access_qualifier(argument: &Argument) -> Answer {
    let name = match argument.kind {
        ArgumentKind::Image { access: Access::ReadOnly, .. } => "CL_KERNEL_ARG_ACCESS_READ_ONLY",
        ArgumentKind::Image { access: Access::WriteOnly, .. } => "CL_KERNEL_ARG_ACCESS_WRITE_ONLY",
        ArgumentKind::Image { access: Access::ReadWrite, .. } => "CL_KERNEL_ARG_ACCESS_READ_WRITE",
        _ => "CL_KERNEL_ARG_ACCESS_NONE",
    };
    enumerant(ACCESS_QUALIFIER, name)
}

fn type_qualifier(argument: &Argument) -> Answer {
    let ArgumentKind::Pointer { space, .. } = argument.kind else { return Answer::Ulong(0) };
    let qualifiers = argument.qualifiers;
    let bits = [
        (qualifiers.is_const || space == AddressSpace::Constant, "CL_KERNEL_ARG_TYPE_CONST"),
        (qualifiers.is_restrict, "CL_KERNEL_ARG_TYPE_RESTRICT"),
        (qualifiers.is_volatile, "CL_KERNEL_ARG_TYPE_VOLATILE"),
    ];
    Answer::Ulong(bits.iter().filter(|(is_set, _)| *is_set).filter_map(|(_, name)| TYPE_QUALIFIER.value_of(name)).sum())
}
