//! Values, their parts, and reading them. Nothing is read until it is needed, so a value may be a whole buffer.

use clscope::backend::simulator::stepper::{ADDRESS_BITS, ADDRESS_MASK, LOCAL, Object, PRIVATE, read_bits};
use clscope::compiler::builtins::Element;
use clscope::compiler::ir::debug::{Field, Meaning, Name, Role, Shape, TypeId, Variable};
use clscope::compiler::opencl::Arithmetic;
use smallvec::{SmallVec, smallvec};

use super::{Context, Evaluated};

/// The bits of each lane of a number or a vector, or of a pointer as a register has it. `None` has not been written.
pub type Bits = SmallVec<[Option<u64>; 4]>;

#[derive(Clone)]
pub struct Value<'a> {
    pub ty: TypeId,
    pub storage: Storage<'a>,
}

#[derive(Clone)]
pub enum Storage<'a> {
    /// At this pointer.
    Memory(u64),
    /// A constant's first bytes. The rest are zero.
    Constant(&'a [u8]),
    /// A matrix has its columns in a row. With no lanes, a value of any type is unset.
    Lanes(Bits),
}

impl Value<'_> {
    pub fn unset(ty: TypeId) -> Self {
        Self { ty, storage: Storage::Lanes(Bits::new()) }
    }

    pub fn of_bits(ty: TypeId, bits: Option<u64>) -> Self {
        Self { ty, storage: Storage::Lanes(smallvec![bits]) }
    }
}

/// A pointer keeps its object, however far it moves.
pub fn moved(pointer: u64, bytes: i128) -> u64 {
    let bytes = bytes.clamp(-(1 << 41), 1 << 41) as i64;
    pointer & !ADDRESS_MASK | pointer.wrapping_add_signed(bytes) & ADDRESS_MASK
}

pub fn mask(element: Element) -> u64 {
    u64::MAX >> (64 - element.width())
}

impl<'a> Context<'a> {
    pub fn shape(&self, ty: TypeId) -> Shape {
        self.source.types.get(ty).shape.clone()
    }

    /// `None` for a type, and for what is declared outside functions and has no value in this kernel.
    pub fn named(&self, name: &'a Name) -> Option<Evaluated<Value<'a>>> {
        let variable = match &name.meaning {
            Meaning::Variable(variable) => variable,
            &Meaning::Enumerator(bits) => {
                let (element, _) = self.source.types.numeric(name.ty)?;
                return Some(Ok(Value::of_bits(name.ty, Some(bits & mask(element)))));
            }
            Meaning::Type => return None,
        };
        let Variable { role, slot, offsets, constant } = variable;
        let held = slot.map_or(&[][..], |slot| self.lanes.held(slot, self.lane));
        let storage = match (held, constant) {
            (&[Some(address), ..], _) if !offsets.is_empty() => return Some(self.follow(address, offsets, name.ty)),
            ([_, ..], _) => Storage::Lanes(held.into()),
            (_, Some(bytes)) => Storage::Constant(bytes),
            _ if let Some(address) = self.address_of_static(name) => Storage::Memory(address),
            _ if *role == Role::Module => return None,
            _ => Storage::Lanes(Bits::new()),
        };
        Some(self.referent(Value { ty: name.ty, storage }))
    }

    /// For a variable that outlives calls, and that no function which has been called so far uses.
    fn address_of_static(&self, name: &Name) -> Option<u64> {
        let (module, memory) = (self.stepper.code().module(), self.stepper.memory());
        let (kernel, plain_name) = (&module.kernels[0], name.text.rsplit("::").next()?);
        let global = module.globals.iter().position(|it| it.span == name.span && it.name == plain_name);
        // A CUDA launch passes such variables as further arguments.
        let is_outside = matches!(name.meaning, Meaning::Variable(Variable { role: Role::Module, .. }));
        let argument =
            kernel.arguments.iter().position(|it| is_outside && it.span == kernel.span && it.name == plain_name);
        Some(memory.pointer_to(global.map(|index| index + 1).or(argument.map(|index| memory.arguments[index]))?))
    }

    fn follow(&self, address: u64, offsets: &[u32], ty: TypeId) -> Evaluated<Value<'a>> {
        let mut at = moved(address, offsets[0].into());
        for &offset in &offsets[1..] {
            let Some(pointer) = self.read_pointer(&Storage::Memory(at))? else { return Ok(Value::unset(ty)) };
            at = moved(pointer, offset.into());
        }
        self.referent(Value { ty, storage: Storage::Memory(at) })
    }

    /// What a reference stands for, and otherwise the value itself.
    fn referent(&self, value: Value<'a>) -> Evaluated<Value<'a>> {
        let Shape::Reference(ty) = self.source.types.get(value.ty).shape else { return Ok(value) };
        Ok(self.read_pointer(&value.storage)?.map_or(Value::unset(ty), |at| Value { ty, storage: Storage::Memory(at) }))
    }

    pub fn object(&self, pointer: u64) -> &'a Object {
        self.stepper.memory().object(pointer)
    }

