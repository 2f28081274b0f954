//! Keeps in `float` the doubles that only ever hold a widened float or a constant, such as a search's best distance:
//!
//! ```text
//! double best = 1e40;  for (…) if (d < best) best = d;   =>   float best = INFINITY;  for (…) if (d < best) best = d;
//! ```
//!
//! Such a double is a *choice*: a select, a minimum, a maximum or a merge of control flow, of those or of other choices.
//! Each gets three *twins*, the floats that it rounds to downward, to nearest and upward. A float is less than a double
//! exactly if it is less than the upward twin, and likewise for the other orders. What nothing needs is then dead code.
//!
//! `passes::narrow_doubles` does arithmetic in the same spirit, but cannot see round a loop.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::*;
use crate::passes::{self, Facts};

type Twins = [Value; 3];
const BELOW: usize = 0;
const NEAREST: usize = 1;
const ABOVE: usize = 2;

pub fn narrow(module: &mut Module, facts: Facts) {
    let mut has_changed = false;
    for function in &mut module.functions {
        let flow = Flow::of(function);
        let mut narrower = Narrower::new(function, flow);
        if !narrower.choices.is_empty() {
            let mut body = std::mem::take(&mut narrower.function.body);
            body.visit_blocks_mut(&mut |block| narrower.block(block));
            function.body = body;
            has_changed = true;
        }
    }
    if has_changed {
        passes::clean_up_module(module, facts);
    }
}

/// Where a function's doubles come from.
#[derive(Default)]
struct Flow {
    /// For each double that is a widened float, the float.
    widened: FxHashMap<Value, Value>,
    /// The doubles that are one of several others, in the order of the code.
    chosen: Vec<Value>,
    /// For each double, those of `chosen` that it may become.
    successors: FxHashMap<Value, Vec<Value>>,
    /// The values that each jump assigns.
    receivers: FxHashMap<Jump, Values>,
}

fn is_choosing(op: &Op) -> bool {
    matches!(op, Op::Select | Op::Binary(BinaryOp::FMin | BinaryOp::FMax))
}

impl Flow {
    fn of(function: &Function) -> Self {
        let (mut flow, mut edges) = (Self::default(), Vec::new());
        let is_double = |value: &Value| function.ty(*value) == Type::F64;
        function.body.visit(&mut |Instruction { op, operands, results, blocks, .. }| {
            if let Some(label) = op.label() {
                flow.chosen.extend(results.iter().copied().filter(is_double));
                flow.receivers.insert(Jump::Break(label), results.clone());
                if op.is_loop() {
                    let parameters = &blocks[0].parameters;
                    flow.chosen.extend(parameters.iter().copied().filter(is_double));
                    flow.receivers.insert(Jump::Continue(label), parameters.clone());
                    edges.extend(operands.iter().copied().zip(parameters.iter().copied()));
                }
            } else if is_choosing(op) && is_double(&results[0]) {
                flow.chosen.push(results[0]);
                edges.extend(operands.iter().map(|&operand| (operand, results[0])));
            } else if *op == Op::Convert(Conversion::FloatResize) && function.ty(operands[0]) == Type::F32 {
                flow.widened.extend(Some((results[0], operands[0])).filter(|(result, _)| is_double(result)));
            }
        });
        function.body.visit_blocks(&mut |Block { exit, .. }| {
            let receivers = flow.receivers.get(&exit.jump).into_iter().flatten();
            edges.extend(exit.values.iter().copied().zip(receivers.copied()));
        });
        for (source, target) in edges.into_iter().filter(|(source, _)| is_double(source)) {
            flow.successors.entry(source).or_default().push(target);
        }
        flow
    }

    /// The sources that pass a test, and all that they may become.
    fn reached_from(&self, test: impl Fn(Value) -> bool) -> FxHashSet<Value> {
        let mut pending: Vec<Value> = self.successors.keys().copied().filter(|&source| test(source)).collect();
        let mut reached = FxHashSet::default();
        while let Some(value) = pending.pop() {
            if reached.insert(value) {
                pending.extend(self.successors.get(&value).into_iter().flatten());
            }
        }
        reached
    }
}

/// The twins of a constant. It has none if one would be subnormal or a rounded zero, since a GPU may flush the first, and
/// the second would tie with a true zero.
fn roundings(function: &Function, double: Value) -> Option<[f32; 3]> {
    let number = match function.definition(double) {
        Definition::Undefined => 0.0,
        _ => f64::from_bits(function.as_constant(double)?),
    };
    let nearest = number as f32;
    let below = if f64::from(nearest) > number { nearest.next_down() } else { nearest };
    let above = if f64::from(nearest) < number { nearest.next_up() } else { nearest };
    (!below.is_subnormal() && !above.is_subnormal()).then_some([below, nearest, above])
}

fn is_rounded(function: &Function, double: Value) -> bool {
    roundings(function, double).is_some_and(|[below, _, above]| below < above)
}

