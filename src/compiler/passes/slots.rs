//! Cuts private variables into scalar slots, where every access to them is at a constant offset.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::ir::*;

/// A variable larger than this that is copied from stays in memory: each of its words would become a value.
const MAX_COPIED_BYTES: u32 = 1024;
/// Copies pass types from one variable to the next, one link of a chain in each round.
const MAX_TYPING_ROUNDS: usize = 8;

#[derive(Clone, Copy)]
pub struct Slot {
    pub variable: VariableId,
    pub offset: u32,
    pub ty: Type,
}

/// A constant offset into a variable.
#[derive(Clone, Copy)]
pub struct Place {
    pub variable: VariableId,
    pub offset: i64,
}

pub struct Slots {
    pub slots: Vec<Slot>,
    pub pointer_bytes: u32,
    /// Each variable's slots, by rising offset; `None` if it stays in memory.
    ranges: Vec<Option<Range<usize>>>,
    places: Vec<Option<Place>>,
}

impl Slots {
    pub fn of(function: &Function, pointer_bytes: u32) -> Self {
        let place = |index| match function.definition(Value(index)) {
            Definition::Variable(variable) => Some(Place { variable, offset: 0 }),
            _ => None,
        };
        let mut survey = Survey {
            function,
            pointer_bytes,
            places: (0..function.value_count() as u32).map(place).collect(),
            uses: vec![Uses::default(); function.variables.len()],
            copies: Vec::new(),
        };
        function.body.visit(&mut |instruction| survey.instruction(instruction));
        function.body.visit_blocks(&mut |block| survey.escape(&block.exit.values));
        survey.share_types();

        let mut slots = Vec::new();
        let cut = |(index, uses): (usize, &Uses)| {
            let (start, variable) = (slots.len(), VariableId(index as u32));
            slots.extend(uses.cut(pointer_bytes)?.into_iter().map(|(offset, ty)| Slot { variable, offset, ty }));
            Some(start..slots.len())
        };
        let ranges = survey.uses.iter().enumerate().map(cut).collect();
        Self { slots, pointer_bytes, ranges, places: survey.places }
    }

    pub fn is_empty(&self) -> bool {
        self.ranges.iter().all(Option::is_none)
    }

    /// Where `pointer` points, if that is into a variable that was cut.
    pub fn place(&self, pointer: Value) -> Option<Place> {
        (*self.places.get(pointer.index())?).filter(|place| self.ranges[place.variable.index()].is_some())
    }

    /// The slots that overlap `bytes` bytes at a place.
    pub fn overlapping(&self, place: Place, bytes: u32) -> Range<usize> {
        let range = self.ranges[place.variable.index()].clone().unwrap_or_default();
        let own = &self.slots[range.clone()];
        let first =
            own.partition_point(|slot| i64::from(slot.offset + slot.ty.bytes(self.pointer_bytes)) <= place.offset);
        let end = own.partition_point(|slot| i64::from(slot.offset) < place.offset + i64::from(bytes));
        range.start + first..range.start + end.max(first)
    }
}

#[derive(Clone, Default)]
struct Uses {
    seen: bool,
    escapes: bool,
    /// The offset and type of each lane loaded or stored.
    lanes: BTreeSet<(u32, Type)>,
    /// The bytes that each `Copy` and `Zero` covers, and whether it reads them.
    spans: Vec<(Range<u32>, bool)>,
}

impl Uses {
    fn cut(&self, pointer_bytes: u32) -> Option<Vec<(u32, Type)>> {
        if self.escapes || !self.seen {
            return None;
        }
        // Accesses that overlap share one integer slot.
        let mut merged: Vec<(Range<u32>, Option<Type>, bool)> = Vec::new();
        for &(offset, ty) in &self.lanes {
            let end = offset + ty.bytes(pointer_bytes);
            match merged.last_mut() {
                Some((bytes, only_type, has_pointer)) if offset < bytes.end => {
                    (bytes.end, *only_type) = (bytes.end.max(end), None);
                    *has_pointer |= ty.is_pointer();
                }
                _ => merged.push((offset..end, Some(ty), ty.is_pointer())),
            }
        }
        let edges: BTreeSet<u32> = self.spans.iter().flat_map(|(bytes, _)| [bytes.start, bytes.end]).collect();
        let mut slots = Vec::new();
        let mut covered = 0;
        for (bytes, only_type, has_pointer) in merged {
            let ty = only_type.or(Type::integer(8 * bytes.len() as u32).filter(|_| !has_pointer))?;
            if edges.range(bytes.start + 1..bytes.end).next().is_some() {
                return None;
            }
            self.fill(covered..bytes.start, &edges, &mut slots)?;
            slots.push((bytes.start, ty));
            covered = bytes.end;
        }
        self.fill(covered..u32::MAX, &edges, &mut slots)?;
        Some(slots)
    }

