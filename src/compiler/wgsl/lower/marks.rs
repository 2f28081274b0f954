//! Tells the debugger, if it has asked, where statements begin and what holds each name.
//!
//! A name's slot is its index in the table of names.

use super::function::Lowerer;
use super::memory::write_constant;
use super::shape::element;
use super::{MAX_VARIABLE_BYTES, Source};
use crate::ir::Remark;
use crate::ir::debug::{self, DebugInfo, Field, Meaning, Role, Scope, Shape, TypeNumbers};
use crate::source::Span;
use crate::wgsl::tree::{self, Local, LocalId, LocalKind, Statement, StatementKind, VariableId};
use crate::wgsl::types::{Scalar, Type, TypeId};
use crate::wgsl::value::Value;
use crate::wgsl::words::AddressSpace;

/// The first names are the module's variables, by id, and then its overrides and constants.
pub struct Marks {
    pub info: DebugInfo,
    types: TypeNumbers<TypeId>,
    module_scope: Scope,
}

impl Marks {
    pub fn new(tree: &tree::Module) -> Self {
        let (mut info, mut types, mut scope) = (DebugInfo::default(), TypeNumbers::default(), None);
        for (slot, variable) in (0..).zip(&tree.variables) {
            let mut described = debug::Variable::in_memory(Role::Module, slot);
            described.offsets.retain(|_| variable.space != AddressSpace::Handle);
            scope = info.declare(
                scope,
                (&variable.name, variable.span),
                types.of(variable.ty),
                Meaning::Variable(described),
            );
        }
        let overrides = tree.overrides.iter().map(|it| (&it.name, it.span, it.ty));
        for (name, span, ty) in overrides.chain(tree.constants.iter().map(|it| (&it.name, it.span, it.ty))) {
            let unknown = debug::Variable { constant: None, ..debug::Variable::constant(Role::Module, Vec::new()) };
            scope = info.declare(scope, (name, span), types.of(ty), Meaning::Variable(unknown));
        }
        Self { info, types, module_scope: scope }
    }

    /// Adds the values and types that are known once an entry point has been lowered.
    pub fn complete(&mut self, source: Source) {
        let Source { tree, pipeline } = source;
        let overrides = tree.overrides.iter().zip(&pipeline.overrides).map(|(it, value)| (it.ty, value.as_ref()));
        let constants = tree.constants.iter().map(|it| (it.ty, it.initializer.and_then(|id| tree.constant(id))));
        for (name, (ty, value)) in self.info.names[tree.variables.len()..].iter_mut().zip(overrides.chain(constants)) {
            if let Meaning::Variable(debug::Variable { constant: constant @ None, .. }) = &mut name.meaning {
                *constant = value.and_then(|value| bytes_of(source, value, ty));
            }
        }
        let mut index = 0;
        while let Some(&ty) = self.types.in_order.get(index) {
            // The length of an array may be an override that no earlier entry point has used.
            match self.info.types.get(index).map(|known| &known.shape) {
                None => self.info.types.push(describe(source, ty, &mut self.types)),
                Some(Shape::Array { length: None, .. }) => {
                    self.info.types[index] = describe(source, ty, &mut self.types)
                }
                Some(_) => {}
            }
            index += 1;
        }
    }
}

fn bytes_of(source: Source, value: &Value, ty: TypeId) -> Option<Vec<u8>> {
    let mut bytes = vec![0; Some(source.size_and_align(ty).0).filter(|&size| size <= MAX_VARIABLE_BYTES)? as usize];
    write_constant(source, value, ty, &mut bytes);
    Some(bytes)
}

