//! Repairs SSA after a pass has moved definitions into blocks that their uses are outside of: such values travel
//! through variables instead.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::*;

/// A variable that holds one value of any type.
#[derive(Clone, Copy)]
pub struct Cell {
    address: Value,
    ty: Type,
}

impl Cell {
    pub fn new(function: &mut Function, ty: Type, name: &str) -> Self {
        // A pointer is at most 8 bytes.
        let size = stored_type(ty).bytes(8);
        let variable = Variable { name: name.to_owned(), size, align: size, span: function.span };
        Self { address: function.new_variable(variable), ty }
    }

    /// A cell for values like this one.
    pub fn like(function: &mut Function, value: Value) -> Self {
        let name = function.name_of(value).unwrap_or_default().to_owned();
        Self::new(function, function.ty(value), &name)
    }

    fn access(self) -> MemoryAccess {
        MemoryAccess::aligned(stored_type(self.ty).bytes(8))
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
    let mut cells = FxHashMap::default();
    for value in hidden {
        cells.entry(value).or_insert_with(|| Cell::like(function, value));
    }
    if !cells.is_empty() {
        // No size is computed here, so the width of `size_t` does not matter.
        let mut builder = Builder::new(function, Type::I32);
        route(&mut builder, &mut body, &cells, &mut FxHashSet::default());
    }
    function.body = body;
}

fn definitions(block: &Block) -> impl Iterator<Item = &Value> {
    block.parameters.iter().chain(block.instructions.iter().flat_map(|instruction| &instruction.results))
}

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

fn route(builder: &mut Builder, block: &mut Block, cells: &FxHashMap<Value, Cell>, visible: &mut FxHashSet<Value>) {
    let save = |builder: &mut Builder, values: &[Value], visible: &mut FxHashSet<Value>| {
        for &value in values {
            if let Some(cell) = cells.get(&value) {
                cell.store(builder, value);
                visible.insert(value);
            }
        }
    };
    let fetch = |builder: &mut Builder, values: &mut [Value], visible: &FxHashSet<Value>| {
        for value in values {
            if let Some(cell) = cells.get(value).filter(|_| !visible.contains(value)) {
                *value = cell.load(builder);
            }
        }
    };
    builder.begin_block();
    save(builder, &block.parameters, visible);
    for mut instruction in std::mem::take(&mut block.instructions) {
        instruction.blocks.iter_mut().for_each(|inner| route(builder, inner, cells, visible));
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
