//! Structs and unions, and their layout.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::{Qualified, TypeId, TypeKind, Types};
use crate::builtins::Element;
use crate::opencl::limits::MAX_OBJECT_BYTES;
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RecordId(u32);

#[derive(Default)]
pub struct Record<'a> {
    pub tag: Option<&'a str>,
    pub is_union: bool,
    pub is_complete: bool,
    pub span: Span,
    pub fields: Vec<Field<'a>>,
    /// The index of each member's field. A member of an anonymous struct or union maps to that struct or union.
    pub field_by_name: FxHashMap<&'a str, usize>,
    pub size: u32,
    pub align: u32,
    pub has_const_member: bool,
    /// A pointer among its members, however deep, which OpenCL C 1.2 forbids in a kernel's argument.
    pub pointer_member: Option<Field<'a>>,
    /// A member, however deep, whose size the host cannot know.
    pub unportable_member: Option<Field<'a>>,
}

#[derive(Clone, Copy)]
pub struct Field<'a> {
    /// Empty for an anonymous struct or union.
    pub name: &'a str,
    pub ty: Qualified,
    pub offset: u32,
    pub span: Span,
}

/// A field as declared, before layout.
pub struct Member<'a> {
    pub name: &'a str,
    pub ty: Qualified,
    pub span: Span,
    pub align: Option<u32>,
    pub is_packed: bool,
}

impl<'a> Types<'a> {
    pub fn new_record(&mut self, tag: Option<&'a str>, is_union: bool, span: Span) -> TypeId {
        self.records.push(Record { tag, is_union, span, align: 1, ..Record::default() });
        self.intern(TypeKind::Record(RecordId(self.records.len() as u32 - 1)))
    }

    /// Completes a record that C++'s rules have laid out.
    pub fn complete_as(&mut self, id: RecordId, is_union: bool, fields: Vec<Field<'a>>, size: u32, align: u32) {
        let declared = std::mem::take(&mut self.records[id.0 as usize]);
        let mut record = Record { is_union, is_complete: true, size, align, ..declared };
        fields.into_iter().for_each(|field| self.add_field(&mut record, field));
        self.records[id.0 as usize] = record;
    }

    pub fn record(&self, id: RecordId) -> &Record<'a> {
        &self.records[id.0 as usize]
    }

    pub fn records(&self) -> &[Record<'a>] {
        &self.records
    }

    pub fn as_record(&self, ty: TypeId) -> Option<&Record<'a>> {
        match self.kind(ty) {
            TypeKind::Record(id) => Some(self.record(id)),
            _ => None,
        }
    }

    /// Whether a value of this type has no layout that host and device agree on (OpenCL C 6.11, restriction k).
    pub fn is_unportable(&self, ty: TypeId) -> bool {
        self.is_pointer_sized_integer(ty) || matches!(self.kind(ty), TypeKind::Basic(Element::Bool | Element::Event))
    }

    /// Lays out a record. `max_field_align` is `#pragma pack`'s. False if it exceeds [`MAX_OBJECT_BYTES`].
    pub fn complete_record(
        &mut self,
        id: RecordId,
        members: &[Member<'a>],
        align: Option<u32>,
        max_field_align: Option<u32>,
    ) -> bool {
        let mut record = std::mem::take(&mut self.records[id.0 as usize]);
        record.align = align.unwrap_or(1);
        let mut end = 0u64;
        for member in members {
            let natural = if member.is_packed { 1 } else { self.align(member.ty.ty) };
            let align = natural.max(member.align.unwrap_or(1)).min(max_field_align.unwrap_or(u32::MAX));
            let offset = if record.is_union { 0 } else { end.next_multiple_of(align.into()) };
            end = end.max(offset + u64::from(self.size(member.ty.ty)));
            record.align = record.align.max(align);
            let offset = offset.min(MAX_OBJECT_BYTES.into()) as u32;
            self.add_field(&mut record, Field { name: member.name, ty: member.ty, offset, span: member.span });
        }
        let size = end.next_multiple_of(record.align.into());
        record.size = size.min(MAX_OBJECT_BYTES.into()) as u32;
        record.is_complete = true;
        self.records[id.0 as usize] = record;
        size <= MAX_OBJECT_BYTES.into()
    }

    fn add_field(&self, record: &mut Record<'a>, field: Field<'a>) {
        let index = record.fields.len();
        let element = self.innermost_element(field.ty.ty);
        record.has_const_member |= field.ty.qualifiers.is_const;
        if let Some(inner) = self.as_record(element) {
            record.has_const_member |= inner.has_const_member;
            record.pointer_member = record.pointer_member.or(inner.pointer_member);
            record.unportable_member = record.unportable_member.or(inner.unportable_member);
            if field.name.is_empty() {
                record.field_by_name.extend(inner.field_by_name.keys().map(|&name| (name, index)));
            }
        } else if self.pointee(element).is_some() {
            record.pointer_member.get_or_insert(field);
        } else if self.is_unportable(element) {
            record.unportable_member.get_or_insert(field);
        }
        if !field.name.is_empty() {
            record.field_by_name.insert(field.name, index);
        }
        record.fields.push(field);
    }

    /// The fields that lead from a record to its member `name`, each with its index: any anonymous structs and unions
    /// around the member, then the member itself.
    pub fn path_to_member(&self, mut ty: TypeId, name: &str) -> Option<SmallVec<[(usize, Field<'a>); 1]>> {
        let mut path = smallvec![];
        loop {
            let record = self.as_record(ty)?;
            let index = *record.field_by_name.get(name)?;
            let field = record.fields[index];
            path.push((index, field));
            if !field.name.is_empty() {
                return Some(path);
            }
            ty = field.ty.ty;
        }
    }
}
