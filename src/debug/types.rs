//! The program's types, and those that expressions and arguments add to them.

use std::cell::RefCell;
use std::rc::Rc;

use clscope::compiler::Language;
use clscope::compiler::builtins::Element;
use clscope::compiler::ir::debug::{Field, Shape, Type, TypeId};
use clscope::compiler::kernel::{self, DataType};
use clscope::compiler::opencl::{Arithmetic, numeric_type_named};
use rustc_hash::FxHashMap;

/// Each element's name in WGSL and in C++. In WGSL, the 64-bit ones also stand for abstract numbers.
const SPELLINGS: [(Element, &str, &str); 12] = [
    (Element::Bool, "bool", "bool"),
    (Element::Char, "i8", "char"),
    (Element::UChar, "u8", "unsigned char"),
    (Element::Short, "i16", "short"),
    (Element::UShort, "u16", "unsigned short"),
    (Element::Int, "i32", "int"),
    (Element::UInt, "u32", "unsigned int"),
    (Element::Long, "i64", "long"),
    (Element::ULong, "u64", "unsigned long"),
    (Element::Half, "f16", "__half"),
    (Element::Float, "f32", "float"),
    (Element::Double, "f64", "double"),
];

/// What a type that is made here is made of.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Recipe {
    Numbers(Element, u8),
    Pointer(TypeId),
    Array(TypeId, Option<u32>, u32),
    /// The address of a `DataType`, which lives as long as the launch.
    Host(usize),
}

pub struct Types {
    language: Language,
    pub pointer_bytes: u32,
    all: RefCell<Vec<Rc<Type>>>,
    made: RefCell<FxHashMap<Recipe, TypeId>>,
}

impl Types {
    pub fn new(own: &[Type], language: Language, pointer_bytes: u32) -> Self {
        let all = own.iter().cloned().map(Rc::new).collect::<Vec<_>>().into();
        Self { language, pointer_bytes, all, made: RefCell::default() }
    }

    pub fn get(&self, id: TypeId) -> Rc<Type> {
        self.all.borrow()[id as usize].clone()
    }

    pub fn name(&self, id: TypeId) -> String {
        self.get(id).name.clone()
    }

    pub fn size(&self, id: TypeId) -> u32 {
        self.all.borrow()[id as usize].size
    }

    fn make(&self, recipe: Recipe, describe: &dyn Fn() -> Type) -> TypeId {
        if let Some(&known) = self.made.borrow().get(&recipe) {
            return known;
        }
        let ty = describe().into();
        let id = self.all.borrow().len() as TypeId;
        self.all.borrow_mut().push(ty);
        self.made.borrow_mut().insert(recipe, id);
        id
    }

    /// A scalar if there is one lane.
    pub fn numbers(&self, element: Element, lanes: u8) -> TypeId {
        self.make(Recipe::Numbers(element, lanes), &|| {
            let spelling = SPELLINGS.iter().find(|row| row.0 == element);
            let name = match (self.language, spelling) {
                (Language::Wgsl, Some((_, name, _))) if lanes > 1 => format!("vec{lanes}<{name}>"),
                _ if lanes > 1 => format!("{}{lanes}", element.name()),
                (Language::Wgsl, Some(&(_, name, _))) | (Language::Cuda, Some(&(_, _, name))) => name.to_owned(),
                _ => element.name().to_owned(),
            };
            if lanes == 1 {
                let is_word = (self.language, element) == (Language::Wgsl, Element::Bool);
                return Type {
                    name,
                    size: if is_word { 4 } else { element.width().div_ceil(8) },
                    shape: Shape::Scalar(element),
                };
            }
            let item = self.numbers(element, 1);
            let room = if self.language == Language::OpenCl { lanes.next_power_of_two() } else { lanes };
            Type { name, size: self.size(item) * u32::from(room), shape: Shape::Vector { item, lanes } }
        })
    }

    pub fn size_element(&self) -> Element {
        Element::integer(8 * self.pointer_bytes, false)
    }

    pub fn pointer(&self, to: TypeId) -> TypeId {
        self.make(Recipe::Pointer(to), &|| {
            let to_name = self.name(to);
            let name = if self.language == Language::Wgsl { format!("ptr<{to_name}>") } else { format!("{to_name} *") };
            Type { name, size: self.pointer_bytes, shape: Shape::Pointer(to) }
        })
    }

    pub fn array(&self, item: TypeId, length: Option<u32>, stride: u32) -> TypeId {
        self.make(Recipe::Array(item, length, stride), &|| {
            let name = format!("{}[{}]", self.name(item), length.map(|it| it.to_string()).unwrap_or_default());
            Type {
                name,
                size: stride.saturating_mul(length.unwrap_or(0)),
                shape: Shape::Array { item, length, stride },
            }
        })
    }

