//! Turns a kernel into what a vendor's compiler would emit, with probes that let sampling count it.
//!
//! 1. The kernel is inlined and unrolled as for the register estimate, and `motion` hoists what a compiler would.
//! 2. `walk` divides it into segments. `costs` gives each its instructions, `chain` its longest wait, and `sites` its
//!    accesses. `uses`, `pointers` and `loops` are the analyses behind them.
//! 3. `slice` drops all that no address and no branch depends on, which is most of the arithmetic.

mod chain;
mod costs;
mod functions;
mod loops;
mod motion;
mod pointers;
mod sites;
mod slice;
mod uses;
mod walk;

use self::pointers::Pointers;
pub use self::sites::{Element, Site, Texels};
use crate::architecture::Architecture;
use crate::counts::Segment;
use clscope_backend::{Dispatch, Failure, FailureKind, MemoryId};
use clscope_compiler::diagnostic::Diagnostic;
use clscope_compiler::ir::*;
use clscope_compiler::passes::{self, Facts, MAX_ANALYZED_SIZE};
use clscope_compiler::source::Span;
use clscope_device::estimate;

/// A value that a probe has as its last operand, and whether the work-items that count are those where it holds.
pub type Guard = Option<bool>;

pub enum Probe {
    Segment {
        index: usize,
        guard: Guard,
    },
    /// `[pointer]`, or for an image `[image, x, y, z, sampler]`.
    Access {
        site: usize,
        guard: Guard,
    },
    /// Comes just before a loop.
    Enter(usize),
    /// `[counters]`, at the start of each iteration.
    Iterate(usize),
    /// `[a, b]` of a comparison that can end the loop.
    Test {
        of_loop: usize,
        index: usize,
    },
}

/// What sampling needs to skip some of a loop's iterations.
pub struct Loop {
    pub span: Span,
    /// How many loops it is in.
    pub depth: usize,
    /// The types of the parameters that change by a fixed step.
    pub counters: Vec<Type>,
    pub tests: Vec<(Comparison, Type)>,
    /// Whether something other than a counter can end it.
    pub depends_on_data: bool,
    /// Whether later addresses or branches depend on something that a skip would leave wrong.
    pub leaves_state: bool,
    /// The iterations that its slowest walk through memory takes to cross a line.
    pub period: u64,
}

#[derive(Default)]
pub struct Code {
    /// The first is the kernel's own.
    pub rows: Vec<Span>,
    pub segments: Vec<Segment>,
    pub sites: Vec<Site>,
    pub loops: Vec<Loop>,
    /// Each with the number of loops that it is in.
    pub probes: Vec<(Probe, usize)>,
    /// The memories whose contents decide addresses or branches.
    pub steering: Vec<MemoryId>,
    /// Operations whose cost is a guess, each with what it is.
    pub guessed: Vec<(Span, &'static str)>,
}

impl Code {
    fn probe(&mut self, probe: Probe, depth: usize, operands: &[Value], span: Span) -> Instruction {
        self.probes.push((probe, depth));
        let remark = Remark::Probe(self.probes.len() as u32 - 1);
        Instruction::new(Op::Remark { remark, is_kept: true }, operands, &[], span)
    }
}

/// The code of a dispatch's kernel, and a module that passes its probes.
pub fn compile(dispatch: &Dispatch, architecture: &Architecture) -> Result<(Code, Module), Failure> {
    let unsupported = |error| Failure::at(FailureKind::Unsupported, error);
    let too_large = || {
        let message = format!(
            "the kernel recurses, or has over {MAX_ANALYZED_SIZE} instructions once inlined, so its time cannot be predicted"
        );
        unsupported(Diagnostic::error(dispatch.declaration().span, message))
    };
    let mut module = estimate::unrolled(dispatch.module(), dispatch.kernel).ok_or_else(too_large)?;
    let has_calls = module.functions.len() > 1;
    if has_calls {
        passes::inline_all_calls(&mut module).map_err(unsupported)?;
    }
    let id = module.kernels[0].function;
    let mut function = std::mem::take(&mut module.functions[id.index()]);
    if motion::speculate(&mut function) | has_calls {
        passes::clean_up(&mut function, &module, Facts { local_size: module.kernels[0].required_work_group_size });
    }
    let pointers = Pointers::of(&function, dispatch);
    motion::hoist(&mut function, &pointers);
    let mut code = walk::walk(&mut function, &pointers, dispatch, architecture);
    let pointers = Pointers::of(&function, dispatch);
    code.steering = slice::slice(&mut function, &pointers);
    loops::add_probes(&mut function, &pointers, &mut code);
    module.functions[id.index()] = function;
    Ok((code, module))
}
