//! Runs host code. `execute` takes the common steps, and this module the rest: calls, primitives, and accesses that miss.
//!
//! All of its state is in [`Machine`], none on Rust's stack, so it can stop before any step and go on later.

mod execute;

use self::execute::{Registers, WINDOW, address, execute, narrowed};
use crate::code::{Action, Code, Evaluation, Step};
use crate::limits::{MAX_CALL_DEPTH, MAX_LIVE_VALUES, STACK_BYTES};
use crate::memory::{Access, BlockId, Kind, Memory};
use crate::stop::{Attempt, Signal, Stop};
use clscope::backend::FindingKind;
use clscope::compiler::ir::{FunctionId, eval};
use clscope::compiler::source::Span;

/// The steps that a call, a primitive or a miss counts as, beside its bytes. It takes about as long as so many.
const SLOW_STEP_COST: u64 = 8;

/// A primitive's arguments. Those that it does not have are zero.
pub type Arguments = [u64; 6];

/// All that a program can reach besides its memory.
pub trait Primitives {
    /// `primitive` is an index into [`Code::primitives`], and `steps` is how many the program has taken.
    fn call(&mut self, primitive: usize, arguments: &Arguments, memory: &mut Memory, steps: u64) -> Attempt<u64>;
}

/// A function that is running, or waiting for its callee.
#[derive(Clone, Copy, Default)]
struct Frame {
    /// Its next step. That of a waiting function is its call.
    next: usize,
    first_register: usize,
    end_register: usize,
    /// The bytes of the stack that it and its callers use.
    stack_bytes: u64,
}

impl Frame {
    /// Takes more of the stack, and tells where that starts.
    fn grow(&mut self, bytes: u64) -> Attempt<u64> {
        let (start, room) = (self.stack_bytes, STACK_BYTES - self.stack_bytes);
        if bytes > room {
            return Err(stack_overflow());
        }
        self.stack_bytes += bytes.next_multiple_of(16).min(room);
        Ok(start)
    }
}

pub struct Machine {
    code: Code,
    registers: Vec<u64>,
    frame: Frame,
    callers: Vec<Frame>,
    stack_address: u64,
    /// The blocks of local variables, oldest first.
    variables: Vec<BlockId>,
    pub steps_taken: u64,
}

fn window(registers: &mut [u64], frame: Frame) -> &mut Registers {
    registers[frame.first_register..].first_chunk_mut().expect("each call makes room for a whole window")
}

impl Machine {
    /// A machine that is about to run `entry`.
    pub fn new(code: Code, entry: FunctionId, arguments: &[u64], memory: &mut Memory) -> Attempt<Self> {
        let stack = memory.reserve(Kind::Static, STACK_BYTES)?;
        let (registers, frame, callers, variables) = Default::default();
        let stack_address = memory[stack].address;
        let mut machine = Self { code, registers, frame, callers, stack_address, variables, steps_taken: 0 };
        let first_argument = machine.enter(entry.index())?;
        machine.registers[first_argument..][..arguments.len()].copy_from_slice(arguments);
        Ok(machine)
    }

    /// The user's code that is running, or that called the library's.
    pub fn position(&self) -> Span {
        let frames = std::iter::once(&self.frame).chain(self.callers.iter().rev());
        frames.map(|frame| self.code.sources[frame.next].span).find(|span| !span.is_none()).unwrap_or(Span::NONE)
    }

    /// What the unfinished calls hold, and the bytes of the stack that they have left.
    pub fn live_values(&self, memory: &mut Memory) -> &[u64] {
        let unused = memory.view(
            self.stack_address + self.frame.stack_bytes,
            STACK_BYTES - self.frame.stack_bytes,
            Access::Write,
        );
        unused.unwrap_or_default().fill(0);
        &self.registers[..self.frame.end_register]
    }

    /// Takes about `steps` steps, unless something stops the program first.
    pub fn run(&mut self, steps: u32, memory: &mut Memory, primitives: &mut dyn Primitives) -> Attempt<()> {
        let end = self.steps_taken + u64::from(steps);
        while self.steps_taken < end {
            let given = (end - self.steps_taken) as i32;
            let (mut fuel, registers) = (given, window(&mut self.registers, self.frame));
            self.frame.next = execute(&self.code.steps, self.frame.next, registers, &mut memory.open, &mut fuel);
            self.steps_taken += (given - fuel) as u64;
            if fuel > 0 {
                self.take_slow_step(self.code.steps[self.frame.next], memory, primitives)?;
                self.steps_taken += SLOW_STEP_COST + memory.take_steps();
            }
        }
        Ok(())
    }

    fn take_slow_step(&mut self, step: Step, memory: &mut Memory, primitives: &mut dyn Primitives) -> Attempt<()> {
        match step.action {
            Action::Call => self.call(&step),
            Action::Return => self.leave(&step),
            Action::Switch => {
                let value = self.registers[self.frame.first_register + usize::from(step.b)];
                let table = &self.code.switches[step.x as usize];
                let found = table.binary_search_by_key(&value, |&(value, _)| value);
                self.frame.next = found.map_or(step.y, |index| table[index].1) as usize;
                Ok(())
            }
            _ => {
                memory.mistakes.here = self.position();
                let result = self.operate(&step, memory, primitives)?;
                if step.writes_a() {
                    self.registers[self.frame.first_register + usize::from(step.a)] = result;
                }
                self.frame.next += 1;
                Ok(())
            }
        }
    }

