//! The verifier, which a [`Pipeline`] runs after each pass. A module that it accepts has these properties:
//!
//! - Each computed value is defined once, and used only later in its block or in the blocks within.
//! - Each instruction has the operands, results and blocks that its [`Op`] documents.
//! - Each region has a label of its own.
//! - Each exit names an enclosing region and carries the values that the region expects. There is no `goto`.
//! - Each call, address, relocation and kernel refers to something that exists, with the right types.

use super::text::Line;
use super::*;
use crate::kernel::Kernel;

#[derive(Debug, thiserror::Error)]
#[error("invalid IR in `{owner}`: {problem}")]
pub struct VerifyError {
    /// The name of the function, kernel or global.
    pub owner: String,
    /// For a function, it quotes the offending line of the function's text.
    pub problem: String,
}

pub fn verify(module: &Module) -> Result<(), VerifyError> {
    module.globals.iter().try_for_each(|global| verify_global(global, module))?;
    module.kernels.iter().try_for_each(|kernel| verify_kernel(kernel, module))?;
    module.functions.iter().try_for_each(|function| verify_body(function, module, false))
}

fn verify_global(global: &Global, module: &Module) -> Result<(), VerifyError> {
    if global.relocations.iter().all(|relocation| relocation.target.index() < module.globals.len()) {
        return Ok(());
    }
    Err(VerifyError { owner: global.name.clone(), problem: "it points to a global that does not exist".to_owned() })
}

fn verify_kernel(kernel: &Kernel, module: &Module) -> Result<(), VerifyError> {
    let expected: usize = kernel.arguments.iter().map(|argument| argument.kind.parameter_count()).sum();
    // Translation to WGSL turns all of the parameters into globals, which leaves none.
    let fits =
        |function: &Function| [expected, 0].contains(&function.body.parameters.len()) && function.results.is_empty();
    let problem = if !module.functions.get(kernel.function.index()).is_some_and(fits) {
        "the kernel's function does not match its arguments"
    } else if kernel.local_variables.iter().any(|id| id.index() >= module.globals.len()) {
        "the kernel lists a local variable that does not exist"
    } else {
        return Ok(());
    };
    Err(VerifyError { owner: kernel.name.clone(), problem: problem.to_owned() })
}

/// Verifies a function that may have been taken out of `module`, leaving an empty one in its place.
pub(super) fn verify_function(function: &Function, module: &Module) -> Result<(), VerifyError> {
    verify_body(function, module, true)
}

fn verify_body(function: &Function, module: &Module, is_taken_out: bool) -> Result<(), VerifyError> {
    let mut verifier = Verifier {
        module,
        function,
        is_taken_out,
        states: vec![State::NotYetDefined; function.value_count()],
        is_label_taken: vec![false; function.label_count()],
        regions: Vec::new(),
        scratch_types: Vec::new(),
    };
    verifier.block(&function.body, Line::Header)
}

#[derive(Clone, Copy)]
enum State {
    NotYetDefined,
    Visible,
    /// Its block has ended.
    OutOfScope,
}

struct Verifier<'a> {
    module: &'a Module,
    function: &'a Function,
    is_taken_out: bool,
    /// By value.
    states: Vec<State>,
    is_label_taken: Vec<bool>,
    /// The enclosing regions, outermost first.
    regions: Vec<&'a Instruction>,
    /// Saves an allocation for each instruction, which unoptimised tests would feel.
    scratch_types: Vec<Type>,
}

impl<'a> Verifier<'a> {
    #[cold]
    fn fail(&self, line: Line, problem: &str) -> Result<(), VerifyError> {
        let (number, text) = line.find_in(self.function, self.module);
        Err(VerifyError { owner: self.function.name.clone(), problem: format!("line {number}, `{text}`: {problem}") })
    }

    fn types(&self, values: &[Value]) -> Vec<Type> {
        values.iter().map(|&value| self.function.ty(value)).collect()
    }

