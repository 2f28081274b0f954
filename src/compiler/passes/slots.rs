//! Decides which private variables `promote` can turn into values, and splits each into scalar *slots*.
//!
//! A variable qualifies if every access to it is at a constant offset and its address goes nowhere else. The accesses
//! decide the slots: `struct { int a; float b; }` gets an `i32` at 0 and an `f32` at 4. Accesses that overlap, as in a
//! union, share one integer slot that covers them all.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::ir::*;
use clscope_base::sort::collect_ordered;

/// A variable stays in memory if a copy reads more than this many of its bytes, since each word would become a value.
const MAX_COPIED_BYTES: u32 = 1024;
/// In `b = a; c = b;`, the types of `a`'s fields must reach `c`. A round passes them along at least one copy.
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
    /// For each variable, where its slots are in `slots`, by rising offset. `None` if the variable stays in memory.
    ranges: Vec<Option<Range<usize>>>,
    /// For each value that is the address of a variable plus a constant, where it points.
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

        let (mut slots, mut ranges) = (Vec::new(), Vec::new());
        for (variable, accesses) in (0..).map(VariableId).zip(&survey.uses) {
            let start = slots.len();
            ranges.push(accesses.split(pointer_bytes).map(|parts| {
                slots.extend(parts.into_iter().map(|(offset, ty)| Slot { variable, offset, ty }));
                start..slots.len()
            }));
        }
        Self { slots, pointer_bytes, ranges, places: survey.places }
    }

    pub fn is_empty(&self) -> bool {
        self.ranges.iter().all(Option::is_none)
    }

    /// Where `pointer` points, if that is into a variable that has slots.
    pub fn place(&self, pointer: Value) -> Option<Place> {
        (*self.places.get(pointer.index())?).filter(|place| self.ranges[place.variable.index()].is_some())
    }

    /// The slots that overlap `bytes` bytes at a place.
    pub fn overlapping(&self, place: Place, bytes: u32) -> Range<usize> {
        let range = self.ranges[place.variable.index()].clone().unwrap_or_default();
        let candidates = &self.slots[range.clone()];
        let first = candidates
            .partition_point(|slot| i64::from(slot.offset + slot.ty.bytes(self.pointer_bytes)) <= place.offset);
        let end = candidates.partition_point(|slot| i64::from(slot.offset) < place.offset + i64::from(bytes));
        range.start + first..range.start + end.max(first)
    }
}

/// How a function accesses one variable.
#[derive(Clone, Default)]
struct Uses {
    is_accessed: bool,
    /// Its address is stored, passed on or indexed by something other than a constant, or an access is out of bounds.
    escapes: bool,
    /// The offset and type of each lane loaded or stored.
    lanes: BTreeSet<(u32, Type)>,
    bulk_accesses: Vec<BulkAccess>,
}

/// A `Copy` or a `Zero`, which moves bytes of no particular type.
#[derive(Clone, PartialEq)]
struct BulkAccess {
    bytes: Range<u32>,
    is_read: bool,
}

/// The bytes of one or more loaded or stored lanes that overlap.
struct Overlap {
    bytes: Range<u32>,
    /// `None` if there are several lanes.
    only_type: Option<Type>,
    has_pointer: bool,
}

impl Overlap {
    /// `None` if no scalar can hold the bytes: no integer has their size, or a pointer overlaps something else.
    fn slot_type(&self) -> Option<Type> {
        self.only_type.or(Type::integer(8 * self.bytes.len() as u32).filter(|_| !self.has_pointer))
    }
}

impl Uses {
    /// The offset and type of each slot, or `None` if the variable must stay in memory.
    fn split(&self, pointer_bytes: u32) -> Option<Vec<(u32, Type)>> {
        if self.escapes || !self.is_accessed {
            return None;
        }
        // A bulk access moves whole slots, so no slot may reach across either of its ends.
        let edges: BTreeSet<u32> =
            collect_ordered(self.bulk_accesses.iter().flat_map(|it| [it.bytes.start, it.bytes.end]));
        let mut slots = Vec::new();
        let mut covered = 0;
        for overlap in self.overlaps(pointer_bytes) {
            let Range { start, end } = overlap.bytes;
            if edges.range(start + 1..end).next().is_some() {
                return None;
            }
            self.fill_gap(covered..start, &edges, &mut slots)?;
            slots.push((start, overlap.slot_type()?));
            covered = end;
        }
        self.fill_gap(covered..u32::MAX, &edges, &mut slots)?;
        Some(slots)
    }

