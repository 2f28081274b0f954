//! Puts CUDA's ids in the terms that the survey knows: `blockIdx.x * blockDim.x + threadIdx.x` is a global id, and
//! `gridDim.x * blockDim.x` a global size. A kernel that uses no others then suits any block.

use rustc_hash::FxHashMap;

use crate::compiler::ir::WorkItemQuery::{GlobalId, GlobalSize, GroupCount, GroupId, LocalId, LocalSize};
use crate::compiler::ir::*;
use crate::compiler::passes::{Facts, clean_up_module};

/// A longer sum is not looked into.
const MAX_TERMS: usize = 8;

/// What a value is known to be.
#[derive(Clone, PartialEq)]
enum Meaning {
    Query(WorkItemQuery, u8),
    /// `blockIdx * blockDim` along an axis.
    BlockStart(u8),
    Sum(Vec<Value>),
}

pub fn use_global_ids(module: &mut Module) {
    for function in &mut module.functions {
        let mut body = std::mem::take(&mut function.body);
        let mut finder = Finder { builder: Builder::new(function, Type::I64), meanings: FxHashMap::default() };
        let mut replaced = FxHashMap::default();
        finder.block(&mut body, &mut replaced);
        body.replace_uses(&mut |value| replaced.get(&value).copied().unwrap_or(value));
        function.body = body;
    }
    clean_up_module(module, Facts::default());
}

struct Finder<'f> {
    builder: Builder<'f>,
    meanings: FxHashMap<Value, Meaning>,
}

impl Finder<'_> {
    fn block(&mut self, block: &mut Block, replaced: &mut FxHashMap<Value, Value>) {
        for mut instruction in std::mem::take(&mut block.instructions) {
            instruction.blocks.iter_mut().for_each(|inner| self.block(inner, replaced));
            // A failed `assert` prints all six ids, which says nothing of the axes that the kernel uses.
            if matches!(&instruction.op, Op::Printf(printf) if printf.is_fatal) {
                continue;
            }
            replaced.extend(self.restate(&instruction).map(|value| (instruction.results[0], value)));
            block.instructions.append(&mut self.builder.take_instructions());
            block.instructions.push(instruction);
        }
    }

    /// Notes what an instruction's result means, and computes it anew if a global id or size is in it.
    fn restate(&mut self, Instruction { op, operands, results, .. }: &Instruction) -> Option<Value> {
        let ty = self.builder.ty(*results.first()?);
        let of = |operand: usize| self.meanings.get(&operands[operand]).cloned();
        let meaning = match *op {
            Op::WorkItem(query, axis) => Meaning::Query(query, axis),
            Op::Convert(Conversion::Truncate | Conversion::ZeroExtend | Conversion::SignExtend) if ty.bits() >= 32 => {
                of(0).filter(|meaning| !matches!(meaning, Meaning::Sum(_)))?
            }
            Op::Binary(BinaryOp::Mul) => {
                let (Meaning::Query(a, axis), Meaning::Query(b, other)) = (of(0)?, of(1)?) else { return None };
                match if a == LocalSize { (b, a) } else { (a, b) } {
                    (GroupId, LocalSize) if axis == other => Meaning::BlockStart(axis),
                    (GroupCount, LocalSize) if axis == other => {
                        return Some(self.builder.work_item(GlobalSize, axis, ty));
                    }
                    _ => return None,
                }
            }
            Op::Binary(BinaryOp::Add) => {
                let terms_of = |at| if let Some(Meaning::Sum(terms)) = of(at) { terms } else { vec![operands[at]] };
                let terms = Some([terms_of(0), terms_of(1)].concat()).filter(|terms| terms.len() <= MAX_TERMS)?;
                if let Some(sum) = self.with_global_id(&terms, ty) {
                    return Some(sum);
                }
                Meaning::Sum(terms)
            }
            _ => return None,
        };
        self.meanings.insert(results[0], meaning);
        None
    }

    /// The sum of `terms`, if two of them make a global id.
    fn with_global_id(&mut self, terms: &[Value], ty: Type) -> Option<Value> {
        let find = |meaning| terms.iter().position(|term| self.meanings.get(term) == Some(&meaning));
        let pair_along = |axis| Some((axis, [find(Meaning::BlockStart(axis))?, find(Meaning::Query(LocalId, axis))?]));
        let (axis, pair) = (0..3).find_map(pair_along)?;
        let id = self.builder.work_item(GlobalId, axis, ty);
        let others = terms.iter().enumerate().filter(|(at, _)| !pair.contains(at));
        Some(others.fold(id, |sum, (_, &term)| self.builder.binary(BinaryOp::Add, sum, term)))
    }
}
