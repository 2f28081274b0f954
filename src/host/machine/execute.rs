//! The inner loop, which takes the steps that need only registers and open memory.

use crate::code::{Action, IntegerConversion, Register, Step};
use crate::libc::math::FUNCTIONS;
use crate::memory::{copy_open, open_bytes};

/// Every number that a [`Register`] can be is in range, so no access to one is tested.
pub const WINDOW: usize = Register::MAX as usize + 1;
pub type Registers = [u64; WINDOW];

/// A longer copy is left to the caller, which counts its bytes as work.
const SHORT_COPY_BYTES: u32 = 256;

#[inline(always)]
fn signed(bits: u64, step: &Step) -> i64 {
    (bits.wrapping_shl(step.unused_bits.into()) as i64).wrapping_shr(step.unused_bits.into())
}

#[inline(always)]
pub fn narrowed(bits: u64, unused_bits: u32) -> u64 {
    bits & u64::MAX.wrapping_shr(unused_bits)
}

#[inline(always)]
pub fn address(step: &Step, registers: &Registers) -> u64 {
    let index = signed(registers[usize::from(step.c)], step).wrapping_mul(step.x.into());
    registers[usize::from(step.b)].wrapping_add_signed(index.wrapping_add((step.y as i32).into()))
}

/// Out of range, x86 gives the least integer of the instruction's width.
#[inline(always)]
fn to_integer(value: f64, step: &Step) -> u64 {
    const SIGNED_32: u32 = IntegerConversion::Signed32 as u32;
    const UNSIGNED_64: u32 = IntegerConversion::Unsigned64 as u32;
    let integer = match step.x {
        SIGNED_32 if value < -f64::from(i32::MIN) => (value as i32).into(),
        SIGNED_32 => i32::MIN.into(),
        UNSIGNED_64 if value >= 0.0 => value as u64 as i64,
        _ if value < -(i64::MIN as f64) => value as i64,
        _ => i64::MIN,
    };
    narrowed(integer as u64, step.y)
}