fn describe(source: Source, ty: TypeId, numbers: &mut TypeNumbers<TypeId>) -> debug::Type {
    let types = &source.tree.types;
    let mut array_of = |item, length| Shape::Array { item: numbers.of(item), length, stride: types.stride(item) };
    let shape = match types[ty] {
        Type::Atomic(inner) | Type::BindingArray(inner, _) => describe(source, inner, numbers).shape,
        Type::Scalar(scalar) => Shape::Scalar(element(scalar)),
        Type::Vector(scalar, lanes) => Shape::Vector { item: numbers.of(scalar.id()), lanes },
        Type::Matrix { scalar, columns, rows } => array_of(scalar.vector(rows), Some(columns.into())),
        Type::Array(item, count) => array_of(item, source.pipeline.count(count)),
        Type::Buffer(count) => array_of(Scalar::U32.id(), source.pipeline.count(count).map(|bytes| bytes / 4)),
        Type::Struct(_) => {
            let members = types.members(ty).iter();
            Shape::Record(
                members.map(|it| Field { name: it.name.clone(), offset: it.offset, ty: numbers.of(it.ty) }).collect(),
            )
        }
        Type::Pointer(view) => Shape::Pointer(numbers.of(view.store)),
        Type::Texture(_) => Shape::Image,
        _ => Shape::Opaque,
    };
    debug::Type { name: source.tree.type_name(ty), size: source.size_and_align(ty).0, shape }
}

impl Lowerer<'_, '_> {
    /// Declares the parameters. An entry point also tells where the module's variables are, for all that it calls.
    pub fn mark_start(&mut self, module_variables: &[VariableId]) {
        let Some(marks) = &mut self.output.marks else { return };
        marks.info.functions.push(self.function.name.clone());
        self.scope = marks.module_scope;
        for &id in module_variables {
            let values = self.module_variable(id);
            self.builder.remark(Remark::Holds(id.0), &values[..1]);
        }
        (0..self.function.parameters.len() as u32).for_each(|index| self.mark_local(LocalId(index)));
    }

    /// The statement at `span` begins, or the function ends.
    pub fn mark(&mut self, span: Span, is_end: bool) {
        let Some(Marks { info, .. }) = &mut self.output.marks else { return };
        let function = info.functions.len() as u32 - 1;
        info.statements.push(debug::Statement { span, function, scope: self.scope, is_end });
        self.builder.remark(Remark::Statement(info.statements.len() as u32 - 1), &[]);
    }

    /// `enclosing` is the span of its block. A `for` that has an initializer is a block, and stops once for both parts.
    pub fn mark_statement(&mut self, &Statement { ref kind, span, .. }: &Statement, enclosing: Span) {
        let head = |body: Span| Span { end: body.start, ..span };
        let span = match kind {
            StatementKind::Block(_) => return,
            StatementKind::Loop(_) if span == enclosing => return,
            StatementKind::Loop(whole) if whole.condition.is_none() => return,
            StatementKind::Loop(whole) => head(whole.body.span),
            StatementKind::If { arms, .. } => arms.first().map_or(span, |(_, body)| head(body.span)),
            StatementKind::Switch { selector, .. } => Span { end: self.source.tree[*selector].span.end, ..span },
            _ => span,
        };
        self.mark(span, false);
    }

    /// Brings a parameter or a declaration into scope, once it has its value.
    pub fn mark_local(&mut self, id: LocalId) {
        let Some(marks) = &mut self.output.marks else { return };
        let (&Local { ref name, span, kind, ty, initializer, .. }, source) = (&self.function[id], self.source);
        let slot = marks.info.names.len() as u32;
        let role = if kind == LocalKind::Parameter { Role::Parameter } else { Role::Local };
        let mut variable = debug::Variable::in_memory(role, slot);
        variable.offsets.retain(|_| kind == LocalKind::Var || source.is_aggregate(ty));
        if kind == LocalKind::Const {
            variable.slot = None;
            variable.constant = initializer.and_then(|it| bytes_of(source, source.tree.constant(it)?, ty));
        } else {
            self.builder.remark(Remark::Holds(slot), &self.locals[id.0 as usize]);
        }
        self.scope = marks.info.declare(self.scope, (name, span), marks.types.of(ty), Meaning::Variable(variable));
    }
}
