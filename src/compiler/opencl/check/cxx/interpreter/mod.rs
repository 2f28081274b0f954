//! Runs the typed tree, for constant expressions that call functions or read objects.
//!
//! A value is 64 bits, and that of an aggregate is its address, as in lowering. An address is an index into one block of
//! memory, which only grows.

mod expression;
mod statement;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::Type;
use crate::opencl::cxx::limits::{MAX_CHECK_DEPTH, MAX_EVALUATION_BYTES};
use crate::opencl::tree::*;
use crate::opencl::types::TypeId;
use crate::source::Span;

#[derive(Clone, Copy)]
pub(super) enum Stop {
    /// The text says why.
    NotConstant(Span, &'static str),
    /// The function may yet be given its body.
    NoBody(FunctionId, Span),
    OutOfSteps,
}

type Run<T = u64> = Result<T, Stop>;

/// No object has an address below this.
const FIRST_ADDRESS: usize = 8;

/// A variable that is not a constant has an address from here on. It cannot be read, but `array.size()` needs only that.
const FIRST_UNKNOWN_ADDRESS: u64 = 1 << 62;

pub(super) fn from_bytes(bytes: &[u8]) -> u64 {
    bytes.iter().take(8).rfold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

pub(super) struct Interpreter<'p, 'a> {
    program: &'p Program<'a>,
    constants: &'p FxHashSet<VariableId>,
    host_values: Option<&'p FxHashMap<VariableId, ExprId>>,
    may_call: &'p dyn Fn(FunctionId) -> bool,
    pub steps_left: u64,
    depth: u32,
    memory: Vec<u8>,
    /// The addresses of the current call's variables, and of the constants that have been read.
    locals: FxHashMap<VariableId, u64>,
    statics: FxHashMap<VariableId, u64>,
    bound: Vec<(ExprId, u64)>,
}

impl<'p, 'a> Interpreter<'p, 'a> {
    pub fn new(
        program: &'p Program<'a>,
        constants: &'p FxHashSet<VariableId>,
        host_values: Option<&'p FxHashMap<VariableId, ExprId>>,
        may_call: &'p dyn Fn(FunctionId) -> bool,
        steps_left: u64,
    ) -> Self {
        let (locals, statics, bound, memory) =
            (FxHashMap::default(), FxHashMap::default(), Vec::new(), vec![0; FIRST_ADDRESS]);
        Self { program, constants, host_values, may_call, steps_left, depth: 0, memory, locals, statics, bound }
    }

    /// The value of an expression.
    pub fn bytes(&mut self, id: ExprId) -> Run<Vec<u8>> {
        let (value, ty) = (self.value(id)?, self.program.type_of(id));
        match self.program.types.is_aggregate(ty) {
            true => self.range(value, ty, id).map(|range| self.memory[range].to_vec()),
            false => Ok(value.to_le_bytes()[..self.size(ty)].to_vec()),
        }
    }

    fn size(&self, ty: TypeId) -> usize {
        self.program.types.size(ty) as usize
    }

    fn lane(&self, id: ExprId) -> Type {
        self.program.types.lane_type(self.program.type_of(id))
    }

    fn refuse<T>(&self, id: ExprId, why: &'static str) -> Run<T> {
        Err(Stop::NotConstant(self.program[id].span, why))
    }

    fn spend(&mut self, steps: usize) -> Run<()> {
        let left = self.steps_left.checked_sub(steps as u64);
        self.steps_left = left.unwrap_or(0);
        left.map(drop).ok_or(Stop::OutOfSteps)
    }

    fn nested<T>(&mut self, span: Span, rule: impl FnOnce(&mut Self) -> Run<T>) -> Run<T> {
        self.spend(1)?;
        if self.depth >= 2 * MAX_CHECK_DEPTH {
            return Err(Stop::NotConstant(span, "its calls and operations nest too deeply"));
        }
        self.depth += 1;
        let result = rule(self);
        self.depth -= 1;
        result
    }

    fn allocate(&mut self, ty: TypeId, span: Span) -> Run {
        let (start, size) = (self.memory.len(), self.size(ty).max(1));
        if start + size > MAX_EVALUATION_BYTES {
            return Err(Stop::NotConstant(span, "it needs too much memory"));
        }
        self.spend(size / 64)?;
        self.memory.resize(start + size, 0);
        Ok(start as u64)
    }

    fn range(&mut self, address: u64, ty: TypeId, id: ExprId) -> Run<std::ops::Range<usize>> {
        let size = self.size(ty);
        self.spend(size / 64)?;
        match address >= FIRST_ADDRESS as u64 && address.saturating_add(size as u64) <= self.memory.len() as u64 {
            true => Ok(address as usize..address as usize + size),
            false if address >= FIRST_UNKNOWN_ADDRESS => self.refuse(id, "this variable is not a constant"),
            false => self.refuse(id, "this is not within an object"),
        }
    }

    fn load(&mut self, address: u64, id: ExprId) -> Run {
        let ty = self.program.type_of(id);
        if self.program.types.is_aggregate(ty) {
            Ok(address)
        } else {
            self.range(address, ty, id).map(|range| from_bytes(&self.memory[range]))
        }
    }

    /// Stores a value that has the type of `id`.
    fn store(&mut self, address: u64, value: u64, id: ExprId) -> Run<()> {
        let ty = self.program.type_of(id);
        let target = self.range(address, ty, id)?;
        if self.program.types.is_aggregate(ty) {
            let source = self.range(value, ty, id)?;
            self.memory.copy_within(source, target.start);
        } else {
            self.memory[target.clone()].copy_from_slice(&value.to_le_bytes()[..target.len()]);
        }
        Ok(())
    }

    /// A copy, if the value is an aggregate's address.
    fn own_copy(&mut self, id: ExprId) -> Run {
        let (value, ty) = (self.value(id)?, self.program.type_of(id));
        if !self.program.types.is_aggregate(ty) {
            return Ok(value);
        }
        let copy = self.allocate(ty, self.program[id].span)?;
        self.store(copy, value, id).map(|()| copy)
    }

    fn declare(&mut self, variable: VariableId, initializer: Option<&Initializer>) -> Run {
        let Variable { ty, span, .. } = self.program[variable];
        let address = self.locals.get(&variable).copied().map_or_else(|| self.allocate(ty.ty, span), Ok)?;
        self.locals.insert(variable, address);
        if let Some(initializer) = initializer {
            let size = self.size(ty.ty);
            self.spend(size / 64)?;
            self.memory[address as usize..][..size].fill(0);
            for &(offset, part) in &initializer.values {
                self.value(part).and_then(|value| self.store(address + u64::from(offset), value, part))?;
            }
        }
        Ok(address)
    }

    #[inline(never)]
    fn variable(&mut self, variable: VariableId) -> Run {
        if let Some(&address) = self.locals.get(&variable).or(self.statics.get(&variable)) {
            return Ok(address);
        }
        let own = &self.program[variable];
        let data = own.data.as_ref().filter(|data| data.pointers.is_empty() && self.constants.contains(&variable));
        let initial = self
            .host_values
            .and_then(|all| all.get(&variable))
            .filter(|_| own.non_read_uses == 0 || own.ty.qualifiers.is_const);
        let address = match (own.value.map(u64::to_le_bytes), data, initial) {
            (None, None, None) => return Ok(FIRST_UNKNOWN_ADDRESS + (u64::from(variable.0) << 31)),
            (None, None, Some(&initial)) => {
                let (value, address) = (self.value(initial)?, self.allocate(own.ty.ty, own.span)?);
                self.store(address, value, initial).map(|()| address)?
            }
            (bits, data, _) => {
                let (address, size) = (self.allocate(own.ty.ty, own.span)?, self.size(own.ty.ty));
                let bytes =
                    bits.as_ref().map_or_else(|| data.map_or(&[][..], |data| &data.bytes), |bits| &bits[..size]);
                self.memory[address as usize..][..bytes.len()].copy_from_slice(bytes);
                address
            }
        };
        self.statics.insert(variable, address);
        Ok(address)
    }
}
