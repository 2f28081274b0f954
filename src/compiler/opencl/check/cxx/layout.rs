//! The layout of classes, by the Itanium C++ ABI (section 2.4), which g++ and nvcc follow.

use std::rc::Rc;

use super::bit_field::Bits;
use super::class::{Field, Stage};
use super::pack::span_of;
use super::{Arg, Checked, ClassId, Cxx, Ty, error, unsupported};
use crate::opencl::cxx::syntax::*;
use crate::opencl::limits::{MAX_ALIGNMENT, MAX_OBJECT_BYTES};
use crate::opencl::types::{self, TypeId};
use crate::source::Span;

struct Layout<'a> {
    is_union: bool,
    /// The greatest alignment that `#pragma pack` allows.
    most_align: u32,
    align: u32,
    /// The end of the data so far, in bits.
    end: u64,
    fields: Vec<types::Field<'a>>,
}

impl<'a> Layout<'a> {
    /// Gives the offset of a member that takes `size` bytes.
    fn add(&mut self, name: Name<'a>, ty: TypeId, size: u32, align: u32) -> u32 {
        let align = align.min(self.most_align);
        let start = if self.is_union { 0 } else { self.end.next_multiple_of(8 * u64::from(align)) };
        (self.end, self.align) = (self.end.max(start + 8 * u64::from(size)), self.align.max(align));
        let offset = (start / 8).min(MAX_OBJECT_BYTES.into()) as u32;
        self.fields.push(types::Field { name: name.text, ty: ty.into(), offset, span: name.span });
        offset
    }

