//! The one interface behind which commands run: on WebGPU, or on the simulator.
//!
//! - **Commands are data, and already valid.** The object model has checked every range, argument and work size.
//! - **Nothing blocks.** [`Backend::submit`] only queues; results come from [`Backend::poll`].
//! - **Order is kept.** Commands take effect in the order submitted, and each yields exactly one [`Completion`], in
//!   that order. A command that fails does not stop later ones.
//! - A back end knows nothing of OpenCL objects, JavaScript or C pointers.

pub mod allocation;
mod check;
mod command;
mod payload;
pub mod simulator;

use std::any::Any;
use std::task::Waker;

pub use check::*;
pub use command::*;
pub use payload::*;

use clscope_compiler::Language;
use clscope_compiler::builtins::MAX_PRINTF_TEXT_BYTES;
use clscope_compiler::diagnostic::Diagnostic;

pub trait Backend: Send {
    /// Queues a command. The caller polls afterwards, so work may wait until then, to be batched.
    fn submit(&mut self, id: CommandId, command: Command);

    /// Does a few milliseconds of work at most, and appends what has finished to `completions`.
    fn poll(&mut self, completions: &mut Vec<Completion>) -> Activity;

    /// Asks that a dispatch fail soon with [`FailureKind::Cancelled`]. It may still finish normally, and an unknown or
    /// finished command is ignored.
    fn cancel(&mut self, id: CommandId);

    /// The failure, of kind [`FailureKind::Unsupported`], that this dispatch would end in, if the back end can tell
    /// without running it.
    fn refusal(&mut self, _dispatch: &Dispatch) -> Option<Failure> {
        None
    }

    /// Gives the back end the host's clock, before the first command.
    fn set_clock(&mut self, clock: Clock);

    /// Sets what to wake, from any thread, when [`Activity::Waiting`] may have ended.
    fn set_waker(&mut self, waker: Waker);

    /// The back end's own object behind a memory whose allocation has been submitted, for sharing with the application.
    fn export(&mut self, _memory: MemoryId) -> Option<External> {
        None
    }

    /// A memory's bytes, if they are the host's own and no dispatch is using them.
    fn contents(&self, _memory: MemoryId) -> Option<&[u8]> {
        None
    }

    /// A mark for each byte of a memory, which is not 0 if the byte is unwritten, in a back end that checks.
    fn unwritten_marks(&mut self, _memory: MemoryId) -> Option<&mut Vec<u8>> {
        None
    }
}

/// Nanoseconds since some fixed moment. It never goes back.
pub type Clock = fn() -> u64;

/// An object of the underlying API, such as a `GPUBuffer`, which only its back end can interpret.
pub type External = Box<dyn Any + Send>;

/// Names a submitted command. Each is greater than the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CommandId(pub u64);

/// When to poll again. `progress` is the share of the running dispatch that is done, from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Activity {
    /// Poll after the next submission: nothing is outstanding.
    Idle,
    /// Poll when the waker is woken.
    Waiting { progress: f64 },
    /// Poll at once, or after letting other work run.
    Busy { progress: f64 },
}

#[derive(Debug)]
pub struct Completion {
    pub id: CommandId,
    /// After a failure, whatever was produced until then.
    pub output: Output,
    pub failure: Option<Failure>,
}

#[derive(Debug, Default)]
pub struct Output {
    /// The rows of a read, packed.
    pub data: Payload,
    pub printf: String,
    /// Warnings and notes about a dispatch. Their spans are in its compilation.
    pub diagnostics: Vec<Diagnostic>,
    /// How long the command ran, by the back end's timing. Completions arrive in batches, so their arrival does not
    /// tell.
    pub nanoseconds: Option<u64>,
    /// How many slices a dispatch ran in. A back end that did not slice it may give 0.
    pub slices: u32,
    /// The sub-group size that a dispatch was seen to have.
    pub sub_group_size: Option<u32>,
    /// Whether the simulator saw an access through null, or so far from any memory that a GPU would fault.
    pub has_wild_access: bool,
    /// Present when the dispatch asked for a [`Check`].
    pub check: Option<CheckOutput>,
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub kind: FailureKind,
    /// The reason, and what to change.
    pub message: String,
    /// Their spans are in the dispatch's compilation.
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureKind {
    /// An allocation failed, or the command uses a memory whose allocation did.
    OutOfMemory,
    /// The kernel uses something that this back end cannot express.
    Unsupported,
    /// The kernel went past a limit or a step budget, or the device refused it or was lost.
    Resources,
    Cancelled,
}

impl Failure {
    pub fn new(kind: FailureKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), diagnostics: Vec::new() }
    }

    pub fn too_much_printed() -> Self {
        let message = format!("the launch prints too much: the limit is {} MiB", MAX_PRINTF_TEXT_BYTES >> 20);
        Self::new(FailureKind::Resources, message)
    }

    /// A failure that one place in the source explains.
    pub fn at(kind: FailureKind, diagnostic: Diagnostic) -> Self {
        Self { kind, message: diagnostic.message.clone(), diagnostics: vec![diagnostic] }
    }

    /// In the terms of the kernel's language.
    pub fn reworded(mut self, language: Language) -> Self {
        language.reword(&mut self.message);
        self.diagnostics.iter_mut().for_each(|diagnostic| language.reword_diagnostic(diagnostic));
        self
    }
}

impl Completion {
    /// In the terms of the kernel's language.
    fn reworded(mut self, language: Language) -> Self {
        for Finding { site, related, .. } in self.output.check.iter_mut().flat_map(|check| &mut check.findings) {
            std::iter::once(site).chain(related).for_each(|site| language.reword(&mut site.message));
        }
        self.output.diagnostics.iter_mut().for_each(|diagnostic| language.reword_diagnostic(diagnostic));
        Self { failure: self.failure.map(|failure| failure.reworded(language)), ..self }
    }

    pub fn new(id: CommandId, result: Result<Output, Failure>) -> Self {
        match result {
            Ok(output) => Self { id, output, failure: None },
            Err(failure) => Self { id, output: Output::default(), failure: Some(failure) },
        }
    }
}
