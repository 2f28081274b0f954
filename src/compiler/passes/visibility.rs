//! Repairs SSA where a value is used outside the block that defines it, as happens when a pass wraps code in a new
//! region.
//!
//! Each such value is stored in a variable just after its definition, and loaded at each use that cannot see it.
//! `promote` later turns the variable into results of the regions between.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::*;

const MAX_POINTER_BYTES: u32 = 8;

/// A variable that a pass adds, to hold one value of any type.
#[derive(Clone, Copy)]
pub struct Spill {
    address: Value,
    ty: Type,
}

impl Spill {
    pub fn new(function: &mut Function, ty: Type, name: &str) -> Self {
        let size = stored_type(ty).bytes(MAX_POINTER_BYTES);
        let variable = Variable { name: name.to_owned(), size, align: size, span: function.span };
        Self { address: function.new_variable(variable), ty }
    }

    /// A spill with the type and the name of `value`.
    pub fn like(function: &mut Function, value: Value) -> Self {
        let name = function.name_of(value).unwrap_or_default().to_owned();
        Self::new(function, function.ty(value), &name)
    }

    fn access(self) -> MemoryAccess {
        MemoryAccess::aligned(stored_type(self.ty).bytes(MAX_POINTER_BYTES))
    }

    pub fn store(self, builder: &mut Builder, value: Value) {
        let stored = if self.ty == Type::Bool { builder.resize(value, Type::I32, false) } else { value };
        builder.store(self.address, &[stored], self.access());
    }

    pub fn load(self, builder: &mut Builder) -> Value {
        if self.ty != Type::Bool {
            return builder.load(self.address, self.ty, 1, self.access())[0];
        }
        let (word, zero) = (builder.load(self.address, Type::I32, 1, self.access())[0], builder.constant(Type::I32, 0));
        builder.compare(Comparison::Ne, word, zero)
    }
}

fn stored_type(ty: Type) -> Type {
    if ty == Type::Bool { Type::I32 } else { ty }
}

pub fn restore_visibility(function: &mut Function) {
    let mut body = std::mem::take(&mut function.body);
    let mut hidden = Vec::new();
    find_hidden(function, &body, &mut FxHashSet::default(), &mut hidden);
    let mut spills = FxHashMap::default();
    for value in hidden {
        spills.entry(value).or_insert_with(|| Spill::like(function, value));
    }
    if !spills.is_empty() {
        // No size is computed here, so the width of `size_t` does not matter.
        let mut builder = Builder::new(function, Type::I32);
        insert_spills(&mut builder, &mut body, &spills, &mut FxHashSet::default());
    }
    function.body = body;
}

fn definitions(block: &Block) -> impl Iterator<Item = &Value> {
    block.parameters.iter().chain(block.instructions.iter().flat_map(|instruction| &instruction.results))
}

/// Adds to `hidden` each value that is used where it is not `visible`.
fn find_hidden(function: &Function, block: &Block, visible: &mut FxHashSet<Value>, hidden: &mut Vec<Value>) {
    let check = |values: &[Value], visible: &FxHashSet<Value>, hidden: &mut Vec<Value>| {
        hidden.extend(
            values.iter().filter(|&&it| function.definition(it) == Definition::Computed && !visible.contains(&it)),
        );
    };
    visible.extend(&block.parameters);
    for instruction in &block.instructions {
        check(&instruction.operands, visible, hidden);
        instruction.blocks.iter().for_each(|inner| find_hidden(function, inner, visible, hidden));
        visible.extend(&instruction.results);
    }
    check(&block.exit.values, visible, hidden);
    definitions(block).for_each(|value| _ = visible.remove(value));
}

/// Stores each spilled value after its definition, and loads it before each use where it is not `visible`.
fn insert_spills(
    builder: &mut Builder,
    block: &mut Block,
    spills: &FxHashMap<Value, Spill>,
    visible: &mut FxHashSet<Value>,
) {
    let save = |builder: &mut Builder, values: &[Value], visible: &mut FxHashSet<Value>| {
        for &value in values {
            if let Some(spill) = spills.get(&value) {
                spill.store(builder, value);
                visible.insert(value);
            }
        }
    };
    let fetch = |builder: &mut Builder, values: &mut [Value], visible: &FxHashSet<Value>| {
        for value in values {
            if let Some(spill) = spills.get(value).filter(|_| !visible.contains(value)) {
                *value = spill.load(builder);
            }
        }
    };
    builder.begin_block();
    save(builder, &block.parameters, visible);
    for mut instruction in std::mem::take(&mut block.instructions) {
        instruction.blocks.iter_mut().for_each(|inner| insert_spills(builder, inner, spills, visible));
        builder.span = instruction.span;
        fetch(builder, &mut instruction.operands, visible);
        let results = instruction.results.clone();
        builder.push(instruction);
        save(builder, &results, visible);
    }
    fetch(builder, &mut block.exit.values, visible);
    block.instructions = builder.end_block(Jump::Unreachable, &[]).instructions;
    definitions(block).for_each(|value| _ = visible.remove(value));
}
