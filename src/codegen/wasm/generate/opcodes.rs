//! WebAssembly's instructions, as its specification numbers them.

/// The high byte is the instruction's prefix, if it has one.
pub type Opcode = u16;

/// One operation on a narrow scalar, a wide scalar, a vector of narrow lanes and one of wide lanes. *Wide* is 64 bits, and
/// *narrow* 32. 0 stands where WebAssembly has no such instruction.
pub type Row = [Opcode; 4];

const fn simd(number: u8) -> Opcode {
    0xfd00 | number as Opcode
}

pub const BLOCK: Opcode = 0x02;
pub const LOOP: Opcode = 0x03;
pub const IF: Opcode = 0x04;
pub const ELSE: Opcode = 0x05;
pub const END: Opcode = 0x0b;
pub const BR: Opcode = 0x0c;
pub const BR_IF: Opcode = 0x0d;
pub const CALL: Opcode = 0x10;
pub const CALL_INDIRECT: Opcode = 0x11;
pub const DROP: Opcode = 0x1a;
pub const LOCAL_GET: Opcode = 0x20;
pub const LOCAL_SET: Opcode = 0x21;
pub const I32_CONST: Opcode = 0x41;
pub const I64_CONST: Opcode = 0x42;
pub const I32_EQZ: Opcode = 0x45;

pub const I32_LOAD: Opcode = 0x28;
pub const I64_LOAD: Opcode = 0x29;
pub const F32_LOAD: Opcode = 0x2a;
pub const F64_LOAD: Opcode = 0x2b;
pub const I32_LOAD8_U: Opcode = 0x2d;
pub const I32_LOAD16_U: Opcode = 0x2f;
pub const I32_STORE: Opcode = 0x36;
pub const I64_STORE: Opcode = 0x37;
pub const F32_STORE: Opcode = 0x38;
pub const F64_STORE: Opcode = 0x39;
pub const I32_STORE8: Opcode = 0x3a;
pub const I32_STORE16: Opcode = 0x3b;
pub const V128_LOAD: Opcode = simd(0);
pub const V128_LOAD16X4_U: Opcode = simd(4);
pub const V128_STORE: Opcode = simd(11);
/// Those for 16, 32 and 64 bits follow each of these two.
pub const V128_LOAD8_LANE: Opcode = simd(84);
pub const V128_STORE8_LANE: Opcode = simd(88);
/// That for 64 bits follows.
pub const V128_LOAD32_ZERO: Opcode = simd(92);

pub const SHUFFLE: Opcode = simd(13);
/// Those for `i64x2`, `f32x4` and `f64x2` follow.
pub const I32X4_SPLAT: Opcode = simd(17);
/// Each type's `replace_lane` follows its `extract_lane`, and the types come in the same order as for `splat`.
pub const I32X4_EXTRACT_LANE: Opcode = simd(27);
pub const ANY_TRUE: Opcode = simd(83);
pub const BITMASK: Opcode = simd(164);

pub const ADD: Row = [0x6a, 0x7c, simd(174), simd(206)];
pub const SUB: Row = [0x6b, 0x7d, simd(177), simd(209)];
pub const MUL: Row = [0x6c, 0x7e, simd(181), simd(213)];
pub const DIV_S: Row = [0x6d, 0x7f, 0, 0];
pub const DIV_U: Row = [0x6e, 0x80, 0, 0];
pub const REM_S: Row = [0x6f, 0x81, 0, 0];
pub const REM_U: Row = [0x70, 0x82, 0, 0];
pub const AND: Row = [0x71, 0x83, simd(78), simd(78)];
pub const OR: Row = [0x72, 0x84, simd(80), simd(80)];
pub const XOR: Row = [0x73, 0x85, simd(81), simd(81)];
pub const SHL: Row = [0x74, 0x86, simd(171), simd(203)];
pub const SHR_S: Row = [0x75, 0x87, simd(172), simd(204)];
pub const SHR_U: Row = [0x76, 0x88, simd(173), simd(205)];
pub const MIN_S: Row = [0, 0, simd(182), 0];
pub const MIN_U: Row = [0, 0, simd(183), 0];
pub const MAX_S: Row = [0, 0, simd(184), 0];
pub const MAX_U: Row = [0, 0, simd(185), 0];
pub const CLZ: Row = [0x67, 0x79, 0, 0];
pub const CTZ: Row = [0x68, 0x7a, 0, 0];
pub const POPCNT: Row = [0x69, 0x7b, 0, 0];
/// The condition is the last operand.
pub const SELECT: Row = [0x1b, 0x1b, simd(82), simd(82)];

