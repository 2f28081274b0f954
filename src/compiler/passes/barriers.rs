//! Makes every barrier one that Tint can prove the whole work-group reaches.
//!
//! OpenCL asks only that work-items do in fact meet at a barrier; WGSL asks for proof. Where there is none, the
//! work-group moves through the regions around its barriers in step. A work-item that would jump away alone stays with
//! the group, idle: it notes in `waiting` where it is going, skips every effect, and wakes when the group gets there.
//! Jumps that are provably uniform stay as they are. A loop that work-items leave one by one ends by a vote in local
//! memory, and no loop is entered when all are idle.

use rustc_hash::{FxHashMap, FxHashSet};

use super::visibility::{Cell, restore_visibility};
use super::{Facts, clean_up};
use crate::analysis::{Uniformity, Varies, varies_in_wgsl};
use crate::ir::*;
use crate::source::Span;

/// Rewrites each kernel that needs it. Functions that synchronise must have been inlined, and collectives that use
/// barriers emulated. It may add a `local` variable of four bytes.
pub fn converge_barriers(module: &mut Module) {
    converge_barriers_given(module, &varies_in_wgsl);
}

pub(super) fn converge_barriers_given(module: &mut Module, varies: Varies) {
    for id in module.kernels.iter().map(|kernel| kernel.function).collect::<Vec<_>>() {
        let function = module.function(id);
        if !function.body.any(&is_barrier) {
            continue;
        }
        let is_barrier_op = |op: &Op| matches!(op, Op::Barrier { .. } | Op::UniformLoad);
        if Uniformity::of(function, varies).in_divergent_control(function, &is_barrier_op).is_empty() {
            continue;
        }
        let mut function = function.clone();
        let flag = GlobalId(module.globals.len() as u32);
        if converge(&mut function, module.size_type(), flag, varies) {
            module.add_global(Global::local("vote", 4, 4));
        }
        restore_visibility(&mut function);
        clean_up(&mut function, module, Facts::default());
        module.functions[id.index()] = function;
    }
}

fn is_barrier(instruction: &Instruction) -> bool {
    matches!(instruction.op, Op::Barrier { .. } | Op::UniformLoad)
}

/// Returns whether it uses `flag`.
fn converge(function: &mut Function, size_type: Type, flag: GlobalId, varies: Varies) -> bool {
    leave_by_breaks_only(function);
    let mut shared = FxHashSet::default();
    find_shared(&function.body, &mut Vec::new(), &mut shared);
    let uniformity = Uniformity::of(function, &|function, instruction| match instruction.op.label() {
        // A region that idle work-items skip gives them other results.
        Some(label) => !shared.contains(&label) && !is_harmless(function, instruction),
        None => varies(function, instruction),
    });
    let mut body = std::mem::take(&mut function.body);
    let waiting = Cell::new(function, Type::I32, "waiting");
    let mut builder = Builder::new(function, size_type);
    let awake = builder.constant(Type::I32, 0);
    waiting.store(&mut builder, awake);
    let mut converger = Converger {
        builder,
        uniformity,
        shared,
        waiting,
        flag,
        voted: false,
        results: FxHashMap::default(),
        awaited: Vec::new(),
    };
    converger.instructions(std::mem::take(&mut body.instructions));
    body.instructions = converger.builder.take_instructions();
    let voted = converger.voted;
    function.body = body;
    voted
}

/// Makes returns, and continues but the last of each loop with a barrier, breaks from new scopes.
fn leave_by_breaks_only(function: &mut Function) {
    let mut body = std::mem::take(&mut function.body);
    body.visit_blocks_mut(&mut |block| {
        for region in &mut block.instructions {
            if let Op::Loop { label, .. } = region.op
                && region.any(&is_barrier)
            {
                let carried = region.operands.iter().map(|&first| function.new_value(function.ty(first))).collect();
                wrap_in_scope(function, &mut region.blocks[0], Jump::Continue(label), carried, region.span);
            }
        }
    });
    wrap_in_scope(function, &mut body, Jump::Return, Values::new(), function.span);
    function.body = body;
}

