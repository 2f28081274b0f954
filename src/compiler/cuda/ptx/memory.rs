//! The PTX instructions that access memory.

use super::lanes::{WHOLE_WARP, from_lane, place_in_matrix};
use super::{Assembler, Statement};
use crate::cuda::shared_addresses;
use crate::ir::BinaryOp::*;
use crate::ir::*;

/// What the suffixes of an access say.
#[derive(Default)]
struct Manner<'a> {
    is_shared: bool,
    is_volatile: bool,
    order: Option<MemoryOrder>,
    is_for_block: bool,
    /// The suffixes that say none of that, nor are hints for the caches.
    others: Vec<&'a str>,
}

impl<'a> Manner<'a> {
    fn of(suffixes: &[&'a str]) -> Self {
        let mut manner = Self::default();
        for &suffix in suffixes {
            match suffix {
                "shared" | "shared::cta" => manner.is_shared = true,
                "volatile" => manner.is_volatile = true,
                "relaxed" => manner.order = Some(MemoryOrder::Relaxed),
                "acquire" => manner.order = Some(MemoryOrder::Acquire),
                "release" => manner.order = Some(MemoryOrder::Release),
                "acq_rel" => manner.order = Some(MemoryOrder::AcquireRelease),
                "cta" => manner.is_for_block = true,
                "global" | "gpu" | "sys" | "weak" | "nc" | "ca" | "cg" | "cs" | "lu" | "cv" | "wb" | "wt" => {}
                // That hint takes one more operand.
                _ if suffix != "L2::cache_hint" && (suffix.starts_with("L1::") || suffix.starts_with("L2::")) => {}
                _ => manner.others.push(suffix),
            }
        }
        manner
    }

    fn atomic(&self, op: AtomicOp) -> Op {
        let scope = if self.is_for_block { MemoryScope::WorkGroup } else { MemoryScope::Device };
        Op::Atomic(op, Consistency::new(self.order.unwrap_or(MemoryOrder::Relaxed), scope))
    }
}

/// The operation of an `atom`, a `red` or a `redux`.
pub(super) fn combining(name: &str, ty: Type, is_signed: bool) -> Option<BinaryOp> {
    Some(match (name, is_signed) {
        ("add", _) if ty.is_float() => FAdd,
        _ if ty.is_float() => return None,
        ("add", _) => Add,
        ("min", true) => SMin,
        ("min", false) => UMin,
        ("max", true) => SMax,
        ("max", false) => UMax,
        ("and", _) => And,
        ("or", _) => Or,
        ("xor", _) => Xor,
        _ => return None,
    })
}

impl Assembler<'_, '_> {
    /// The register and the bytes of `[%0 + 16]`.
    fn base_and_offset<'t>(&mut self, operand: &'t str) -> Option<(&'t str, Value)> {
        let (base, offset) = operand.split_once('+').unwrap_or((operand, "0"));
        Some((base.trim(), self.read(offset.trim(), Type::I32)?))
    }

    fn pointer(&mut self, operand: &str, is_shared: bool) -> Option<Value> {
        let (base, offset) = self.base_and_offset(operand)?;
        let base = if is_shared {
            self.read(base, Type::I32).map(|address| shared_addresses::pointer_at(self.builder, address))?
        } else {
            self.read(base, Type::Pointer(AddressSpace::Generic))?
        };
        Some(self.builder.offset(base, offset, 1))
    }

    /// `ld` and `st`.
    pub(super) fn access(&mut self, statement: &Statement) -> Option<()> {
        let (manner, is_load) = (Manner::of(statement.modifiers()), statement.name == "ld");
        let (ty, is_signed) = statement.ty().filter(|&(ty, _)| ty != Type::Bool)?;
        let (address, lanes) =
            if is_load { statement.operands.split_last() } else { statement.operands.split_first() }?;
        let (([], 1) | (["v2"], 2) | (["v4"], 4)) = (&manner.others[..], lanes.len()) else { return None };
        if manner.order.is_some() && (lanes.len() > 1 || ty.bits() < 32) {
            return None;
        }
        let pointer = self.pointer(address, manner.is_shared)?;
        let access = MemoryAccess { align: ty.bits() / 8 * lanes.len() as u32, volatile: manner.is_volatile };
        if is_load {
            let values = match manner.order {
                Some(_) => self.builder.emit(manner.atomic(AtomicOp::Load), &[pointer], &[ty]),
                None => self.builder.load(pointer, ty, lanes.len(), access),
            };
            let values: Values = values.into_iter().map(|value| self.fill_register(value, is_signed)).collect();
            return self.write_all(lanes, &values);
        }
        let values = self.read_all(lanes, ty)?;
        match manner.order {
            Some(_) => drop(self.builder.emit(manner.atomic(AtomicOp::Store), &[pointer, values[0]], &[])),
            None => self.builder.store(pointer, &values, access),
        }
        Some(())
    }

