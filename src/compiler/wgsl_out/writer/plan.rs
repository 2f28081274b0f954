//! Decides which values get a `let` and which are written where they are used, and which loops have a counter.

use rustc_hash::FxHashMap;

use crate::ir::*;
use crate::wgsl_out::rewrite::definitions;

/// Keeps lines readable, and far from Tint's limit on the depth of an expression.
const MAX_EXPRESSION_DEPTH: u8 = 7;

/// An address: a root, plus an index times its stride, plus a constant, in bytes.
pub struct Address {
    pub root: GlobalId,
    pub term: Option<(Value, u32)>,
    pub constant: u32,
}

/// A parameter of a loop that changes in the same way on every path, so that a `for` can declare it. Tint adds a guard
/// against endless looping to every loop that has none.
#[derive(Clone, Copy)]
pub struct Counter {
    pub parameter: Value,
    pub next: Value,
}

pub struct Plan<'a> {
    pub function: &'a Function,
    pub has_barriers: bool,
    definitions: Vec<Option<&'a Instruction>>,
    /// Indexed by value: how often the WGSL mentions it.
    uses: Vec<u32>,
    /// Indexed by value: whether its expression is written at its only use.
    inline: Vec<bool>,
    pub counters: FxHashMap<Label, Counter>,
    /// The values that each jump assigns.
    receivers: FxHashMap<Jump, &'a [Value]>,
}

/// The place where a value is used, as a backward walk over its block sees it.
#[derive(Clone, Copy, Default)]
struct Site {
    /// The regions between the place and the end of the block.
    regions: u32,
    /// The instructions with side effects between the place and the end of the block.
    effects: u32,
    /// How deep the place is within an expression.
    depth: u8,
    /// The block's exit passes the value.
    is_exit: bool,
}

impl<'a> Plan<'a> {
    /// `needs_let` picks the instructions that would be constant expressions, which Tint evaluates and may refuse.
    pub fn new(function: &'a Function, needs_let: impl Fn(&Plan, &Instruction) -> bool) -> Self {
        let mut plan = Plan {
            function,
            has_barriers: function.body.any(&|it| matches!(it.op, Op::Barrier { .. } | Op::UniformLoad)),
            definitions: definitions(function),
            uses: vec![0; function.value_count()],
            inline: vec![false; function.value_count()],
            counters: FxHashMap::default(),
            receivers: FxHashMap::default(),
        };
        plan.find_regions();
        function.body.visit_blocks(&mut |block| {
            let passed: Values = plan.passed(&block.exit).collect();
            let inputs: Vec<Value> = block.instructions.iter().flat_map(|it| plan.inputs(it)).chain(passed).collect();
            inputs.iter().for_each(|input| plan.uses[input.index()] += 1);
        });
        function.body.visit_blocks(&mut |block| plan.choose_inline(block, &needs_let));
        plan
    }

    /// Fills in `receivers` and `counters`.
    fn find_regions(&mut self) {
        let mut order = vec![0; self.function.value_count()];
        let mut loops = Vec::new();
        let mut position = 0;
        self.function.body.visit(&mut |instruction| {
            position += 1;
            let parameters = instruction.blocks.iter().flat_map(|block| &block.parameters);
            instruction.results.iter().chain(parameters).for_each(|value| order[value.index()] = position);
            let Some(label) = instruction.op.label() else { return };
            self.receivers.insert(Jump::Break(label), &instruction.results);
            if instruction.op.is_loop() {
                self.receivers.insert(Jump::Continue(label), &instruction.blocks[0].parameters);
                loops.push((label, &instruction.blocks[0], position));
            }
        });
        for (label, body, position) in loops {
            if let Some(counter) = self.find_counter(label, body, |value| order[value.index()] < position) {
                self.counters.insert(label, counter);
            }
        }
    }

    fn find_counter(&self, label: Label, body: &Block, is_invariant: impl Fn(Value) -> bool) -> Option<Counter> {
        let mut repeats = Vec::new();
        body.visit_blocks(&mut |block| {
            repeats.extend((block.exit.jump == Jump::Continue(label)).then_some(&block.exit))
        });
        let counters = body.parameters.iter().enumerate().filter_map(|(position, &parameter)| {
            let next = repeats.first()?.values[position];
            let step = self.definition(next).filter(|step| matches!(step.op, Op::Binary(_)))?;
            let is_steady = repeats.iter().all(|exit| exit.values[position] == next);
            let steps = step.operands[0] == parameter && is_invariant(step.operands[1]);
            (is_steady && steps).then_some(Counter { parameter, next })
        });
        // Of several counters, prefer the one that the loop tests.
        let first_test = body.instructions.iter().find(|instruction| matches!(instruction.op, Op::Compare(_)));
        counters.min_by_key(|counter| !first_test.is_some_and(|test| test.operands.contains(&counter.parameter)))
    }

