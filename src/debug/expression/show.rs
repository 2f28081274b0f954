//! A value as text, as plain data, and as a row that can be expanded.

use std::ops::Range;

use clscope::backend::simulator::stepper::ADDRESS_BITS;
use clscope::compiler::Language;
use clscope::compiler::builtins::Element;
use clscope::compiler::ir::debug::{Shape, TypeId};
use clscope::compiler::ir::{AddressSpace, Type, eval};
use clscope::compiler::opencl::Arithmetic;

use super::arithmetic::ir_type;
use super::value::{Storage, Value, mask};
use super::{Context, Evaluated};
use crate::{Plain, Space, Variable};

const UNSET: &str = "unset";
/// The parts of an array or a struct that its text shows before it is cut short, and about the most letters.
const TEXT_PARTS: usize = 16;
const TEXT_LENGTH: usize = 120;
/// A larger array is given as a pointer to its start.
const MAX_PLAIN_BYTES: u64 = 16 << 20;
const MAX_PLAIN_LENGTH: u64 = 1 << 20;
/// Structs may nest more deeply than the stack allows, and references may lead in a circle.
const MAX_DEPTH: usize = 32;

impl From<AddressSpace> for Space {
    fn from(space: AddressSpace) -> Self {
        match space {
            AddressSpace::Private => Space::Private,
            AddressSpace::Local => Space::Local,
            AddressSpace::Constant => Space::Constant,
            AddressSpace::Global | AddressSpace::Generic => Space::Global,
        }
    }
}

/// The fewest digits that read back as the same number.
fn number_text(element: Element, bits: u64) -> String {
    let ty = ir_type(element);
    let text = match element {
        Element::Bool => return (bits != 0).to_string(),
        Element::Double => format!("{:?}", f64::from_bits(bits)),
        Element::Float => format!("{:?}", f32::from_bits(bits as u32)),
        Element::Half => {
            let exact = eval::float_value(ty, bits);
            let mut rounded = (0..5).filter_map(|digits| format!("{exact:.digits$e}").parse().ok());
            let is_whole = exact.fract() == 0.0;
            format!("{:?}", rounded.find(|&it| !is_whole && eval::float_bits(Type::F16, it) == bits).unwrap_or(exact))
        }
        _ => return element.integer_value(bits).to_string(),
    };
    text.strip_suffix(".0").unwrap_or(&text).to_owned()
}

fn plain_number(element: Element, bits: Option<u64>) -> Plain {
    match bits {
        None => Plain::Unset,
        Some(bits) if element == Element::Bool => Plain::Bool(bits != 0),
        Some(bits) if element.is_float() => Plain::Number(eval::float_value(ir_type(element), bits)),
        Some(bits) => match element.integer_value(bits) {
            integer if integer.unsigned_abs() < 1 << f64::MANTISSA_DIGITS => Plain::Number(integer as f64),
            integer => Plain::Big(integer),
        },
    }
}

impl<'a> Context<'a> {
    pub fn text(&self, value: &Value<'a>) -> String {
        let mut text = String::new();
        self.write(value, &mut text);
        text
    }

    fn write(&self, value: &Value<'a>, text: &mut String) {
        let ty = self.source.types.get(value.ty);
        let written = match &ty.shape {
            Shape::Vector { .. } | Shape::Array { .. } | Shape::Record(_) => {
                return self.write_parts(value, &ty.shape, text);
            }
            &Shape::Pointer(to) | &Shape::Reference(to) => {
                self.read_pointer(&value.storage).map(|it| it.map(|pointer| self.pointer_text(pointer, to)))
            }
            Shape::Image => self.read_pointer(&value.storage).map(|it| it.map(|pointer| self.image_text(pointer))),
            Shape::Opaque => Ok(Some(format!("<{}>", ty.name))),
            _ => self.numbers(value).map(|it| {
                let (bits, element) = (it.bits[0]?, it.element);
                let enumerators = if let Shape::Enumeration(_, all) = &ty.shape { &all[..] } else { &[] };
                let named =
                    enumerators.iter().find(|(_, own)| own & mask(element) == bits).map(|(name, _)| name.clone());
                named.or_else(|| Some(number_text(element, bits)))
            }),
        };
        text.push_str(&written.map_or_else(|error| format!("<{error}>"), |it| it.unwrap_or_else(|| UNSET.to_owned())));
    }