    /// `atom`, and `red`, which has no result.
    pub(super) fn atomic(&mut self, statement: &Statement) -> Option<()> {
        let manner = Manner::of(statement.modifiers());
        let (ty, is_signed) = statement.ty().filter(|(ty, _)| ty.bits() >= 32)?;
        let (results, sources) = statement.operands.split_at_checked(usize::from(statement.name == "atom"))?;
        let op = match (&manner.others[..], sources.len()) {
            (["cas"], 3) if ty.is_integer() => AtomicOp::CompareExchange,
            (["exch"], 2) => AtomicOp::Exchange,
            ([name], 2) => AtomicOp::Update(combining(name, ty, is_signed)?),
            _ => return None,
        };
        let mut operands = self.read_all(&sources[1..], ty)?;
        operands.insert(0, self.pointer(sources[0], manner.is_shared)?);
        let old = self.builder.emit(manner.atomic(op), &operands, &[ty]);
        self.write_all(results, &old)
    }

    /// `cp.async`. The copy is made at once, so there is nothing to wait for.
    pub(super) fn copy(&mut self, statement: &Statement) -> Option<()> {
        let manner = Manner::of(&statement.suffixes);
        let (to, from, size, given) = match (&manner.others[..], &statement.operands[..]) {
            (["async", "commit_group" | "wait_group" | "wait_all"], _) => return Some(()),
            (["async"], &[to, from, size]) if manner.is_shared => (to, from, size, None),
            (["async"], &[to, from, size, given]) if manner.is_shared => (to, from, size, Some(given)),
            _ => return None,
        };
        let (to, from, size) = (self.pointer(to, true)?, self.pointer(from, false)?, self.read(size, Type::I32)?);
        let bytes = self.builder.function.as_constant(size).filter(|bytes| matches!(bytes, 4 | 8 | 16))? as u32;
        let copy =
            |builder: &mut Builder, to, from, bytes| builder.emit(Op::Copy { bytes, align: bytes }, &[to, from], &[]);
        let Some(given) = given else {
            copy(self.builder, to, from, bytes);
            return Some(());
        };
        let given = self.read(given, Type::I32)?;
        let is_whole = self.builder.compare(Comparison::ULe, size, given);
        // What the source does not give is filled with zeros.
        let copy_part = |builder: &mut Builder| {
            builder.emit(Op::Zero { bytes, align: bytes }, &[to], &[]);
            for at in 0..bytes - 1 {
                let index = builder.constant(Type::I32, at.into());
                let is_given = builder.compare(Comparison::ULt, index, given);
                builder.if_then(is_given, |builder| {
                    let [to, from] = [to, from].map(|pointer| builder.offset_bytes(pointer, at));
                    copy(builder, to, from, 1);
                });
            }
            Values::new()
        };
        self.builder.if_else(is_whole, |builder| copy(builder, to, from, bytes), copy_part);
        Some(())
    }

    /// `ldmatrix` and `stmatrix`. Lanes `8 * i` to `8 * i + 7` give the addresses of the rows of matrix `i`.
    pub(super) fn access_matrices(&mut self, statement: &Statement) -> Option<()> {
        let (mut manner, is_load) = (Manner::of(&statement.suffixes), statement.name == "ldmatrix");
        let is_transposed = manner.others.contains(&"trans");
        manner.others.retain(|suffix| !matches!(*suffix, "sync" | "aligned" | "m8n8" | "trans"));
        let (address, words) =
            if is_load { statement.operands.split_last() } else { statement.operands.split_first() }?;
        let ((["x1", "b16"], 1) | (["x2", "b16"], 2) | (["x4", "b16"], 4)) = (&manner.others[..], words.len()) else {
            return None;
        };
        let (base, offset) = self.base_and_offset(address)?;
        let base = match manner.is_shared {
            true => self.read(base, Type::I32)?,
            false => self.read(base, Type::I64).map(|generic| shared_addresses::address_of(self.builder, generic))?,
        };
        let own_row = self.builder.binary(Add, base, offset);
        self.meet(WHOLE_WARP)?;
        let (row, column) = place_in_matrix(self.builder);
        let (row, column, ty, parts) =
            if is_transposed { (column, row, Type::I16, 2) } else { (row, column, Type::I32, 1) };
        let access = MemoryAccess::aligned(ty.bits() / 8);
        for (matrix, word) in (0_u64..).zip(words) {
            let place = |part: u64| {
                let start = from_lane(self.builder, own_row, row, 8 * matrix + part);
                let start = shared_addresses::pointer_at(self.builder, start);
                self.builder.offset(start, column, 2)
            };
            let pointers: Values = (0..parts).map(place).collect();
            if is_load {
                let values: Values = pointers.iter().map(|&it| self.builder.load(it, ty, 1, access)[0]).collect();
                let value = self.builder.reinterpret(&values, Type::I32)[0];
                self.write(word, value)?;
            } else {
                let values = self.read(word, Type::I32).map(|word| self.builder.reinterpret(&[word], ty))?;
                pointers.iter().zip(values).for_each(|(&pointer, value)| self.builder.store(pointer, &[value], access));
            }
        }
        Some(())
    }
}
