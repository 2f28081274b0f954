//! What a person wrote, for the debugger: the statements, and the names that are in scope at each, with their types.
//!
//! A module has this table only if it was built with [`OPTION`]. Two remarks tie the code to it. `Remark::Statement`
//! stands where a statement begins, and `Remark::Holds` gives a variable's *slot* its address or its value. Nothing else
//! in the code differs, so without those remarks it is the code of an ordinary build.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::{Function, Op, Remark};
use crate::builtins::Element;
use crate::source::Span;
use crate::transfer::{Decode, Encode};

/// The build option that asks for the table.
pub const OPTION: &str = "-clscope-debug";

/// An index into [`DebugInfo::types`].
pub type TypeId = u32;
/// The innermost of the names in scope, as an index into [`DebugInfo::names`]. Each name leads on to the next.
pub type Scope = Option<u32>;

#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
pub struct DebugInfo {
    pub statements: Vec<Statement>,
    pub functions: Vec<String>,
    pub names: Vec<Name>,
    pub types: Vec<Type>,
}

#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct Statement {
    /// For a statement that holds others, only its head.
    pub span: Span,
    /// An index into [`DebugInfo::functions`].
    pub function: u32,
    pub scope: Scope,
    /// The end of a function is no place to stop, but has the last variable in its scope.
    pub is_end: bool,
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Name {
    /// One of a namespace or a class is qualified.
    pub text: String,
    pub span: Span,
    pub outer: Scope,
    pub ty: TypeId,
    pub meaning: Meaning,
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub enum Meaning {
    Variable(Variable),
    Enumerator(u64),
    Type,
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Variable {
    pub role: Role,
    /// `None` for a constant that has no place.
    pub slot: Option<u32>,
    /// How the slot leads to the variable's bytes. It holds an address, to which the first of these is added. Each later
    /// one is added to the pointer that is found there. With none, the slot holds the value's lanes.
    pub offsets: Vec<u32>,
    /// The first bytes of a value that is known when compiling. The rest are zero.
    pub constant: Option<Vec<u8>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub enum Role {
    Parameter,
    Local,
    /// A field of `this`, or what a lambda has captured.
    Member,
    /// Declared outside any function.
    Module,
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Type {
    /// In the source's own words.
    pub name: String,
    pub size: u32,
    pub shape: Shape,
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub enum Shape {
    Scalar(Element),
    /// The upper half of a `float`.
    Bfloat16,
    /// The integer, and each enumerator with its bits.
    Enumeration(Element, Vec<(String, u64)>),
    /// Some bits of an integer of this type.
    BitField {
        unit: TypeId,
        shift: u8,
        width: u8,
    },
    Vector {
        item: TypeId,
        lanes: u8,
    },
    /// A matrix is an array of columns. Without a `length`, an array is as long as its buffer.
    Array {
        item: TypeId,
        length: Option<u32>,
        stride: u32,
    },
    /// A struct, class or union. A field with no name is a base class or an anonymous member, whose fields count too.
    Record(Vec<Field>),
    Pointer(TypeId),
    Reference(TypeId),
    /// An image or a texture, which is held as a pointer to its pixels.
    Image,
    Opaque,
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Field {
    pub name: String,
    pub offset: u32,
    pub ty: TypeId,
}

impl Variable {
    /// One whose slot holds its address.
    pub fn in_memory(role: Role, slot: u32) -> Self {
        Self { role, slot: Some(slot), offsets: vec![0], constant: None }
    }

    pub fn constant(role: Role, bytes: Vec<u8>) -> Self {
        Self { role, slot: None, offsets: Vec::new(), constant: Some(bytes) }
    }
}

impl DebugInfo {
    /// Gives the scope that has this name inside `outer`.
    pub fn declare(&mut self, outer: Scope, (text, span): (&str, Span), ty: TypeId, meaning: Meaning) -> Scope {
        self.names.push(Name { text: text.to_owned(), span, outer, ty, meaning });
        Some(self.names.len() as u32 - 1)
    }

    /// From the innermost outwards.
    pub fn names_in(&self, scope: Scope) -> impl Iterator<Item = &Name> {
        let name = |scope: Scope| scope.map(|index| &self.names[index as usize]);
        std::iter::successors(name(scope), move |inner| name(inner.outer))
    }
}

/// Numbers a front end's types. A type is described after it has its number, so types may refer to each other.
pub(crate) struct TypeNumbers<T> {
    numbers: FxHashMap<T, TypeId>,
    pub in_order: Vec<T>,
    /// The number of the first.
    first: TypeId,
}

impl<T> Default for TypeNumbers<T> {
    fn default() -> Self {
        Self { numbers: FxHashMap::default(), in_order: Vec::new(), first: 0 }
    }
}

impl<T: Copy + Eq + Hash> TypeNumbers<T> {
    pub fn starting_at(first: TypeId) -> Self {
        Self { first, ..Self::default() }
    }

    pub fn of(&mut self, ty: T) -> TypeId {
        *self.numbers.entry(ty).or_insert_with(|| {
            self.in_order.push(ty);
            self.first + self.in_order.len() as TypeId - 1
        })
    }
}

/// Removes the remarks that refer to the table.
pub fn strip(function: &mut Function) {
    function.body.visit_blocks_mut(&mut |block| {
        let is_ours = |op: &Op| matches!(op, Op::Remark { remark: Remark::Statement(_) | Remark::Holds(_), .. });
        block.instructions.retain(|instruction| !is_ours(&instruction.op));
    });
}