    /// Gives the offset of a bit-field's unit, and its bits there. It never straddles two units.
    fn add_bits(&mut self, name: Name<'a>, ty: TypeId, size: u32, width: u8) -> (u32, Bits) {
        let (unit, next) = (8 * u64::from(size), if self.is_union { 0 } else { self.end });
        let start =
            if width == 0 || next % unit + u64::from(width) > unit { next.next_multiple_of(unit) } else { next };
        let offset = (start / unit * u64::from(size)).min(MAX_OBJECT_BYTES.into()) as u32;
        self.end = self.end.max(start + u64::from(width));
        if !name.text.is_empty() {
            self.align = self.align.max(size);
            self.fields.push(types::Field { name: "", ty: ty.into(), offset, span: name.span });
        }
        (offset, Bits { shift: (start % unit) as u8, width })
    }
}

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
        for index in 0..self[id].fields.len() {
            if let Some(field) = self[id].fields[index].syntax {
                self[id].fields[index].ty = self.resolve(&field.ty)?;
            }
        }
        self.lay_out(id)?;
        let members = self[id].syntax.into_iter().flat_map(|syntax| syntax.members.iter().flatten());
        members.filter(|it| matches!(it, Declaration::StaticAssertion(..))).try_for_each(|it| self.declare(it))
    }

    /// The fields must have their types.
    #[inline(never)]
    pub(super) fn lay_out(&mut self, id: ClassId) -> Checked {
        let (span, syntax, is_union) = (self[id].name.span, self[id].syntax, self[id].is_union());
        let mut layout = Layout {
            is_union,
            most_align: syntax.and_then(|it| it.pack).map_or(u32::MAX, u32::from),
            align: syntax.map_or(Ok(None), |syntax| self.alignment(&syntax.specifiers))?.unwrap_or(1),
            end: 0,
            fields: Vec::new(),
        };
        self.lay_out_bases(id, &mut layout)?;
        (0..self[id].fields.len()).try_for_each(|index| self.lay_out_field(id, index, &mut layout))?;
        let Layout { align, end, mut fields, .. } = layout;
        self[id].is_empty = fields.is_empty();
        let size = end.div_ceil(8).max(fields.is_empty().into()).next_multiple_of(align.into());
        if size > MAX_OBJECT_BYTES.into() {
            return Err(error(span, format!("this class is too large: the limit is {MAX_OBJECT_BYTES} bytes")));
        }
        fields.extend(fields.is_empty().then(|| types::Field { name: "", ty: TypeId::CHAR.into(), offset: 0, span }));
        if let types::TypeKind::Record(record) = self.c.types().kind(self[id].lowered) {
            self.c.program.types.complete_as(record, is_union, fields, size as u32, align);
        }
        self[id].is_plain_data = self.is_plain_data(id);
        self[id].data_size = if self[id].is_plain_data { size } else { end.div_ceil(8) } as u32;
        self[id].stage = Stage::Complete;
        Ok(())
    }

    /// The mark of the dynamic type comes first, in the first base that has one.
    fn lay_out_bases(&mut self, id: ClassId, layout: &mut Layout<'a>) -> Checked {
        let unnamed = Name { text: "", ..self[id].name };
        let mut order: Vec<_> = (0..self[id].parts.len()).filter(|&index| self[id].parts[index].is_base).collect();
        match order.iter().position(|&index| self[self[id].parts[index].class].is_polymorphic) {
            Some(primary) => order[..=primary].rotate_right(1),
            None if self[id].is_polymorphic => drop(layout.add(unnamed, self.lower(Ty::LONG, unnamed.span)?, 8, 8)),
            None => {}
        }
        for index in order {
            let base = self[id].parts[index].class;
            self.complete(base, unnamed.span)?;
            let align = self.c.types().align(self[base].lowered);
            if self[base].is_empty {
                layout.align = layout.align.max(align);
            } else {
                self[id].parts[index].offset = layout.add(unnamed, self[base].lowered, self[base].data_size, align);
            }
        }
        Ok(())
    }

    fn lay_out_field(&mut self, id: ClassId, index: usize, layout: &mut Layout<'a>) -> Checked {
        let Field { name, syntax, ty, .. } = self[id].fields[index];
        let lowered =
            if self.as_array(ty).is_some() { self.lower(ty, name.span) } else { self.lower_complete(ty, name.span) }?;
        let (size, specifiers) = (self.c.types().size(lowered), syntax.map(|field| &field.specifiers));
        let is_packed =
            specifiers.into_iter().chain(self[id].syntax.map(|it| &it.specifiers)).any(|it| it.has(Flag::Packed));
        if let Some(width) = syntax.and_then(|field| field.width.as_ref()) {
            let bits = self.integer_constant(width, "the width of a bit-field")?;
            let least = i128::from(!name.text.is_empty());
            if self.representation(ty).is_none_or(Scalar::is_float) || !(least..=8 * i128::from(size)).contains(&bits) {
                return Err(error(width.span, format!("a bit-field of {} cannot have {bits} bits", self.describe(ty))));
            }
            if is_packed && size > 1 || layout.most_align < size {
                return Err(unsupported(name.span, "a bit-field of a packed class"));
            }
            let (offset, bits) = layout.add_bits(name, lowered, size, bits as u8);
            (self[id].fields[index].offset, self[id].fields[index].bits) = (offset, Some(bits));
            return Ok(());
        }
        let asked = specifiers.map_or(Ok(None), |specifiers| self.alignment(specifiers))?.unwrap_or(1);
        let offset =
            layout.add(name, lowered, size, asked.max(if is_packed { 1 } else { self.c.types().align(lowered) }));
        self[id].fields[index].offset = offset;
        let class = self.as_class(ty);
        self[id].parts.iter_mut().filter(|it| !it.is_base && Some(it.class) == class).for_each(|it| it.offset = offset);
        Ok(())
    }

    /// Whether it is POD, so that a derived class leaves its last padding alone.
    fn is_plain_data(&self, id: ClassId) -> bool {
        let class = &self[id];
        let is_plain = |field: &Field| {
            let inner = self.as_class(self.innermost_element(field.ty));
            field.syntax.is_none_or(|it| it.initializer.is_none()) && inner.is_none_or(|it| self[it].is_plain_data)
        };
        class.fields.iter().all(is_plain)
            && class.constructors.is_empty()
            && class.bases().is_empty()
            && !class.is_polymorphic
            && !class.syntax.is_some_and(|syntax| syntax.has_hidden_field)
            && self.declared_in(class.scope, DESTRUCTOR).is_none()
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
