//! Writes WebAssembly's binary format: the code of a function, with its locals, and the module around the functions.

use super::opcodes::*;

/// A type of WebAssembly's, as it is encoded. They are in the order of their opcodes for `splat` and the like.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    I32 = 0x7f,
    I64 = 0x7e,
    F32 = 0x7d,
    F64 = 0x7c,
    V128 = 0x7b,
}

/// Something that one or two instructions put on the stack.
#[derive(Clone, Copy, PartialEq)]
pub enum Operand {
    Local(u32),
    Int(i32),
    Long(i64),
    /// `base` is the local that holds an address.
    Memory {
        load: Opcode,
        base: u32,
        offset: u32,
    },
}

/// The parameters of each run, all `i32`s.
pub const PARAMETER_COUNT: u32 = 5;
/// The function that the module imports.
pub const HOST_FUNCTION: u32 = 0;
/// Before the runs comes the entry, which calls them through a table.
const FIRST_RUN: usize = 2;

#[derive(Default)]
pub struct Code {
    bytes: Vec<u8>,
    /// Of the locals after the parameters.
    kinds: Vec<Kind>,
    /// An engine's time to compile grows with the count of locals, so they are used again.
    free: Vec<u32>,
    /// Those that are free after the next call of [`Code::free_temporaries`].
    temporaries: Vec<u32>,
    pinned: Vec<u32>,
    /// The offsets in `bytes` of the branches that are rarely taken.
    rare_branches: Vec<usize>,
}

/// The runs that have been written.
#[derive(Default)]
pub struct Functions {
    count: usize,
    /// Their entries in the section of code, and in that of hints on branches.
    bodies: Vec<u8>,
    hints: Vec<u8>,
}

impl Kind {
    /// How far this type's opcodes lie from those of `i32`.
    pub fn rank(self) -> Opcode {
        Kind::I32 as Opcode - self as Opcode
    }

    pub fn load(self) -> Opcode {
        [I32_LOAD, I64_LOAD, F32_LOAD, F64_LOAD, V128_LOAD][usize::from(self.rank())]
    }

    pub fn store(self) -> Opcode {
        [I32_STORE, I64_STORE, F32_STORE, F64_STORE, V128_STORE][usize::from(self.rank())]
    }
}

/// In LEB128. An unsigned number of up to 32 bits may be written as a signed one, which at most adds a byte of zeros.
fn write_number(bytes: &mut Vec<u8>, mut number: i64) {
    while !(-64..64).contains(&number) {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8 & 0x7f);
}

fn write_sized(bytes: &mut Vec<u8>, contents: &[u8]) {
    write_number(bytes, contents.len() as i64);
    bytes.extend_from_slice(contents);
}

impl Code {
    pub fn byte(&mut self, byte: u8) {
        self.bytes.push(byte);
    }

    pub fn op(&mut self, opcode: Opcode) {
        match opcode.to_be_bytes() {
            [0, byte] => self.byte(byte),
            [prefix, number] => {
                self.byte(prefix);
                self.byte(number);
                self.bytes.extend((number >= 0x80).then_some(1));
            }
        }
        if let BLOCK | LOOP | IF = opcode {
            // The block has no results.
            self.byte(0x40);
        }
    }

    /// An instruction with a number, such as a local's or a label's.
    pub fn op_with(&mut self, opcode: Opcode, number: i64) {
        self.op(opcode);
        write_number(&mut self.bytes, number);
    }

    /// A load or a store, which promises no alignment.
    pub fn access(&mut self, opcode: Opcode, operands: &[Operand], offset: u32) {
        self.apply(opcode, operands);
        self.byte(0);
        write_number(&mut self.bytes, offset.into());
    }

    pub fn push(&mut self, operand: Operand) {
        match operand {
            Operand::Local(local) => self.op_with(LOCAL_GET, local.into()),
            Operand::Int(number) => self.op_with(I32_CONST, number.into()),
            Operand::Long(number) => self.op_with(I64_CONST, number),
            Operand::Memory { load, base, offset } => self.access(load, &[Operand::Local(base)], offset),
        }
    }

    pub fn apply(&mut self, opcode: Opcode, operands: &[Operand]) {
        operands.iter().for_each(|&operand| self.push(operand));
        self.op(opcode);
    }

    /// Applies an instruction, and gives its result in a new local.
    pub fn make(&mut self, kind: Kind, opcode: Opcode, operands: &[Operand]) -> Operand {
        self.apply(opcode, operands);
        self.pop(kind)
    }

    /// Moves the top of the stack to a new local.
    pub fn pop(&mut self, kind: Kind) -> Operand {
        let local = self.local(kind);
        self.pop_to(local);
        local
    }

    /// Moves the top of the stack to a local.
    pub fn pop_to(&mut self, local: Operand) {
        let Operand::Local(local) = local else { unreachable!("only a local can be set") };
        self.op_with(LOCAL_SET, local.into());
    }

    /// Sets a local, or what a load of a whole value reads.
    pub fn set(&mut self, place: Operand, kind: Kind, value: Operand) {
        if let Operand::Memory { base, offset, .. } = place {
            return self.access(kind.store(), &[Operand::Local(base), value], offset);
        }
        self.push(value);
        self.pop_to(place);
    }

