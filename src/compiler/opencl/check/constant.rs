//! Constant expressions: folding scalars as they are built, and evaluating vectors, addresses and static data.

use smallvec::{SmallVec, smallvec};

use super::Checker;
use crate::diagnostic::Diagnostic;
use crate::ir::{Conversion, Type, eval};
use crate::opencl::limits::MAX_INITIALIZED_BYTES;
use crate::opencl::tree::{Data, ExprId, ExprKind, Initializer, Operator, Storage, VariableId};
use crate::opencl::types::{Arithmetic, Lanes, TypeId};

type Bits = SmallVec<[u64; 4]>;

/// A static variable, or none for null, and a byte offset from it.
type Address = (Option<VariableId>, i64);

pub(super) fn apply_binary(operator: Operator, operands: Type, result: Type, a: u64, b: u64) -> Option<u64> {
    Some(match operator {
        _ if operator.is_integer_division() && b == 0 => return None,
        Operator::Arithmetic(op) | Operator::Contractible(op) => eval::binary(op, operands, a, b),
        Operator::Compare { comparison, swapped } => {
            let (a, b) = if swapped { (b, a) } else { (a, b) };
            if eval::compare(comparison, operands, a, b) { result.mask() } else { 0 }
        }
        Operator::And => a & b,
        Operator::Or => a | b,
        Operator::Comma | Operator::Offset { .. } | Operator::PointerDifference => return None,
    })
}

fn to_bytes(lanes: &[u64], ty: Type) -> impl Iterator<Item = u8> {
    lanes.iter().flat_map(move |lane| lane.to_le_bytes().into_iter().take(ty.bits().div_ceil(8) as usize))
}

/// Bytes past the end count as zero.
fn from_bytes(bytes: &[u8], lanes: Lanes) -> Bits {
    let mut chunks = bytes.chunks(lanes.ty.bits().div_ceil(8) as usize);
    let join = |chunk: &[u8]| chunk.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
    (0..lanes.count).map(|_| chunks.next().map_or(0, join)).collect()
}