    fn spell(types: &[Type]) -> String {
        format!("[{}]", types.iter().map(Type::to_string).collect::<Vec<_>>().join(", "))
    }

    fn define(&mut self, values: &[Value], line: Line) -> Result<(), VerifyError> {
        for &value in values {
            match (self.function.definition(value), self.states[value.index()]) {
                (Definition::Computed, State::NotYetDefined) => self.states[value.index()] = State::Visible,
                _ => return self.fail(line, "it defines a value that has another definition"),
            }
        }
        Ok(())
    }

    fn check_uses(&self, values: &[Value], line: Line) -> Result<(), VerifyError> {
        for &value in values {
            if let Some(problem) = self.problem_with_use(value) {
                let position = values.iter().position(|&other| other == value).unwrap_or_default();
                return self.fail(line, &format!("operand {position} {problem}"));
            }
        }
        Ok(())
    }

    fn problem_with_use(&self, value: Value) -> Option<&'static str> {
        match self.function.definition(value) {
            Definition::Computed => match self.states[value.index()] {
                State::Visible => None,
                State::NotYetDefined => Some("is not yet defined"),
                State::OutOfScope => Some("is defined in a block that has ended"),
            },
            Definition::Global(id) => match self.module.globals.get(id.index()) {
                None => Some("is a global that does not exist"),
                Some(global) if can_point_to(self.function.ty(value), global) => None,
                Some(_) => Some("is not in its global's address space"),
            },
            Definition::Variable(id) if id.index() >= self.function.variables.len() => {
                Some("is a variable that does not exist")
            }
            _ => None,
        }
    }

    /// `owner` is the region that has the block, or the function's header.
    fn block(&mut self, block: &'a Block, owner: Line) -> Result<(), VerifyError> {
        self.define(&block.parameters, owner)?;
        for instruction in &block.instructions {
            self.instruction(instruction)?;
        }
        self.exit(&block.exit)?;
        self.end_scope(&block.parameters);
        for instruction in &block.instructions {
            self.end_scope(&instruction.results);
        }
        Ok(())
    }

    fn end_scope(&mut self, values: &[Value]) {
        for value in values {
            self.states[value.index()] = State::OutOfScope;
        }
    }

    fn instruction(&mut self, instruction: &'a Instruction) -> Result<(), VerifyError> {
        let line = Line::Instruction(instruction);
        self.check_uses(&instruction.operands, line)?;
        self.check_types(instruction)?;
        match instruction.op.label() {
            Some(label) => self.region(label, instruction)?,
            None if instruction.blocks.is_empty() => {}
            None => return self.fail(line, "it has blocks, and is no region"),
        }
        self.define(&instruction.results, line)
    }

    fn check_types(&mut self, instruction: &Instruction) -> Result<(), VerifyError> {
        self.scratch_types.clear();
        for values in [&instruction.operands[..], &instruction.results[..]] {
            for &value in values {
                self.scratch_types.push(self.function.ty(value));
            }
        }
        let (operands, results) = self.scratch_types.split_at(instruction.operands.len());
        if self.has_valid_types(&instruction.op, operands, results) {
            return Ok(());
        }
        let problem = format!("it cannot take {} and give {}", Self::spell(operands), Self::spell(results));
        self.fail(Line::Instruction(instruction), &problem)
    }

    fn region(&mut self, label: Label, region: &'a Instruction) -> Result<(), VerifyError> {
        let line = Line::Instruction(region);
        let block_count = match &region.op {
            Op::If(_) => 2,
            Op::Switch { cases, .. } => cases.len() + 1,
            _ => 1,
        };
        if region.blocks.len() != block_count {
            return self.fail(line, &format!("it has {} blocks in place of {block_count}", region.blocks.len()));
        }
        let parameters = if region.op.is_loop() { self.types(&region.operands) } else { Vec::new() };
        if region.blocks.iter().any(|block| self.types(&block.parameters) != parameters) {
            return self.fail(line, &format!("its blocks must have the parameters {}", Self::spell(&parameters)));
        }
        if std::mem::replace(&mut self.is_label_taken[label.index()], true) {
            return self.fail(line, "another region has its label");
        }
        self.regions.push(region);
        for block in &region.blocks {
            self.block(block, line)?;
        }
        self.regions.pop();
        Ok(())
    }

    fn exit(&self, exit: &Exit) -> Result<(), VerifyError> {
        let line = Line::Exit(exit);
        self.check_uses(&exit.values, line)?;
        let target = exit.jump.region().and_then(|label| self.regions.iter().rfind(|it| it.op.label() == Some(label)));
        let expected = match (exit.jump, target) {
            (Jump::Break(_), Some(region)) => self.types(&region.results),
            (Jump::Continue(_), Some(region)) if region.op.is_loop() => self.types(&region.operands),
            (Jump::Return, _) => self.function.results.clone(),
            (Jump::Unreachable, _) => Vec::new(),
            _ => return self.fail(line, "it has no enclosing region to go to"),
        };
        let found = self.types(&exit.values);
        if found == expected {
            return Ok(());
        }
        self.fail(line, &format!("it carries {} in place of {}", Self::spell(&found), Self::spell(&expected)))
    }

    fn callee(&self, id: FunctionId) -> Option<&Function> {
        let callee = self.module.functions.get(id.index())?;
        let is_recursive_call = self.is_taken_out && *callee == Function::default();
        Some(if is_recursive_call { self.function } else { callee })
    }

    fn has_valid_types(&self, op: &Op, operands: &[Type], results: &[Type]) -> bool {
        use Type::{Bool, I32, I64, Pointer};
        let is_lanes =
            |lanes: &[Type]| (1..=16).contains(&lanes.len()) && lanes.iter().all(|&ty| ty == lanes[0] && ty != Bool);
        let all_are = |ty: Type| operands.iter().all(|&operand| operand == ty);
        match (op, operands, results) {
            (Op::Unary(op), [_], &[ty]) => all_are(ty) && is_number(ty, op.is_float(), *op == UnaryOp::Not),
            (Op::Binary(op), [_, _], &[ty]) => all_are(ty) && takes(*op, ty),
            (Op::Compare(comparison), &[ty, _], [Bool]) => {
                let equality = matches!(comparison, Comparison::Eq | Comparison::Ne);
                let on_pointers = equality || matches!(comparison, Comparison::ULt | Comparison::ULe);
                all_are(ty) && (is_number(ty, comparison.is_float(), equality) || ty.is_pointer() && on_pointers)
            }
            (Op::Select, [Bool, a, b], [ty]) => a == ty && b == ty,
            (Op::Convert(conversion), &[from], &[to]) => converts(*conversion, from, to, self.module.size_type()),
            (Op::MultiplyAdd, [_, _, _], &[ty]) => all_are(ty) && ty.is_float(),
            (Op::Native(op), _, &[ty]) => operands.len() == op.operand_count() && all_are(ty) && ty.is_float(),
            (Op::Offset { .. }, [from @ Pointer(_), I32 | I64], [to]) => from == to,
            (Op::PointerDifference, &[ty @ Pointer(_), _], &[size]) => all_are(ty) && size == self.module.size_type(),
            (Op::Load(_), [Pointer(_)], lanes) | (Op::Store(_), [Pointer(_), lanes @ ..], []) => is_lanes(lanes),
            (Op::Copy { .. }, [Pointer(_), Pointer(_)], []) | (Op::Zero { .. } | Op::Declare, [Pointer(_)], []) => true,
            (Op::Atomic(op, _), [Pointer(_), values @ ..], _) => match (op, values, results) {
                (AtomicOp::Load, [], [ty]) | (AtomicOp::Store, [ty], []) => ty.bits() >= 16,
                (AtomicOp::Exchange | AtomicOp::Update(_), [a], [ty]) => a == ty && ty.bits() >= 16,
                (AtomicOp::CompareExchange, [a, b], [ty]) => a == ty && b == ty && ty.bits() >= 16,
                _ => false,
            },
            (Op::Remark { remark: Remark::Bound(_), .. }, _, _) => {
                matches!((operands, results), (&[ty @ (I32 | I64), _], []) if all_are(ty))
            }
            (Op::Remark { .. }, _, []) | (Op::Remark { .. }, [], [_]) => true,
            (Op::Remark { .. }, [.., last], [result]) => last == result,
            (Op::PointsInto(_), [Pointer(_)], [Bool]) => true,
            (Op::BufferSize | Op::ImageProperty(_) | Op::UniformLoad, [Pointer(_)], [I32]) => true,
            (Op::WorkItem(_, dimension), [], [I32 | I64]) => *dimension < 3,
            (Op::Barrier { .. } | Op::Fence(..), [], []) => true,
            (Op::Collective(_, collective), _, _) => match (collective, operands, results) {
                (Collective::Shuffle, [x, I32], [ty]) => x == ty,
                (Collective::Ballot, [Bool], [I32, I32, I32, I32]) => true,
                (
                    Collective::Reduce(op) | Collective::InclusiveScan(op) | Collective::ExclusiveScan(op),
                    [_],
                    &[ty],
                ) => all_are(ty) && takes(*op, ty),
                _ => false,
            },
            (Op::Printf(call), _, [I32]) => {
                let lanes = |argument: &PrintfArgument| match argument {
                    PrintfArgument::Text(_) => 0,
                    PrintfArgument::Lanes { count, .. } => usize::from(*count),
                };
                call.arguments.iter().map(lanes).sum::<usize>() == operands.len()
            }
            (Op::Call(id), _, _) => self.callee(*id).is_some_and(|callee| {
                callee.results == results
                    && callee.body.parameters.iter().map(|&it| callee.ty(it)).eq(operands.iter().copied())
            }),
            (Op::Builtin(_) | Op::Opaque(_) | Op::Loop { .. }, _, _) => true,
            (Op::If(_), [Bool], _) | (Op::Switch { .. }, [I32 | I64], _) | (Op::Scope(_), [], _) => true,
            _ => false,
        }
    }
}