    /// A new local, with this value.
    pub fn copy(&mut self, kind: Kind, value: Operand) -> Operand {
        self.push(value);
        self.pop(kind)
    }

    /// Leaves the innermost block if the condition is not 0, which is rare. An engine that knows so keeps values in
    /// registers, and saves them only on the way to the host.
    pub fn leave_if(&mut self, condition: Operand) {
        self.push(condition);
        self.rare_branches.push(self.bytes.len());
        self.op_with(BR_IF, 0);
    }

    /// Chooses four lanes of 32 bits from the eight of two vectors.
    pub fn shuffle(&mut self, vectors: [Operand; 2], lanes: [u8; 4]) -> Operand {
        self.apply(SHUFFLE, &vectors);
        (0..16).for_each(|byte| self.byte(lanes[usize::from(byte / 4)] * 4 + byte % 4));
        self.pop(Kind::V128)
    }

    pub fn local(&mut self, kind: Kind) -> Operand {
        let found = self.free.iter().rposition(|&local| self.kinds[(local - PARAMETER_COUNT) as usize] == kind);
        let local = found.map(|position| self.free.swap_remove(position)).unwrap_or_else(|| {
            self.kinds.push(kind);
            PARAMETER_COUNT + self.kinds.len() as u32 - 1
        });
        self.temporaries.push(local);
        Operand::Local(local)
    }

    /// Keeps a temporary local until [`Code::unpin`] frees it.
    pub fn pin(&mut self, operand: Operand) {
        if let Some(position) = self.temporaries.iter().rposition(|&local| Operand::Local(local) == operand) {
            self.pinned.push(self.temporaries.swap_remove(position));
        }
    }

    pub fn pinned_count(&self) -> usize {
        self.pinned.len()
    }

    /// Frees all pinned locals but the first `kept`.
    pub fn unpin(&mut self, kept: usize) {
        self.free.extend_from_slice(&self.pinned[kept..]);
        self.pinned.truncate(kept);
    }

    pub fn free_temporaries(&mut self) {
        self.free.append(&mut self.temporaries);
    }

    /// Adds the function to the section of code, and returns the offset of its first instruction there.
    fn write_to(&mut self, section: &mut Vec<u8>) -> usize {
        let mut body = Vec::new();
        self.op(END);
        write_number(&mut body, self.kinds.len() as i64);
        self.kinds.iter().for_each(|&kind| body.extend_from_slice(&[1, kind as u8]));
        let start = body.len();
        body.append(&mut self.bytes);
        write_sized(section, &body);
        start
    }
}

impl Functions {
    pub fn add(&mut self, mut code: Code) {
        let start = code.write_to(&mut self.bodies);
        write_number(&mut self.hints, (FIRST_RUN + self.count) as i64);
        write_number(&mut self.hints, code.rare_branches.len() as i64);
        for offset in code.rare_branches {
            write_number(&mut self.hints, (start + offset) as i64);
            write_sized(&mut self.hints, &[0]);
        }
        self.count += 1;
    }
}

/// The module that the simulator's `WasmEngine` describes.
pub fn module(Functions { count, bodies, hints }: Functions) -> Vec<u8> {
    const I32: u8 = Kind::I32 as u8;
    const I64: u8 = Kind::I64 as u8;
    let number = |prefix: &[u8], number: usize| {
        let mut bytes = prefix.to_vec();
        write_number(&mut bytes, number as i64);
        bytes
    };
    // The types of the host's function, of a run, and of the entry.
    let types: [&[u8]; 3] = [
        &[3, 0x60, 5, I32, I32, I32, I64, I64, 1, I64],
        &[0x60, 5, I32, I32, I32, I32, I32, 1, I32],
        &[0x60, 6, I32, I32, I32, I32, I32, I32, 1, I32],
    ];
    let imports = b"\x02\x03env\x06memory\x02\x00\x00\x03env\x04host\x00\x00";
    let functions = [number(&[], count + 1), vec![2], vec![1; count]].concat();
    let mut elements = number(&[1, 0, I32_CONST as u8, 0, END as u8], count);
    (FIRST_RUN..FIRST_RUN + count).for_each(|function| write_number(&mut elements, function as i64));
    let (mut entry, mut code) = (Code::default(), number(&[], count + 1));
    (0..=PARAMETER_COUNT).for_each(|parameter| entry.push(Operand::Local(parameter)));
    entry.op_with(CALL_INDIRECT, 1);
    entry.byte(0);
    entry.write_to(&mut code);
    code.extend_from_slice(&bodies);
    let hints = [number(b"\x19metadata.code.branch_hint", count), hints].concat();
    let (table, exports) = (number(&[1, 0x70, 0], count), b"\x01\x03run\x00\x01");
    let sections: [(u8, &[u8]); 8] = [
        (1, &types.concat()),
        (2, imports),
        (3, &functions),
        (4, &table),
        (7, exports),
        (9, &elements),
        (0, &hints),
        (10, &code),
    ];
    let mut bytes = b"\0asm\x01\0\0\0".to_vec();
    for (id, contents) in sections {
        bytes.push(id);
        write_sized(&mut bytes, contents);
    }
    bytes
}
