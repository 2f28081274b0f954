//! Arrays whose length is known only at run time, which g++ allows as variables of host code. They live on the heap.

use super::{Checked, Cxx, Kind, Object, Ty, Value};
use crate::opencl::cxx::syntax::{self, Type, TypeKind};
use crate::opencl::tree::{ExprId, Initializer, Statement};
use crate::preprocess::Punct;
use crate::source::Span;

impl<'a> Cxx<'a> {
    pub(super) fn has_variable_length(&mut self, ty: &'a Type<'a>) -> bool {
        let TypeKind::Array(element, Some(length)) = &ty.kind else { return false };
        (self.is_host_pass() || self.frame.is_search)
            && (self.substituting(|cxx| cxx.integer_constant(length, "")).is_err() || self.has_variable_length(element))
    }

    /// Evaluates each length into a variable, which the type then names.
    fn variable_type(&mut self, ty: &'a Type<'a>, out: &mut Vec<Statement>) -> Checked<Ty> {
        let (TypeKind::Array(element, Some(length)), true) = (&ty.kind, self.has_variable_length(ty)) else {
            return self.resolve(ty);
        };
        let count = self.count(length)?;
        let length = self.temporary_variable(self.name_at("", length.span), Ty::LONG, Some(count), out)?;
        let element = self.variable_type(element, out)?;
        self.known.lengths.push(length);
        let array = self.intern(Kind::VariableArray(element.plain(), self.known.lengths.len() as u32 - 1));
        Ok(self.qualify(array, element.qualifiers))
    }

    pub(super) fn variable_length(&mut self, ty: Ty, span: Span) -> Checked<Option<Value>> {
        let Kind::VariableArray(_, index) = self.kind(ty) else { return Ok(None) };
        self.use_object(self.known.lengths[index as usize], span).and_then(|length| self.read(length)).map(Some)
    }

    /// The innermost type that has a constant size, and how many of those an array holds.
    fn fixed_elements(&mut self, mut ty: Ty, span: Span) -> Checked<(Ty, ExprId)> {
        let mut count = self.long(1, span);
        while let (Some(length), Some((element, _))) = (self.variable_length(ty, span)?, self.as_array(ty)) {
            (ty, count) = (element, self.c.binary(Punct::Star, count, length.id, span));
        }
        Ok((ty, count))
    }

    /// `sizeof`, if that is known only at run time.
    pub(super) fn variable_size(&mut self, ty: Ty, span: Span) -> Checked<Option<Value>> {
        let Kind::VariableArray(..) = self.kind(ty) else { return Ok(None) };
        let (element, count) = self.fixed_elements(ty, span)?;
        let size = self.size_of(element, span)?;
        Ok(Some(Value::prvalue(self.c.binary(Punct::Star, size.id, count, span), size.ty)))
    }

    #[inline(never)]
    pub(super) fn variable_array(
        &mut self,
        syntax: &'a syntax::Variable<'a>,
        out: &mut Vec<Statement>,
    ) -> Checked<Object> {
        let (name, ty) = (syntax.path.last.name, self.variable_type(&syntax.ty, out)?);
        let (span, object) = (name.span, self.indirect_object(name, ty)?);
        if !self.will_run() {
            return Ok(object);
        }
        let size = Vec::from_iter(self.variable_size(ty, span)?);
        let memory = self.call_support("__clscope_allocate_array", &size, span)?;
        out.push(Statement::Declare(
            object.variable,
            Some(Initializer { values: vec![(0, memory.id)], has_gaps: false }),
        ));
        let (first, (element, count)) = (self.load(object.variable, span), self.fixed_elements(ty, span)?);
        let release = self.call_support("__clscope_release_array", &[Value::prvalue(first, memory.ty)], span)?;
        self.defer(release.id, out)?;
        let given = syntax.initializer.as_ref().map(|initializer| self.given(initializer)).transpose()?;
        let effects = self.initialize_elements(first, element, count, given, span)?;
        let effects = self.run_statements(effects.into_iter().map(Statement::Expression).collect(), None, span);
        out.push(Statement::Expression(self.end_expression(effects)));
        self.destroy_each(first, element, count)?.map_or(Ok(()), |each| self.defer(each, out)).map(|()| object)
    }
}