    /// Inlines each value that has one use, later in the same block, unless that would change it or lose its name.
    fn choose_inline(&mut self, block: &Block, needs_let: &impl Fn(&Plan, &Instruction) -> bool) {
        let mut here = Site::default();
        let mut sites: FxHashMap<Value, Site> = FxHashMap::default();
        sites.extend(self.passed(&block.exit).map(|value| (value, Site { is_exit: true, ..here })));
        for instruction in block.instructions.iter().rev() {
            let site = match instruction.results[..] {
                [result] if self.uses[result.index()] == 1 => sites.get(&result).copied().filter(|site| {
                    let keeps_value = match instruction.op {
                        Op::Load(access) => !access.volatile && site.effects == here.effects,
                        ref op => op.is_pure(),
                    };
                    let keeps_name = site.is_exit || self.function.name_of(result).is_none();
                    keeps_value && keeps_name && site.regions == here.regions && site.depth < MAX_EXPRESSION_DEPTH
                }),
                _ => None,
            };
            let site = site.filter(|_| !needs_let(self, instruction));
            if site.is_some() {
                self.inline[instruction.results[0].index()] = true;
            } else {
                here.regions += u32::from(!instruction.blocks.is_empty());
                here.effects += u32::from(!instruction.op.is_removable());
            }
            // A compare-exchange is a loop, which would read its operands again.
            if !matches!(instruction.op, Op::Atomic(AtomicOp::CompareExchange, _)) {
                let site = site.map_or(here, |site| Site { depth: site.depth + 1, is_exit: false, ..site });
                sites.extend(self.inputs(instruction).into_iter().map(|input| (input, site)));
            }
        }
    }

    pub fn definition(&self, value: Value) -> Option<&'a Instruction> {
        self.definitions[value.index()]
    }

    /// The instruction to write in place of a value.
    pub fn inlined(&self, value: Value) -> Option<&'a Instruction> {
        self.definition(value).filter(|_| self.inline[value.index()])
    }

    pub fn is_used(&self, value: Value) -> bool {
        self.uses[value.index()] > 0
    }

    /// Whether an instruction is written as a separate statement.
    pub fn is_statement(&self, instruction: &Instruction) -> bool {
        let needs_name = |&result: &Value| self.is_used(result) && !self.inline[result.index()];
        !instruction.op.is_removable() || instruction.results.iter().any(needs_name)
    }

    pub fn address(&self, mut pointer: Value) -> Option<Address> {
        let (mut term, mut constant) = (None, 0u32);
        while let Some(&Instruction { op: Op::Offset { stride }, ref operands, .. }) = self.definition(pointer) {
            match self.function.as_constant(operands[1]) {
                Some(index) => constant = constant.wrapping_add((index as u32).wrapping_mul(stride)),
                None if term.is_none() => term = Some((operands[1], stride)),
                None => return None,
            }
            pointer = operands[0];
        }
        let Definition::Global(root) = self.function.definition(pointer) else { return None };
        Some(Address { root, term, constant })
    }

    /// The values that the WGSL for an instruction mentions. An address is written out at each access.
    pub fn inputs(&self, instruction: &Instruction) -> Values {
        let mut inputs = Values::new();
        if !matches!(instruction.op, Op::Offset { .. }) {
            for &operand in &instruction.operands {
                if self.function.ty(operand).is_pointer() {
                    inputs.extend(self.address(operand).and_then(|address| address.term).map(|(index, _)| index));
                } else {
                    inputs.push(operand);
                }
            }
        }
        inputs
    }

    /// The assignments that a jump makes, as receiver and value. A counter's is made by its `for`.
    pub fn moves(&self, jump: Jump, values: &[Value]) -> Vec<(Value, Value)> {
        let counter = match jump {
            Jump::Continue(label) => self.counters.get(&label).map(|counter| counter.parameter),
            _ => None,
        };
        let receivers = self.receivers.get(&jump).copied().unwrap_or_default();
        receivers.iter().copied().zip(values.iter().copied()).filter(|&(to, _)| Some(to) != counter).collect()
    }

    /// The values that the WGSL for an exit mentions.
    fn passed(&self, exit: &Exit) -> impl Iterator<Item = Value> + use<> {
        let values: Values = match exit.jump {
            Jump::Return => exit.values.clone(),
            jump => self.moves(jump, &exit.values).into_iter().map(|(_, value)| value).collect(),
        };
        values.into_iter()
    }

    /// Every assignment in the function but those of counters.
    pub fn all_moves(&self) -> Vec<(Value, Value)> {
        let mut moves = Vec::new();
        self.function.body.visit_blocks(&mut |block| {
            for instruction in &block.instructions {
                if let Op::Loop { label, .. } = instruction.op {
                    moves.extend(self.moves(Jump::Continue(label), &instruction.operands));
                }
            }
            moves.extend(self.moves(block.exit.jump, &block.exit.values));
        });
        moves
    }
}
