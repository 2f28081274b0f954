//! Functions, their blocks and their values.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{AddressSpace, GlobalId, Label, Op, Type, Value, VariableId};
use crate::source::Span;
use crate::transfer::{Decode, Encode, decode_items, encode_items};

/// Few operations have more than two operands.
pub type Values = SmallVec<[Value; 2]>;

/// Like `Values::from_slice`, which in wasm makes a slow bulk copy of even one value.
pub fn values_of(values: &[Value]) -> Values {
    match *values {
        [] => Values::new(),
        [first, last] | [first @ last] => Values::from_buf_and_len([first, last], values.len()),
        _ => Values::from_slice(values),
    }
}

#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
pub struct Function {
    pub name: String,
    pub span: Span,
    /// The body's parameters are the function's.
    pub body: Block,
    pub results: Vec<Type>,
    pub variables: Vec<Variable>,
    pub inline: InlineHint,
    /// Each value's type, and its place in `definitions`, counted from 1. Most values are computed, and have 0. The
    /// place is held as bytes so that the pair needs no padding.
    values: Vec<(Type, [u8; 4])>,
    definitions: Vec<Definition>,
    /// Finds the value of a constant, an address or an undefined value, so that equal ones are the same [`Value`].
    #[borsh(serialize_with = "encode_items", deserialize_with = "decode_items")]
    interned: FxHashMap<(Type, Definition), Value>,
    /// The source variable that a value was first stored in, for readable output.
    #[borsh(serialize_with = "encode_items", deserialize_with = "decode_items")]
    names: FxHashMap<Value, VariableId>,
    label_count: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Encode, Decode)]
pub enum InlineHint {
    #[default]
    None,
    Always,
    Never,
}

/// Private memory that lasts for one call. It starts undefined.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Variable {
    pub name: String,
    pub size: u32,
    pub align: u32,
    pub span: Span,
}

/// Where a value comes from. All but `Computed` are visible throughout the function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub enum Definition {
    /// An instruction's result or a block's parameter.
    Computed,
    /// The value's bits, zero-extended. The only constant pointer is null, 0.
    Constant(u64),
    /// What an uninitialised variable holds. Any bits will do.
    Undefined,
    /// The address of a variable.
    Variable(VariableId),
    /// The address of a global.
    Global(GlobalId),
}

/// One word, where the derived hash would take two. Every use of a constant is looked up.
impl Hash for Definition {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(match *self {
            Self::Computed | Self::Undefined => u64::MAX,
            Self::Constant(bits) => bits,
            Self::Variable(VariableId(index)) | Self::Global(GlobalId(index)) => index.into(),
        });
    }
}

#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
pub struct Block {
    /// Empty unless this is the body of a function or of a loop.
    #[borsh(serialize_with = "encode_items", deserialize_with = "decode_items")]
    pub parameters: Values,
    pub instructions: Vec<Instruction>,
    pub exit: Exit,
}

#[derive(Debug, PartialEq, Encode, Decode)]
pub struct Instruction {
    pub op: Op,
    #[borsh(serialize_with = "encode_items", deserialize_with = "decode_items")]
    pub operands: Values,
    #[borsh(serialize_with = "encode_items", deserialize_with = "decode_items")]
    pub results: Values,
    /// Empty unless `op` is a region.
    pub blocks: Box<[Block]>,
    pub span: Span,
}

// Instructions are most of the memory that a large program takes.
#[cfg(target_pointer_width = "32")]
const _: () = assert!(size_of::<Instruction>() == 56);

#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
pub struct Exit {
    pub jump: Jump,
    #[borsh(serialize_with = "encode_items", deserialize_with = "decode_items")]
    pub values: Values,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Encode, Decode)]
pub enum Jump {
    /// Leaves an enclosing region. The exit's values become its results.
    Break(Label),
    /// Starts an enclosing loop again. The exit's values become its body's parameters.
    Continue(Label),
    Return,
    /// Control never gets here, as after a region that nothing breaks from.
    #[default]
    Unreachable,
    /// Goes to the `Op::Target` with this label, anywhere in the function. Only `passes::remove_gotos` accepts it.
    Goto(Label),
}

impl Jump {
    /// The region that the jump leaves or repeats.
    pub fn region(self) -> Option<Label> {
        match self {
            Jump::Break(label) | Jump::Continue(label) => Some(label),
            _ => None,
        }
    }
}

impl Exit {
    pub fn new(jump: Jump, values: &[Value]) -> Self {
        Self { jump, values: values_of(values) }
    }
}