/// Takes steps from `next` on, and gives the first that it has not taken. It stops at one that it cannot take, or at a
/// jump once `fuel`, which is one for each step, has run out.
#[inline(never)]
pub fn execute(
    steps: &[Step],
    mut next: usize,
    registers: &mut Registers,
    open: &mut [Vec<u8>],
    fuel: &mut i32,
) -> usize {
    // The step at which the fuel would run out if no jump were taken. So only a jump needs to count.
    let mut horizon = next as isize + *fuel as isize;
    loop {
        let step = &steps[next];
        let (b, c) = (registers[usize::from(step.b)], registers[usize::from(step.c)]);
        macro_rules! third {
            () => {
                registers[usize::from(step.x as Register)]
            };
        }
        macro_rules! or_stop {
            ($option:expr) => {
                match $option {
                    Some(value) => value,
                    None => break,
                }
            };
        }
        macro_rules! load {
            ($integer:ty) => {{
                let bytes = or_stop!(open_bytes(open, address(step, registers)).and_then(|bytes| bytes.first_chunk()));
                <$integer>::from_le_bytes(*bytes).into()
            }};
        }
        macro_rules! effect {
            ($effect:expr) => {{
                or_stop!($effect);
                next += 1;
                continue;
            }};
        }
        macro_rules! store {
            ($integer:ty) => {{
                let bytes = open_bytes(open, address(step, registers)).and_then(|bytes| bytes.first_chunk_mut());
                effect!(bytes.map(|bytes| *bytes = (registers[usize::from(step.a)] as $integer).to_le_bytes()))
            }};
        }
        macro_rules! jump_if {
            ($condition:expr) => {{
                if $condition {
                    if horizon <= next as isize {
                        break;
                    }
                    horizon += step.y as isize - next as isize - 1;
                    next = step.y as usize;
                } else {
                    next += 1;
                }
                continue;
            }};
        }
        let integer = |bits: u64| narrowed(bits, step.unused_bits.into());
        let bits = || u64::from(step.y) << 32 | u64::from(step.x);
        let count = || c as u32 & (63 - u32::from(step.unused_bits));
        let (float, double) = (|bits: u64| f32::from_bits(bits as u32), f64::from_bits);
        let of_float = |value: f32| u64::from(value.to_bits());
        registers[usize::from(step.a)] = match step.action {
            Action::Move => b,
            Action::AndBits => b & bits(),
            Action::XorBits => b ^ bits(),
            Action::Select if b != 0 => c,
            Action::Select => third!(),

            Action::Add => integer(b.wrapping_add(c)),
            Action::Subtract => integer(b.wrapping_sub(c)),
            Action::Multiply => integer(b.wrapping_mul(c)),
            Action::MultiplyAdd => integer(b.wrapping_mul(c).wrapping_add(third!())),
            Action::SignedDivide => integer(or_stop!(signed(b, step).checked_div(signed(c, step))) as u64),
            Action::SignedRemainder => integer(or_stop!(signed(b, step).checked_rem(signed(c, step))) as u64),
            Action::UnsignedDivide => or_stop!(b.checked_div(c)),
            Action::UnsignedRemainder => or_stop!(b.checked_rem(c)),
            Action::And => b & c,
            Action::Or => b | c,
            Action::Xor => b ^ c,
            Action::ShiftLeft => integer(b.wrapping_shl(count())),
            Action::ShiftRight => b.wrapping_shr(count()),
            Action::SignedShiftRight => integer(signed(b, step).wrapping_shr(count()) as u64),
            Action::Equal => (b == c).into(),
            Action::NotEqual => (b != c).into(),
            Action::SignedLess => (signed(b, step) < signed(c, step)).into(),
            Action::SignedLessOrEqual => (signed(b, step) <= signed(c, step)).into(),
            Action::Less => (b < c).into(),
            Action::LessOrEqual => (b <= c).into(),

            Action::AddFloat => of_float(float(b) + float(c)),
            Action::SubtractFloat => of_float(float(b) - float(c)),
            Action::MultiplyFloat => of_float(float(b) * float(c)),
            Action::MultiplyAddFloat => of_float(float(b) * float(c) + float(third!())),
            Action::DivideFloat => of_float(float(b) / float(c)),
            Action::EqualFloat => (float(b) == float(c)).into(),
            Action::NotEqualFloat => (float(b) != float(c)).into(),
            Action::LessFloat => (float(b) < float(c)).into(),
            Action::LessOrEqualFloat => (float(b) <= float(c)).into(),
            Action::AddDouble => (double(b) + double(c)).to_bits(),
            Action::SubtractDouble => (double(b) - double(c)).to_bits(),
            Action::MultiplyDouble => (double(b) * double(c)).to_bits(),
            Action::MultiplyAddDouble => (double(b) * double(c) + double(third!())).to_bits(),
            Action::DivideDouble => (double(b) / double(c)).to_bits(),
            Action::EqualDouble => (double(b) == double(c)).into(),
            Action::NotEqualDouble => (double(b) != double(c)).into(),
            Action::LessDouble => (double(b) < double(c)).into(),
            Action::LessOrEqualDouble => (double(b) <= double(c)).into(),
            Action::MathFloat => of_float(FUNCTIONS[step.y as usize].1(float(b).into(), float(c).into()) as f32),
            Action::MathDouble => FUNCTIONS[step.y as usize].1(double(b), double(c)).to_bits(),

            Action::SignExtend => narrowed(signed(b, step) as u64, step.y),
            Action::SignedToFloat => of_float(signed(b, step) as f32),
            Action::SignedToDouble => (signed(b, step) as f64).to_bits(),
            Action::UnsignedToFloat => of_float(b as f32),
            Action::UnsignedToDouble => (b as f64).to_bits(),
            Action::FloatToDouble => f64::from(float(b)).to_bits(),
            Action::DoubleToFloat => of_float(double(b) as f32),
            Action::FloatToInteger => to_integer(float(b).into(), step),
            Action::DoubleToInteger => to_integer(double(b), step),

            Action::Address => address(step, registers),
            Action::Load1 => load!(u8),
            Action::Load2 => load!(u16),
            Action::Load4 => load!(u32),
            Action::Load8 => load!(u64),
            Action::Store1 => store!(u8),
            Action::Store2 => store!(u16),
            Action::Store4 => store!(u32),
            Action::Store8 => store!(u64),
            Action::Copy | Action::Zero if step.x > SHORT_COPY_BYTES => break,
            Action::Copy => effect!(copy_open(open, b, c, step.x as usize)),
            Action::Zero => {
                effect!(open_bytes(open, b).and_then(|it| it.get_mut(..step.x as usize)).map(|it| it.fill(0)))
            }

            Action::Jump => jump_if!(true),
            Action::JumpIfEqual => jump_if!(b == c),
            Action::JumpIfNotEqual => jump_if!(b != c),
            Action::JumpIfSignedLess => jump_if!(signed(b, step) < signed(c, step)),
            Action::JumpIfSignedLessOrEqual => jump_if!(signed(b, step) <= signed(c, step)),
            Action::JumpIfLess => jump_if!(b < c),
            Action::JumpIfLessOrEqual => jump_if!(b <= c),

            Action::Evaluate | Action::Primitive => break,
            Action::BeginVariable | Action::EndVariables | Action::GrowStack => break,
            Action::Switch | Action::Call | Action::Return | Action::Unreachable => break,
        };
        next += 1;
    }
    *fuel = (horizon - next as isize) as i32;
    next
}
