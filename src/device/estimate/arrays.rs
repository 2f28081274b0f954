//! The private variables that optimisation has left in memory: the back end indexes the small ones in registers, and
//! puts the rest in scratch.

use crate::usage::ScratchVariable;
use clscope_compiler::ir::*;
use clscope_compiler::source::Span;

#[derive(Clone, Copy, Default)]
struct Uses {
    is_used: bool,
    /// The first access at a computed place.
    indexed_at: Span,
    /// Whether it is accessed in a way that registers cannot be, or as more than one type.
    needs_memory: bool,
    element: Option<Type>,
}

pub struct Arrays {
    /// For each value that is a pointer into a variable, that variable.
    roots: Vec<Option<VariableId>>,
    /// For each variable, how many registers hold it; 0 if it is in scratch or unused.
    registers: Vec<u32>,
    pub in_scratch: Vec<ScratchVariable>,
}

impl Arrays {
    /// No variable of more than `most_registers` is kept in registers.
    pub fn of(function: &Function, most_registers: u32) -> Self {
        let root = |index| match function.definition(Value(index)) {
            Definition::Variable(variable) => Some(variable),
            _ => None,
        };
        let mut roots: Vec<_> = (0..function.value_count() as u32).map(root).collect();
        let mut uses = vec![Uses::default(); function.variables.len()];
        function.body.visit(&mut |instruction| survey(function, instruction, &mut roots, &mut uses));
        function.body.visit_blocks(&mut |block| {
            for variable in block.exit.values.iter().filter_map(|value| roots[value.index()]) {
                uses[variable.index()] = Uses { is_used: true, needs_memory: true, ..uses[variable.index()] };
            }
        });

        let mut arrays = Self { roots, registers: vec![0; uses.len()], in_scratch: Vec::new() };
        for (index, (variable, uses)) in function.variables.iter().zip(uses).enumerate().filter(|(_, it)| it.1.is_used)
        {
            let words = variable.size.div_ceil(4);
            if words <= most_registers && !uses.needs_memory {
                arrays.registers[index] = words;
            } else {
                let Variable { name, size, span, .. } = variable.clone();
                arrays.add_to_scratch(ScratchVariable { name, bytes: size.into(), span, cause: uses.indexed_at });
            }
        }
        arrays
    }

    /// The copies that inlining and unrolling make of one declaration are not live together, and share their memory.
    fn add_to_scratch(&mut self, variable: ScratchVariable) {
        if !self.in_scratch.iter().any(|other| (other.span, other.bytes) == (variable.span, variable.bytes)) {
            self.in_scratch.push(variable);
        }
    }

    pub fn bytes_in_registers(&self) -> u64 {
        self.registers.iter().map(|&count| 4 * u64::from(count)).sum()
    }

    /// The variable that `pointer` points into and the number of its registers, if it has any.
    pub fn in_registers(&self, pointer: Value) -> Option<(VariableId, u32)> {
        let variable = self.roots[pointer.index()]?;
        Some((variable, self.registers[variable.index()])).filter(|&(_, count)| count > 0)
    }
}

fn survey(function: &Function, instruction: &Instruction, roots: &mut [Option<VariableId>], uses: &mut [Uses]) {
    let Instruction { op, operands, results, span, .. } = instruction;
    for (position, operand) in operands.iter().enumerate() {
        let Some(variable) = roots[operand.index()] else { continue };
        let uses = &mut uses[variable.index()];
        match (op, position) {
            (Op::Declare, _) => continue,
            (Op::Offset { .. }, 0) => {
                roots[results[0].index()] = Some(variable);
                if uses.indexed_at.is_none() && function.as_constant(operands[1]).is_none() {
                    uses.indexed_at = *span;
                }
            }
            (Op::Load(access) | Op::Store(access), 0) => {
                let ty = function.ty(*results.first().unwrap_or(&operands[operands.len() - 1]));
                uses.needs_memory |= access.volatile || uses.element.get_or_insert(ty).bits() != ty.bits();
            }
            (Op::Zero { .. } | Op::Copy { .. }, _) => {}
            _ => uses.needs_memory = true,
        }
        uses.is_used = true;
    }
}
