//! Initialisers (C99 6.7.8): reduces lists, with their designators and omitted braces, to values at byte offsets.

use super::{Checker, Name, Purpose};
use crate::builtins::Element;
use crate::diagnostic::Diagnostic;
use crate::opencl::limits::{MAX_OBJECT_BYTES, MAX_REPEATED_INITIALIZERS};
use crate::opencl::tree::{ExprId, ExprKind, Initializer};
use crate::opencl::types::{TypeId, TypeKind};
use crate::source::Span;

/// An initialiser in the shape that it was written, with its expressions checked.
pub enum Init {
    Value(ExprId),
    List(Box<List>),
}

pub struct List {
    pub items: Vec<Item>,
    pub span: Span,
}

pub struct Item {
    pub designators: Box<[Designator]>,
    pub init: Init,
}

pub enum Designator {
    Field(Name),
    /// `[first]` or `[first ... last]`.
    Elements {
        first: i128,
        last: i128,
        span: Span,
    },
}

/// An aggregate that is being filled, and the member that comes next.
#[derive(Clone, Copy)]
struct Cursor {
    ty: TypeId,
    offset: u32,
    index: u32,
}

/// A range designator, whose last element is initialised and then copied to the others.
struct Repeat {
    copies: u32,
    stride: u32,
    span: Span,
}

#[derive(Default)]
struct Values {
    values: Vec<(u32, ExprId)>,
    /// The greatest offset filled so far. A new value below it may override an earlier one.
    end: u32,
    overlaps: bool,
}

