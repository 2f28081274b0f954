//! Instruction selection: from optimised IR to [`Code`].
//!
//! What costs no register gets none. Constants are immediates, casts and signs are modifiers, and addresses that differ
//! by a constant share one register, since a load or store carries an offset.

use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::arrays::Arrays;
use super::classes::Classes;
use super::code::{self, Class, Code, Kind, Node, Overlap, Register, Registers, Storage};
use super::costs;
use crate::compiler::builtins::Element;
use crate::compiler::ir::*;
use crate::compiler::source::Span;

/// What follows an early exit counts as a block of its own, down to this depth.
const MAX_EXIT_DEPTH: u32 = 48;
const IMAGE_DESCRIPTOR_WORDS: u32 = 8;

/// `callees` gives the vector registers of each function that is still called.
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
        linear_parts: (0..function.value_count() as u32).map(|index| own_linear_part(function, Value(index))).collect(),
        addresses: FxHashMap::default(),
        array_registers: FxHashMap::default(),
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
    /// By value, a hash of it as a sum of multiples of other values, without its constant term.
    linear_parts: Vec<u64>,
    /// By linear part, the register that was last given such a value, and its block.
    addresses: FxHashMap<u64, (Register, u32)>,
    array_registers: FxHashMap<VariableId, Register>,
}

fn scramble(seed: u64) -> u64 {
    let mixed = (seed + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) | 1
}