    /// Gives slots to the bytes of `gap` that only copies read.
    fn fill(&self, gap: Range<u32>, edges: &BTreeSet<u32>, slots: &mut Vec<(u32, Type)>) -> Option<()> {
        let read_end = self.spans.iter().filter(|(_, reads)| *reads).map(|(bytes, _)| bytes.end).max().unwrap_or(0);
        if read_end > MAX_COPIED_BYTES {
            return None;
        }
        let (mut offset, end) = (gap.start, gap.end.min(read_end));
        while offset < end {
            let limit = edges.range(offset + 1..).next().map_or(end, |&edge| edge.min(end));
            let size = [4, 2, 1].into_iter().find(|&size| offset.is_multiple_of(size) && offset + size <= limit)?;
            slots.push((offset, Type::integer(8 * size)?));
            offset += size;
        }
        Some(())
    }
}

struct Survey<'a> {
    function: &'a Function,
    pointer_bytes: u32,
    places: Vec<Option<Place>>,
    uses: Vec<Uses>,
    /// Copies from one variable to another: both places, and the size.
    copies: Vec<(Place, Place, u32)>,
}

impl Survey<'_> {
    fn instruction(&mut self, instruction: &Instruction) {
        let Instruction { op, operands, results, .. } = instruction;
        match *op {
            Op::Offset { stride } if let Some(index) = self.function.as_constant(operands[1]) => {
                let bytes = self.function.ty(operands[1]).sign_extend(index).saturating_mul(stride.into());
                let moved = |place: Place| Place { offset: place.offset.saturating_add(bytes), ..place };
                self.places[results[0].index()] = self.places[operands[0].index()].map(moved);
            }
            Op::Load(MemoryAccess { volatile: false, .. }) => self.lanes(operands[0], results),
            Op::Store(MemoryAccess { volatile: false, .. }) => {
                self.lanes(operands[0], &operands[1..]);
                self.escape(&operands[1..]);
            }
            Op::Copy { bytes, .. } => {
                if let (Some(to), Some(from)) =
                    (self.span(operands[0], bytes, false), self.span(operands[1], bytes, true))
                {
                    self.copies.push((to, from, bytes));
                }
            }
            Op::Zero { bytes, .. } => _ = self.span(operands[0], bytes, false),
            Op::Declare => _ = self.access(operands[0], 0),
            _ => self.escape(operands),
        }
    }

    fn escape(&mut self, values: &[Value]) {
        for place in values.iter().filter_map(|value| self.places[value.index()]) {
            self.uses[place.variable.index()].escapes = true;
        }
    }

    /// The place of an access, if it lies within a variable. One out of bounds keeps its variable in memory.
    fn access(&mut self, pointer: Value, bytes: u32) -> Option<Place> {
        let place = self.places[pointer.index()]?;
        let size = self.function.variables[place.variable.index()].size;
        let in_bounds = place.offset >= 0 && place.offset <= i64::from(size) - i64::from(bytes);
        let uses = &mut self.uses[place.variable.index()];
        uses.seen = true;
        uses.escapes |= !in_bounds;
        in_bounds.then_some(place)
    }

    fn lanes(&mut self, pointer: Value, lanes: &[Value]) {
        let ty = self.function.ty(lanes[0]);
        let (size, count) = (ty.bytes(self.pointer_bytes), lanes.len() as u32);
        if let Some(place) = self.access(pointer, size * count) {
            self.uses[place.variable.index()]
                .lanes
                .extend((0..count).map(|lane| (place.offset as u32 + lane * size, ty)));
        }
    }

    fn span(&mut self, pointer: Value, bytes: u32, reads: bool) -> Option<Place> {
        let place = self.access(pointer, bytes)?;
        let span = (place.offset as u32..place.offset as u32 + bytes, reads);
        let spans = &mut self.uses[place.variable.index()].spans;
        if !spans.contains(&span) {
            spans.push(span);
        }
        Some(place)
    }

    /// Gives both sides of each copy the lanes of the other, so that their slots line up.
    fn share_types(&mut self) {
        for _ in 0..MAX_TYPING_ROUNDS {
            let mut changed = false;
            let forward = self.copies.iter().map(|&(to, from, bytes)| (to, from, bytes));
            let backward = self.copies.iter().rev().map(|&(to, from, bytes)| (from, to, bytes));
            for (to, from, bytes) in forward.chain(backward) {
                let (start, end) = (from.offset as u32, from.offset as u32 + bytes);
                let shared: Vec<_> =
                    (self.uses[from.variable.index()].lanes.range((start, Type::Bool)..(end, Type::Bool)))
                        .filter(|(offset, ty)| offset + ty.bytes(self.pointer_bytes) <= end)
                        .map(|&(offset, ty)| (offset - start + to.offset as u32, ty))
                        .collect();
                shared.into_iter().for_each(|lane| changed |= self.uses[to.variable.index()].lanes.insert(lane));
            }
            if !changed {
                break;
            }
        }
    }
}