    fn write_parts(&self, value: &Value<'a>, shape: &Shape, text: &mut String) {
        let (brackets, fields) = match shape {
            Shape::Vector { .. } => (['(', ')'], Vec::new()),
            Shape::Array { .. } => (['[', ']'], Vec::new()),
            _ => (['{', '}'], self.source.types.fields(value.ty)),
        };
        text.push(brackets[0]);
        for index in 0..self.length(value).unwrap_or(fields.len() as u64) {
            text.push_str(if index > 0 { ", " } else { "" });
            if index == TEXT_PARTS as u64 || text.len() > TEXT_LENGTH && brackets[0] != '(' {
                text.push('…');
                break;
            }
            let Some(field) = fields.get(index as usize) else {
                self.write(&self.element(value, index), text);
                continue;
            };
            text.push_str(&format!("{}: ", field.name));
            match self.field(value, field) {
                Ok(part) => self.write(&part, text),
                Err(error) => text.push_str(&format!("<{error}>")),
            }
        }
        text.push(brackets[1]);
    }

    /// The object's name, the index of the element that a pointer is in, and how far into that element. Null has no name.
    fn pointer_parts(&self, pointer: u64, to: TypeId) -> (Option<&'a str>, i64, i64) {
        let (offset, size) = (self.stepper.memory().offset(pointer), i64::from(self.source.types.size(to).max(1)));
        let name = Some(&*self.object(pointer).name).filter(|_| pointer >> ADDRESS_BITS != 0);
        (
            name.map(|name| if name.is_empty() { "(unnamed)" } else { name }),
            offset.div_euclid(size),
            offset.rem_euclid(size),
        )
    }

    fn pointer_text(&self, pointer: u64, to: TypeId) -> String {
        let is_whole = self.object(pointer).size == u64::from(self.source.types.size(to))
            && self.object(pointer).element_bytes.is_none()
            || matches!(self.shape(to), Shape::Array { length: None, .. });
        match self.pointer_parts(pointer, to) {
            (None, 0, 0) => "null".to_owned(),
            (None, ..) => format!("{pointer:#x}"),
            (Some(name), 0, 0) if is_whole => format!("&{name}"),
            (Some(name), index, 0) => format!("&{name}[{index}]"),
            (Some(name), index, rest) => format!("&{name}[{index}] + {rest} bytes"),
        }
    }

    fn image_text(&self, pointer: u64) -> String {
        let object = self.object(pointer);
        let sizes = object.image.iter().flat_map(|it| [it.width, it.height, it.depth.max(it.array_size)]);
        let sizes: Vec<_> =
            sizes.enumerate().filter(|&(axis, size)| axis == 0 || size > 1).map(|it| it.1.to_string()).collect();
        format!("{} ({} pixels)", object.name, sizes.join(" × "))
    }

    /// `None` unless the value is one number that has been written.
    pub fn number(&self, value: &Value<'a>) -> Option<f64> {
        let numbers =
            self.source.types.numeric(value.ty).filter(|it| it.1 == 1).and_then(|_| self.numbers(value).ok())?;
        numbers.to(Element::Double).bits[0].map(f64::from_bits)
    }

    /// Fails if a number or a pointer cannot be read. Within an array or a struct, such a part is unset.
    pub fn plain(&self, value: &Value<'a>) -> Evaluated<Plain> {
        self.plain_at(value, 0)
    }

    fn plain_at(&self, value: &Value<'a>, depth: usize) -> Evaluated<Plain> {
        let (types, ty) = (&self.source.types, self.source.types.get(value.ty));
        let part =
            |value: Evaluated<Value<'a>>| value.and_then(|it| self.plain_at(&it, depth + 1)).unwrap_or(Plain::Unset);
        let length = self.length(value).unwrap_or(0);
        Ok(match (&ty.shape, &value.storage) {
            _ if depth > MAX_DEPTH => Plain::Unset,
            (&Shape::Array { item, stride, .. }, &Storage::Memory(at))
                if length > MAX_PLAIN_LENGTH || length * u64::from(stride) > MAX_PLAIN_BYTES =>
            {
                self.plain_pointer(at, item)
            }
            (Shape::Vector { .. } | Shape::Array { .. }, _) => {
                Plain::List((0..length).map(|index| part(Ok(self.element(value, index)))).collect())
            }
            (Shape::Record(_), _) => {
                let fields = types.fields(value.ty).into_iter().map(|field| match self.field(value, &field) {
                    // Followed, a reference could lead back to its owner.
                    Ok(Value { ty, storage: Storage::Memory(at) })
                        if ty != field.ty && !types.fields(ty).is_empty() =>
                    {
                        (field.name, self.plain_pointer(at, ty))
                    }
                    own => (field.name, part(own)),
                });
                Plain::Record(fields.collect())
            }
            (&Shape::Pointer(to) | &Shape::Reference(to), storage) => {
                self.read_pointer(storage)?.map_or(Plain::Unset, |pointer| self.plain_pointer(pointer, to))
            }
            (Shape::Image, storage) => {
                self.read_pointer(storage)?.map_or(Plain::Unset, |it| self.plain_pointer(it, value.ty))
            }
            (Shape::Opaque, _) => Plain::Text(self.text(value)),
            _ => self.numbers(value).map(|it| plain_number(it.element, it.bits[0]))?,
        })
    }