/// The derived one copies the values slowly.
impl Clone for Instruction {
    fn clone(&self) -> Self {
        let copy = Self::new(self.op.clone(), &self.operands, &self.results, self.span);
        if self.blocks.is_empty() { copy } else { Self { blocks: self.blocks.clone(), ..copy } }
    }
}

impl Instruction {
    pub fn new(op: Op, operands: &[Value], results: &[Value], span: Span) -> Self {
        Self { op, operands: values_of(operands), results: values_of(results), blocks: Box::default(), span }
    }

    pub fn region(op: Op, operands: &[Value], results: &[Value], blocks: Vec<Block>, span: Span) -> Self {
        Self { blocks: blocks.into(), ..Self::new(op, operands, results, span) }
    }

    /// Whether this instruction, or any that is nested in it, passes the test.
    pub fn any(&self, test: &impl Fn(&Instruction) -> bool) -> bool {
        test(self) || self.blocks.iter().any(|block| block.any(test))
    }

    /// Whether the exit of any block that is nested in this instruction passes the test.
    pub fn any_jump(&self, test: &impl Fn(Jump) -> bool) -> bool {
        self.blocks.iter().any(|block| block.any_jump(test))
    }

    /// Whether control can leave this region other than by its end: by a return, or a jump to an enclosing region.
    pub fn jumps_out(&self) -> bool {
        fn leaves(instruction: &Instruction, inside: &mut Vec<Label>) -> bool {
            let Some(label) = instruction.op.label() else { return false };
            inside.push(label);
            let leaves = instruction.blocks.iter().any(|block| {
                let jump = block.exit.jump;
                let stays = jump == Jump::Unreachable || jump.region().is_some_and(|target| inside.contains(&target));
                !stays || block.instructions.iter().any(|inner| leaves(inner, inside))
            });
            inside.pop();
            leaves
        }
        leaves(self, &mut Vec::new())
    }
}

impl Block {
    pub fn new(instructions: Vec<Instruction>, exit: Exit) -> Self {
        Self { parameters: Values::new(), instructions, exit }
    }

    /// Visits every instruction, a region before its contents.
    pub fn visit<'a>(&'a self, visitor: &mut impl FnMut(&'a Instruction)) {
        for instruction in &self.instructions {
            visitor(instruction);
            for block in &instruction.blocks {
                block.visit(visitor);
            }
        }
    }

    /// Visits this block and all within it, outermost first.
    pub fn visit_blocks<'a>(&'a self, visitor: &mut impl FnMut(&'a Block)) {
        visitor(self);
        for instruction in &self.instructions {
            for block in &instruction.blocks {
                block.visit_blocks(visitor);
            }
        }
    }

    /// Visits this block and all within it, innermost first, so that the visitor does not see what it adds.
    pub fn visit_blocks_mut(&mut self, visitor: &mut impl FnMut(&mut Block)) {
        for instruction in &mut self.instructions {
            for block in &mut instruction.blocks {
                block.visit_blocks_mut(visitor);
            }
        }
        visitor(self);
    }

    pub fn any(&self, test: &impl Fn(&Instruction) -> bool) -> bool {
        self.instructions.iter().any(|inner| inner.any(test))
    }

    pub fn any_jump(&self, test: &impl Fn(Jump) -> bool) -> bool {
        test(self.exit.jump) || self.instructions.iter().any(|inner| inner.any_jump(test))
    }

    /// Turns each `from` into `to`, here and in the blocks within.
    pub fn redirect(&mut self, from: Jump, to: Jump) {
        self.visit_blocks_mut(&mut |block| {
            if block.exit.jump == from {
                block.exit.jump = to;
            }
        });
    }

    /// How deeply regions nest in this block: 0 if it has none.
    pub fn depth(&self) -> usize {
        let mut depth = 0;
        for instruction in &self.instructions {
            for block in &instruction.blocks {
                depth = depth.max(block.depth() + 1);
            }
        }
        depth
    }

    /// The number of instructions, nested ones included.
    pub fn size(&self) -> usize {
        let mut count = 0;
        self.visit_blocks(&mut |block| count += block.instructions.len());
        count
    }

    /// Visits every operand and every value of an exit.
    pub fn visit_uses(&self, visitor: &mut impl FnMut(Value)) {
        self.visit_blocks(&mut |block| {
            let mut visit = |values: &[Value]| values.iter().for_each(|&value| visitor(value));
            for instruction in &block.instructions {
                visit(&instruction.operands);
            }
            visit(&block.exit.values);
        });
    }

