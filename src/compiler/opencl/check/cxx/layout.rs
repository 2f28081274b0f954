//! The layout of classes. C's rules place the members, with each base as a first member that has no name.

use std::rc::Rc;

use super::class::{Field, Stage};
use super::pack::span_of;
use super::{Arg, Checked, ClassId, Cxx, error, unsupported};
use crate::opencl::cxx::syntax::*;
use crate::opencl::limits::{MAX_ALIGNMENT, MAX_OBJECT_BYTES};
use crate::opencl::types::{self, Member, TypeId};
use crate::source::Span;

impl<'a> Cxx<'a> {
    /// Lays the class out.
    pub(super) fn complete(&mut self, id: ClassId, span: Span) -> Checked {
        match self[id].stage {
            Stage::Complete => return Ok(()),
            Stage::Completing => return Err(error(span, format!("'{}' is incomplete here", self.class_name(id)))),
            _ => self.open(id, span)?,
        }
        self[id].stage = Stage::Completing;
        self.for_class(id, span, Self::complete_members).inspect_err(|_| self[id].stage = Stage::Open)
    }

    fn complete_members(&mut self, id: ClassId) -> Checked {
        let members = self[id].syntax.into_iter().flat_map(|syntax| syntax.members.iter().flatten());
        for member in members.clone() {
            if let Declaration::Function(function) = member {
                let name = function.path.last.name;
                let is_trivial = |body: &Body| {
                    matches!(body, Body::Defined(it) if it.statements.is_empty()) || matches!(body, Body::Defaulted)
                };
                if function.specifiers.has(Flag::Virtual) {
                    return Err(unsupported(name.span, "a class with a virtual function"));
                } else if name.text == DESTRUCTOR
                    && function.specifiers.has(Flag::Device)
                    && !is_trivial(&function.body)
                {
                    return Err(unsupported(name.span, "a destructor that does something"));
                }
            }
        }
        for index in 0..self[id].fields.len() {
            if let Some(field) = self[id].fields[index].syntax {
                self[id].fields[index].ty = self.resolve(&field.ty)?;
            }
        }
        self.lay_out(id)?;
        members.filter(|it| matches!(it, Declaration::StaticAssertion(..))).try_for_each(|it| self.declare(it))
    }

    /// The fields must have their types.
    #[inline(never)]
    pub(super) fn lay_out(&mut self, id: ClassId) -> Checked {
        let (span, syntax) = (self[id].name.span, self[id].syntax);
        let member = |name, ty: TypeId, span| Member { name, ty: ty.into(), span, align: None, is_packed: false };
        let (mut members, mut stored_bases) = (Vec::new(), Vec::new());
        let mut align = syntax.map_or(Ok(None), |syntax| self.alignment(&syntax.specifiers))?;
        for (index, base) in self[id].bases().into_iter().enumerate() {
            self.complete(base.class, span)?;
            align = align.max(Some(self.c.types().align(self[base.class].lowered)));
            if !self[base.class].is_empty {
                members.push(member("", self[base.class].lowered, span));
                stored_bases.push(index);
            }
        }
        for Field { name, syntax: field, ty, .. } in self[id].fields.clone() {
            let lowered = if self.as_array(ty).is_some() {
                self.lower(ty, name.span)
            } else {
                self.lower_complete(ty, name.span)
            }?;
            let specifiers = field.map(|field| &field.specifiers);
            let align = specifiers.map_or(Ok(None), |specifiers| self.alignment(specifiers))?;
            let is_packed =
                specifiers.into_iter().chain(syntax.map(|it| &it.specifiers)).any(|it| it.has(Flag::Packed));
            members.push(Member { align, is_packed, ..member(name.text, lowered, name.span) });
        }
        self[id].is_empty = members.is_empty();
        members.extend(members.is_empty().then(|| member("", TypeId::CHAR, span)));
        let types::TypeKind::Record(record) = self.c.types().kind(self[id].lowered) else { return Ok(()) };
        let is_union = self[id].is_union();
        self.c.program.types.set_union(record, is_union);
        if !self.c.program.types.complete_record(record, &members, align, syntax.and_then(|it| it.pack).map(u32::from))
        {
            return Err(error(span, format!("this class is too large: the limit is {MAX_OBJECT_BYTES} bytes")));
        }
        self.record_offsets(id, &stored_bases)
    }

    fn record_offsets(&mut self, id: ClassId, stored_bases: &[usize]) -> Checked {
        let laid_out =
            self.c.types().as_record(self[id].lowered).map(|record| record.fields.clone()).unwrap_or_default();
        for (position, &index) in stored_bases.iter().enumerate() {
            let (base, offset) = (self[id].parts[index].class, laid_out[position].offset);
            self[id].parts[index].offset = offset;
            if let Some(next) = laid_out.get(position + 1).filter(|_| self[base].lends_padding)
                && (offset + self.data_size(base)).next_multiple_of(self.c.types().align(next.ty.ty)) < next.offset
            {
                return Err(unsupported(next.span, "a member that would stand in the padding of its class's base"));
            }
        }
        for (index, field) in laid_out[stored_bases.len()..].iter().enumerate().take(self[id].fields.len()) {
            self[id].fields[index].offset = field.offset;
            let class = self.as_class(self[id].fields[index].ty);
            self[id]
                .parts
                .iter_mut()
                .filter(|it| !it.is_base && Some(it.class) == class)
                .for_each(|it| it.offset = field.offset);
        }
        let class = &self[id];
        let has_initializer = class.fields.iter().any(|field| field.syntax.is_some_and(|it| it.initializer.is_some()));
        let holds_lender = class
            .fields
            .iter()
            .filter_map(|it| self.as_class(self.innermost_element(it.ty)))
            .any(|it| self[it].lends_padding);
        self[id].lends_padding =
            has_initializer || holds_lender || !class.constructors.is_empty() || !class.bases().is_empty();
        self[id].stage = Stage::Complete;
        Ok(())
    }

    /// The size without the last padding.
    fn data_size(&self, id: ClassId) -> u32 {
        let types = self.c.types();
        let fields = types.as_record(self[id].lowered).into_iter().flat_map(|record| &record.fields);
        fields.map(|field| field.offset + types.size(field.ty.ty)).max().unwrap_or(0)
    }

    /// What `alignas` and the `aligned` attribute ask for.
    pub(super) fn alignment(&mut self, specifiers: &'a Specifiers<'a>) -> Checked<Option<u32>> {
        let mut greatest = None;
        for argument in specifiers.alignments.iter().map(Rc::as_ref) {
            let span = span_of(argument);
            let align = match self.template_argument(argument)? {
                Arg::Type(ty) => self.lower_complete(ty, span).map(|lowered| self.c.types().align(lowered).into())?,
                Arg::Value(_, bits) => bits,
                _ => 0,
            };
            if !align.is_power_of_two() || align > MAX_ALIGNMENT.into() {
                return Err(error(span, format!("an alignment must be a power of two, up to {MAX_ALIGNMENT}")));
            }
            greatest = greatest.max(Some(align as u32));
        }
        Ok(greatest)
    }
}