    /// The bytes from a pointer to the end of its object.
    pub fn bytes_after(&self, pointer: u64) -> u64 {
        let offset = self.stepper.memory().offset(pointer);
        u64::try_from(offset).map_or(0, |offset| self.object(pointer).size.saturating_sub(offset))
    }

    /// The number of an array's elements, or of a vector's lanes.
    pub fn length(&self, value: &Value) -> Option<u64> {
        match (&self.source.types.get(value.ty).shape, &value.storage) {
            (&Shape::Vector { lanes, .. }, _) => Some(lanes.into()),
            (&Shape::Array { length: Some(length), .. }, _) => Some(length.into()),
            (&Shape::Array { stride, .. }, &Storage::Memory(at)) => {
                Some(self.bytes_after(at) / u64::from(stride.max(1)))
            }
            (Shape::Array { .. }, _) => Some(0),
            _ => None,
        }
    }

    /// An array's element or a vector's lane, which must exist.
    pub fn element(&self, whole: &Value<'a>, index: u64) -> Value<'a> {
        let types = &self.source.types;
        let (ty, stride) = match types.get(whole.ty).shape {
            Shape::Array { item, stride, .. } => (item, stride),
            Shape::Vector { item, .. } => (item, types.size(item)),
            _ => return whole.clone(),
        };
        let Storage::Lanes(bits) = &whole.storage else { return self.part(whole, ty, index * u64::from(stride)) };
        let width = types.numeric(ty).map_or(1, |(_, lanes)| lanes.into());
        Value { ty, storage: Storage::Lanes(bits.chunks(width).nth(index as usize).unwrap_or_default().into()) }
    }

    pub fn field(&self, whole: &Value<'a>, field: &Field) -> Evaluated<Value<'a>> {
        self.referent(self.part(whole, field.ty, field.offset.into()))
    }

    fn part(&self, whole: &Value<'a>, ty: TypeId, offset: u64) -> Value<'a> {
        let storage = match whole.storage {
            Storage::Memory(at) => Storage::Memory(moved(at, offset.into())),
            Storage::Constant(bytes) => Storage::Constant(bytes.get(offset as usize..).unwrap_or_default()),
            Storage::Lanes(_) => Storage::Lanes(Bits::new()),
        };
        Value { ty, storage }
    }

    /// The lanes of a number or a vector.
    pub fn read(&self, value: &Value<'a>) -> Evaluated<Bits> {
        let ty = self.source.types.get(value.ty);
        let (element, lanes) =
            self.source.types.numeric(value.ty).ok_or_else(|| format!("`{}` is not a number", ty.name))?;
        if let Storage::Lanes(bits) = &value.storage {
            return Ok(if bits.is_empty() { smallvec![None; lanes.into()] } else { bits.clone() });
        }
        if lanes > 1 {
            return (0..lanes.into()).map(|lane| Ok(self.read(&self.element(value, lane))?[0])).collect();
        }
        let bits = self.read_bytes(&value.storage, ty.size)?.map(|bits| match ty.shape {
            Shape::BitField { shift, width, .. } => {
                let (at_top, unused) = (bits >> shift << (64 - width), 64 - width);
                if element.is_signed_integer() {
                    (at_top as i64 >> unused) as u64 & mask(element)
                } else {
                    at_top >> unused
                }
            }
            Shape::Bfloat16 => bits << 16,
            _ if element == Element::Bool => (bits != 0).into(),
            _ => bits,
        });
        Ok(smallvec![bits])
    }

    pub fn read_pointer(&self, storage: &Storage) -> Evaluated<Option<u64>> {
        if let Storage::Lanes(bits) = storage {
            return Ok(bits.first().copied().flatten());
        }
        let address = self.read_bytes(storage, self.source.types.pointer_bytes)?;
        Ok(address.map(|address| if address == 0 { 0 } else { self.stepper.memory().pointer_at(address) }))
    }

    fn read_bytes(&self, storage: &Storage, size: u32) -> Evaluated<Option<u64>> {
        let pointer = match *storage {
            Storage::Memory(pointer) => pointer,
            Storage::Constant(bytes) => return Ok(Some(read_bits(&bytes[..bytes.len().min(size as usize)]))),
            Storage::Lanes(_) => return Ok(None),
        };
        let (memory, object) = (self.stepper.memory(), self.object(pointer));
        let Some(target) = memory.target(pointer, size, self.lane) else {
            return Err(match pointer >> ADDRESS_BITS {
                0 => "the pointer is null, or points at nothing".to_owned(),
                _ => {
                    let (index, length) =
                        (memory.offset(pointer).div_euclid(size.max(1).into()), object.size / u64::from(size.max(1)));
                    format!("out of bounds: this is number {index} of `{}`, which has {length}", object.name)
                }
            });
        };
        let bytes = target.at..target.at + size as usize;
        let is_set = object.is_initialized
            || target.store == PRIVATE && self.lanes.is_written(bytes.clone())
            || target.store == LOCAL && self.writers.last(None, &bytes).is_some();
        Ok(is_set.then(|| read_bits(&memory.stores[target.store][bytes])))
    }
}
