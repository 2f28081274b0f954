//! Instruction selection: from optimised IR to [`Code`].
//!
//! A value that would cost the hardware no register gets none. Constants are immediates, and casts and negations are
//! modifiers of their users. Addresses that differ by a small constant share one register, since a load or store
//! carries an offset. Loads from neighbouring addresses become one.

use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::arrays::Arrays;
use super::classes::Classes;
use super::code::{self, Class, Code, Kind, Node, Register, Registers, Storage, WORD};
use super::costs;
use super::linear::LinearForms;
use clscope_base::sort::sort;
use clscope_compiler::builtins::Element;
use clscope_compiler::ir::*;
use clscope_compiler::source::Span;

/// The code after an early exit, such as `if (i >= n) return;`, counts as a nested block, down to this depth.
const MAX_EXIT_DEPTH: u32 = 48;
const IMAGE_DESCRIPTOR_WORDS: u32 = 8;
/// A larger copy is a loop.
const MAX_COPY_WORDS: u32 = 16;
/// How many bytes a load or store can add to a 64-bit address, either way.
const OFFSET_REACH: i64 = 4096;
const WIDEST_LOAD_BYTES: i64 = 16;

/// `callees` gives the vector width of each function that is still called.
pub fn select(module: &Module, function: &Function, arrays: &Arrays, callees: &[u32]) -> Code {
    let mut selector = Selector {
        function,
        relaxed_math: module.relaxed_math,
        classes: Classes::of(function),
        arrays,
        callees,
        code: Code::default(),
        block: 0,
        span: function.span,
        registers: vec![None; function.value_count()],
        linear: LinearForms::of(function),
        addresses: FxHashMap::default(),
        array_registers: FxHashMap::default(),
        recent_loads: FxHashMap::default(),
        last_write: [0; 2],
    };
    selector.open(false, false);
    let mut given = selector.define(&function.body.parameters);
    function.body.visit(&mut |instruction| {
        if let Op::WorkItem(..) = instruction.op {
            given.extend(selector.launch_value(instruction));
        }
    });
    selector.push(Kind::Branch, Registers::new(), given);
    selector.contents(&function.body, 0);
    selector.code
}

struct Selector<'a> {
    function: &'a Function,
    relaxed_math: bool,
    classes: Classes,
    arrays: &'a Arrays,
    callees: &'a [u32],
    code: Code,
    block: u32,
    span: Span,
    /// By value.
    registers: Vec<Option<Register>>,
    linear: LinearForms,
    /// By the key of a linear form, the register that last held such a value, and the block that defined it.
    addresses: FxHashMap<u64, (Register, u32)>,
    array_registers: FxHashMap<VariableId, Register>,
    /// By the 16-byte span of memory that it reads, the index of the last load.
    recent_loads: FxHashMap<u64, usize>,
    /// For other memory and for local memory, the last node that a load cannot move above.
    last_write: [usize; 2],
}

/// A loop can be unrolled in part if it is innermost, has no barrier and compares a counter.
fn is_counted_loop(region: &Instruction) -> bool {
    let (Op::Loop { unroll, .. }, body) = (&region.op, &region.blocks[0]) else { return false };
    let test = body.instructions.iter().find(|it| matches!(it.op, Op::Compare(comparison) if !comparison.is_float()));
    *unroll != UnrollHint::By(1)
        && test.is_some_and(|test| test.operands.iter().any(|operand| body.parameters.contains(operand)))
        && !body.any(&|inner| inner.op.is_loop() || inner.op.synchronizes())
}

fn takes_image(op: &Op) -> bool {
    let Op::Builtin(signature) = op else { return false };
    signature.parameters.first().is_some_and(|first| matches!(first.element, Element::Image(..)))
}

fn kind_of(function: &Function, Instruction { op, operands, results, .. }: &Instruction) -> Kind {
    let space = || function.ty(operands[0]).address_space().unwrap_or(AddressSpace::Generic);
    match op {
        Op::Load(MemoryAccess { volatile: false, .. }) => Kind::Load(space()),
        Op::Store(_) | Op::Copy { .. } | Op::Zero { .. } => Kind::Store(space()),
        Op::Offset { .. } => Kind::Address,
        _ if takes_image(op) && results.is_empty() => Kind::Store(AddressSpace::Global),
        _ if takes_image(op) => Kind::Load(AddressSpace::Constant),
        _ if op.is_pure() => Kind::Pure,
        _ => Kind::Fence,
    }
}