pub const EQ: Row = [0x46, 0x51, simd(55), simd(214)];
pub const NE: Row = [0x47, 0x52, simd(56), simd(215)];
pub const LT_S: Row = [0x48, 0x53, simd(57), simd(216)];
pub const LT_U: Row = [0x49, 0x54, simd(58), 0];
pub const LE_S: Row = [0x4c, 0x57, simd(61), simd(218)];
pub const LE_U: Row = [0x4d, 0x58, simd(62), 0];
pub const FLOAT_EQ: Row = [0x5b, 0x61, simd(65), simd(71)];
pub const FLOAT_NE: Row = [0x5c, 0x62, simd(66), simd(72)];
pub const FLOAT_LT: Row = [0x5d, 0x63, simd(67), simd(73)];
pub const FLOAT_LE: Row = [0x5f, 0x65, simd(69), simd(75)];

pub const FLOAT_ABS: Row = [0x8b, 0x99, simd(224), simd(236)];
pub const FLOAT_NEG: Row = [0x8c, 0x9a, simd(225), simd(237)];
pub const CEIL: Row = [0x8d, 0x9b, simd(103), simd(116)];
pub const FLOOR: Row = [0x8e, 0x9c, simd(104), simd(117)];
pub const TRUNC: Row = [0x8f, 0x9d, simd(105), simd(122)];
pub const NEAREST: Row = [0x90, 0x9e, simd(106), simd(148)];
pub const SQRT: Row = [0x91, 0x9f, simd(227), simd(239)];
pub const FLOAT_ADD: Row = [0x92, 0xa0, simd(228), simd(240)];
pub const FLOAT_SUB: Row = [0x93, 0xa1, simd(229), simd(241)];
pub const FLOAT_MUL: Row = [0x94, 0xa2, simd(230), simd(242)];
pub const FLOAT_DIV: Row = [0x95, 0xa3, simd(231), simd(243)];
/// These two give their first operand if either is a NaN.
pub const PSEUDO_MIN: Row = [0, 0, simd(234), simd(246)];
pub const PSEUDO_MAX: Row = [0, 0, simd(235), simd(247)];

pub const I8X16_POPCNT: Opcode = simd(98);
pub const I16X8_ADD_PAIRS_U: Opcode = simd(125);
pub const I32X4_ADD_PAIRS_U: Opcode = simd(127);

pub const WRAP: Opcode = 0xa7;
/// The unsigned one follows.
pub const I64_EXTEND_I32_S: Opcode = 0xac;
/// Those from an unsigned `i32`, a signed `i64` and an unsigned one follow each of these two.
pub const F32_CONVERT_I32_S: Opcode = 0xb2;
pub const F64_CONVERT_I32_S: Opcode = 0xb7;
/// Add 1 for an unsigned result, 2 for an operand of `f64`, and 4 for a result of `i64`.
pub const I32_TRUNC_SAT_F32_S: Opcode = 0xfc00;
pub const DEMOTE: Opcode = 0xb6;
pub const PROMOTE: Opcode = 0xbb;
/// Those that give an `i64`, an `f32` and an `f64` follow.
pub const I32_REINTERPRET: Opcode = 0xbc;

pub const F32X4_DEMOTE: Opcode = simd(94);
pub const F64X2_PROMOTE: Opcode = simd(95);
pub const I16X8_EXTEND_LOW_U: Opcode = simd(137);
pub const I32X4_EXTEND_LOW_U: Opcode = simd(169);
/// To these two, add 1 for the high lanes, and 2 for unsigned ones.
pub const I64X2_EXTEND_LOW_S: Opcode = simd(199);
pub const I64X2_EXTMUL_LOW_S: Opcode = simd(220);
/// The unsigned one follows each of these four.
pub const I32X4_TRUNC_SAT_F64_S: Opcode = simd(252);
pub const I32X4_TRUNC_SAT_S: Opcode = simd(248);
pub const F32X4_CONVERT_S: Opcode = simd(250);
pub const F64X2_CONVERT_LOW_S: Opcode = simd(254);
