//! Gives an expression its value in one lane. What is computed from an unset value is unset.

use clscope::backend::simulator::stepper::ADDRESS_MASK;
use clscope::compiler::Language;
use clscope::compiler::builtins::Element;
use clscope::compiler::ir::debug::{Meaning, Shape, TypeId};
use clscope::compiler::opencl::Arithmetic;

use super::arithmetic::Numbers;
use super::parse::{Expression, TypeName, unknown_name};
use super::value::{Bits, Storage, Value, moved};
use super::{Context, Evaluated};

/// A pointer's type of pointee, and its value unless that is unset.
type Pointer = (TypeId, Option<u64>);

impl<'a> Context<'a> {
    /// An unset condition does not hold.
    pub fn holds(&self, condition: &Expression) -> Evaluated<bool> {
        Ok(self.truth(&self.evaluate(condition)?)? == Some(true))
    }

    pub fn evaluate(&self, expression: &Expression) -> Evaluated<Value<'a>> {
        let value = self.compute(expression)?;
        let is_plain =
            || self.source.types.numeric(value.ty).is_some() || matches!(self.shape(value.ty), Shape::Pointer(_));
        Ok(if self.only_types && is_plain() { Value::unset(value.ty) } else { value })
    }

    fn compute(&self, expression: &Expression) -> Evaluated<Value<'a>> {
        match expression {
            &Expression::Number(element, bits) => Ok(self.scalar(element, Some(bits))),
            Expression::Name(text) => self.name(text),
            Expression::Unary(operator, operand) => self.unary(operator, self.evaluate(operand)?),
            Expression::Binary(operator, operands) => self.binary(operator, self.evaluate(&operands[0])?, &operands[1]),
            Expression::Conditional(parts) => {
                let truth = self.truth(&self.evaluate(&parts[0])?)?;
                let [chosen, other] = if truth == Some(false) { [2, 1] } else { [1, 2] };
                let chosen = self.in_common_type(self.evaluate(&parts[chosen])?, &parts[other])?;
                Ok(if truth.is_some() { chosen } else { Value::unset(chosen.ty) })
            }
            Expression::Member(whole, name) => self.member(self.evaluate(whole)?, name),
            Expression::Index(parts) => {
                self.index(self.evaluate(&parts[0])?, self.integer(&self.evaluate(&parts[1])?)?)
            }
            Expression::Call(name, arguments) => self.call(name, &self.evaluate_all(arguments)?),
            Expression::Cast(ty, parts) => self.cast(self.resolve(ty)?, &self.evaluate_all(parts)?),
            Expression::Bitcast(ty, value) => self.bitcast(self.resolve(ty)?, &self.evaluate(value)?),
            Expression::SizeOfType(ty) => Ok(self.size_of(self.resolve(ty)?)),
        }
    }

    /// The chosen side of `?:`, converted as the other side asks. That one is not computed, as in `i < n ? x[i] : 0`.
    fn in_common_type(&self, chosen: Value<'a>, other: &Expression) -> Evaluated<Value<'a>> {
        let types = &self.source.types;
        let other = Context { only_types: true, ..*self }.evaluate(other)?.ty;
        let other = types.numeric(other).filter(|_| other != chosen.ty);
        let (Some((element, lanes)), Some(_)) = (other, types.numeric(chosen.ty)) else { return Ok(chosen) };
        let unset = Numbers { element, bits: Bits::from_elem(None, lanes.into()) };
        let [own, _] = self.balanced(self.numbers(&chosen)?, unset)?;
        let ty = types.numbers(own.element, lanes.max(own.bits.len() as u8));
        self.cast(ty, &[self.value_of(own)])
    }

    fn evaluate_all(&self, expressions: &[Expression]) -> Evaluated<Vec<Value<'a>>> {
        expressions.iter().map(|expression| self.evaluate(expression)).collect()
    }

    fn name(&self, text: &str) -> Evaluated<Value<'a>> {
        let Some(name) = self.source.find(self.scope, text) else {
            return self.builtin_value(text).ok_or_else(|| unknown_name(self.source, self.scope, text));
        };
        self.named(name).unwrap_or_else(|| match name.meaning {
            Meaning::Type => Err(format!("`{text}` is a type, not a value")),
            _ => Err(format!("this kernel does not use `{text}`, so it has no value")),
        })
    }

    fn resolve(&self, TypeName { base, pointers }: &TypeName) -> Evaluated<TypeId> {
        let own = self.source.find(self.scope, base).filter(|name| name.meaning == Meaning::Type).map(|name| name.ty);
        let ty = own
            .or_else(|| self.source.types.predeclared(base))
            .ok_or_else(|| unknown_name(self.source, self.scope, base))?;
        Ok((0..*pointers).fold(ty, |ty, _| self.source.types.pointer(ty)))
    }

    fn size_of(&self, ty: TypeId) -> Value<'a> {
        self.scalar(self.source.types.size_element(), Some(self.source.types.size(ty).into()))
    }

    /// `None` unless it is a pointer, or in C's family an array in memory.
    fn as_pointer(&self, value: &Value<'a>) -> Evaluated<Option<Pointer>> {
        Ok(match (self.shape(value.ty), &value.storage) {
            (Shape::Pointer(to), storage) => Some((to, self.read_pointer(storage)?)),
            (Shape::Array { item, .. }, &Storage::Memory(at)) if self.source.language != Language::Wgsl => {
                Some((item, Some(at)))
            }
            _ => None,
        })
    }

    fn pointer_value(&self, (to, pointer): Pointer) -> Value<'a> {
        Value::of_bits(self.source.types.pointer(to), pointer)
    }

    pub fn pointee(&self, (ty, pointer): Pointer) -> Value<'a> {
        pointer.map_or(Value::unset(ty), |at| Value { ty, storage: Storage::Memory(at) })
    }

    fn offset(&self, (to, pointer): Pointer, count: Option<i128>) -> Pointer {
        (to, pointer.zip(count).map(|(at, count)| moved(at, count * i128::from(self.source.types.size(to).max(1)))))
    }

    fn truth(&self, value: &Value<'a>) -> Evaluated<Option<bool>> {
        if let Some((_, pointer)) = self.as_pointer(value)? {
            return Ok(pointer.map(|it| it & ADDRESS_MASK != 0));
        }
        match self.numbers(value)?.to(Element::Bool).bits[..] {
            [only] => Ok(only.map(|bits| bits != 0)),
            _ => Err("a vector is neither true nor false: put it in `any` or `all`".to_owned()),
        }
    }

    pub fn integer(&self, value: &Value<'a>) -> Evaluated<Option<i128>> {
        match self.source.types.numeric(value.ty) {
            Some((element, 1)) if !element.is_float() => {
                Ok(self.read(value)?[0].map(|bits| element.integer_value(bits)))
            }
            _ => Err(format!("expected an integer, and found a `{}`", self.source.types.name(value.ty))),
        }
    }

    pub fn unary(&self, operator: &str, value: Value<'a>) -> Evaluated<Value<'a>> {
        match (operator, self.as_pointer(&value).ok().flatten(), &value.storage) {
            ("sizeof", ..) => Ok(self.size_of(value.ty)),
            ("&", _, &Storage::Memory(at)) => Ok(self.pointer_value((value.ty, Some(at)))),
            ("&", ..) if self.only_types => Ok(self.pointer_value((value.ty, None))),
            ("&", ..) => Err("this value is in no memory, so it has no address".to_owned()),
            ("*", Some(pointer), _) => Ok(self.pointee(pointer)),
            ("*", ..) => Err(format!("`*` needs a pointer, and this is a `{}`", self.source.types.name(value.ty))),
            ("!", Some(_), _) => Ok(self.truth_value(self.truth(&value)?.map(|it| !it))),
            _ => self.unary_arithmetic(operator, self.numbers(&value)?).map(|it| self.value_of(it)),
        }
    }

    fn binary(&self, operator: &str, left: Value<'a>, right: &Expression) -> Evaluated<Value<'a>> {
        let is_vector = self.source.types.numeric(left.ty).is_some_and(|(_, lanes)| lanes > 1);
        if matches!(operator, "&&" | "||") && !is_vector {
            let first = self.truth(&left)?;
            let is_decided = first != Some(operator == "&&");
            return Ok(self.truth_value(if is_decided { first } else { self.truth(&self.evaluate(right)?)? }));
        }
        let right = self.evaluate(right)?;
        let address = |value: &Value<'a>, pointer: Option<Pointer>| match pointer {
            Some((_, pointer)) => Ok(Numbers::one(Element::Long, pointer.map(|it| it & ADDRESS_MASK))),
            None => self.numbers(value),
        };
        let numbers = match (operator, self.as_pointer(&left)?, self.as_pointer(&right)?) {
            (_, None, None) => self.arithmetic(operator, self.numbers(&left)?, self.numbers(&right)?)?,
            ("+" | "-", Some(pointer), None) => {
                let count = self.integer(&right)?.map(|count| if operator == "-" { -count } else { count });
                return Ok(self.pointer_value(self.offset(pointer, count)));
            }
            ("+", None, Some(pointer)) => return Ok(self.pointer_value(self.offset(pointer, self.integer(&left)?))),
            ("-", Some((to, a)), Some((_, b))) => {
                let size = i64::from(self.source.types.size(to).max(1));
                Numbers::one(Element::Long, a.zip(b).map(|(a, b)| (self.stepper.memory().distance(a, b) / size) as u64))
            }
            ("==" | "!=" | "<" | ">" | "<=" | ">=", a, b) => {
                self.arithmetic(operator, address(&left, a)?, address(&right, b)?)?
            }
            _ => return Err(format!("`{operator}` does not apply to these pointers")),
        };
        Ok(self.value_of(numbers))
    }

    /// A pointer stands for what it points to, so `.` and `->` are the same.
    pub fn member(&self, whole: Value<'a>, name: &str) -> Evaluated<Value<'a>> {
        let whole = self.as_pointer(&whole)?.map_or(whole, |pointer| self.pointee(pointer));
        let (types, fields) = (&self.source.types, self.source.types.fields(whole.ty));
        // A class's own field comes after that of a base, which it hides.
        if let Some(field) = fields.iter().rfind(|field| field.name == name) {
            return self.field(&whole, field);
        }
        let numeric = types.numeric(whole.ty).filter(|&(_, lanes)| lanes > 1);
        match numeric.and_then(|(_, lanes)| swizzle(name, lanes)).as_deref() {
            Some(&[lane]) => Ok(self.element(&whole, lane.into())),
            Some(lanes) => {
                let Numbers { element, bits } = self.numbers(&whole)?;
                let bits = lanes.iter().map(|&lane| bits.get(usize::from(lane)).copied().flatten()).collect();
                Ok(self.value_of(Numbers { element, bits }))
            }
            None => {
                let names: Vec<_> = fields.iter().map(|field| field.name.as_str()).collect();
                let own = if names.is_empty() { String::new() } else { format!("; it has {}", names.join(", ")) };
                Err(format!("`{}` has no member `{name}`{own}", types.name(whole.ty)))
            }
        }
    }

    pub fn index(&self, mut whole: Value<'a>, index: Option<i128>) -> Evaluated<Value<'a>> {
        if let Shape::Pointer(to) = self.shape(whole.ty) {
            let pointer = (to, self.read_pointer(&whole.storage)?);
            if self.source.language != Language::Wgsl {
                return Ok(self.pointee(self.offset(pointer, index)));
            }
            whole = self.pointee(pointer);
        }
        let name = self.source.types.name(whole.ty);
        let length = self.length(&whole).ok_or_else(|| format!("a `{name}` has no elements"))?;
        match index.map(u64::try_from) {
            None => Ok(Value::unset(self.element(&whole, 0).ty)),
            Some(Ok(index)) if index < length => Ok(self.element(&whole, index)),
            _ => Err(format!("out of bounds: the index is {}, and the length is {length}", index.unwrap_or_default())),
        }
    }

    pub fn cast(&self, ty: TypeId, parts: &[Value<'a>]) -> Evaluated<Value<'a>> {
        let types = &self.source.types;
        let pointer = if let [only] = parts { self.as_pointer(only)? } else { None };
        if let (Shape::Pointer(_), [only]) = (self.shape(ty), parts) {
            let of_integer =
                || Ok::<_, String>(self.integer(only)?.map(|it| self.stepper.memory().pointer_at(it as u64)));
            return Ok(Value::of_bits(ty, pointer.map_or_else(of_integer, |(_, pointer)| Ok(pointer))?));
        }
        let (element, lanes) =
            types.numeric(ty).ok_or_else(|| format!("an expression cannot make a `{}` here", types.name(ty)))?;
        let mut bits = Bits::new();
        for part in parts {
            let address = pointer.map(|(_, pointer)| Numbers::one(Element::ULong, pointer.map(|it| it & ADDRESS_MASK)));
            bits.extend(address.map_or_else(|| self.numbers(part), Ok)?.to(element).bits);
        }
        if bits.len() <= 1 {
            bits.resize(lanes.into(), bits.first().copied().unwrap_or(Some(0)));
        }
        if bits.len() != usize::from(lanes) {
            return Err(format!("a `{}` is made of {lanes} numbers, and these are {}", types.name(ty), bits.len()));
        }
        Ok(Value { ty, storage: Storage::Lanes(bits) })
    }

    pub fn bitcast(&self, ty: TypeId, value: &Value<'a>) -> Evaluated<Value<'a>> {
        let (types, mut from) = (&self.source.types, self.numbers(value)?);
        let (element, lanes) = types.numeric(ty).ok_or_else(|| format!("`{}` is not a number", types.name(ty)))?;
        if self.source.language == Language::Wgsl && from.element.width() == 64 && element.width() == 32 && lanes == 1 {
            from = from.to(if from.element.is_float() { Element::Float } else { Element::UInt });
        }
        let [from_size, size] = [from.element, element].map(|it| it.width().div_ceil(8) as usize);
        if from_size * from.bits.len() != size * usize::from(lanes) {
            return Err(format!("`{}` and `{}` differ in size", types.name(value.ty), types.name(ty)));
        }
        let bytes: Vec<_> =
            from.bits.iter().flat_map(|bits| (0..from_size).map(move |at| Some((*bits)? >> (8 * at) & 0xff))).collect();
        let join = |bytes: &[Option<u64>]| bytes.iter().rev().try_fold(0, |bits, byte| Some(bits << 8 | (*byte)?));
        Ok(Value { ty, storage: Storage::Lanes(bytes.chunks(size).map(join).collect()) })
    }
}

/// The lanes that `name` picks, as in `xyz`, `rgba`, `s0a` or `lo`. The `hi` of three lanes has one that does not exist.
fn swizzle(name: &str, count: u8) -> Option<Vec<u8>> {
    let room = count.next_power_of_two();
    let among = |letters: &str, name: &str| name.chars().map(|it| letters.find(it).map(|lane| lane as u8)).collect();
    let lanes: Vec<u8> = match name {
        "lo" => (0..room / 2).collect(),
        "hi" => return Some((room / 2..room).collect()),
        "even" => (0..room).step_by(2).collect(),
        "odd" => return Some((1..room).step_by(2).collect()),
        _ if let Some(digits) = name.strip_prefix(['s', 'S']) => {
            among("0123456789abcdef", &digits.to_ascii_lowercase())?
        }
        _ => Option::or(among("xyzw", name), among("rgba", name))?,
    };
    ((1..=16).contains(&lanes.len()) && lanes.iter().all(|&lane| lane < count)).then_some(lanes)
}