    /// Groups the lanes that overlap, by rising offset.
    fn overlaps(&self, pointer_bytes: u32) -> Vec<Overlap> {
        let mut overlaps: Vec<Overlap> = Vec::new();
        for &(offset, ty) in &self.lanes {
            let end = offset + ty.bytes(pointer_bytes);
            match overlaps.last_mut() {
                Some(last) if offset < last.bytes.end => {
                    last.bytes.end = last.bytes.end.max(end);
                    last.only_type = None;
                    last.has_pointer |= ty.is_pointer();
                }
                _ => overlaps.push(Overlap { bytes: offset..end, only_type: Some(ty), has_pointer: ty.is_pointer() }),
            }
        }
        overlaps
    }

    /// No load or store touches `gap`, but a copy may read it. Gives integer slots to the bytes that a copy may read.
    fn fill_gap(&self, gap: Range<u32>, edges: &BTreeSet<u32>, slots: &mut Vec<(u32, Type)>) -> Option<()> {
        let read_end = self.bulk_accesses.iter().filter(|it| it.is_read).map(|it| it.bytes.end).max().unwrap_or(0);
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

/// Walks a function and collects the [`Uses`] of each variable.
struct Survey<'a> {
    function: &'a Function,
    pointer_bytes: u32,
    places: Vec<Option<Place>>,
    uses: Vec<Uses>,
    /// The copies from one variable to another: the destination, the source and the number of bytes.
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
                let destination = self.bulk_access(operands[0], bytes, false);
                let source = self.bulk_access(operands[1], bytes, true);
                if let (Some(to), Some(from)) = (destination, source) {
                    self.copies.push((to, from, bytes));
                }
            }
            Op::Zero { bytes, .. } => _ = self.bulk_access(operands[0], bytes, false),
            Op::Declare => _ = self.access(operands[0], 0),
            _ => self.escape(operands),
        }
    }

    fn escape(&mut self, values: &[Value]) {
        for place in values.iter().filter_map(|value| self.places[value.index()]) {
            self.uses[place.variable.index()].escapes = true;
        }
    }

    /// Notes an access, and returns its place if that lies within a variable. A variable with an access out of bounds
    /// stays in memory.
    fn access(&mut self, pointer: Value, bytes: u32) -> Option<Place> {
        let place = self.places[pointer.index()]?;
        let size = self.function.variables[place.variable.index()].size;
        let in_bounds = place.offset >= 0 && place.offset <= i64::from(size) - i64::from(bytes);
        let uses = &mut self.uses[place.variable.index()];
        uses.is_accessed = true;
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

    fn bulk_access(&mut self, pointer: Value, bytes: u32, is_read: bool) -> Option<Place> {
        let place = self.access(pointer, bytes)?;
        let access = BulkAccess { bytes: place.offset as u32..place.offset as u32 + bytes, is_read };
        let known = &mut self.uses[place.variable.index()].bulk_accesses;
        if !known.contains(&access) {
            known.push(access);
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
                changed |= share_lanes(&mut self.uses, from, to, bytes, self.pointer_bytes);
            }
            if !changed {
                break;
            }
        }
    }
}

/// Adds the lanes within `bytes` bytes at `from` to the variable at `to`. Returns whether any was new.
fn share_lanes(uses: &mut [Uses], from: Place, to: Place, bytes: u32, pointer_bytes: u32) -> bool {
    let (start, end) = (from.offset as u32, from.offset as u32 + bytes);
    // `Bool` sorts before every other type.
    let starting_within = uses[from.variable.index()].lanes.range((start, Type::Bool)..(end, Type::Bool));
    let moved: Vec<_> = starting_within
        .filter(|(offset, ty)| offset + ty.bytes(pointer_bytes) <= end)
        .map(|&(offset, ty)| (offset - start + to.offset as u32, ty))
        .collect();
    let lanes = &mut uses[to.variable.index()].lanes;
    moved.into_iter().fold(false, |changed, lane| lanes.insert(lane) | changed)
}