fn own_linear_part(function: &Function, value: Value) -> u64 {
    if function.as_constant(value).is_some() { 0 } else { scramble(value.0.into()) }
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
        let (block, span) = (self.block, self.span);
        self.code.nodes.push_mut(Node { kind, inputs, outputs, working: 0, splits: false, block, span })
    }

    /// Ids and sizes are in registers from the start. Gives the register unless the same query has one already.
    fn launch_value(&mut self, query: &Instruction) -> Option<Register> {
        let (Op::WorkItem(which, dimension), result) = (&query.op, query.results[0]) else { return None };
        let key = scramble(u64::from(u32::MAX) + 3 * *which as u64 + u64::from(*dimension));
        self.linear_parts[result.index()] = key;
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
            overlap: Overlap::None,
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
        for block in &region.blocks {
            let index = self.open(region.op.is_loop(), diverges);
            self.code.blocks[index as usize].overlap = self.overlap(region);
            self.contents(block, index);
        }
        self.span = span;
        let results = self.define(&region.results);
        self.push(Kind::Branch, Registers::new(), results);
        let leaves = |block: &Block| block.exit.jump != Jump::Break(label);
        let is_early_exit = matches!(region.op, Op::If(_)) && region.blocks.iter().any(leaves);
        if is_early_exit && self.code.blocks[self.block as usize].depth < MAX_EXIT_DEPTH {
            self.open(false, false);
        }
    }

    /// A loop can be unrolled in part if it is innermost, has no barrier and leaves on a comparison of its counter.
    fn overlap(&self, region: &Instruction) -> Overlap {
        let Op::Loop { unroll, .. } = region.op else { return Overlap::None };
        let body = &region.blocks[0];
        if unroll == UnrollHint::By(1) || body.any(&|inner| inner.op.is_loop() || inner.op.synchronizes()) {
            return Overlap::None;
        }
        let is_constant = |value: Value| self.function.as_constant(value).is_some();
        let first_value = |value: &Value| Some(region.operands[body.parameters.iter().position(|it| it == value)?]);
        let test =
            body.instructions.iter().find(|it| matches!(it.op, Op::Compare(comparison) if !comparison.is_float()));
        match test.and_then(|test| Some((test, test.operands.iter().find_map(first_value)?))) {
            Some((test, first)) if is_constant(first) && test.operands.iter().any(|&it| is_constant(it)) => {
                Overlap::Constant
            }
            Some(_) => Overlap::Counted,
            None => Overlap::None,
        }
    }

    fn instruction(&mut self, instruction: &Instruction) {
        let Instruction { op, operands, results, .. } = instruction;
        if matches!(op, Op::Declare | Op::WorkItem(..)) || self.is_free(instruction) {
            return;
        }
        let space = |pointer: Value| self.function.ty(pointer).address_space().unwrap_or(AddressSpace::Generic);
        let takes_image =
            matches!(op, Op::Builtin(signature) if matches!(signature.parameters[0].element, Element::Image(..)));
        let mut kind = match op {
            Op::Load(MemoryAccess { volatile: false, .. }) => Kind::Load(space(operands[0])),
            Op::Store(_) | Op::Copy { .. } | Op::Zero { .. } => Kind::Store(space(operands[0])),
            _ if takes_image && results.is_empty() => Kind::Store(AddressSpace::Global),
            _ if takes_image => Kind::Load(AddressSpace::Constant),
            _ if op.is_pure() => Kind::Pure,
            _ => Kind::Fence,
        };
        let (mut inputs, outputs) = (self.uses(operands), self.define(results));
        if takes_image {
            let descriptor = self.new_register(Storage { class: Class::Argument, width: IMAGE_DESCRIPTOR_WORDS });
            let image = std::mem::replace(&mut inputs[0], descriptor);
            self.push(Kind::Pure, smallvec![image], smallvec![descriptor]);
        }
        if !op.is_pure() {
            for (variable, width) in operands.iter().take(2).filter_map(|&pointer| self.arrays.in_registers(pointer)) {
                inputs.push(self.array_register(variable, width));
                kind = Kind::Store(AddressSpace::Private);
            }
        }
        if let (Op::Offset { .. }, [address]) = (op, &outputs[..]) {
            self.addresses.insert(self.linear_parts[results[0].index()], (*address, self.block));
        }
        let cost = costs::of(self.function, instruction, self.relaxed_math);
        let working = match *op {
            Op::Call(callee) => self.callees[callee.index()],
            Op::Copy { bytes, .. } => bytes.div_ceil(4).min(MAX_COPY_WORDS) + self.code.vector_width(&inputs),
            _ => cost.registers,
        };
        let node = self.push(kind, inputs, outputs);
        (node.working, node.splits) = (working, cost.branches);
    }

    /// An array is live from its first access.
    fn array_register(&mut self, variable: VariableId, width: u32) -> Register {
        self.array_registers.get(&variable).copied().unwrap_or_else(|| {
            let register = self.new_register(Storage { class: Class::Varying, width });
            self.array_registers.insert(variable, register);
            self.push(Kind::Store(AddressSpace::Private), Registers::new(), smallvec![register]);
            register
        })
    }

    /// Notes the result's linear part, and gives it an existing register if it needs none of its own.
    fn is_free(&mut self, instruction: &Instruction) -> bool {
        use Conversion::*;
        let (Instruction { op, operands, .. }, &[result]) = (instruction, &instruction.results[..]) else {
            return false;
        };
        if let Some(part) = self.linear_part(op, operands) {
            self.linear_parts[result.index()] = part;
        }
        let is_number = |position: usize| self.function.ty(operands[position]) != Type::Bool;
        let is_narrow = self.classes.storage(self.function, result).width == 1;
        self.registers[result.index()] = match op {
            Op::Unary(UnaryOp::FNeg | UnaryOp::FAbs) | Op::Convert(Bitcast | PointerToInteger | IntegerToPointer) => {
                self.registers[operands[0].index()]
            }
            Op::Convert(ZeroExtend | SignExtend) if is_number(0) && (is_narrow || *op == Op::Convert(ZeroExtend)) => {
                self.registers[operands[0].index()]
            }
            Op::Offset { .. } if self.function.as_constant(operands[1]).is_some() => {
                self.registers[operands[0].index()]
            }
            Op::Offset { .. } => match self.addresses.get(&self.linear_parts[result.index()]) {
                Some(&(register, block)) if self.code.blocks[block as usize].end == u32::MAX => Some(register),
                _ => return false,
            },
            _ => return false,
        };
        true
    }

    fn linear_part(&self, op: &Op, operands: &[Value]) -> Option<u64> {
        let part = |position: usize| self.linear_parts[operands[position].index()];
        let constant =
            || Some(self.function.ty(operands[1]).sign_extend(self.function.as_constant(operands[1])?) as u64);
        Some(match *op {
            Op::Convert(Conversion::Truncate | Conversion::SignExtend | Conversion::ZeroExtend) => part(0),
            Op::Binary(BinaryOp::Add) => part(0).wrapping_add(part(1)),
            Op::Binary(BinaryOp::Sub) => part(0).wrapping_sub(part(1)),
            Op::Binary(BinaryOp::Mul) => part(0).wrapping_mul(constant()?),
            Op::Binary(BinaryOp::Shl) => part(0).wrapping_shl(constant()? as u32),
            Op::Offset { stride } => part(0).wrapping_add(part(1).wrapping_mul(stride.into())),
            _ => return None,
        })
    }
}

/// A larger copy is a loop.
const MAX_COPY_WORDS: u32 = 16;