    fn operate(&mut self, step: &Step, memory: &mut Memory, primitives: &mut dyn Primitives) -> Attempt<u64> {
        let registers = &*window(&mut self.registers, self.frame);
        let [a, b, c, x] = [step.a, step.b, step.c, step.x as u16].map(|register| registers[usize::from(register)]);
        let size_after = |first: Action| 1usize << (step.action as u8 - first as u8);
        let undefined = |signal, message: &str| {
            Err(Stop::crash(signal, Some(FindingKind::UndefinedBehaviour), message.to_owned(), Vec::new()))
        };
        match step.action {
            Action::Load1 | Action::Load2 | Action::Load4 | Action::Load8 => {
                let access = if self.code.sources[self.frame.next].is_used { Access::Use } else { Access::Move };
                return memory.load(address(step, registers), size_after(Action::Load1) as u64, access);
            }
            Action::Store1 | Action::Store2 | Action::Store4 | Action::Store8 => {
                memory.store(address(step, registers), size_after(Action::Store1), a)?;
            }
            Action::Copy => memory.copy(b, c, step.x.into())?,
            Action::Zero => memory.view(b, step.x.into(), Access::Write)?.fill(0),
            Action::Evaluate => {
                let Evaluation { ref op, operand_count, operand_type, result_type } =
                    self.code.evaluations[step.y as usize];
                let result =
                    [b, c, x].get(..operand_count).and_then(|it| eval::operation(op, operand_type, it, result_type));
                return result.ok_or_else(|| Stop::limit("host code cannot run an operation of the device"));
            }
            Action::Primitive => {
                let mut arguments = Arguments::default();
                arguments
                    .iter_mut()
                    .zip(self.code.list(step))
                    .for_each(|(to, &from)| *to = registers[usize::from(from)]);
                let result = primitives.call(step.x as usize, &arguments, memory, self.steps_taken)?;
                return Ok(narrowed(result, step.unused_bits.into()));
            }
            Action::BeginVariable => {
                let variable = &self.code.variables[step.x as usize];
                self.frame.grow(variable.size)?;
                let id = memory.reserve(Kind::Local, variable.size)?;
                (memory[id].name, memory[id].made_at) = (Some(variable.name.clone()), variable.span);
                memory.mark_unwritten(id);
                self.variables.push(id);
                return Ok(memory[id].address);
            }
            Action::GrowStack => return Ok(self.stack_address + self.frame.grow(b)?),
            Action::EndVariables => {
                memory.mistakes.here = Span::NONE;
                self.variables.drain(self.variables.len() - step.x as usize..).for_each(|id| memory.release(id));
            }
            Action::Unreachable => return undefined(Signal::Abort, "the host reaches code that should be unreachable"),
            // Only a division is left.
            _ if c == 0 => return undefined(Signal::Arithmetic, "the host divides an integer by zero"),
            _ => return undefined(Signal::Arithmetic, "the host divides the least integer by -1"),
        }
        Ok(0)
    }

    fn call(&mut self, step: &Step) -> Attempt<()> {
        let caller = self.frame;
        let first_argument = self.enter(step.x as usize)?;
        for (index, &register) in self.code.list(step).iter().enumerate() {
            self.registers[first_argument + index] = self.registers[caller.first_register + usize::from(register)];
        }
        self.callers.push(caller);
        Ok(())
    }

    /// Makes a function the running one, and tells where its arguments go.
    fn enter(&mut self, function: usize) -> Attempt<usize> {
        let (function, caller) = (&self.code.functions[function], self.frame);
        let (first_register, stack_bytes) = (caller.end_register, caller.stack_bytes + function.stack_bytes);
        if stack_bytes > STACK_BYTES || self.callers.len() >= MAX_CALL_DEPTH || first_register > MAX_LIVE_VALUES {
            return Err(stack_overflow());
        }
        if self.registers.len() < first_register + WINDOW {
            self.registers.resize(first_register + 2 * WINDOW, 0);
        }
        let (constants, rest) = self.registers[first_register..].split_at_mut(function.constants.len());
        constants.copy_from_slice(&function.constants);
        let frame_address = self.stack_address + caller.stack_bytes;
        rest.iter_mut().zip(&function.stack_offsets).for_each(|(register, offset)| *register = frame_address + offset);
        let end_register = first_register + function.register_count;
        self.frame = Frame { next: function.entry, first_register, end_register, stack_bytes };
        Ok(first_register + function.constants.len() + function.stack_offsets.len())
    }

    fn leave(&mut self, step: &Step) -> Attempt<()> {
        let (results, first_register) = (self.code.list(step), self.frame.first_register);
        let Some(caller) = self.callers.pop() else {
            let status = results.first().map_or(0, |&register| self.registers[first_register + usize::from(register)]);
            return Err(Stop::Exit(status as u8));
        };
        let first_result = caller.first_register + usize::from(self.code.steps[caller.next].a);
        for (index, &register) in results.iter().enumerate() {
            self.registers[first_result + index] = self.registers[first_register + usize::from(register)];
        }
        self.frame = Frame { next: caller.next + 1, ..caller };
        Ok(())
    }
}

fn stack_overflow() -> Stop {
    let message = format!(
        "the stack overflows: it holds {} MiB, or {MAX_CALL_DEPTH} calls; end the recursion sooner, or allocate large \
         arrays with `malloc`",
        STACK_BYTES >> 20
    );
    Stop::crash(Signal::Segmentation, Some(FindingKind::OutOfBounds), message, Vec::new())
}