    /// The type of an argument or a result.
    pub fn of_host(&self, ty: &DataType) -> TypeId {
        self.make(Recipe::Host(std::ptr::from_ref(ty).addr()), &|| {
            let field =
                |it: &kernel::Field| Field { name: it.name.clone(), offset: it.offset, ty: self.of_host(&it.ty) };
            let shape = match ty.shape {
                kernel::Shape::Scalar(element) | kernel::Shape::Atomic(element) => Shape::Scalar(element),
                kernel::Shape::Vector { element, lanes } => Shape::Vector { item: self.numbers(element, 1), lanes },
                kernel::Shape::Matrix { ref column, columns, stride } => {
                    Shape::Array { item: self.of_host(column), length: Some(columns.into()), stride }
                }
                kernel::Shape::Array { ref item, length, stride } => {
                    Shape::Array { item: self.of_host(item), length, stride }
                }
                kernel::Shape::Struct(_) | kernel::Shape::Union(_) => {
                    Shape::Record(ty.fields().iter().map(field).collect())
                }
                kernel::Shape::Pointer(ref item) => Shape::Pointer(self.of_host(item)),
                kernel::Shape::Opaque => Shape::Opaque,
            };
            Type { name: ty.name.clone(), size: ty.size, shape }
        })
    }

    /// The element of a scalar, an enumeration, a bit-field or a vector, and its lanes.
    pub fn numeric(&self, id: TypeId) -> Option<(Element, u8)> {
        match self.all.borrow()[id as usize].shape {
            Shape::Scalar(element) | Shape::Enumeration(element, _) => Some((element, 1)),
            Shape::Bfloat16 => Some((Element::Float, 1)),
            Shape::BitField { unit, .. } => self.numeric(unit),
            Shape::Vector { item, lanes } => Some((self.numeric(item)?.0, lanes)),
            _ => None,
        }
    }

    /// With those of its bases and anonymous members in their place.
    pub fn fields(&self, id: TypeId) -> Vec<Field> {
        let (mut fields, mut pending) = (Vec::new(), vec![Field { name: String::new(), offset: 0, ty: id }]);
        while let Some(field) = pending.pop() {
            match &self.get(field.ty).shape {
                Shape::Record(inner) if field.name.is_empty() => {
                    pending
                        .extend(inner.iter().rev().map(|it| Field { offset: field.offset + it.offset, ..it.clone() }));
                }
                _ if field.name.is_empty() => {}
                _ => fields.push(field),
            }
        }
        fields
    }

    /// One of the language's own scalars and vectors, such as `uint4`, `unsigned long`, `vec3f` or `vec3<f32>`.
    pub fn predeclared(&self, name: &str) -> Option<TypeId> {
        let (element, lanes) =
            if self.language == Language::Wgsl { wgsl_numbers(name)? } else { self.c_numbers(name)? };
        Some(self.numbers(element, lanes))
    }

    fn c_numbers(&self, name: &str) -> Option<(Element, u8)> {
        let has = |word| name.split(' ').any(|own| own == word);
        let width = match name {
            "bool" => return Some((Element::Bool, 1)),
            "__half" => return Some((Element::Half, 1)),
            "size_t" | "uintptr_t" => return Some((self.size_element(), 1)),
            "ptrdiff_t" | "intptr_t" => return Some((self.size_element().signed(), 1)),
            _ if let Some(bits) =
                name.trim_start_matches('u').strip_prefix("int").and_then(|it| it.strip_suffix("_t")) =>
            {
                let bits = bits.parse().ok().filter(|bits| [8, 16, 32, 64].contains(bits))?;
                return Some((Element::integer(bits, !name.starts_with('u')), 1));
            }
            _ if !name.split(' ').all(is_integer_word) => return numeric_type_named(name),
            _ if has("char") => 8,
            _ if has("short") => 16,
            _ if has("long") => 64,
            _ => 32,
        };
        Some((Element::integer(width, !has("unsigned")), 1))
    }
}

/// Whether C spells integers with this word.
pub fn is_integer_word(word: &str) -> bool {
    ["unsigned", "signed", "char", "short", "int", "long"].contains(&word)
}

fn wgsl_numbers(name: &str) -> Option<(Element, u8)> {
    let scalar = |name: &str| SPELLINGS.iter().find(|row| row.1 == name).map(|row| row.0);
    let Some(rest) = name.strip_prefix("vec") else { return Some((scalar(name)?, 1)) };
    let (lanes, item) = rest.split_at_checked(1)?;
    let element = match item {
        "f" => Element::Float,
        "h" => Element::Half,
        "i" => Element::Int,
        "u" => Element::UInt,
        _ => scalar(item.strip_prefix('<')?.strip_suffix('>')?)?,
    };
    Some((element, lanes.parse().ok().filter(|lanes| (2..=4).contains(lanes))?))
}
