//! Turns a small private array that is indexed at run time into values, as in a sort by insertion.
//!
//! Unrolling every loop that indexes the array makes most indices constant. One that is left with a few possible values,
//! such as the place where an inner loop stopped, becomes a choice among those elements:
//!
//! ```text
//! a[at] = x   =>   a[0] = at == 0 ? x : a[0];  a[1] = at == 1 ? x : a[1];  …
//! ```
//!
//! The copies are worth their size only if an array then leaves memory, so otherwise the function stays as it was.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::full::{Allowance, MAX_SIZE, unroll_function};
use crate::diagnostic::Diagnostic;
use crate::ir::*;
use crate::passes::{self, Facts};
use crate::wgsl_out::integers::{Launch, Ranges};
use crate::wgsl_out::memory::points_to::low_word_source;
use crate::wgsl_out::rewrite::{Lowered, Lowering, Rewriter, definitions, rewrite};

/// The code of a sort grows with the cube of its array, so a larger one stays in memory.
const MAX_ARRAY_BYTES: u32 = 160;
/// The most instructions that are added to a module.
const MAX_GROWTH: usize = 12_000;
/// Choosing among more elements is slower than memory, unless the index is itself a choice among constants.
const MAX_CHOICES: usize = 8;

pub fn free_private_arrays(module: &mut Module, launch: &Launch) -> Result<(), Diagnostic> {
    let if_indexing: Allowance = |function, body| if body.any(&|it| is_indexing(function, it)) { MAX_SIZE } else { 0 };
    let mut room = MAX_GROWTH;
    for index in 0..module.functions.len() {
        let before = small_variables(&module.functions[index]);
        if before.is_empty() {
            continue;
        }
        let mut function = module.functions[index].clone();
        unroll_function(&mut function, module, launch, if_indexing, &mut room);
        let mut choices = Choices::of(&function, &launch.ranges(&function, &module.globals));
        rewrite(&mut function, module.size_type(), &mut choices)?;
        passes::clean_up(&mut function, module, Facts { local_size: launch.local_size });
        if small_variables(&function).len() < before.len() {
            module.functions[index] = function;
        }
    }
    Ok(())
}

/// The variables that are in memory, and small enough to leave it.
fn small_variables(function: &Function) -> FxHashSet<VariableId> {
    let mut found = FxHashSet::default();
    function.body.visit_uses(&mut |value| match function.definition(value) {
        Definition::Variable(id) if function.variables[id.index()].size <= MAX_ARRAY_BYTES => _ = found.insert(id),
        _ => {}
    });
    found
}

fn is_indexing(function: &Function, Instruction { op, operands, .. }: &Instruction) -> bool {
    matches!(op, Op::Offset { .. })
        && function.ty(operands[0]) == Type::Pointer(AddressSpace::Private)
        && function.as_constant(operands[1]).is_none()
}

/// Whether an index is what a branch or an unrolled loop gives, or that and a constant.
fn is_choice(function: &Function, definitions: &[Option<&Instruction>], index: Value) -> bool {
    let definition = |value| definitions[low_word_source(function, definitions, value).index()];
    let with_constant =
        |it: &&Instruction| matches!(it.op, Op::Binary(_)) && function.as_constant(it.operands[1]).is_some();
    let varying = definition(index).filter(with_constant).map_or(index, |it| it.operands[0]);
    definition(varying).is_some_and(|it| matches!(it.op, Op::Scope(_) | Op::If(_) | Op::Select))
}

/// A place in a variable: `bytes` from its start, and an index times a stride further if there is one.
#[derive(Clone, Copy)]
struct Place {
    variable: Value,
    bytes: i64,
    term: Option<(Value, u32)>,
}

/// For each pointer whose accesses become choices: its place, and the values of its index that lie in the variable.
struct Choices(FxHashMap<Value, (Place, Range<i64>)>);

