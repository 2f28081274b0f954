//! Notes where statements begin and which names they see, if the debugger has asked, and makes its table of them.

use std::rc::Rc;

use super::scope::Binding;
use super::{Checker, Meaning};
use crate::builtins::Element;
use crate::ir::debug::{self, DebugInfo, Role, Shape, TypeNumbers};
use crate::opencl::tree::{ExprId, ExprKind, Statement, VariableId};
use crate::opencl::types::{Arithmetic, Field, TypeId, TypeKind};
use crate::source::Span;

#[derive(Default)]
pub struct Marks {
    /// How many statements the units before this one have.
    first_statement: u32,
    statements: Vec<debug::Statement>,
    /// Each binding that a statement has seen, and the scope around it.
    names: Vec<(Binding, debug::Scope)>,
    /// The bindings that the last statement saw, outermost first, as indices into `names`.
    open: Vec<u32>,
    /// Each enumeration, with its enumerators.
    enumerations: Vec<(TypeId, Vec<Binding>)>,
}

impl Marks {
    /// For a unit that is to be added to `info`.
    pub fn after(info: &DebugInfo) -> Self {
        Self { first_statement: info.statements.len() as u32, ..Self::default() }
    }
}

impl Checker<'_> {
    /// What tells the debugger that the statement at `span` begins, or that its function ends.
    #[inline(never)]
    pub fn mark(&mut self, span: Span, is_end: bool) -> Option<Statement> {
        let (Marks { first_statement, statements, names, open, .. }, bindings) =
            (self.marks.as_deref_mut()?, self.scopes.bindings());
        let function = self.flow.as_ref()?.function.0;
        open.truncate(bindings.len());
        while let Some(&last) = open.last() {
            let (seen, now) = (names[last as usize].0.name, bindings[open.len() - 1].name);
            if seen.symbol == now.symbol && seen.span == now.span {
                break;
            }
            open.pop();
        }
        for &binding in &bindings[open.len()..] {
            names.push((binding, open.last().copied()));
            open.push(names.len() as u32 - 1);
        }
        statements.push(debug::Statement { span, function, scope: open.last().copied(), is_end });
        Some(Statement::Mark(*first_statement + statements.len() as u32 - 1))
    }

    /// What passes `mark`, if there is one, and then evaluates `value`.
    pub fn after_mark(&mut self, mark: Option<Statement>, value: Option<ExprId>) -> Option<ExprId> {
        let Some(mark) = mark else { return value };
        let (ty, span) = value.map_or((TypeId::VOID, Span::NONE), |value| (self.type_of(value), self.span(value)));
        Some(self.add(ExprKind::Statements(vec![mark].into(), value), ty, span))
    }

    /// The last `count` enumerators are those of `ty`.
    pub(super) fn mark_enumeration(&mut self, ty: TypeId, count: usize) {
        if let Some(marks) = &mut self.marks {
            let all = self.scopes.bindings().iter().rev().filter(|it| matches!(it.meaning, Meaning::Enumerator(..)));
            marks.enumerations.push((ty, all.take(count).copied().collect()));
        }
    }

    /// Adds this unit to `info`. `first_slot` is the number of variables in the units before it.
    pub(super) fn describe_unit(&self, marks: Marks, first_slot: u32, info: &mut DebugInfo) {
        let (first_function, first_type) = (info.functions.len() as u32, info.types.len());
        let mut types = TypeNumbers::starting_at(first_type as u32);
        info.functions.extend(self.program.functions.iter().map(|function| function.name.to_owned()));
        let mut roles = vec![Role::Local; self.program.variables.len()];
        let bodies = self.program.functions.iter().flat_map(|function| &function.body);
        bodies.flat_map(|body| &body.parameters).for_each(|id| roles[id.0 as usize] = Role::Parameter);
        let mut scopes: Vec<debug::Scope> = Vec::new();
        for (binding, outer) in &marks.names {
            let (outer, mut text) = (outer.and_then(|it| scopes[it as usize]), self.text(binding.name.symbol).into());
            let (ty, meaning) = match binding.meaning {
                Meaning::Variable(id) => {
                    let role = if binding.is_outside_functions() { Role::Module } else { roles[id.0 as usize] };
                    (self.program[id].ty.ty, debug::Meaning::Variable(self.debug_variable(id, first_slot, role)))
                }
                Meaning::Enumerator(ty, bits) => (ty, debug::Meaning::Enumerator(bits)),
                Meaning::Typedef(ty) => (ty.ty, debug::Meaning::Type),
                Meaning::Tag(_, ty) => {
                    text = self.types().spell(ty.into());
                    (ty, debug::Meaning::Type)
                }
                Meaning::Function | Meaning::Undeclared => {
                    scopes.push(outer);
                    continue;
                }
            };
            scopes.push(info.declare(outer, (&text, binding.name.span), types.of(ty), meaning));
        }
        for &statement in &marks.statements {
            let scope = statement.scope.and_then(|it| scopes[it as usize]);
            info.statements.push(debug::Statement {
                scope,
                function: first_function + statement.function,
                ..statement
            });
        }
        while let Some(&ty) = types.in_order.get(info.types.len() - first_type) {
            let (name, shape) = (self.types().spell(ty.into()), self.debug_shape(ty, &marks, &mut types));
            info.types.push(debug::Type { name, size: self.types().size(ty), shape });
        }
    }

    /// Slots are numbered as lowering numbers them.
    pub(super) fn debug_variable(&self, id: VariableId, first_slot: u32, role: Role) -> debug::Variable {
        let variable = &self.program[id];
        let data = variable.data.as_deref().filter(|data| data.pointers.is_empty() && variable.ty.is_read_only());
        let constant = variable.value.map(|bits| bits.to_le_bytes().into()).or(data.map(|data| data.bytes.clone()));
        debug::Variable { constant, ..debug::Variable::in_memory(role, first_slot + id.0) }
    }

    fn debug_shape(&self, ty: TypeId, marks: &Marks, numbers: &mut TypeNumbers<TypeId>) -> Shape {
        let types = self.types();
        match types.kind(ty) {
            TypeKind::Basic(element) if let Some(all) = self.enumerators(ty, marks) => Shape::Enumeration(element, all),
            TypeKind::Basic(element) | TypeKind::Atomic(element) if element.is_arithmetic() => Shape::Scalar(element),
            TypeKind::Basic(Element::Image(..)) => Shape::Image,
            TypeKind::Vector(element, lanes) => Shape::Vector { item: numbers.of(TypeId::of(element)), lanes },
            TypeKind::Array(item, length) => Shape::Array { item: numbers.of(item), length, stride: types.size(item) },
            TypeKind::Pointer(pointee) => Shape::Pointer(numbers.of(pointee.ty)),
            TypeKind::Record(id) if types.is_complete(ty) => {
                let fields = types.record(id).fields.iter();
                let field =
                    |it: &Field| debug::Field { name: it.name.to_owned(), offset: it.offset, ty: numbers.of(it.ty.ty) };
                Shape::Record(fields.map(field).collect())
            }
            _ => Shape::Opaque,
        }
    }

    /// An enumeration shares its list of values with its typedefs.
    fn enumerators(&self, ty: TypeId, marks: &Marks) -> Option<Vec<(String, u64)>> {
        let values = self.enumerations.get(&ty)?;
        let (_, bindings) = marks.enumerations.iter().find(|(own, _)| Rc::ptr_eq(&self.enumerations[own], values))?;
        let names = bindings.iter().rev().map(|binding| self.text(binding.name.symbol).to_owned());
        Some(names.zip(values.iter().map(|&value| value as u64)).collect())
    }
}
