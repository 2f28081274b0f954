//! Instruction selection: from unrolled IR to [`Code`]. This part walks the regions; `arithmetic` and `accesses`
//! select the instructions in them.
//!
//! A value that would cost the hardware no register gets none, and equal values share one. A loop that a compiler
//! unrolls in part is walked once for each copy. The remainder loop needs no more registers, and is left out.

mod accesses;
mod arithmetic;

use rustc_hash::FxHashMap;
use smallvec::smallvec;

use self::accesses::Versions;
use super::arrays::Arrays;
use super::backend::{Backend, Vendor};
use super::classes::Classes;
use super::code::{self, Class, Code, Kind, Node, Register, Registers, Storage};
use super::costs::{self, Setting};
use super::counter::Counter;
use super::linear::{Linear, LinearForms, mix};
use super::memories::Memories;
use super::unrolling;
use clscope_base::sort::sort;
use clscope_compiler::ir::*;
use clscope_compiler::source::Span;

/// The code after an early exit, such as `if (i >= n) return;`, counts as a nested block, down to this depth.
const MAX_EXIT_DEPTH: u32 = 48;
/// NVIDIA runs both arms of an `if` up to this size, under predicates.
const MAX_PREDICATED_SIZE: usize = 20;
/// NVIDIA hoists no more loaded values than this out of a loop.
const MAX_HOISTED_LOADS: usize = 16;
/// No loop is unrolled in part once the code has this many nodes.
const MAX_NODES: usize = 200_000;

pub struct Input<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
    pub backend: Backend,
    /// The lanes of a wave.
    pub wave: u64,
    pub arrays: &'a Arrays,
    pub memories: &'a Memories,
    /// The vector width of each function that is still called.
    pub callees: &'a [u32],
}

pub fn select(Input { module, function, backend, wave, arrays, memories, callees }: Input) -> Code {
    let kernel = &module.kernels[0];
    let has_whole_rows = kernel.required_work_group_size.is_some_and(|[x, ..]| u64::from(x).is_multiple_of(wave));
    let mut selector = Selector {
        function,
        backend,
        setting: Setting {
            relaxed_math: module.relaxed_math,
            is_nvidia: backend.vendor == Vendor::Nvidia,
            is_cuda: kernel.cuda.is_some(),
            ..Setting::default()
        },
        classes: Classes::of(function, memories, backend.vendor, has_whole_rows && backend.vendor == Vendor::Amd),
        arrays,
        memories,
        callees,
        code: Code::default(),
        block: 0,
        basic_block: 0,
        span: function.span,
        registers: vec![None; function.value_count()],
        homes: Vec::new(),
        linear: LinearForms::of(function),
        known: FxHashMap::default(),
        versions: Versions::new(memories.count()),
    };
    selector.open(false, false);
    let mut given = selector.define_unknown(&function.body.parameters);
    function.body.visit(&mut |instruction| {
        if let Op::WorkItem(..) = instruction.op {
            given.extend(selector.launch_value(instruction.results[0]));
        }
    });
    selector.add(Kind::Branch, Registers::new(), given);
    selector.instructions(&function.body, None);
    selector.close(&function.body, 0);
    selector.code
}

struct Selector<'a> {
    function: &'a Function,
    backend: Backend,
    setting: Setting,
    classes: Classes<'a>,
    arrays: &'a Arrays,
    memories: &'a Memories,
    callees: &'a [u32],
    code: Code,
    block: u32,
    /// The index of the first node of the current basic block.
    basic_block: usize,
    span: Span,
    /// By value.
    registers: Vec<Option<Register>>,
    /// By register, the block that defines it once invariants are hoisted.
    homes: Vec<u32>,
    linear: LinearForms,
    /// What has been computed, loaded or stored so far, by a hash of what it is.
    known: FxHashMap<u64, Known>,
    versions: Versions,
}

#[derive(Clone, Copy)]
struct Known {
    register: Option<Register>,
    form: Linear,
    /// It can be used until this block ends.
    block: u32,
}

/// Keeps apart the keys of [`Selector::known`] that are made of the same form.
#[derive(Clone, Copy)]
enum Role {
    Word,
    Wide,
    Mask,
    Address,
    FarAddress,
    ByteOffset,
    Dividend,
    Divisor,
    VectorCopy,
    Contents,
    Array,
}

impl Role {
    fn key(self, hash: u64) -> u64 {
        mix(hash, self as u64)
    }
}

