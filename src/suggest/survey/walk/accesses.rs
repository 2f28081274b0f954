//! Records accesses, and gives a formula to what is loaded: a scalar at a fixed place, or an integer of some column.

use super::{Known, Walker};
use crate::compiler::builtins::{Element, Signature};
use crate::compiler::ir::*;
use crate::compiler::kernel::ArgumentKind;
use crate::suggest::survey::formula::{Atom, Formula, Origins, Set};
use crate::suggest::survey::scalars::{self, Place};
use crate::suggest::survey::{Access, Action, Column, Root, is_local};

/// An unrolled kernel repeats itself, so this many tell all that there is to learn. Reads may take half of them.
const MAX_ACCESSES_PER_ROOT: usize = 96;

impl Walker<'_> {
    pub(super) fn size(&mut self, op: &Op, pointer: &Known) -> Option<Formula> {
        let Some(Root::Argument(index)) = pointer.root else { return None };
        let argument = &self.arguments()[index];
        let axis = match (op, argument.kind) {
            (Op::ImageProperty(ImageProperty::Width), _) => 0,
            (Op::ImageProperty(ImageProperty::Height), _) => 1,
            (Op::ImageProperty(ImageProperty::Depth), _) => 2,
            (Op::ImageProperty(ImageProperty::ArraySize), ArgumentKind::Image { kind, .. }) => kind.dimensions().into(),
            (Op::ImageProperty(ImageProperty::Levels), _) => {
                self.survey.mipmapped = self.survey.mipmapped.union(Set::of(index));
                return None;
            }
            (Op::BufferSize, _) => {
                let (offset, _, stride) = scalars::open_array(&argument.data_type)?;
                return Some(Formula::constant(offset.into()).plus(stride.into(), &self.scalar(index, Place::Length)?));
            }
            _ => return None,
        };
        self.scalar(index, Place::ImageSize(axis))
    }

    pub(super) fn load(&mut self, pointer: &Known, ty: Type, count: usize) -> Vec<Known> {
        self.access(pointer, ty, count, Action::Read);
        let Some(Root::Argument(argument)) = pointer.root.filter(|_| !ty.is_pointer()) else { return Vec::new() };
        let (bytes, parameter) = (ty.bytes(self.module.pointer_bytes), &self.arguments()[argument]);
        let (start, _, stride) = scalars::open_array(&parameter.data_type).unwrap_or((0, &parameter.data_type, bytes));
        let lane = |lane: i64| {
            let offset = pointer.formula.constant_part().wrapping_add(lane * i64::from(bytes));
            let place = pointer.formula.as_constant().and(u32::try_from(offset).ok()).map(Place::Bytes);
            if let Some(scalar) = place.and_then(|place| self.scalar(argument, place)) {
                return scalar.into();
            }
            let mut origins = Origins::default();
            if ty.is_float() || is_local(parameter) {
                return self.survey.atoms.unknown(origins).into();
            }
            let offset = offset.wrapping_sub(start.into()).rem_euclid(stride.into()) as u32;
            let is_struct = scalars::open_array(&parameter.data_type).is_some_and(|it| !it.1.fields().is_empty());
            let (column, columns) =
                (Column { argument, offset: if is_struct { offset } else { 0 }, bytes }, &mut self.survey.columns);
            let index = columns.iter().position(|it| (it.argument, it.offset) == (argument, column.offset));
            let index = index.unwrap_or(columns.len());
            columns.extend((index == columns.len()).then_some(column));
            origins.columns = Set::of(index);
            let place = (index, pointer.formula.plus(lane * i64::from(bytes), &Formula::constant(1)));
            self.loaded
                .entry(place)
                .or_insert_with(|| self.survey.atoms.fresh(Atom::Loaded(index), origins))
                .clone()
                .into()
        };
        (0..count as i64).map(lane).collect()
    }

    pub(super) fn image_access(&mut self, signature: &Signature, operands: &[Known]) -> Option<Known> {
        let Element::Image(..) = signature.parameters.first()?.element else { return None };
        let (texel, action) = match signature.result.element {
            Element::Void => (*signature.parameters.last()?, Action::Write),
            _ => (signature.result, Action::Read),
        };
        let first = 1 + usize::from(signature.parameters.get(1)?.element == Element::Sampler);
        let coordinates = operands.iter().skip(first).take(signature.parameters.get(first)?.lanes.into());
        let offset = coordinates.fold(Formula::default(), |sum, coordinate| sum.plus(1, &coordinate.formula));
        self.record(operands[0].root?, offset, 1, texel.element, action)
    }

    pub(super) fn access(&mut self, pointer: &Known, ty: Type, count: usize, action: Action) -> Option<Known> {
        let bytes = ty.bytes(self.module.pointer_bytes);
        let element = match ty {
            Type::F16 => Element::Half,
            Type::F32 => Element::Float,
            Type::F64 => Element::Double,
            _ => Element::integer(8 * bytes, false),
        };
        self.record(pointer.root?, pointer.formula.clone(), bytes * count as u32, element, action)
    }

    /// Always `None`, as the result of an access.
    fn record(&mut self, root: Root, offset: Formula, bytes: u32, element: Element, action: Action) -> Option<Known> {
        let is_trivial = matches!(root, Root::Array { .. }) && offset.as_constant().is_some();
        let (conditions, is_in_loop) = (self.path.clone(), self.loop_depth > 0);
        let (access, seen) = (
            Access { root, offset, bytes, element, action, conditions, is_in_loop },
            self.accesses.entry(root).or_default(),
        );
        let room = if action == Action::Read { MAX_ACCESSES_PER_ROOT / 2 } else { MAX_ACCESSES_PER_ROOT };
        if !is_trivial && seen.len() < room && seen.insert(access.clone()) {
            self.survey.accesses.push(access);
        }
        None
    }
}
