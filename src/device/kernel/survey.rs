//! What one walk over a kernel's unoptimised code shows. It is cheap enough to run for every kernel.

use rustc_hash::{FxHashMap, FxHashSet};

use clscope_compiler::analysis::call_order;
use clscope_compiler::ir::{Definition, Function, FunctionId, Module, Op, Scope, Value};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Survey {
    /// Whether the kernel has a barrier or a collective function of the whole work-group.
    pub has_barriers: bool,
    /// Whether it has any barrier or collective, those of sub-groups included.
    pub synchronizes: bool,
    /// The highest dimension of the NDRange that it asks about, from 0.
    pub last_dimension: u8,
    /// The bytes of the private arrays that have a computed index. `None` if we do not have the code.
    pub indexed_private_bytes: Option<u64>,
    /// The instructions of the kernel and of the functions that it reaches.
    pub size: usize,
    /// The sum of those functions' sizes with all of their calls inlined.
    pub inlined_size: usize,
}

impl Survey {
    /// Covers `entry` and every function that it reaches.
    pub fn of(module: &Module, entry: FunctionId) -> Self {
        let mut survey = Self::default();
        let (mut inlined_sizes, mut private_bytes) = (FxHashMap::default(), 0);
        for id in call_order(module, [entry]).functions {
            let (function, mut inlined) = (module.function(id), 0_usize);
            function.body.visit(&mut |instruction| {
                survey.note(&instruction.op);
                let callee = if let Op::Call(callee) = instruction.op { inlined_sizes.get(&callee) } else { None };
                inlined = inlined.saturating_add(callee.copied().unwrap_or(1));
            });
            inlined_sizes.insert(id, inlined);
            survey.inlined_size = survey.inlined_size.saturating_add(inlined);
            private_bytes += indexed_bytes(function);
        }
        Self { indexed_private_bytes: Some(private_bytes), ..survey }
    }

    fn note(&mut self, op: &Op) {
        self.size += 1;
        match *op {
            Op::WorkItem(_, dimension) => self.last_dimension = self.last_dimension.max(dimension.min(2)),
            Op::Barrier { scope, .. } | Op::Collective(scope, _) => {
                self.synchronizes = true;
                self.has_barriers |= scope == Scope::WorkGroup;
            }
            Op::UniformLoad => (self.synchronizes, self.has_barriers) = (true, true),
            _ => {}
        }
    }
}

fn indexed_bytes(function: &Function) -> u64 {
    let mut roots: FxHashMap<Value, usize> = FxHashMap::default();
    let mut indexed = FxHashSet::default();
    function.body.visit(&mut |instruction| {
        let (Op::Offset { .. }, [pointer, index]) = (&instruction.op, &instruction.operands[..]) else { return };
        let root = match function.definition(*pointer) {
            Definition::Variable(variable) => Some(variable.index()),
            _ => roots.get(pointer).copied(),
        };
        roots.extend(root.map(|root| (instruction.results[0], root)));
        indexed.extend(root.filter(|_| function.as_constant(*index).is_none()));
    });
    indexed.iter().map(|&variable| u64::from(function.variables[variable].size)).sum()
}