impl Selector<'_> {
    fn new_register(&mut self, class: Class, width: u32) -> Register {
        self.code.registers.push(Storage { class, width });
        self.homes.push(self.block);
        self.code.registers.len() as Register - 1
    }

    fn storage(&self, value: Value) -> Storage {
        self.classes.storage(self.function, value)
    }

    fn define(&mut self, value: Value) -> Register {
        let Storage { class, width } = self.storage(value);
        let register = self.new_register(class, width);
        *self.registers[value.index()].insert(register)
    }

    /// Defines values that equal no others, not even themselves in the last copy of a loop's body.
    fn define_unknown(&mut self, values: &[Value]) -> Registers {
        let define = |&value: &Value| {
            let register = self.define(value);
            self.linear.set(value, Linear::unknown(!u64::from(register)));
            register
        };
        values.iter().map(define).collect()
    }

    fn uses(&self, values: &[Value]) -> Registers {
        values.iter().filter_map(|value| self.registers[value.index()]).collect()
    }

    fn state(&self, value: Value) -> Known {
        Known { register: self.registers[value.index()], form: self.linear.form(value), block: self.block }
    }

    fn assign(&mut self, value: Value, Known { register, form, .. }: Known) {
        self.registers[value.index()] = register;
        self.linear.set(value, form);
    }

    fn available(&self, key: u64) -> Option<Known> {
        self.known.get(&key).copied().filter(|known| self.code.blocks[known.block as usize].end == u32::MAX)
    }

    fn available_register(&self, key: u64) -> Option<Register> {
        self.available(key)?.register
    }

    fn remember(&mut self, key: u64, register: Register) {
        let (form, block) = (Linear::unknown(key), self.homes[register as usize]);
        self.known.insert(key, Known { register: Some(register), form, block });
    }

    fn node(&self, kind: Kind, inputs: Registers, outputs: Registers) -> Node {
        let latency = if matches!(kind, Kind::Store | Kind::Fence) { 1 } else { self.backend.latencies.arithmetic };
        let (block, span) = (self.block, self.span);
        Node { kind, inputs, outputs, working: 0, splits: false, cycles: 1, latency, memory: 0, block, leaves: 0, span }
    }

    fn add(&mut self, kind: Kind, inputs: Registers, outputs: Registers) {
        self.push(self.node(kind, inputs, outputs));
    }

    /// Adds the node, and notes the loops that it can leave.
    fn push(&mut self, mut node: Node) {
        if node.inputs.len() > 1 {
            sort(&mut node.inputs);
            node.inputs.dedup();
        }
        let newest = node.inputs.iter().map(|&input| self.homes[input as usize]).fold(0, u32::max);
        let mut home = self.block;
        for (index, block) in self.code.enclosing(self.block).take_while(|&(index, _)| index > newest) {
            match node.kind {
                Kind::Pure | Kind::Address if !node.splits => {}
                Kind::Load(_) if self.setting.is_nvidia && block.hoisted_loads >= MAX_HOISTED_LOADS => break,
                Kind::Load(_) if block.repeats || !block.diverges => {}
                _ => break,
            }
            if block.repeats {
                (node.leaves, home) = (index, block.parent);
            }
        }
        if matches!(node.kind, Kind::Load(_)) && node.leaves > 0 {
            self.code.blocks[node.leaves as usize].hoisted_loads += node.outputs.len();
        }
        node.outputs.iter().for_each(|&output| self.homes[output as usize] = home);
        if node.ends_basic_block() {
            self.basic_block = self.code.nodes.len() + 1;
        }
        self.code.nodes.push(node);
    }

    /// Gives a work-item query its register, which is live from the kernel's start. Returns `None` if the same query
    /// already has one.
    fn launch_value(&mut self, result: Value) -> Option<Register> {
        let key = self.linear.form(result).key();
        if let Some(register) = self.available_register(key) {
            self.registers[result.index()] = Some(register);
            let width = self.storage(result).width;
            self.code.registers[register as usize].width = width.max(self.code.registers[register as usize].width);
            return None;
        }
        let register = self.define(result);
        self.remember(key, register);
        Some(register)
    }

    fn open(&mut self, repeats: bool, diverges: bool) -> u32 {
        let (parent, start) = (self.block, self.code.nodes.len() as u32);
        let depth = self.code.blocks.get(parent as usize).map_or(0, |parent| parent.depth + 1);
        self.block = self.code.blocks.len() as u32;
        self.code.blocks.push(code::Block {
            parent,
            depth,
            start,
            end: u32::MAX,
            repeats,
            diverges,
            merging: 0,
            hoisted_loads: 0,
        });
        self.block
    }

    /// Ends the open block `index`, and any that early exits have opened within it.
    fn close(&mut self, block: &Block, index: u32) {
        self.add(Kind::Branch, self.uses(&block.exit.values), Registers::new());
        loop {
            let closed = &mut self.code.blocks[self.block as usize];
            closed.end = self.code.nodes.len() as u32;
            if std::mem::replace(&mut self.block, closed.parent) == index {
                return;
            }
        }
    }

    fn instructions(&mut self, block: &Block, skipped: Option<usize>) {
        for (_, instruction) in block.instructions.iter().enumerate().filter(|&(at, _)| Some(at) != skipped) {
            if !instruction.span.is_none() {
                self.span = instruction.span;
            }
            match (&instruction.op, instruction.op.label()) {
                (_, Some(label)) if self.is_predicated(label, instruction) => self.predicate(instruction),
                (_, Some(label)) => self.region(label, instruction),
                (Op::Declare | Op::WorkItem(..), _) => {}
                (op, _) if op.is_pure() && instruction.results.len() == 1 => self.arithmetic(instruction),
                _ => self.access(instruction),
            }
        }
    }

    fn setting_of(&self, instruction: &Instruction) -> Setting {
        let is_scalar =
            |position| instruction.operands.get(position).is_some_and(|&it| !self.storage(it).class.is_vector());
        Setting { is_scalar: [is_scalar(0), is_scalar(1)], ..self.setting }
    }

    fn size(&self, block: &Block) -> usize {
        let mut size = 0;
        block.visit(&mut |instruction| size += costs::size(self.function, instruction, self.setting_of(instruction)));
        size
    }

    fn is_predicated(&self, label: Label, region: &Instruction) -> bool {
        let is_straight = |arm: &Block| {
            arm.exit.jump == Jump::Break(label) && arm.instructions.iter().all(|inner| inner.blocks.is_empty())
        };
        self.backend.vendor == Vendor::Nvidia
            && matches!(region.op, Op::If(_))
            && region.blocks.iter().all(is_straight)
            && region.blocks.iter().map(|arm| self.size(arm)).sum::<usize>() <= MAX_PREDICATED_SIZE
    }

    fn predicate(&mut self, Instruction { operands, results, blocks, .. }: &Instruction) {
        blocks.iter().for_each(|arm| self.instructions(arm, None));
        for (position, &result) in results.iter().enumerate() {
            let inputs = self.uses(&[operands[0], blocks[0].exit.values[position], blocks[1].exit.values[position]]);
            let outputs = self.define_unknown(&[result]);
            self.add(Kind::Pure, inputs, outputs);
        }
    }

    fn region(&mut self, label: Label, region: &Instruction) {
        let (span, diverges, repeats) = (self.span, self.classes.lanes.region_diverges(label), region.op.is_loop());
        let inputs = self.uses(&region.operands);
        let mut carried = self.define_unknown(&region.blocks[0].parameters);
        if repeats {
            carried.extend(self.carry_versions(&region.blocks[0]));
        }
        self.add(Kind::Branch, inputs, carried.clone());
        let results = self.define_unknown(&region.results);
        for (position, block) in region.blocks.iter().enumerate() {
            let index = self.open(repeats, diverges);
            carried.iter().for_each(|&register| self.homes[register as usize] = index);
            if diverges && (position > 0 || repeats) {
                self.code.blocks[index as usize].merging = self.code.vector_width(&results);
            }
            self.instructions(block, None);
            if repeats {
                self.further_copies(region);
            }
            self.close(block, index);
        }
        self.span = span;
        self.add(Kind::Branch, Registers::new(), results);
        let leaves = |block: &Block| block.exit.jump != Jump::Break(label);
        let is_early_exit = matches!(region.op, Op::If(_)) && region.blocks.iter().any(leaves);
        if is_early_exit && self.code.blocks[self.block as usize].depth < MAX_EXIT_DEPTH {
            self.open(false, false);
        }
    }

    fn further_copies(&mut self, region: &Instruction) {
        let (Some(counter), body) = (Counter::of(self.function, region), &region.blocks[0]) else { return };
        let copies = unrolling::copies(self.function, region, &counter, self.size(body), self.backend.vendor);
        for _ in 1..copies {
            if self.code.nodes.len() > MAX_NODES {
                return;
            }
            let next: Vec<Known> = body.exit.values.iter().map(|&value| self.state(value)).collect();
            body.parameters.iter().zip(next).for_each(|(&parameter, state)| self.assign(parameter, state));
            self.instructions(body, Some(counter.test));
        }
    }

    /// The register of a node that the program does not spell out, which is added unless an equal one is available.
    fn shared(&mut self, key: u64, inputs: Registers, class: Class, width: u32) -> Register {
        self.available_register(key).unwrap_or_else(|| {
            let register = self.new_register(class, width);
            self.add(Kind::Pure, inputs, smallvec![register]);
            self.remember(key, register);
            register
        })
    }
}
