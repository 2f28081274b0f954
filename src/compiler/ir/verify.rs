//! The verifier. A module that passes has these properties:
//!
//! - Each computed value is defined once, and used only later in its block or in the blocks within.
//! - Each instruction has the operands, results and blocks that its [`Op`] documents.
//! - Each exit names an enclosing region and carries the values that it expects. There is no `goto`.
//! - Each call, global and kernel refers to something that exists, with the right types.

use super::*;
use crate::kernel::Kernel;

#[derive(Debug, thiserror::Error)]
#[error("invalid IR in `{function}`: {problem}")]
pub struct VerifyError {
    pub function: String,
    pub problem: String,
    pub span: Span,
}

pub fn verify(module: &Module) -> Result<(), VerifyError> {
    module.kernels.iter().try_for_each(|kernel| verify_kernel(module, kernel))?;
    module.functions.iter().try_for_each(|function| verify_function(function, module))
}

pub(super) fn verify_function(function: &Function, module: &Module) -> Result<(), VerifyError> {
    let mut verifier = Verifier {
        module,
        function,
        states: vec![State::Unseen; function.value_count()],
        labelled: vec![false; function.label_count()],
        regions: Vec::new(),
    };
    verifier.block(&function.body, function.span)
}

fn verify_kernel(module: &Module, kernel: &Kernel) -> Result<(), VerifyError> {
    let expected: usize = kernel.arguments.iter().map(|argument| argument.kind.parameter_count()).sum();
    match module.functions.get(kernel.function.index()) {
        // Translation to WGSL turns all of the parameters into globals.
        Some(function) if [expected, 0].contains(&function.body.parameters.len()) && function.results.is_empty() => {
            Ok(())
        }
        _ => Err(VerifyError {
            function: kernel.name.clone(),
            problem: "the kernel's function does not match its arguments".to_owned(),
            span: kernel.span,
        }),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unseen,
    Visible,
    Hidden,
}

struct Verifier<'a> {
    module: &'a Module,
    function: &'a Function,
    states: Vec<State>,
    labelled: Vec<bool>,
    regions: Vec<&'a Instruction>,
}

impl<'a> Verifier<'a> {
    fn require(&self, holds: bool, span: Span, problem: impl FnOnce() -> String) -> Result<(), VerifyError> {
        if holds { Ok(()) } else { Err(VerifyError { function: self.function.name.clone(), problem: problem(), span }) }
    }

    fn types(&self, values: &[Value]) -> Vec<Type> {
        values.iter().map(|&value| self.function.ty(value)).collect()
    }

    fn define(&mut self, values: &[Value], span: Span) -> Result<(), VerifyError> {
        for &value in values {
            let fresh = self.function.definition(value) == Definition::Computed;
            self.require(fresh && self.states[value.index()] == State::Unseen, span, || {
                format!("{value:?} is defined twice")
            })?;
            self.states[value.index()] = State::Visible;
        }
        Ok(())
    }

    fn check_uses(&self, values: &[Value], user: &dyn std::fmt::Debug, span: Span) -> Result<(), VerifyError> {
        values.iter().try_for_each(|&value| {
            let visible = match self.function.definition(value) {
                Definition::Computed => self.states[value.index()] == State::Visible,
                Definition::Global(id) => self
                    .module
                    .globals
                    .get(id.index())
                    .is_some_and(|global| can_point_to(self.function.ty(value), global)),
                _ => true,
            };
            self.require(visible, span, || format!("{user:?} uses {value:?}, which is not visible there"))
        })
    }

    fn block(&mut self, block: &'a Block, span: Span) -> Result<(), VerifyError> {
        self.define(&block.parameters, span)?;
        for instruction in &block.instructions {
            self.instruction(instruction)?;
        }
        self.check_uses(&block.exit.values, &block.exit.jump, span)?;
        self.exit(&block.exit, span)?;
        for value in block.instructions.iter().flat_map(|inner| &inner.results).chain(&block.parameters) {
            self.states[value.index()] = State::Hidden;
        }
        Ok(())
    }

    fn instruction(&mut self, instruction: &'a Instruction) -> Result<(), VerifyError> {
        let Instruction { op, operands, results, blocks, span } = instruction;
        self.check_uses(operands, op, *span)?;
        let (operand_types, result_types) = (self.types(operands), self.types(results));
        self.require(self.has_valid_types(op, &operand_types, &result_types), *span, || {
            format!("{op:?} cannot take {operand_types:?} and give {result_types:?}")
        })?;
        let block_count = match op {
            Op::If(_) => 2,
            Op::Switch { cases, .. } => cases.len() + 1,
            _ => op.label().map_or(0, |_| 1),
        };
        let parameters: &[Type] = if op.is_loop() { &operand_types } else { &[] };
        let shaped =
            blocks.len() == block_count && blocks.iter().all(|block| self.types(&block.parameters) == parameters);
        self.require(shaped, *span, || format!("{op:?} has the wrong blocks"))?;
        if let Some(label) = op.label() {
            let taken = std::mem::replace(&mut self.labelled[label.index()], true);
            self.require(!taken, *span, || format!("{label:?} names two regions"))?;
            self.regions.push(instruction);
            blocks.iter().try_for_each(|block| self.block(block, *span))?;
            self.regions.pop();
        }
        self.define(results, *span)
    }

    fn exit(&self, exit: &Exit, span: Span) -> Result<(), VerifyError> {
        let region = |label| self.regions.iter().rfind(|region| region.op.label() == Some(label));
        let expected = match exit.jump {
            Jump::Break(label) => region(label).map(|region| self.types(&region.results)),
            Jump::Continue(label) => {
                region(label).filter(|region| region.op.is_loop()).map(|it| self.types(&it.operands))
            }
            Jump::Return => Some(self.function.results.clone()),
            Jump::Unreachable => Some(Vec::new()),
            Jump::Goto(_) => None,
        };
        let found = self.types(&exit.values);
        self.require(expected.as_ref() == Some(&found), span, || match expected {
            Some(expected) => format!("{:?} carries {found:?} in place of {expected:?}", exit.jump),
            None => format!("{:?} has nowhere to go", exit.jump),
        })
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
                (AtomicOp::Load, [], [ty]) | (AtomicOp::Store, [ty], []) => ty.bits() >= 32,
                (AtomicOp::Exchange | AtomicOp::Update(_), [a], [ty]) => a == ty && ty.bits() >= 32,
                (AtomicOp::CompareExchange, [a, b], [ty]) => a == ty && b == ty && ty.bits() >= 32,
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
            (Op::Call(id), _, _) => self.module.functions.get(id.index()).is_some_and(|callee| {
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