impl Checker<'_> {
    /// Also gives the type, which the initialiser completes if it is an array of unknown length.
    pub(super) fn initializer(&mut self, mut ty: TypeId, init: &Init) -> (Initializer, TypeId) {
        let mut out = Values::default();
        let length = self.initialize(ty, 0, init, &mut out);
        if let TypeKind::Array(element, None) = self.types().kind(ty) {
            ty = self.array_of(element, Some(length.into()), self.init_span(init));
        }
        let filled: u64 = out.values.iter().map(|&(_, id)| u64::from(self.types().size(self.type_of(id)))).sum();
        (Initializer { has_gaps: out.overlaps || filled < self.types().size(ty).into(), values: out.values }, ty)
    }

    fn init_span(&self, init: &Init) -> Span {
        match *init {
            Init::Value(value) => self.span(value),
            Init::List(ref list) => list.span,
        }
    }

    /// Returns the number of elements, if `ty` is an array.
    fn initialize(&mut self, ty: TypeId, offset: u32, init: &Init, out: &mut Values) -> u32 {
        let kind = self.types().kind(ty);
        match (init, kind) {
            (_, TypeKind::Error) => {}
            (&Init::Value(value), TypeKind::Array(..)) => return self.initialize_from_string(ty, offset, value, out),
            (&Init::Value(value), _) => {
                let stored = if let TypeKind::Atomic(element) = kind { TypeId::of(element) } else { ty };
                let converted = self.coerce(value, stored, Purpose::Initialize);
                let value = self.replace_constant(value, converted);
                self.put(offset, value, out);
            }
            (Init::List(list), TypeKind::Array(..) | TypeKind::Record(_)) => {
                return match list.items[..] {
                    [Item { ref designators, init: Init::Value(value) }]
                        if designators.is_empty() && self.is_string_for(ty, value) =>
                    {
                        self.initialize_from_string(ty, offset, value, out)
                    }
                    _ => self.initialize_aggregate(ty, offset, &list.items, out),
                };
            }
            (Init::List(list), _) => self.initialize_in_braces(ty, offset, &list.items, list.span, out),
        }
        0
    }

    /// Moves a constant that has just been converted into the place of the original, which halves a table's
    /// expressions. Those of doubles stay, since `implicit_double` refers to them.
    fn replace_constant(&mut self, original: ExprId, converted: ExprId) -> ExprId {
        let is_plain = |id| self.program.constant(id).is_some() && !self.is_double(self.type_of(id));
        let is_new = converted != original && converted.0 as usize + 1 == self.program.expressions.len();
        if is_new
            && is_plain(original)
            && is_plain(converted)
            && let Some(expression) = self.program.expressions.pop()
        {
            self.depths.pop();
            self.program[original] = expression;
            return original;
        }
        converted
    }

    fn put(&self, offset: u32, value: ExprId, out: &mut Values) {
        out.overlaps |= offset < out.end;
        out.end = out.end.max(offset + self.types().size(self.type_of(value)));
        out.values.push((offset, value));
    }

    /// A scalar or a vector.
    fn initialize_in_braces(&mut self, ty: TypeId, offset: u32, items: &[Item], span: Span, out: &mut Values) {
        let Some(first) = items.first() else { return };
        if items.iter().any(|item| !item.designators.is_empty()) {
            return self.error(span, format!("designator in the initializer of {}", self.types().describe(ty)));
        }
        if let Some((element, _)) = self.types().vector(ty) {
            let mut parts = Vec::new();
            for item in items {
                match item.init {
                    Init::Value(value) => parts.push(value),
                    Init::List(ref list) => {
                        let (inner, _) = self.initializer(TypeId::of(element), &item.init);
                        parts.push(
                            inner
                                .values
                                .first()
                                .map_or_else(|| self.constant(TypeId::INT, 0, list.span), |value| value.1),
                        );
                    }
                }
            }
            let vector = self.vector(ty, parts, span);
            return self.put(offset, vector, out);
        }
        self.initialize(ty, offset, &first.init, out);
        if let Some(excess) = items.get(1) {
            self.warn(self.init_span(&excess.init), "excess elements in scalar initializer");
        }
    }

    fn string_literal(&self, id: ExprId) -> Option<&[u8]> {
        let ExprKind::Variable(variable) = self.program[id].kind else { return None };
        let variable = Some(&self.program[variable]).filter(|variable| variable.name.is_empty())?;
        let is_text = self.types().innermost_element(variable.ty.ty) == TypeId::CHAR;
        variable.data.as_ref().filter(|_| is_text).map(|data| &data.bytes[..])
    }

    fn is_string_for(&self, array: TypeId, value: ExprId) -> bool {
        let TypeKind::Array(element, _) = self.types().kind(array) else { return false };
        matches!(self.types().kind(element), TypeKind::Basic(Element::Char | Element::UChar))
            && self.string_literal(value).is_some()
    }

    fn initialize_from_string(&mut self, ty: TypeId, offset: u32, value: ExprId, out: &mut Values) -> u32 {
        let span = self.span(value);
        let Some(text) = self.string_literal(value).filter(|_| self.is_string_for(ty, value)).map(<[u8]>::to_vec)
        else {
            if !self.is_error(value) {
                self.error(span, "an array's initializer must be a list in braces or a string literal");
            }
            return 1;
        };
        let room = self.member_count(ty);
        if text.len() > room as usize {
            self.warn(span, "the string is too long for the array");
        }
        for (index, &byte) in (0..room).zip(&text) {
            let character = self.constant(TypeId::CHAR, byte.into(), span);
            self.put(offset + index, character, out);
        }
        text.len() as u32 + 1
    }

    /// For an array of unknown length, this is as many elements as fit in the largest object allowed.
    fn member_count(&self, ty: TypeId) -> u32 {
        match self.types().kind(ty) {
            TypeKind::Array(element, length) => length.unwrap_or(MAX_OBJECT_BYTES / self.types().size(element).max(1)),
            _ => self.types().as_record(ty).map_or(0, |record| record.fields.len() as u32),
        }
    }

    /// The member at a cursor, with a cursor at its start.
    fn member_at(&self, cursor: Cursor) -> Option<Cursor> {
        let (ty, within) = match self.types().kind(cursor.ty) {
            _ if cursor.index >= self.member_count(cursor.ty) => return None,
            TypeKind::Array(element, _) => (element, cursor.index * self.types().size(element)),
            _ => self
                .types()
                .as_record(cursor.ty)
                .map(|record| record.fields[cursor.index as usize])
                .map(|field| (field.ty.ty, field.offset))?,
        };
        Some(Cursor { ty, offset: cursor.offset + within, index: 0 })
    }

    /// Moves to the next member. If that completes an inner aggregate whose braces were omitted, moves out of it.
    fn step(&self, path: &mut Vec<Cursor>) {
        loop {
            let is_outermost = path.len() == 1;
            let Some(cursor) = path.last_mut() else { return };
            let is_union = self.types().as_record(cursor.ty).is_some_and(|record| record.is_union);
            cursor.index = if is_union { u32::MAX } else { cursor.index + 1 };
            if is_outermost || cursor.index < self.member_count(cursor.ty) {
                return;
            }
            path.pop();
        }
    }

    fn initialize_aggregate(&mut self, ty: TypeId, offset: u32, items: &[Item], out: &mut Values) -> u32 {
        let (mut path, mut length) = (vec![Cursor { ty, offset, index: 0 }], 0);
        for item in items {
            let Some(repeats) = self.designate(&mut path, &item.designators) else { continue };
            let Some(member) = self.descend(&mut path, &item.init) else { continue };
            length = length.max(path[0].index + 1);
            let overwrites_all = matches!(item.init, Init::Value(_)) && self.types().numeric(member.ty).is_some();
            if member.offset < out.end && !overwrites_all {
                let replaced = member.offset..member.offset + self.types().size(member.ty);
                out.values.retain(|(offset, _)| !replaced.contains(offset));
            }
            let first = out.values.len();
            self.initialize(member.ty, member.offset, &item.init, out);
            repeats.iter().for_each(|repeat| self.repeat(repeat, first, out));
            self.step(&mut path);
        }
        length
    }

    /// The member that `init` initialises. If braces were omitted, that is the first scalar within the next member.
    fn descend(&mut self, path: &mut Vec<Cursor>, init: &Init) -> Option<Cursor> {
        let span = self.init_span(init);
        loop {
            let Some(member) = self.member_at(*path.last()?) else {
                self.warn(span, format!("excess elements in the initializer of {}", self.types().describe(path[0].ty)));
                return None;
            };
            if matches!(self.types().kind(member.ty), TypeKind::Array(_, None)) {
                self.error(span, "a flexible array member cannot be initialized");
                return None;
            }
            let &Init::Value(value) = init else { return Some(member) };
            let is_whole = match self.types().kind(member.ty) {
                TypeKind::Array(..) => self.is_string_for(member.ty, value),
                TypeKind::Record(_) => self.types().same(member.ty, self.type_of(value)),
                _ => true,
            };
            if is_whole || self.is_error(value) {
                return Some(member);
            }
            path.push(member);
        }
    }

    fn designate(&mut self, path: &mut Vec<Cursor>, designators: &[Designator]) -> Option<Vec<Repeat>> {
        let mut repeats = Vec::new();
        for (position, designator) in designators.iter().enumerate() {
            let mut cursor = if position == 0 { path.drain(..).next()? } else { self.member_at(*path.last()?)? };
            match self.follow(designator, &mut cursor, path) {
                Ok(repeat) => repeats.extend(repeat),
                Err(error) => {
                    path.push(cursor);
                    self.report(error);
                    return None;
                }
            }
        }
        Some(repeats)
    }

    /// Adds to `path` the steps from the aggregate at `cursor` to the member that a designator names.
    fn follow(
        &mut self,
        designator: &Designator,
        cursor: &mut Cursor,
        path: &mut Vec<Cursor>,
    ) -> Result<Option<Repeat>, Diagnostic> {
        match (designator, self.types().kind(cursor.ty)) {
            (&Designator::Field(name), _) => {
                let text = self.text(name.symbol);
                self.scopes.note(name, super::Fact::MemberOf(cursor.ty));
                let fields = self
                    .types()
                    .path_to_member(cursor.ty, text)
                    .ok_or_else(|| self.no_member(cursor.ty, text, name.span))?;
                for (index, field) in fields {
                    path.push(Cursor { index: index as u32, ..*cursor });
                    *cursor = Cursor { ty: field.ty.ty, offset: cursor.offset + field.offset, index: 0 };
                }
                Ok(None)
            }
            (&Designator::Elements { first, last, span }, TypeKind::Array(element, _)) => {
                if first < 0 || first > last || last >= self.member_count(cursor.ty).into() {
                    return Err(Diagnostic::error(
                        span,
                        format!("designator is outside {}", self.types().describe(cursor.ty)),
                    ));
                }
                path.push(Cursor { index: last as u32, ..*cursor });
                Ok((first < last).then(|| Repeat {
                    copies: (last - first) as u32,
                    stride: self.types().size(element),
                    span,
                }))
            }
            (&Designator::Elements { span, .. }, _) => Err(Diagnostic::error(
                span,
                format!("array designator cannot initialize {}", self.types().describe(cursor.ty)),
            )),
        }
    }

    fn repeat(&mut self, repeat: &Repeat, first: usize, out: &mut Values) {
        let originals = out.values[first..].to_vec();
        self.repeated_initializers += u64::from(repeat.copies) * originals.len() as u64;
        if self.repeated_initializers > MAX_REPEATED_INITIALIZERS {
            let message = format!("range designators stand for more than {MAX_REPEATED_INITIALIZERS} values");
            return self.stop(Diagnostic::error(repeat.span, message));
        }
        for (offset, value) in originals {
            if self.program[value].has_effects() {
                return self.error(self.span(value), "the value of a range designator cannot have side effects");
            }
            (1..=repeat.copies).for_each(|copy| self.put(offset - copy * repeat.stride, value, out));
        }
    }
}