fn wrap_in_scope(function: &mut Function, block: &mut Block, jump: Jump, values: Values, span: Span) {
    let label = function.new_label();
    let mut inner = Block::new(std::mem::take(&mut block.instructions), std::mem::take(&mut block.exit));
    inner.redirect(jump, Jump::Break(label));
    block.instructions.push(Instruction::region(Op::Scope(label), &[], &values, vec![inner], span));
    block.exit = Exit { jump, values };
}

/// Finds the regions that the group may go through in step: those around a barrier, and those that jump to such a
/// region.
fn find_shared(block: &Block, enclosing: &mut Vec<Label>, shared: &mut FxHashSet<Label>) {
    for region in &block.instructions {
        let Some(label) = region.op.label() else { continue };
        let jumps_out = |jump: Jump| jump.region().is_some_and(|target| enclosing.contains(&target));
        if region.any(&is_barrier) || region.any_jump(&jumps_out) {
            shared.insert(label);
            enclosing.push(label);
            region.blocks.iter().for_each(|inner| find_shared(inner, enclosing, shared));
            enclosing.pop();
        }
    }
}

/// Whether an idle work-item can execute it with no effect and in bounded time.
fn is_harmless(function: &Function, instruction: &Instruction) -> bool {
    !instruction.any(&|inner| match inner.op {
        Op::If(_) | Op::Switch { .. } | Op::Scope(_) => false,
        Op::Load(_) => function.ty(inner.operands[0]) != Type::Pointer(AddressSpace::Constant),
        _ => !inner.op.is_pure(),
    })
}

struct Converger<'a> {
    builder: Builder<'a>,
    uniformity: Uniformity,
    shared: FxHashSet<Label>,
    /// 0, or the code of the region whose end this work-item waits for.
    waiting: Cell,
    flag: GlobalId,
    voted: bool,
    /// Where the work-items that wait for a region's end keep its results.
    results: FxHashMap<Label, Vec<Cell>>,
    /// The open regions that some work-item may be waiting for.
    awaited: Vec<Label>,
}