impl Selector<'_> {
    fn new_register(&mut self, storage: Storage) -> Register {
        self.code.registers.push(storage);
        self.code.registers.len() as Register - 1
    }

    fn define(&mut self, values: &[Value]) -> Registers {
        let define = |&value: &Value| {
            let register = self.new_register(self.classes.storage(self.function, value));
            *self.registers[value.index()].insert(register)
        };
        values.iter().map(define).collect()
    }

    fn uses(&self, values: &[Value]) -> Registers {
        values.iter().filter_map(|value| self.registers[value.index()]).collect()
    }

    fn push(&mut self, kind: Kind, inputs: Registers, outputs: Registers) -> &mut Node {
        let (block, span, index) = (self.block, self.span, self.code.nodes.len());
        match kind {
            Kind::Store(AddressSpace::Private) | Kind::Pure | Kind::Address | Kind::Load(_) => {}
            Kind::Store(space) => self.last_write[usize::from(space == AddressSpace::Local)] = index,
            Kind::Fence | Kind::Branch => self.last_write = [index; 2],
        }
        self.code.nodes.push_mut(Node { kind, inputs, outputs, working: 0, splits: false, block, span })
    }

    /// Gives a work-item query its register, which is live from the kernel's start. Returns `None` if the same query
    /// already has one.
    fn launch_value(&mut self, query: &Instruction) -> Option<Register> {
        let result = query.results[0];
        let key = self.linear.form(result).part;
        if let Some(&(register, _)) = self.addresses.get(&key) {
            self.registers[result.index()] = Some(register);
            return None;
        }
        let register = self.define(&[result])[0];
        self.addresses.insert(key, (register, 0));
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
            is_counted: false,
            merging: 0,
        });
        self.block
    }

    /// Fills the open block `index`, and closes it.
    fn contents(&mut self, block: &Block, index: u32) {
        for instruction in &block.instructions {
            if !instruction.span.is_none() {
                self.span = instruction.span;
            }
            match instruction.op.label() {
                Some(label) => self.region(label, instruction),
                None => self.instruction(instruction),
            }
        }
        self.push(Kind::Branch, self.uses(&block.exit.values), Registers::new());
        loop {
            let closed = &mut self.code.blocks[self.block as usize];
            closed.end = self.code.nodes.len() as u32;
            if std::mem::replace(&mut self.block, closed.parent) == index {
                return;
            }
        }
    }

    fn region(&mut self, label: Label, region: &Instruction) {
        let (span, diverges) = (self.span, self.classes.lanes.region_diverges(label));
        let parameters = self.define(&region.blocks[0].parameters);
        self.push(Kind::Branch, self.uses(&region.operands), parameters);
        let results = self.define(&region.results);
        for (position, block) in region.blocks.iter().enumerate() {
            let index = self.open(region.op.is_loop(), diverges);
            let is_merging = diverges && (position > 0 || region.op.is_loop());
            let merging = if is_merging { self.code.vector_width(&results) } else { 0 };
            let opened = &mut self.code.blocks[index as usize];
            (opened.is_counted, opened.merging) = (is_counted_loop(region), merging);
            self.contents(block, index);
        }
        self.span = span;
        self.push(Kind::Branch, Registers::new(), results);
        let leaves = |block: &Block| block.exit.jump != Jump::Break(label);
        let is_early_exit = matches!(region.op, Op::If(_)) && region.blocks.iter().any(leaves);
        if is_early_exit && self.code.blocks[self.block as usize].depth < MAX_EXIT_DEPTH {
            self.open(false, false);
        }
    }

    fn instruction(&mut self, instruction: &Instruction) {
        let Instruction { op, operands, results, .. } = instruction;
        if matches!(op, Op::Declare | Op::WorkItem(..)) || self.reuses_register(instruction) {
            return;
        }
        let (mut kind, takes_image) = (kind_of(self.function, instruction), takes_image(op));
        let (mut inputs, outputs) = (self.uses(operands), self.define(results));
        if takes_image {
            let descriptor =
                self.new_register(Storage { class: Class::Argument, width: IMAGE_DESCRIPTOR_WORDS * WORD });
            let image = std::mem::replace(&mut inputs[0], descriptor);
            self.push(Kind::Pure, smallvec![image], smallvec![descriptor]);
        }
        if !op.is_pure() {
            for (variable, width) in operands.iter().take(2).filter_map(|&pointer| self.arrays.in_registers(pointer)) {
                inputs.push(self.array_register(variable, width));
                kind = Kind::Store(AddressSpace::Private);
            }
        }
        if let (Op::Load(_), Kind::Load(space)) = (op, kind)
            && space != AddressSpace::Private
            && self.join_load(space, operands[0], &outputs)
        {
            return;
        }
        if matches!(kind, Kind::Store(_)) && !matches!(op, Op::Copy { .. }) {
            // A write to an image leaves out the last channels if they are 0.
            let is_dropped = |value: &&Value| takes_image && self.function.as_constant(**value) == Some(0);
            let dropped = operands.iter().rev().take(3).take_while(is_dropped).count();
            inputs.extend(self.gather(&operands[1..operands.len() - dropped]));
        }
        if let (&Op::Offset { stride }, [address]) = (op, &outputs[..]) {
            if self.code.vector_width(&outputs) > WORD
                && let Some(bytes) = self.byte_offset(operands[1], stride)
            {
                inputs = self.uses(&operands[..1]);
                inputs.push(bytes);
            }
            self.addresses.insert(self.address_key(results[0]), (*address, self.block));
        }
        let cost = costs::of(self.function, instruction, &self.classes, self.relaxed_math);
        let working = match *op {
            Op::Call(callee) => self.callees[callee.index()],
            Op::Copy { bytes, .. } => bytes.div_ceil(4).min(MAX_COPY_WORDS) * WORD + self.code.vector_width(&inputs),
            _ => cost.registers * WORD,
        };
        let node = self.push(kind, inputs, outputs);
        (node.working, node.splits) = (working, cost.branches);
    }

    /// The extra register that a store needs. A store takes its data from consecutive vector registers, so data that is
    /// constant, scalar or repeated is first copied.
    fn gather(&mut self, data: &[Value]) -> Registers {
        let mut held = self.uses(data);
        sort(&mut held);
        held.dedup();
        let width = |value: &Value| self.classes.storage(self.function, *value).width;
        let missing = data.iter().map(width).sum::<u32>().saturating_sub(self.code.vector_width(&held));
        let copies = self.new_register(Storage { class: Class::Uniform, width: missing });
        self.push(Kind::Store(AddressSpace::Private), Registers::new(), smallvec![copies]);
        smallvec![copies]
    }

    /// The register that holds `index * stride` in 64 bits. The addresses of `a[i]` and `b[i]` share it.
    fn byte_offset(&mut self, index: Value, stride: u32) -> Option<Register> {
        let register = self.registers[index.index()]?;
        let key = !self.linear.form(index).part.wrapping_mul(stride.into());
        Some(self.available(key).unwrap_or_else(|| {
            let bytes = self.new_register(Storage { width: 2 * WORD, ..self.code.registers[register as usize] });
            self.push(Kind::Pure, smallvec![register], smallvec![bytes]);
            self.addresses.insert(key, (bytes, self.block));
            bytes
        }))
    }

    /// A key that is equal for the pointers that can share a register, by using the offset in a load or store.
    fn address_key(&self, pointer: Value) -> u64 {
        let (mut form, storage) = (self.linear.form(pointer), self.classes.storage(self.function, pointer));
        if storage.width <= WORD || !storage.class.is_vector() {
            return form.part;
        }
        form.constant = form.constant.wrapping_add(OFFSET_REACH);
        form.within(2 * OFFSET_REACH)
    }

    /// Makes a load part of an earlier one from the addresses beside it, if there is one and it has room.
    fn join_load(&mut self, space: AddressSpace, pointer: Value, outputs: &Registers) -> bool {
        let (key, width) = (self.linear.form(pointer).within(WIDEST_LOAD_BYTES), self.code.vector_width(outputs));
        let can_join = |&index: &usize| {
            let joined = self.code.vector_width(&self.code.nodes[index].outputs) + width;
            let is_clear = index >= self.last_write[usize::from(space == AddressSpace::Local)];
            width > 0 && is_clear && i64::from(4 * joined / WORD) <= WIDEST_LOAD_BYTES
        };
        let earlier = self.recent_loads.get(&key).copied().filter(can_join);
        match earlier {
            Some(index) => self.code.nodes[index].outputs.extend_from_slice(outputs),
            None => {
                self.recent_loads.insert(key, self.code.nodes.len());
            }
        }
        earlier.is_some()
    }

    /// The register that holds the value with this key, if the block that defined it is still open.
    fn available(&self, key: u64) -> Option<Register> {
        let &(register, block) = self.addresses.get(&key)?;
        (self.code.blocks[block as usize].end == u32::MAX).then_some(register)
    }

    /// An array is live from its first access.
    fn array_register(&mut self, variable: VariableId, width: u32) -> Register {
        self.array_registers.get(&variable).copied().unwrap_or_else(|| {
            let register = self.new_register(Storage { class: Class::Varying, width: width * WORD });
            self.array_registers.insert(variable, register);
            self.push(Kind::Store(AddressSpace::Private), Registers::new(), smallvec![register]);
            register
        })
    }

    /// Gives the result an existing register if it needs none of its own, and tells whether it did.
    fn reuses_register(&mut self, instruction: &Instruction) -> bool {
        use Conversion::*;
        let (Instruction { op, operands, .. }, &[result]) = (instruction, &instruction.results[..]) else {
            return false;
        };
        let is_number = |position: usize| self.function.ty(operands[position]) != Type::Bool;
        let is_narrow = self.classes.storage(self.function, result).width <= WORD;
        self.registers[result.index()] = match op {
            Op::Unary(UnaryOp::FNeg | UnaryOp::FAbs) | Op::Convert(Bitcast | PointerToInteger | IntegerToPointer) => {
                self.registers[operands[0].index()]
            }
            Op::Convert(ZeroExtend | SignExtend) if is_number(0) && (is_narrow || *op == Op::Convert(ZeroExtend)) => {
                self.registers[operands[0].index()]
            }
            Op::Offset { .. } if self.address_key(result) == self.address_key(operands[0]) => {
                self.registers[operands[0].index()]
            }
            Op::Offset { .. } if let Some(register) = self.available(self.address_key(result)) => Some(register),
            _ => return false,
        };
        true
    }
}
