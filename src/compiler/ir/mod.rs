//! The one IR: structured, scalar SSA.
//!
//! - **Scalar.** A value is one lane. A vector is several values, which loads, stores and calls move together; a
//!   struct, union or array lives in memory. GPUs work this way, so liveness per value is register pressure, and no
//!   consumer needs a vector type.
//! - **Structured.** Control flow is a tree of regions (`if`, `switch`, `loop`, `scope`), each with a [`Label`]. A
//!   block ends in an [`Exit`], which may leave any enclosing region, as in WebAssembly.
//! - **SSA.** A value is visible after its definition, to the end of its block. It leaves a region only as an operand
//!   of an exit. Front ends need none of this: they load and store [`Variable`]s, which `passes::promote` removes.
//! - **Untyped memory.** A pointer has only an address space. Layout is OpenCL's, in bytes, little-endian.
//!
//! `int twice_if(int x, bool c) { return c ? x + x : x; }` is this, in the text form that `Display` prints:
//!
//! ```text
//! fn twice_if(%0: i32, %1: bool) -> i32 {
//!   %2: i32 = if L0 %1 {
//!     %3: i32 = add %0, %0
//!     break L0 %3
//!   } {
//!     break L0 %0
//!   }
//!   return %2
//! }
//! ```

mod builder;
mod consistency;
pub mod debug;
pub mod eval;
mod function;
mod op;
mod pipeline;
mod remark;
mod text;
mod types;
mod verify;

pub use builder::Builder;
pub use consistency::*;
pub use function::*;
pub use op::*;
pub(crate) use pipeline::traced;
pub use pipeline::{FunctionPipeline, Pipeline, TracedPass, trace_passes};
pub use remark::*;
pub use types::*;
pub use verify::{VerifyError, verify};

use std::sync::Arc;

use super::kernel::{DataType, Kernel};
use super::source::Span;
use crate::transfer::{Decode, Encode};

/// Declares an index into one of the IR's tables.
macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident),* $(,)?) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

handles! {
    FunctionId,
    GlobalId,
    VariableId,
    Value,
    /// Names a region, or a `goto` target. Unique within a function.
    Label,
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Module {
    /// The size of a pointer in memory, and of `size_t`: 4 or 8.
    pub pointer_bytes: u32,
    /// `-cl-fast-relaxed-math`, or WGSL's rules: the device's own accuracy will do, and NaN and infinity may be lost.
    pub relaxed_math: bool,
    /// `-cl-fp32-correctly-rounded-divide-sqrt`, until `builtins::link` has put the library's versions in their place.
    pub needs_rounded_divide_sqrt: bool,
    pub functions: Vec<Function>,
    pub globals: Vec<Global>,
    /// In source order.
    pub kernels: Vec<Kernel>,
    /// Present in a build for the debugger.
    pub debug: Option<Arc<debug::DebugInfo>>,
}

/// Memory that outlives a call: one copy per program (`constant`, `global`), per work-group (`local`) or per work-item
/// (`private`).
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Global {
    pub name: String,
    pub space: AddressSpace,
    pub size: u32,
    pub align: u32,
    /// The global's first bytes; the rest are zero. With `None`, all are undefined.
    pub initializer: Option<Vec<u8>>,
    pub relocations: Vec<Relocation>,
    /// The type of a variable in the source. Of CUDA's globals that outlast a launch, only those that the host can set
    /// have one.
    pub data_type: Option<Arc<DataType>>,
    pub span: Span,
}

impl Global {
    /// Whether all launches of a program share one copy of this global.
    pub fn is_per_program(&self) -> bool {
        matches!(self.space, AddressSpace::Global | AddressSpace::Constant)
    }

    /// A `local` variable that a pass adds.
    pub fn local(name: &str, size: u32, align: u32) -> Self {
        let (name, space) = (name.to_owned(), AddressSpace::Local);
        Self { name, space, size, align, initializer: None, relocations: Vec::new(), data_type: None, span: Span::NONE }
    }
}

/// A pointer within an initialiser: at byte `offset` stands the address of `target` plus `addend`.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct Relocation {
    pub offset: u32,
    pub target: GlobalId,
    pub addend: i64,
}

impl Module {
    pub fn new(pointer_bytes: u32) -> Self {
        Self {
            pointer_bytes,
            relaxed_math: false,
            needs_rounded_divide_sqrt: false,
            functions: Vec::new(),
            globals: Vec::new(),
            kernels: Vec::new(),
            debug: None,
        }
    }

    pub fn add_function(&mut self, function: Function) -> FunctionId {
        self.functions.push(function);
        FunctionId(self.functions.len() as u32 - 1)
    }

    pub fn add_global(&mut self, global: Global) -> GlobalId {
        self.globals.push(global);
        GlobalId(self.globals.len() as u32 - 1)
    }

    pub fn function(&self, id: FunctionId) -> &Function {
        &self.functions[id.index()]
    }

    pub fn global(&self, id: GlobalId) -> &Global {
        &self.globals[id.index()]
    }

    /// The type of `size_t`.
    pub fn size_type(&self) -> Type {
        if self.pointer_bytes == 8 { Type::I64 } else { Type::I32 }
    }
}