    fn plain_pointer(&self, pointer: u64, to: TypeId) -> Plain {
        let (name, index, rest) = self.pointer_parts(pointer, to);
        let buffer = name.map_or(Plain::Unset, |name| Plain::Text(name.to_owned()));
        let mut fields = vec![("buffer".to_owned(), buffer), ("index".to_owned(), Plain::Number(index as f64))];
        fields.extend((rest != 0).then(|| ("byteOffset".to_owned(), Plain::Number(rest as f64))));
        Plain::Record(fields)
    }

    /// What is listed under a value: for a pointer, the rest of its buffer, or the one thing that it points to. The flag
    /// is set in that last case.
    fn expanded(&self, value: &Value<'a>) -> Option<(Value<'a>, bool)> {
        let Shape::Pointer(to) = self.shape(value.ty) else { return Some((value.clone(), false)) };
        let (at, size) = (self.read_pointer(&value.storage).ok()??, self.source.types.size(to));
        let count = self.bytes_after(at).checked_div(size.into()).unwrap_or(0);
        let is_whole = self.source.language == Language::Wgsl || count == 1 && !self.source.types.fields(to).is_empty();
        let ty = if is_whole { to } else { self.source.types.array(to, None, size) };
        (count > 0 || is_whole).then_some((Value { ty, storage: Storage::Memory(at) }, is_whole))
    }

    fn child_count(&self, value: &Value<'a>) -> u64 {
        self.expanded(value).map_or(0, |(whole, is_pointee)| {
            let fields = self.source.types.fields(whole.ty).len() as u64;
            self.length(&whole).unwrap_or(fields.max(is_pointee.into()))
        })
    }

    /// An error is shown in the row, in place of its value.
    pub fn row(&self, name: String, path: String, ty: TypeId, value: &Evaluated<Value<'a>>) -> Variable {
        let (text, space, child_count) = match value {
            Ok(value) => {
                let space =
                    if let Storage::Memory(at) = value.storage { Some(self.object(at).space.into()) } else { None };
                (self.text(value), space, self.child_count(value))
            }
            Err(error) => (format!("<{error}>"), None, 0),
        };
        Variable { name, type_name: self.source.types.name(ty), text, space, child_count, path }
    }

    /// `path` is an expression of `value` that a `.` or a `[` may follow.
    pub fn children(&self, value: &Value<'a>, path: &str, range: Range<u64>) -> Vec<Variable> {
        let Some((whole, is_pointee)) = self.expanded(value) else { return Vec::new() };
        let (fields, shape) = (self.source.types.fields(whole.ty), self.shape(whole.ty));
        let dot = if is_pointee && self.source.language != Language::Wgsl { "->" } else { "." };
        let child = |index: u64| {
            let name = match (&shape, fields.get(index as usize)) {
                (Shape::Array { .. }, _) => format!("[{index}]"),
                (&Shape::Vector { lanes: ..=4, .. }, _) => ["x", "y", "z", "w"][index as usize].to_owned(),
                (Shape::Vector { .. }, _) => format!("s{index:x}"),
                (_, Some(field)) => {
                    return self.row(
                        field.name.clone(),
                        format!("{path}{dot}{}", field.name),
                        field.ty,
                        &self.field(&whole, field),
                    );
                }
                _ => return self.row("*".to_owned(), format!("*{path}"), whole.ty, &Ok(whole.clone())),
            };
            let (element, dot) = (self.element(&whole, index), if name.starts_with('[') { "" } else { dot });
            self.row(name.clone(), format!("{path}{dot}{name}"), element.ty, &Ok(element))
        };
        (range.start..range.end.min(self.child_count(value))).map(child).collect()
    }
}
