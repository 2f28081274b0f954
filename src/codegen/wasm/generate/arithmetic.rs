//! Arithmetic on a scalar or on one vector, with the results that `ir::eval` defines. A function gives `None` where
//! WebAssembly has no good way, and the caller then takes the lanes one by one, or asks the host.

use super::Generator;
use super::assembler::{Kind, Operand, Operand::*};
use super::opcodes::*;
use super::values::{Form, INT};
use crate::conventions::{ADDRESS_MASK, MAX_OFFSET};
use clscope_compiler::ir::{BinaryOp, Comparison, Type, UnaryOp};

impl Generator<'_> {
    pub(super) fn with_constant(&mut self, row: Row, form: Form, x: Operand, bits: u64) -> Operand {
        let constant = self.constant(form, bits);
        self.emit(row, form, &[x, constant])
    }

    pub(super) fn plus(&mut self, form: Form, x: Operand, term: i64) -> Operand {
        if term == 0 { x } else { self.with_constant(ADD, form, x, term as u64) }
    }

    pub(super) fn times(&mut self, form: Form, x: Operand, factor: i64) -> Operand {
        match factor {
            1.. if factor.count_ones() == 1 => self.shift(SHL, form, x, factor.ilog2()),
            _ => self.with_constant(MUL, form, x, factor as u64),
        }
    }

    pub(super) fn shift(&mut self, row: Row, form: Form, x: Operand, count: u32) -> Operand {
        match count {
            0 => x,
            _ if form.kind() == Kind::I64 => self.emit(row, form, &[x, Long(count.into())]),
            _ => self.emit(row, form, &[x, Int(count as i32)]),
        }
    }

    /// Extends the sign of a narrow integer to 32 bits.
    pub(super) fn signed(&mut self, form: Form, x: Operand) -> Operand {
        let unused = 32_u32.saturating_sub(form.ty.bits());
        let raised = self.shift(SHL, form, x, unused);
        self.shift(SHR_S, form, raised, unused)
    }

    /// Clears the bits above those of a narrow integer.
    pub(super) fn trimmed(&mut self, form: Form, x: Operand) -> Operand {
        if form.ty.bits() >= 32 {
            x
        } else {
            self.with_constant(AND, Form { ty: Type::I32, ..form }, x, form.ty.mask())
        }
    }

    pub(super) fn extend(&mut self, x: Operand, is_signed: bool) -> Operand {
        self.code.make(Kind::I64, I64_EXTEND_I32_S + Opcode::from(!is_signed), &[x])
    }

    pub(super) fn unary(&mut self, op: UnaryOp, form: Form, x: Operand) -> Option<Operand> {
        let row = match op {
            UnaryOp::Not => return Some(self.with_constant(XOR, form, x, form.ty.mask())),
            UnaryOp::PopCount if form.is_vector && !form.is_wide() => return Some(self.count_ones(x)),
            UnaryOp::PopCount => POPCNT,
            _ if form.ty.bits() < 32 => return None,
            UnaryOp::ReverseBits => return Some(self.reverse_bits(form, x)),
            UnaryOp::CountLeadingZeros => CLZ,
            UnaryOp::CountTrailingZeros => CTZ,
            UnaryOp::FNeg => FLOAT_NEG,
            UnaryOp::FAbs => FLOAT_ABS,
            UnaryOp::Floor => FLOOR,
            UnaryOp::Ceil => CEIL,
            UnaryOp::Trunc => TRUNC,
            UnaryOp::RoundEven => NEAREST,
            UnaryOp::Sqrt => SQRT,
        };
        (form.opcode(row) != 0).then(|| self.emit(row, form, &[x]))
    }

    /// The count of a vector's shift is an `i32` scalar.
    pub(super) fn binary(&mut self, op: BinaryOp, form: Form, mut a: Operand, mut b: Operand) -> Option<Operand> {
        use BinaryOp::*;
        let is_shift = matches!(op, Shl | LShr | AShr);
        let needs_scalars = op.divides_integers() || matches!(op, SMulHigh | UMulHigh);
        if form.ty == Type::F16 || needs_scalars && form.part_count() == 2 {
            return None;
        }
        if matches!(op, SMulHigh | SDiv | SRem | SMin | SMax | AShr) {
            (a, b) = (self.signed(form, a), if is_shift { b } else { self.signed(form, b) });
        }
        if is_shift && form.ty.bits() < 32 {
            b = self.emit(AND, INT, &[b, Int(form.ty.bits() as i32 - 1)]);
        }
        let row = match op {
            And => return Some(self.emit(AND, form, &[a, b])),
            Or => return Some(self.emit(OR, form, &[a, b])),
            Xor => return Some(self.emit(XOR, form, &[a, b])),
            Add => ADD,
            Sub => SUB,
            Mul => MUL,
            Shl => SHL,
            LShr => SHR_U,
            AShr => SHR_S,
            FAdd => FLOAT_ADD,
            FSub => FLOAT_SUB,
            FMul => FLOAT_MUL,
            FDiv => FLOAT_DIV,
            SDiv | UDiv | SRem | URem if form.is_vector => {
                let result = self.divide_words(matches!(op, SDiv | SRem), matches!(op, SRem | URem), a, b);
                return Some(self.trimmed(form, result));
            }
            SDiv => DIV_S,
            UDiv => DIV_U,
            SRem => REM_S,
            URem => REM_U,
            SMulHigh | UMulHigh => return Some(self.high_half(op == SMulHigh, form, a, b)),
            SMin | SMax | UMin | UMax | FMin | FMax => {
                let chosen = self.extreme(op, form, a, b);
                return Some(self.trimmed(form, chosen));
            }
        };
        if op.divides_integers() {
            b = self.safe_divisor(matches!(op, SDiv | SRem), form, a, b);
        }
        let result = self.emit(row, form, &[a, b]);
        Some(self.trimmed(form, result))
    }

    /// A minimum or a maximum. Narrow signed operands have had their signs extended.
    pub(super) fn extreme(&mut self, op: BinaryOp, form: Form, a: Operand, b: Operand) -> Operand {
        let form = if form.ty.bits() < 32 { Form { ty: Type::I32, ..form } } else { form };
        let (row, less, [x, y]) = match op {
            BinaryOp::SMin => (MIN_S, Comparison::SLt, [b, a]),
            BinaryOp::SMax => (MAX_S, Comparison::SLt, [a, b]),
            BinaryOp::UMin => (MIN_U, Comparison::ULt, [b, a]),
            BinaryOp::UMax => (MAX_U, Comparison::ULt, [a, b]),
            BinaryOp::FMin => ([0; 4], Comparison::FLt, [b, a]),
            _ => ([0; 4], Comparison::FLt, [a, b]),
        };
        if form.opcode(row) != 0 {
            return self.emit(row, form, &[a, b]);
        }
        let mut takes_second = self.compare(less, form, x, y);
        if op.is_float() {
            let is_nan = self.compare(Comparison::FNe, form, a, a);
            takes_second = self.emit(OR, Form { ty: Type::I32, ..form }, &[takes_second, is_nan]);
        }
        self.emit(SELECT, form, &[b, a, takes_second])
    }

    /// Of a vector, each lane of the result is as wide as those of the operands. The type is not `f16`.
    pub(super) fn compare(&mut self, comparison: Comparison, form: Form, a: Operand, b: Operand) -> Operand {
        let mut row = match comparison {
            Comparison::Eq => EQ,
            Comparison::Ne => NE,
            Comparison::SLt => LT_S,
            Comparison::SLe => LE_S,
            Comparison::ULt => LT_U,
            Comparison::ULe => LE_U,
            Comparison::FEq => FLOAT_EQ,
            Comparison::FNe => FLOAT_NE,
            Comparison::FLt => FLOAT_LT,
            Comparison::FLe => FLOAT_LE,
        };
        let mut operands = [a, b];
        if form.ty.is_pointer() {
            operands = operands.map(|x| self.with_constant(AND, form, x, ADDRESS_MASK));
        }
        if matches!(comparison, Comparison::SLt | Comparison::SLe) {
            operands = operands.map(|x| self.signed(form, x));
        } else if form.opcode(row) == 0 {
            // With their top bits flipped, unsigned numbers compare as signed ones.
            operands = operands.map(|x| self.with_constant(XOR, form, x, 1 << 63));
            row = if comparison == Comparison::ULt { LT_S } else { LE_S };
        }
        self.code.make(if form.is_vector { Kind::V128 } else { Kind::I32 }, form.opcode(row), &operands)
    }

    /// How far an index moves a pointer. `form` has 64 bits, and `index_type` is what the index was extended from.
    pub(super) fn offset_bytes(&mut self, form: Form, mut index: Operand, index_type: Type, stride: u32) -> Operand {
        let most = MAX_OFFSET / i64::from(stride.max(1));
        if index_type == Type::I64 || most <= 1 << 31 {
            for (op, bound) in [(BinaryOp::SMax, -most), (BinaryOp::SMin, most)] {
                let bound = self.constant(form, bound as u64);
                index = self.extreme(op, form, index, bound);
            }
        }
        self.times(form, index, stride.into())
    }

    /// A pointer keeps its object, however far it is moved.
    pub(super) fn moved(&mut self, form: Form, pointer: Operand, bytes: Operand) -> Operand {
        let sum = self.emit(ADD, form, &[pointer, bytes]);
        let fields =
            [(sum, ADDRESS_MASK), (pointer, !ADDRESS_MASK)].map(|(x, mask)| self.with_constant(AND, form, x, mask));
        self.emit(OR, form, &fields)
    }
}