    /// Rewrites every operand and every value of an exit.
    pub fn replace_uses(&mut self, replacement: &mut impl FnMut(Value) -> Value) {
        self.visit_blocks_mut(&mut |block| {
            let operands = block.instructions.iter_mut().flat_map(|instruction| &mut instruction.operands);
            operands.chain(&mut block.exit.values).for_each(|value| *value = replacement(*value));
        });
    }
}

impl Function {
    pub fn new(name: impl Into<String>, parameters: &[Type], results: &[Type], span: Span) -> Self {
        let mut function = Self {
            name: name.into(),
            span,
            body: Block::default(),
            results: results.to_vec(),
            variables: Vec::new(),
            inline: InlineHint::None,
            values: Vec::new(),
            definitions: Vec::new(),
            interned: FxHashMap::default(),
            names: FxHashMap::default(),
            label_count: 0,
        };
        function.body.parameters = function.new_values(parameters);
        function
    }

    /// A value for an instruction's result or a block's parameter.
    pub fn new_value(&mut self, ty: Type) -> Value {
        self.values.push((ty, [0; 4]));
        Value(self.values.len() as u32 - 1)
    }

    pub fn new_values(&mut self, types: &[Type]) -> Values {
        let mut values = Values::new();
        for &ty in types {
            values.push(self.new_value(ty));
        }
        values
    }

    pub fn new_label(&mut self) -> Label {
        self.label_count += 1;
        Label(self.label_count - 1)
    }

    /// Adds a variable and returns its address.
    pub fn new_variable(&mut self, variable: Variable) -> Value {
        self.variables.push(variable);
        let id = VariableId(self.variables.len() as u32 - 1);
        self.intern(Type::Pointer(AddressSpace::Private), Definition::Variable(id))
    }

    /// The unique value with this type and definition, which must not be `Computed`.
    pub fn intern(&mut self, ty: Type, definition: Definition) -> Value {
        *self.interned.entry((ty, definition)).or_insert_with(|| {
            self.definitions.push(definition);
            self.values.push((ty, (self.definitions.len() as u32).to_le_bytes()));
            Value(self.values.len() as u32 - 1)
        })
    }

    /// Bits beyond the type's width are dropped.
    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.intern(ty, Definition::Constant(bits & ty.mask()))
    }

    pub fn undefined(&mut self, ty: Type) -> Value {
        self.intern(ty, Definition::Undefined)
    }

    /// Updates the addresses of globals after the globals got new ids. The address of a dropped global becomes
    /// undefined.
    pub fn renumber_globals(&mut self, new_id: impl Fn(GlobalId) -> Option<GlobalId>) {
        self.interned.retain(|(_, definition), _| !matches!(definition, Definition::Global(_)));
        for (index, &(ty, place)) in self.values.iter().enumerate() {
            let Some(place) = u32::from_le_bytes(place).checked_sub(1) else { continue };
            let definition = &mut self.definitions[place as usize];
            if let Definition::Global(old) = *definition {
                *definition = new_id(old).map_or(Definition::Undefined, Definition::Global);
                self.interned.entry((ty, *definition)).or_insert(Value(index as u32));
            }
        }
    }

    pub fn ty(&self, value: Value) -> Type {
        self.values.as_slice()[value.index()].0
    }

    pub fn definition(&self, value: Value) -> Definition {
        match u32::from_le_bytes(self.values.as_slice()[value.index()].1) {
            0 => Definition::Computed,
            place => self.definitions.as_slice()[place as usize - 1],
        }
    }

    pub fn as_constant(&self, value: Value) -> Option<u64> {
        match self.definition(value) {
            Definition::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    /// The name of the source variable that holds `value`, if any does.
    pub fn name_of(&self, value: Value) -> Option<&str> {
        self.named_after(value).map(|variable| self.variables[variable.index()].name.as_str())
    }

    pub fn named_after(&self, value: Value) -> Option<VariableId> {
        self.names.get(&value).copied()
    }

    /// Names a computed value after `variable`, unless it has a name.
    pub fn suggest_name(&mut self, value: Value, variable: VariableId) {
        if self.definition(value) == Definition::Computed && !self.variables[variable.index()].name.is_empty() {
            self.names.entry(value).or_insert(variable);
        }
    }

    /// The length of a table indexed by [`Value`].
    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    /// The length of a table indexed by [`Label`].
    pub fn label_count(&self) -> usize {
        self.label_count as usize
    }
}
