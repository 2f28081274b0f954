//! Makes every barrier one that Tint can prove the whole work-group reaches.
//!
//! OpenCL asks only that work-items do in fact meet at a barrier; WGSL asks for proof. Where there is none, the
//! work-group goes through the regions around its barriers in *lockstep*, as the lanes of a SIMD machine do. A
//! work-item that would jump away alone stays with the group, *idle*: it notes in the variable `waiting` which region's
//! end it was going to, skips every effect, and *wakes* when the group gets there.
//!
//! ```text
//! if (id > 9) return;        if (id > 9) waiting = END;
//! barrier();            =>   barrier();
//! work();                    if (waiting == 0) work();
//! ```
//!
//! Jumps that are provably uniform stay as they are. A loop that work-items leave one by one ends when a *vote* in
//! local memory finds that all are idle, and no loop is entered when all are idle.

use rustc_hash::{FxHashMap, FxHashSet};

use super::visibility::{Spill, restore_visibility};
use super::{Facts, clean_up};
use crate::analysis::{Uniformity, Varies, varies_in_wgsl};
use crate::ir::*;
use crate::source::Span;

/// The value of `waiting` in a work-item that is not idle.
const AWAKE: u64 = 0;

/// Rewrites each kernel that needs it. Functions that synchronise must have been inlined, and collectives that use
/// barriers emulated. It may add a `local` variable of four bytes.
pub fn converge_barriers(module: &mut Module) {
    converge_barriers_given(module, &varies_in_wgsl);
}

