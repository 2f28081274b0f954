//! Runs the typed tree, for constant expressions that call functions or read objects.
//!
//! A value is 64 bits, and that of an aggregate is its address, as in lowering. An address is an index into one block of
//! memory, which only grows.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Conversion, Type, eval};
use crate::opencl::check::constant::apply_binary;
use crate::opencl::cxx::limits::{MAX_CHECK_DEPTH, MAX_EVALUATION_BYTES};
use crate::opencl::tree::*;
use crate::opencl::types::{TypeId, TypeKind};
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

enum Exit {
    Next,
    Break,
    Continue,
    Return(u64),
}

/// No object has an address below this.
const FIRST_ADDRESS: usize = 8;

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
    fn variable(&mut self, variable: VariableId, id: ExprId) -> Run {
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
            (None, None, None) => return self.refuse(id, "this variable is not a constant"),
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

    fn place(&mut self, id: ExprId) -> Run {
        let program = self.program;
        self.nested(program[id].span, |own| match program[id].kind {
            ExprKind::Variable(variable) => own.variable(variable, id),
            ExprKind::CompoundLiteral(variable, ref initializer) => own.declare(variable, Some(initializer)),
            ExprKind::Dereference(pointer) => own.value(pointer),
            ExprKind::Member(whole, offset) => Ok(own.place(whole)?.wrapping_add(offset.into())),
            ExprKind::Element(array, index) => {
                let (start, position) =
                    (own.place(array)?, own.value(index).map(|bits| own.lane(index).sign_extend(bits))?);
                match program.types.kind(program.type_of(array)) {
                    TypeKind::Array(_, Some(length)) if !(0..=length.into()).contains(&position) => {
                        own.refuse(id, "this index is outside the array")
                    }
                    _ => Ok(start.wrapping_add_signed(position.wrapping_mul(own.size(program.type_of(id)) as i64))),
                }
            }
            _ => own.refuse(id, "this is not constant"),
        })
    }

    fn value(&mut self, id: ExprId) -> Run {
        let program = self.program;
        self.nested(program[id].span, |own| match program[id].kind {
            ExprKind::Constant(bits) => Ok(bits),
            ExprKind::Load(place) => own.place(place).and_then(|address| own.load(address, place)),
            ExprKind::Address(place) => own.place(place),
            ExprKind::Binary(..) => own.chain(id),
            ExprKind::Conditional([condition, a, b]) => {
                own.value(condition).and_then(|bits| own.value(if bits != 0 { a } else { b }))
            }
            ExprKind::Call(Callee::Function(function), ref arguments) => own.call(function, arguments, id),
            _ => own.other_value(id),
        })
    }

    #[inline(never)]
    fn other_value(&mut self, id: ExprId) -> Run {
        match self.program[id].kind {
            ExprKind::Assign(place, source) => {
                let (value, address) = (self.value(source)?, self.place(place)?);
                self.store(address, value, place).map(|()| value)
            }
            ExprKind::Update { place, value, gives_old_value } => {
                let address = self.place(place)?;
                let old = self.load(address, place)?;
                let new = self.with_bound(place, old, value)?;
                self.store(address, new, place).map(|()| if gives_old_value { old } else { new })
            }
            ExprKind::Let(first, body) => self.value(first).and_then(|value| self.with_bound(first, value, body)),
            ExprKind::Bound(source) => {
                Ok(self.bound.iter().rfind(|bound| bound.0 == source).map_or(0, |bound| bound.1))
            }
            ExprKind::Retype(inner)
            | ExprKind::Reinterpret(inner)
            | ExprKind::Convert(Conversion::AddressSpace, inner)
                if self.program.types.vector(self.program.type_of(id)).is_none() =>
            {
                self.value(inner)
            }
            ExprKind::Convert(Conversion::PointerToInteger | Conversion::IntegerToPointer, _) => {
                self.refuse(id, "an address is not a constant number")
            }
            ExprKind::Convert(conversion, inner) => {
                Ok(eval::convert(conversion, self.lane(inner), self.lane(id), self.value(inner)?))
            }
            ExprKind::Unary(op, inner) => Ok(eval::unary(op, self.lane(id), self.value(inner)?)),
            ExprKind::Statements(ref statements, None) if statements.is_empty() => Ok(0),
            _ => self.refuse(id, "this is known only when the kernel runs"),
        }
    }

    fn with_bound(&mut self, source: ExprId, value: u64, body: ExprId) -> Run {
        self.bound.push((source, value));
        let result = self.value(body);
        self.bound.pop();
        result
    }

    #[inline(never)]
    fn chain(&mut self, mut first: ExprId) -> Run {
        let mut links = Vec::new();
        while let ExprKind::Binary(operator, left, right) = self.program[first].kind {
            links.push((first, operator, right));
            first = left;
        }
        self.spend(links.len())?;
        links.into_iter().try_rfold(self.value(first)?, |left, (id, operator, right)| {
            if matches!((operator, left), (Operator::And, 0) | (Operator::Or, 1)) {
                return Ok(left);
            }
            let (value, lane) = (self.value(right)?, self.lane(right));
            match operator {
                Operator::Comma => Ok(value),
                Operator::Offset { stride } => {
                    Ok(left.wrapping_add_signed(lane.sign_extend(value).wrapping_mul(stride.into())))
                }
                Operator::PointerDifference => Ok(left.wrapping_sub(value) & self.lane(id).mask()),
                _ => {
                    let lane = if lane.is_pointer() { Type::I64 } else { lane };
                    apply_binary(operator, lane, self.lane(id), left, value)
                        .map_or_else(|| self.refuse(id, "this divides by zero"), Ok)
                }
            }
        })
    }

    #[inline(never)]
    fn call(&mut self, function: FunctionId, arguments: &[ExprId], id: ExprId) -> Run {
        if !(self.may_call)(function) {
            return self.refuse(id, "this function is not 'constexpr'");
        }
        let values = arguments.iter().map(|&argument| self.own_copy(argument)).collect::<Run<Vec<_>>>()?;
        let body = self.program[function].body.as_ref().ok_or(Stop::NoBody(function, self.program[id].span))?;
        if body.is_unstructured {
            return self.refuse(id, "this function has a 'goto'");
        }
        let outer = std::mem::take(&mut self.locals);
        for ((&parameter, value), &argument) in body.parameters.iter().zip(values).zip(arguments) {
            self.declare(parameter, None).and_then(|address| self.store(address, value, argument))?;
        }
        let exit = self.statements(&body.statements)?;
        self.locals = outer;
        match exit {
            Exit::Return(value) => Ok(value),
            _ if self.program[function].result == TypeId::VOID => Ok(0),
            _ => self.refuse(id, "this call returns no value"),
        }
    }

    fn statements(&mut self, statements: &[Statement]) -> Run<Exit> {
        for statement in statements {
            match self.statement(statement)? {
                Exit::Next => {}
                exit => return Ok(exit),
            }
        }
        Ok(Exit::Next)
    }

    fn statement(&mut self, statement: &Statement) -> Run<Exit> {
        self.nested(Span::NONE, |own| match statement {
            Statement::Expression(id) => own.value(*id).map(|_| Exit::Next),
            Statement::Declare(variable, initializer) => {
                own.declare(*variable, initializer.as_ref()).map(|_| Exit::Next)
            }
            Statement::Block(statements) => own.statements(statements),
            Statement::If(arms, otherwise) => {
                for arm in arms {
                    if own.value(arm.condition)? != 0 {
                        return own.statement(&arm.body);
                    }
                }
                otherwise.as_ref().map_or(Ok(Exit::Next), |body| own.statement(body))
            }
            Statement::Loop(source) => own.repeat(source),
            Statement::Switch(switch) => own.switch(switch),
            Statement::Label(_) | Statement::Case(_) | Statement::Goto(_) => Ok(Exit::Next),
            Statement::Break => Ok(Exit::Break),
            Statement::Continue => Ok(Exit::Continue),
            Statement::Return(value, _) => value.map_or(Ok(0), |value| own.own_copy(value)).map(Exit::Return),
        })
    }

    #[inline(never)]
    fn repeat(&mut self, source: &Loop) -> Run<Exit> {
        let mut is_tested = source.tests_first;
        while source.condition.filter(|_| is_tested).map_or(Ok(1), |condition| self.value(condition))? != 0 {
            match self.statement(&source.body)? {
                Exit::Break => break,
                exit @ Exit::Return(_) => return Ok(exit),
                Exit::Next | Exit::Continue => source.step.map_or(Ok(0), |step| self.value(step))?,
            };
            is_tested = true;
        }
        Ok(Exit::Next)
    }

    #[inline(never)]
    fn switch(&mut self, switch: &Switch) -> Run<Exit> {
        let selector = self.value(switch.selector)?;
        self.spend(switch.body.len())?;
        let label = switch.cases.iter().find(|case| case.first == selector).map(|case| case.label).or(switch.default);
        let start =
            switch.body.iter().position(|statement| matches!(statement, Statement::Case(own) if Some(*own) == label));
        Ok(match self.statements(&switch.body[start.unwrap_or(switch.body.len())..])? {
            Exit::Break => Exit::Next,
            exit => exit,
        })
    }
}