/// A `constant` argument is a read-only view of a buffer, which is in global memory.
fn can_point_to(pointer: Type, global: &Global) -> bool {
    pointer == Type::Pointer(global.space)
        || pointer == Type::Pointer(AddressSpace::Constant) && global.space == AddressSpace::Global
}

fn is_number(ty: Type, float: bool, or_bool: bool) -> bool {
    if float { ty.is_float() } else { ty.is_integer() || or_bool && ty == Type::Bool }
}

fn takes(op: BinaryOp, ty: Type) -> bool {
    is_number(ty, op.is_float(), matches!(op, BinaryOp::And | BinaryOp::Or | BinaryOp::Xor))
}

fn converts(conversion: Conversion, from: Type, to: Type, size_type: Type) -> bool {
    match conversion {
        Conversion::Truncate => from.is_integer() && to.is_integer() && from.bits() > to.bits(),
        Conversion::ZeroExtend | Conversion::SignExtend => {
            is_number(from, false, true) && to.is_integer() && from.bits() < to.bits()
        }
        Conversion::SignedToFloat | Conversion::UnsignedToFloat => from.is_integer() && to.is_float(),
        Conversion::FloatToSigned | Conversion::FloatToUnsigned => from.is_float() && to.is_integer(),
        Conversion::FloatResize => from.is_float() && to.is_float(),
        Conversion::Bitcast => {
            from.bits() == to.bits() && (from.is_float() && to.is_integer() || from.is_integer() && to.is_float())
        }
        Conversion::PointerToInteger => from.is_pointer() && to == size_type,
        Conversion::IntegerToPointer => from == size_type && to.is_pointer(),
        Conversion::AddressSpace => from.is_pointer() && to.is_pointer(),
    }
}