/// [`converge_barriers`], with the caller's choice of what is not uniform.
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
        let vote_flag = GlobalId(module.globals.len() as u32);
        if converge(&mut function, module.size_type(), vote_flag, varies) {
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

/// Returns whether the function now votes. If so, the caller must add the global `vote_flag`.
fn converge(function: &mut Function, size_type: Type, vote_flag: GlobalId, varies: Varies) -> bool {
    leave_by_breaks_only(function);
    let mut lockstep = FxHashSet::default();
    find_lockstep_regions(&function.body, &mut Vec::new(), &mut lockstep);
    let uniformity = Uniformity::of(function, &|function, instruction| match instruction.op.label() {
        // Idle work-items skip such a region, so its results differ between them and the others.
        Some(label) => !lockstep.contains(&label) && !is_harmless(function, instruction),
        None => varies(function, instruction),
    });
    let mut body = std::mem::take(&mut function.body);
    let waiting = Spill::new(function, Type::I32, "waiting");
    let mut builder = Builder::new(function, size_type);
    let awake = builder.constant(Type::I32, AWAKE);
    waiting.store(&mut builder, awake);
    let mut converger = Converger {
        builder,
        uniformity,
        lockstep,
        waiting,
        vote_flag,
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

/// Leaves `break` as the only jump that a work-item can wait for. The function's body, and the body of each loop with a
/// barrier, go into a new scope, and each `return` or `continue` becomes a break from that scope.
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

/// Moves the contents of `block` into a scope, in which `jump` becomes a break. The block then ends with `jump`, which
/// carries the scope's results, `values`.
fn wrap_in_scope(function: &mut Function, block: &mut Block, jump: Jump, values: Values, span: Span) {
    let label = function.new_label();
    let mut inner = Block::new(std::mem::take(&mut block.instructions), std::mem::take(&mut block.exit));
    inner.redirect(jump, Jump::Break(label));
    block.instructions.push(Instruction::region(Op::Scope(label), &[], &values, vec![inner], span));
    block.exit = Exit { jump, values };
}

/// Finds the regions that the group may have to go through in lockstep: those that contain a barrier, and those that
/// jump to such a region.
fn find_lockstep_regions(block: &Block, enclosing: &mut Vec<Label>, lockstep: &mut FxHashSet<Label>) {
    for region in &block.instructions {
        let Some(label) = region.op.label() else { continue };
        let jumps_out = |jump: Jump| jump.region().is_some_and(|target| enclosing.contains(&target));
        if region.any(&is_barrier) || region.any_jump(&jumps_out) {
            lockstep.insert(label);
            enclosing.push(label);
            region.blocks.iter().for_each(|inner| find_lockstep_regions(inner, enclosing, lockstep));
            enclosing.pop();
        }
    }
}

/// Whether an idle work-item can execute the instruction with no effect and in bounded time.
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
    lockstep: FxHashSet<Label>,
    /// [`AWAKE`], or the [`Converger::code`] of the region whose end this work-item waits for.
    waiting: Spill,
    vote_flag: GlobalId,
    voted: bool,
    /// For each open region that work-items can leave at different times: where a waiting work-item keeps the region's
    /// results. A break from one of these regions becomes a wait.
    results: FxHashMap<Label, Vec<Spill>>,
    /// The open regions that some work-item may be waiting for.
    awaited: Vec<Label>,
}

impl Converger<'_> {
    /// The value of `waiting` that stands for the end of a region.
    fn code(&mut self, label: Label) -> Value {
        self.builder.constant(Type::I32, u64::from(label.0) + 1)
    }

    fn is_awake(&mut self) -> Value {
        let (waiting, awake) = (self.waiting.load(&mut self.builder), self.builder.constant(Type::I32, AWAKE));
        self.builder.compare(Comparison::Eq, waiting, awake)
    }

    /// Adds instructions. The whole group executes barriers and lockstep regions, and each run of other instructions is
    /// guarded.
    fn instructions(&mut self, instructions: Vec<Instruction>) {
        let mut guarded = Vec::new();
        for instruction in instructions {
            let label = instruction.op.label();
            let in_lockstep = label.filter(|&label| {
                self.lockstep.contains(&label)
                    && (instruction.any(&is_barrier) || !self.uniformity.region_diverges(label))
            });
            if in_lockstep.is_some() || is_barrier(&instruction) {
                self.guard(std::mem::take(&mut guarded));
                match in_lockstep {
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

    /// Whether the instruction gives a uniform result. Idle work-items must compute that too, since the group may
    /// branch on it. A uniform result depends on nothing that is guarded.
    fn is_needed_by_all(&self, instruction: &Instruction) -> bool {
        let is_lockstep = instruction.op.label().is_some_and(|label| self.lockstep.contains(&label));
        !is_lockstep
            && is_harmless(self.builder.function, instruction)
            && instruction.results.iter().any(|&it| self.uniformity.is_uniform(it))
    }

    /// Adds instructions within `if (awake)`, and turns their breaks from lockstep regions into waits.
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

    /// Makes this work-item idle until the end of `target`, whose results for it will be `values`.
    fn wait_for(&mut self, target: Label, values: &[Value]) {
        for (spill, &value) in self.results.get(&target).into_iter().flatten().zip(values) {
            spill.store(&mut self.builder, value);
        }
        let code = self.code(target);
        self.waiting.store(&mut self.builder, code);
        if !self.awaited.contains(&target) {
            self.awaited.push(target);
        }
    }

    /// Wakes the work-items that wait for the end of this region.
    fn wake(&mut self, label: Label) {
        let (waiting, code) = (self.waiting.load(&mut self.builder), self.code(label));
        let arrived = self.builder.compare(Comparison::Eq, waiting, code);
        let awake = self.builder.constant(Type::I32, AWAKE);
        let next = self.builder.select(arrived, awake, waiting);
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

    /// Adds a region that the group goes through in lockstep.
    fn region(&mut self, label: Label, mut region: Instruction) {
        self.builder.span = region.span;
        let diverges = self.uniformity.region_diverges(label);
        let results = if diverges { std::mem::take(&mut region.results) } else { Values::new() };
        if diverges {
            let spills = results.iter().map(|&result| Spill::like(self.builder.function, result)).collect();
            self.results.insert(label, spills);
        }
        if self.uniformity.branch_diverges(label) {
            self.each_arm_in_turn(region);
        } else if region.op.is_loop() {
            self.lockstep_loop(label, region);
        } else {
            self.rebuild(label, &mut region, false);
            self.builder.push(region);
        }
        if let Some(spills) = self.results.remove(&label) {
            self.wake(label);
            // A scope binds the loaded values to the results that later code uses.
            let values: Values = spills.iter().map(|spill| spill.load(&mut self.builder)).collect();
            let binding = self.builder.function.new_label();
            let block = Block::new(Vec::new(), Exit::new(Jump::Break(binding), &values));
            self.builder.push(Instruction::region(Op::Scope(binding), &[], &results, vec![block], self.builder.span));
        }
    }

    /// Placeholders for the results of a region that every work-item is idle in.
    fn idle_results(&mut self, region: &Instruction) -> Values {
        region.results.iter().map(|&result| self.builder.function.undefined(self.builder.ty(result))).collect()
    }

    /// Rewrites the blocks of a region that the group enters together. With `votes`, each block first leaves the region
    /// if all work-items are idle.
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

    fn lockstep_loop(&mut self, label: Label, mut region: Instruction) {
        let some_enter_idle = !self.awaited.is_empty();
        let mut is_left_one_by_one = false;
        region.blocks[0].visit_blocks(&mut |block| {
            if let Jump::Break(target) = block.exit.jump
                && self.results.contains_key(&target)
            {
                self.awaited.push(target);
                is_left_one_by_one = true;
            }
        });
        self.rebuild(label, &mut region, is_left_one_by_one);
        if is_left_one_by_one || !some_enter_idle {
            return self.builder.push(region);
        }
        // Skip the loop if nobody is awake: its bounds could then be ones that the program never meant it to run with.
        let (anyone, idle, guard) = (self.vote(), self.idle_results(&region), self.builder.function.new_label());
        let fresh: Values = idle.iter().map(|&like| self.builder.function.new_value(self.builder.ty(like))).collect();
        let (results, span) = (std::mem::replace(&mut region.results, fresh.clone()), region.span);
        let run = Block::new(vec![region], Exit::new(Jump::Break(guard), &fresh));
        let skip = Block::new(Vec::new(), Exit::new(Jump::Break(guard), &idle));
        self.builder.push(Instruction::region(Op::If(guard), &[anyone], &results, vec![run, skip], span));
    }

    /// Runs the arms of a divergent branch one after another. During each, the work-items that did not choose it are
    /// idle.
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

    /// Whether any work-item of the group is awake. All clear a flag, those that are awake set it, and all read it.
    fn vote(&mut self) -> Value {
        self.voted = true;
        let vote_flag = self.builder.global_address(self.vote_flag, AddressSpace::Local);
        let [no, yes] = [0, 1].map(|bits| self.builder.constant(Type::I32, bits));
        self.builder.emit(Op::Atomic(AtomicOp::Store, Consistency::RELAXED), &[vote_flag, no], &[]);
        self.builder.emit(Op::Barrier { scope: Scope::WorkGroup, local: true, global: false }, &[], &[]);
        let awake = self.is_awake();
        self.builder.if_then(awake, |builder| {
            _ = builder.emit(Op::Atomic(AtomicOp::Store, Consistency::RELAXED), &[vote_flag, yes], &[])
        });
        let outcome = self.builder.emit(Op::UniformLoad, &[vote_flag], &[Type::I32])[0];
        self.builder.compare(Comparison::Ne, outcome, no)
    }
}