impl Converger<'_> {
    fn code(&mut self, label: Label) -> Value {
        self.builder.constant(Type::I32, u64::from(label.0) + 1)
    }

    fn is_awake(&mut self) -> Value {
        let (waiting, zero) = (self.waiting.load(&mut self.builder), self.builder.constant(Type::I32, 0));
        self.builder.compare(Comparison::Eq, waiting, zero)
    }

    fn instructions(&mut self, instructions: Vec<Instruction>) {
        let mut guarded = Vec::new();
        for instruction in instructions {
            let label = instruction.op.label();
            let in_step = label.filter(|&label| {
                self.shared.contains(&label)
                    && (instruction.any(&is_barrier) || !self.uniformity.region_diverges(label))
            });
            if in_step.is_some() || is_barrier(&instruction) {
                self.guard(std::mem::take(&mut guarded));
                match in_step {
                    Some(label) => self.region(label, instruction),
                    None => self.builder.push(instruction),
                }
            } else if self.is_needed_by_all(&instruction) {
                self.builder.push(instruction);
            } else {
                guarded.push(instruction);
            }
        }
        self.guard(guarded);
    }

    /// Whether it gives uniform results, which idle work-items need too, to follow the group. Those depend on nothing
    /// that is guarded.
    fn is_needed_by_all(&self, instruction: &Instruction) -> bool {
        let is_shared = instruction.op.label().is_some_and(|label| self.shared.contains(&label));
        !is_shared
            && is_harmless(self.builder.function, instruction)
            && instruction.results.iter().any(|&it| self.uniformity.is_uniform(it))
    }

    /// Adds instructions that only work-items that are awake execute, with their jumps out turned into waits.
    fn guard(&mut self, instructions: Vec<Instruction>) {
        let Some(span) = instructions.first().map(|first| first.span) else { return };
        let label = self.builder.function.new_label();
        let all_awake = self.awaited.is_empty();
        let mut block = Block::new(instructions, Exit::new(Jump::Break(label), &[]));
        block.visit_blocks_mut(&mut |inner| {
            if let Jump::Break(target) = inner.exit.jump
                && self.results.contains_key(&target)
            {
                self.builder.begin_block();
                self.wait_for(target, &inner.exit.values);
                let waiting = self.builder.end_block(Jump::Break(label), &[]);
                inner.instructions.extend(waiting.instructions);
                inner.exit = waiting.exit;
            }
        });
        self.builder.span = span;
        let awake = if all_awake { self.builder.bool(true) } else { self.is_awake() };
        let skip = Block::new(Vec::new(), Exit::new(Jump::Break(label), &[]));
        self.builder.region(Op::If(label), &[awake], vec![block, skip], &[]);
    }

    fn wait_for(&mut self, target: Label, values: &[Value]) {
        for (cell, &value) in self.results.get(&target).into_iter().flatten().zip(values) {
            cell.store(&mut self.builder, value);
        }
        let code = self.code(target);
        self.waiting.store(&mut self.builder, code);
        if !self.awaited.contains(&target) {
            self.awaited.push(target);
        }
    }

    fn wake(&mut self, label: Label) {
        let (waiting, code) = (self.waiting.load(&mut self.builder), self.code(label));
        let (arrived, zero) =
            (self.builder.compare(Comparison::Eq, waiting, code), self.builder.constant(Type::I32, 0));
        let next = self.builder.select(arrived, zero, waiting);
        self.waiting.store(&mut self.builder, next);
        self.awaited.retain(|&awaited| awaited != label);
    }

    /// Adds a block's contents. Returns its exit, unless that has become a wait.
    fn contents(&mut self, block: Block) -> Option<Exit> {
        self.instructions(block.instructions);
        match block.exit.jump {
            Jump::Break(target) if self.results.contains_key(&target) => {
                let label = self.builder.function.new_label();
                let jump = Block::new(Vec::new(), block.exit);
                self.guard(vec![Instruction::region(Op::Scope(label), &[], &[], vec![jump], self.builder.span)]);
                None
            }
            Jump::Unreachable => None,
            _ => Some(block.exit),
        }
    }

    fn region(&mut self, label: Label, mut region: Instruction) {
        self.builder.span = region.span;
        let diverges = self.uniformity.region_diverges(label);
        let results = if diverges { std::mem::take(&mut region.results) } else { Values::new() };
        if diverges {
            let cells = results.iter().map(|&result| Cell::like(self.builder.function, result)).collect();
            self.results.insert(label, cells);
        }
        if self.uniformity.branch_diverges(label) {
            self.each_arm_in_turn(region);
        } else if region.op.is_loop() {
            self.repeat(label, region);
        } else {
            self.rebuild(label, &mut region, false);
            self.builder.push(region);
        }
        if let Some(cells) = self.results.remove(&label) {
            self.wake(label);
            // A scope binds the loaded values to the results that later code uses.
            let values: Values = cells.iter().map(|cell| cell.load(&mut self.builder)).collect();
            let binding = self.builder.function.new_label();
            let block = Block::new(Vec::new(), Exit::new(Jump::Break(binding), &values));
            self.builder.push(Instruction::region(Op::Scope(binding), &[], &results, vec![block], self.builder.span));
        }
    }

    /// Placeholders for the results of a region that every work-item is idle in.
    fn idle_results(&mut self, region: &Instruction) -> Values {
        region.results.iter().map(|&result| self.builder.function.undefined(self.builder.ty(result))).collect()
    }

    fn rebuild(&mut self, label: Label, region: &mut Instruction, votes: bool) {
        let idle = self.idle_results(region);
        for block in &mut region.blocks {
            self.builder.begin_block();
            if votes {
                let anyone = self.vote();
                let nobody = self.builder.unary(UnaryOp::Not, anyone);
                self.builder.if_then(nobody, |builder| builder.exit(Jump::Break(label), &idle));
            }
            let parameters = std::mem::take(&mut block.parameters);
            let exit = self.contents(std::mem::take(block)).unwrap_or_else(|| Exit::new(Jump::Break(label), &idle));
            *block = Block { parameters, ..self.builder.end_block(exit.jump, &exit.values) };
        }
    }

    fn repeat(&mut self, label: Label, mut region: Instruction) {
        let entered_idle = !self.awaited.is_empty();
        let mut left_alone = false;
        region.blocks[0].visit_blocks(&mut |block| {
            if let Jump::Break(target) = block.exit.jump
                && self.results.contains_key(&target)
            {
                self.awaited.push(target);
                left_alone = true;
            }
        });
        self.rebuild(label, &mut region, left_alone);
        if left_alone || !entered_idle {
            return self.builder.push(region);
        }
        // With nobody awake, the loop's bounds may be ones that the program never meant it to have.
        let (anyone, idle, guard) = (self.vote(), self.idle_results(&region), self.builder.function.new_label());
        let fresh: Values = idle.iter().map(|&like| self.builder.function.new_value(self.builder.ty(like))).collect();
        let (results, span) = (std::mem::replace(&mut region.results, fresh.clone()), region.span);
        let arms = [(vec![region], fresh), (Vec::new(), idle)];
        let arms =
            arms.map(|(instructions, values)| Block::new(instructions, Exit { jump: Jump::Break(guard), values }));
        self.builder.push(Instruction::region(Op::If(guard), &[anyone], &results, arms.into(), span));
    }

    /// Runs the arms of a divergent branch one after another, each with only its own work-items awake.
    fn each_arm_in_turn(&mut self, branch: Instruction) {
        for (arm, block) in branch.blocks.into_iter().enumerate() {
            let chosen = self.chooses(&branch.op, branch.operands[0], arm);
            let turn = self.builder.function.new_label();
            let (others, awake) = (self.builder.unary(UnaryOp::Not, chosen), self.is_awake());
            let pauses = self.builder.binary(BinaryOp::And, awake, others);
            let (code, before) = (self.code(turn), self.waiting.load(&mut self.builder));
            let waiting = self.builder.select(pauses, code, before);
            self.waiting.store(&mut self.builder, waiting);
            self.awaited.push(turn);
            self.contents(block);
            self.wake(turn);
        }
    }

    /// Whether the selector chooses this arm, given that it chose no earlier one.
    fn chooses(&mut self, op: &Op, selector: Value, arm: usize) -> Value {
        match op {
            Op::Switch { cases, .. } if let Some(values) = cases.get(arm) => {
                values.iter().fold(self.builder.bool(false), |any, &bits| {
                    let value = self.builder.constant(self.builder.ty(selector), bits);
                    let equal = self.builder.compare(Comparison::Eq, selector, value);
                    self.builder.binary(BinaryOp::Or, any, equal)
                })
            }
            Op::If(_) if arm == 0 => selector,
            _ => self.builder.bool(true),
        }
    }

    /// Whether any work-item of the group is awake.
    fn vote(&mut self) -> Value {
        self.voted = true;
        let flag = self.builder.global_address(self.flag, AddressSpace::Local);
        let [no, yes] = [0, 1].map(|bits| self.builder.constant(Type::I32, bits));
        self.builder.emit(Op::Atomic(AtomicOp::Store, Consistency::RELAXED), &[flag, no], &[]);
        self.builder.emit(Op::Barrier { scope: Scope::WorkGroup, local: true, global: false }, &[], &[]);
        let awake = self.is_awake();
        self.builder.if_then(awake, |builder| {
            _ = builder.emit(Op::Atomic(AtomicOp::Store, Consistency::RELAXED), &[flag, yes], &[])
        });
        let outcome = self.builder.emit(Op::UniformLoad, &[flag], &[Type::I32])[0];
        self.builder.compare(Comparison::Ne, outcome, no)
    }
}