impl Checker<'_> {
    fn lane_type(&self, id: ExprId) -> Type {
        self.types().lane_type(self.type_of(id))
    }

    /// The bits of a scalar operation on constants.
    pub(super) fn fold(&self, kind: &ExprKind, ty: TypeId) -> Option<u64> {
        let result = || self.types().lanes(ty).filter(|lanes| lanes.count == 1 && !lanes.ty.is_pointer());
        match *kind {
            ExprKind::Binary(operator, a, b) => {
                let (x, y) = (self.program.constant(a)?, self.program.constant(b)?);
                apply_binary(operator, self.lane_type(a), result()?.ty, x, y)
            }
            ExprKind::Retype(a) | ExprKind::Reinterpret(a) | ExprKind::Convert(_, a) | ExprKind::Unary(_, a) => {
                let bits = self.program.constant(a)?;
                Some(self.apply_unary(kind, result()?.ty, bits))
            }
            _ => None,
        }
    }

    fn apply_unary(&self, kind: &ExprKind, result: Type, bits: u64) -> u64 {
        match *kind {
            ExprKind::Convert(conversion, operand) => eval::convert(conversion, self.lane_type(operand), result, bits),
            ExprKind::Unary(op, _) => eval::unary(op, result, bits),
            _ => bits,
        }
    }

    /// The lanes of a scalar or vector, if they are constant.
    pub fn evaluate(&self, id: ExprId) -> Option<Bits> {
        let (kind, lanes) = (&self.program[id].kind, self.types().lanes(self.type_of(id))?);
        Some(match *kind {
            _ if lanes.ty.is_pointer() => return None,
            ExprKind::Constant(bits) => smallvec![bits],
            ExprKind::Retype(a) | ExprKind::Convert(_, a) | ExprKind::Unary(_, a) => {
                self.evaluate(a)?.into_iter().map(|bits| self.apply_unary(kind, lanes.ty, bits)).collect()
            }
            ExprKind::Reinterpret(a) => {
                from_bytes(&Vec::from_iter(to_bytes(&self.evaluate(a)?, self.lane_type(a))), lanes)
            }
            ExprKind::Splat(a) => smallvec![self.evaluate(a)?[0]; lanes.count],
            ExprKind::Vector(ref parts) => parts
                .iter()
                .try_fold(Bits::new(), |all, &part| Some(all.into_iter().chain(self.evaluate(part)?).collect()))?,
            ExprKind::Swizzle(vector, ref picked) => {
                let all = self.evaluate(vector)?;
                picked[..lanes.count].iter().map(|&lane| all.get(usize::from(lane)).copied().unwrap_or(0)).collect()
            }
            ExprKind::Binary(..) => self.evaluate_chain(id)?,
            ExprKind::Conditional([condition, a, b]) => {
                self.evaluate(if self.evaluate(condition)?[0] != 0 { a } else { b })?
            }
            ExprKind::Select([condition, a, b]) => {
                let (signs, a, b) = (self.evaluate(condition)?, self.evaluate(a)?, self.evaluate(b)?);
                let is_set = |lane: usize| self.lane_type(condition).sign_extend(signs[lane]) < 0;
                (0..lanes.count).map(|lane| if is_set(lane) { a[lane] } else { b[lane] }).collect()
            }
            ExprKind::Load(place) => self.evaluate(place)?,
            _ => {
                let (data, offset) = self.data_at(id)?;
                from_bytes(data.bytes.get(offset as usize..).unwrap_or_default(), lanes)
            }
        })
    }

    fn evaluate_chain(&self, mut id: ExprId) -> Option<Bits> {
        let mut links = Vec::new();
        while let ExprKind::Binary(operator, left, right) = self.program[id].kind {
            links.push((operator, self.lane_type(id), right));
            id = left;
        }
        links.into_iter().try_rfold(self.evaluate(id)?, |left, (operator, result, right)| {
            let pairs = left.into_iter().zip(self.evaluate(right)?);
            pairs.map(|(a, b)| apply_binary(operator, self.lane_type(right), result, a, b)).collect()
        })
    }

    /// If a place is within a read-only variable, gives that variable's data and the place's offset in it.
    fn data_at(&self, place: ExprId) -> Option<(&Data, u32)> {
        let (variable, offset) = self.locate(place)?;
        self.read_only_data(variable?, offset, self.types().size(self.type_of(place)))
    }

    fn read_only_data(&self, id: VariableId, offset: i64, size: u32) -> Option<(&Data, u32)> {
        let variable = &self.program[id];
        let fits = offset.checked_add(size.into())? <= self.types().size(variable.ty.ty).into();
        let data = variable.data.as_deref().filter(|_| fits && variable.ty.is_read_only())?;
        Some((data, offset.try_into().ok()?))
    }

    fn locate(&self, place: ExprId) -> Option<Address> {
        let moved = |(base, offset): Address, bytes: i64| Some((base, offset.wrapping_add(bytes)));
        match self.program[place].kind {
            ExprKind::Variable(variable) => Some((Some(variable), 0)),
            ExprKind::Dereference(pointer) => self.address(pointer),
            ExprKind::Member(whole, offset) => moved(self.locate(whole)?, offset.into()),
            ExprKind::Element(array, index) => {
                moved(self.locate(array)?, self.scaled(index, self.types().size(self.type_of(place)))?)
            }
            _ => None,
        }
    }

    fn scaled(&self, index: ExprId, stride: u32) -> Option<i64> {
        Some(self.lane_type(index).sign_extend(self.evaluate(index)?[0]).wrapping_mul(stride.into()))
    }

    /// Where a pointer points, if that is constant.
    fn address(&self, mut id: ExprId) -> Option<Address> {
        let mut distance = 0i64;
        while let ExprKind::Binary(Operator::Offset { stride }, pointer, index) = self.program[id].kind {
            distance = distance.wrapping_add(self.scaled(index, stride)?);
            id = pointer;
        }
        let (base, offset) = match self.program[id].kind {
            ExprKind::Constant(_) => (None, 0),
            ExprKind::Address(place) => self.locate(place)?,
            ExprKind::Retype(pointer) | ExprKind::Convert(Conversion::AddressSpace, pointer) => {
                self.address(pointer)?
            }
            ExprKind::Load(place) => {
                let (data, at) = self.data_at(place)?;
                data.pointers.iter().find(|pointer| pointer.0 == at).map(|&(_, base, offset)| (Some(base), offset))?
            }
            _ => return None,
        };
        Some((base, offset.wrapping_add(distance)))
    }

    /// The value of a pointer that is a constant distance from null.
    pub(super) fn absolute_address(&self, pointer: ExprId) -> Option<u64> {
        self.address(pointer).filter(|(base, _)| base.is_none()).map(|(_, offset)| offset as u64)
    }

    /// The characters that a pointer into a constant string points to.
    pub(super) fn constant_string(&self, pointer: ExprId) -> Option<Vec<u8>> {
        let (variable, offset) = self.address(pointer)?;
        let (data, offset) = self.read_only_data(variable?, offset, 1)?;
        Some(data.bytes.iter().skip(offset as usize).copied().take_while(|&byte| byte != 0).collect())
    }

    /// The value of an integer constant expression. If it is not one, reports that `what` must be.
    pub fn integer_constant(&mut self, id: ExprId, what: &str) -> Option<i128> {
        let value = self.rvalue(id);
        let result = self.integer_value(value);
        if result.is_none() && !self.is_error(value) {
            self.error(self.span(value), format!("{what} must be an integer constant expression"));
        }
        result
    }

    pub fn integer_value(&self, value: ExprId) -> Option<i128> {
        Some(self.types().integer(self.type_of(value))?.integer_value(self.evaluate(value)?[0]))
    }

    /// The bytes that an initialiser gives, or the first of its values that is not constant.
    pub(super) fn data(&mut self, initializer: &Initializer) -> Result<Data, ExprId> {
        let mut data = Data::default();
        for &(offset, value) in &initializer.values {
            self.write(&mut data, offset, value).ok_or(value)?;
            if self.initialized_bytes + data.bytes.len() > MAX_INITIALIZED_BYTES {
                let message =
                    format!("the program's initialisers exceed the limit of {} MiB", MAX_INITIALIZED_BYTES >> 20);
                self.stop(Diagnostic::error(self.span(value), message).with_hint("pass the data in a buffer"));
                return Err(value);
            }
        }
        self.initialized_bytes += data.bytes.len();
        Ok(data)
    }

    fn write(&self, data: &mut Data, offset: u32, value: ExprId) -> Option<()> {
        match self.types().lanes(self.type_of(value)) {
            Some(lanes) if lanes.ty.is_pointer() => match self.address(value)? {
                (Some(base), _) if self.program[base].storage == Storage::Automatic => return None,
                (Some(base), addend) => data.pointers.push((offset, base, addend)),
                (None, address) => data.write(offset, &address.to_le_bytes()[..self.types().pointer_bytes as usize]),
            },
            Some(lanes) => {
                data.write(offset, &to_bytes(&self.evaluate(value)?, lanes.ty).collect::<SmallVec<[u8; 16]>>())
            }
            None => return self.write_aggregate(data, offset, value),
        }
        Some(())
    }

    fn write_aggregate(&self, data: &mut Data, offset: u32, value: ExprId) -> Option<()> {
        match &self.program[value].kind {
            ExprKind::Retype(inner) | ExprKind::Load(inner) => self.write_aggregate(data, offset, *inner),
            ExprKind::CompoundLiteral(_, initializer) => {
                initializer.values.iter().try_for_each(|&(within, part)| self.write(data, offset + within, part))
            }
            _ => {
                let (source, start) = self.data_at(value)?;
                let (size, bytes) =
                    (self.types().size(self.type_of(value)), source.bytes.get(start as usize..).unwrap_or_default());
                data.write(offset, &bytes[..bytes.len().min(size as usize)]);
                let within = source.pointers.iter().filter(|pointer| (start..start + size).contains(&pointer.0));
                data.pointers.extend(within.map(|&(at, base, addend)| (at - start + offset, base, addend)));
                Some(())
            }
        }
    }
}

impl Data {
    fn write(&mut self, offset: u32, bytes: &[u8]) {
        let (start, end) = (offset as usize, offset as usize + bytes.len());
        if start < self.bytes.len() || bytes.iter().any(|&byte| byte != 0) {
            // The caller refuses data over the limit, so there is no need to allocate more than one byte past it.
            self.bytes.resize(self.bytes.len().max(end.min(MAX_INITIALIZED_BYTES + 1)), 0);
            self.bytes.get_mut(start..end).into_iter().for_each(|place| place.copy_from_slice(bytes));
        }
    }
}