struct Narrower<'f> {
    function: &'f mut Function,
    flow: Flow,
    choices: FxHashMap<Value, Twins>,
    /// The choices that may hold a constant that is no float.
    rounded: FxHashSet<Value>,
}

impl<'f> Narrower<'f> {
    fn new(function: &'f mut Function, flow: Flow) -> Self {
        let chosen: FxHashSet<Value> = flow.chosen.iter().copied().collect();
        let true_doubles = flow.reached_from(|it| {
            !chosen.contains(&it) && !flow.widened.contains_key(&it) && roundings(function, it).is_none()
        });
        let rounded = flow.reached_from(|it| is_rounded(function, it));
        let choices = flow.chosen.iter().filter(|it| !true_doubles.contains(it));
        let choices = choices.map(|&double| (double, [(); 3].map(|()| function.new_value(Type::F32)))).collect();
        Self { function, flow, choices, rounded }
    }

    fn twins(&mut self, double: Value) -> Option<Twins> {
        let known = self.choices.get(&double).copied().or_else(|| self.flow.widened.get(&double).map(|&it| [it; 3]));
        known.or_else(|| {
            Some(roundings(self.function, double)?.map(|it| self.function.constant(Type::F32, it.to_bits().into())))
        })
    }

    /// Adds to `values` the twins of those that go to a choice among `receivers`.
    fn pass_twins(&mut self, values: &mut Values, receivers: &[Value]) {
        for (position, receiver) in receivers.iter().enumerate() {
            if self.choices.contains_key(receiver) {
                let twins = self.twins(values[position]);
                values.extend(twins.into_iter().flatten());
            }
        }
    }

    fn receive_twins(&self, receivers: &mut Values) {
        let twins: Values = receivers.iter().filter_map(|it| self.choices.get(it)).flatten().copied().collect();
        receivers.extend(twins);
    }

    fn block(&mut self, block: &mut Block) {
        for mut instruction in std::mem::take(&mut block.instructions) {
            if instruction.op.is_loop() {
                let parameters = instruction.blocks[0].parameters.clone();
                self.pass_twins(&mut instruction.operands, &parameters);
                self.receive_twins(&mut instruction.blocks[0].parameters);
            }
            if instruction.op.label().is_some() {
                self.receive_twins(&mut instruction.results);
            } else if is_choosing(&instruction.op) {
                block.instructions.extend(self.choose_twins(&instruction).into_iter().flatten());
            } else if instruction.operands.iter().any(|operand| self.choices.contains_key(operand)) {
                self.use_twins(&mut instruction);
            }
            block.instructions.push(instruction);
        }
        let receivers = self.flow.receivers.get(&block.exit.jump).cloned().unwrap_or_default();
        self.pass_twins(&mut block.exit.values, &receivers);
    }

    /// The same choice for each twin. Rounding keeps numbers in order, so that holds for a minimum too.
    fn choose_twins(
        &mut self,
        Instruction { op, operands, results, span, .. }: &Instruction,
    ) -> Option<[Instruction; 3]> {
        let results = *self.choices.get(&results[0])?;
        let (condition, &[a, b]) = operands.split_last_chunk()?;
        let (a, b) = (self.twins(a)?, self.twins(b)?);
        let choose = |twin: usize| [condition, &[a[twin], b[twin]]].concat();
        Some([BELOW, NEAREST, ABOVE].map(|twin| Instruction::new(op.clone(), &choose(twin), &[results[twin]], *span)))
    }

    /// Rewrites a rounding or a comparison of a choice, if twins give the same result.
    fn use_twins(&mut self, instruction: &mut Instruction) -> Option<()> {
        let operands = match (&instruction.op, &instruction.operands[..]) {
            (Op::Convert(Conversion::FloatResize), &[x]) if self.function.ty(instruction.results[0]) == Type::F32 => {
                // The result keeps its number, so it is selected from the twin until the next clean-up.
                let twin = self.twins(x)?[NEAREST];
                instruction.op = Op::Select;
                vec![self.function.constant(Type::Bool, 1), twin, twin]
            }
            (&Op::Compare(comparison), &[a, b]) => {
                let is_float = |it: Value| !self.rounded.contains(&it) && !is_rounded(self.function, it);
                let [left, right] = match (comparison, is_float(a), is_float(b)) {
                    (_, true, true) => [NEAREST; 2],
                    (Comparison::FLt, true, _) => [NEAREST, ABOVE],
                    (Comparison::FLe, true, _) => [NEAREST, BELOW],
                    (Comparison::FLt, _, true) => [BELOW, NEAREST],
                    (Comparison::FLe, _, true) => [ABOVE, NEAREST],
                    _ => return None,
                };
                vec![self.twins(a)?[left], self.twins(b)?[right]]
            }
            _ => return None,
        };
        instruction.operands = Values::from_slice(&operands);
        Some(())
    }
}