impl Choices {
    /// Takes the variables of which every access can be made constant.
    fn of(function: &Function, ranges: &Ranges) -> Self {
        let (definitions, small) = (definitions(function), small_variables(function));
        let (mut places, mut chosen, mut refused) = (FxHashMap::default(), FxHashMap::default(), FxHashSet::default());
        function.body.visit(&mut |Instruction { op, operands, results, .. }| {
            let Some(&pointer) = operands.first() else { return };
            let place = match (function.definition(pointer), places.get(&pointer)) {
                (Definition::Variable(id), _) if small.contains(&id) => {
                    Place { variable: pointer, bytes: 0, term: None }
                }
                (_, Some(&place)) => place,
                _ => return,
            };
            let lanes = match (op, place.term) {
                (&Op::Offset { stride }, _) => {
                    match place.moved(function, operands[1], stride) {
                        Some(moved) => _ = places.insert(results[0], moved),
                        None => _ = refused.insert(place.variable),
                    }
                    return;
                }
                (_, None) => return,
                (Op::Load(MemoryAccess { volatile: false, .. }), _) => &results[..],
                (Op::Store(MemoryAccess { volatile: false, .. }), _) => &operands[1..],
                _ => &[],
            };
            match place.indices(function, ranges, lanes) {
                Some((index, indices, is_proven))
                    if (indices.clone().count() <= MAX_CHOICES
                        || is_proven && is_choice(function, &definitions, index))
                        && chosen.get(&pointer).is_none_or(|(_, earlier)| *earlier == indices) =>
                {
                    chosen.insert(pointer, (place, indices));
                }
                _ => _ = refused.insert(place.variable),
            }
        });
        chosen.retain(|_, (place, _): &mut (Place, Range<i64>)| !refused.contains(&place.variable));
        Self(chosen)
    }
}

impl Place {
    /// `None` if it would have two indices.
    fn moved(self, function: &Function, index: Value, stride: u32) -> Option<Self> {
        let Some(bits) = function.as_constant(index) else {
            return (self.term.is_none() && stride > 0).then_some(Self { term: Some((index, stride)), ..self });
        };
        let bytes = i32::try_from(function.ty(index).sign_extend(bits).checked_mul(stride.into())?).ok()?;
        Some(Self { bytes: self.bytes + i64::from(bytes), ..self })
    }

    /// The index, its possible values that keep `lanes` within the variable, and whether it has no others.
    fn indices(self, function: &Function, ranges: &Ranges, lanes: &[Value]) -> Option<(Value, Range<i64>, bool)> {
        let (Definition::Variable(id), (index, stride)) = (function.definition(self.variable), self.term?) else {
            return None;
        };
        let size = i64::from(function.ty(*lanes.first()?).bits() / 8) * lanes.len() as i64;
        let last_byte = i64::from(function.variables[id.index()].size) - size;
        let (first, last) = (-self.bytes.div_euclid(stride.into()), (last_byte - self.bytes).div_euclid(stride.into()));
        let range = ranges.of_value(index).read(function.ty(index), true);
        let (low, high) = (range.low as i64, range.high as i64);
        Some((index, first.max(low)..last.min(high) + 1, first <= low && high <= last))
    }
}

/// An index outside the array writes nothing, and reads some element or zero.
impl Lowering for Choices {
    fn lower(&mut self, rewriter: &mut Rewriter, instruction: &Instruction) -> Result<Lowered, Diagnostic> {
        let Instruction { op, operands, results, .. } = instruction;
        let (
            &(Op::Load(access) | Op::Store(access)),
            Some((Place { variable, bytes, term: Some((index, stride)) }, indices)),
        ) = (op, operands.first().and_then(|pointer| self.0.get(pointer)).cloned())
        else {
            return Ok(Lowered::Kept);
        };
        let (index, stored): (_, Values) =
            (rewriter.get(index), operands[1..].iter().map(|&it| rewriter.get(it)).collect());
        let builder = &mut rewriter.builder;
        let (ty, count) = (builder.ty(*stored.first().unwrap_or_else(|| &results[0])), stored.len() + results.len());
        let mut loaded = None;
        for candidate in indices {
            let address = builder.offset_bytes(variable, (bytes + candidate * i64::from(stride)) as u32);
            let (element, candidate) =
                (builder.load(address, ty, count, access), builder.int(builder.ty(index), candidate));
            let is_chosen = builder.compare(Comparison::Eq, index, candidate);
            let mut choose = |a: &Values, b: &Values| {
                a.iter().zip(b).map(|(&a, &b)| builder.select(is_chosen, a, b)).collect::<Values>()
            };
            if stored.is_empty() {
                loaded = Some(loaded.map_or_else(|| element.clone(), |earlier| choose(&element, &earlier)));
            } else {
                let lanes = choose(&stored, &element);
                builder.store(address, &lanes, access);
            }
        }
        Ok(Lowered::values(&loaded.unwrap_or_else(|| results.iter().map(|_| builder.constant(ty, 0)).collect())))
    }
}
