//! The signatures of the built-in functions that take scalars and vectors, and how a call is matched to one.
//!
//! A signature is its parameters and then its result, with spaces between. Each is a letter for the scalar, and perhaps
//! a size: `2` to `4`, `v` for a vector of the call's one size N, or `n` for that or a scalar.
//!
//! | Letter | Scalar |
//! |---|---|
//! | `T` | The call's one type, from the function's [`Family`] |
//! | `f`, `i`, `u`, `b`, `U` | f32, i32, u32, bool, u64 |
//! | `k` | i32 or u32, whatever the other arguments are |
//! | `e` | i32, or abstract if `T` is |
//! | `-` | No result |

use super::Checker;
use crate::source::Span;
use crate::wgsl::builtin::Builtin::{self, *};
use crate::wgsl::tree::ExprId;
use crate::wgsl::types::{Scalar, TypeId};

#[derive(Clone, Copy)]
pub enum Family {
    Float,
    Number,
    Signed,
    Integer,
    Any,
}

impl Family {
    fn has(self, scalar: Scalar) -> bool {
        match self {
            Self::Float => scalar.is_float(),
            Self::Number => scalar != Scalar::Bool,
            Self::Signed => scalar != Scalar::Bool && !scalar.is_unsigned(),
            Self::Integer => scalar.is_integer() && !scalar.is_abstract(),
            Self::Any => true,
        }
    }

    fn describe(self) -> &'static str {
        ["f32 or f16", "f32, f16, i32 or u32", "f32, f16 or i32", "i32 or u32", "any scalar"][self as usize]
    }
}

/// A function's signatures, with `|` between them.
pub fn signatures(builtin: Builtin) -> (Family, &'static str) {
    use Family::{Float, Integer, Number, Signed};
    match builtin {
        Abs => (Number, "Tn Tn"),
        Sign => (Signed, "Tn Tn"),
        Min | Max => (Number, "Tn Tn Tn"),
        Clamp => (Number, "Tn Tn Tn Tn"),
        Dot => (Number, "Tv Tv T"),
        Atan2 | Pow | Step => (Float, "Tn Tn Tn"),
        Fma | Smoothstep => (Float, "Tn Tn Tn Tn"),
        Mix => (Float, "Tn Tn Tn Tn|Tv Tv T Tv"),
        Ldexp => (Float, "Tn en Tn"),
        Cross => (Float, "T3 T3 T3"),
        Distance => (Float, "Tn Tn T"),
        Length => (Float, "Tn T"),
        Normalize => (Float, "Tv Tv"),
        Reflect => (Float, "Tv Tv Tv"),
        FaceForward => (Float, "Tv Tv Tv Tv"),
        Refract => (Float, "Tv Tv T Tv"),
        CountLeadingZeros | CountOneBits | CountTrailingZeros | FirstLeadingBit | FirstTrailingBit | ReverseBits => {
            (Integer, "Tn Tn")
        }
        ExtractBits => (Integer, "Tn u u Tn"),
        InsertBits => (Integer, "Tn Tn u u Tn"),
        Select => (Family::Any, "Tn Tn b Tn|Tv Tv bv Tv"),
        All | Any => (Float, "bn b"),
        Dot4U8Packed => (Float, "u u u"),
        Dot4I8Packed => (Float, "u u i"),
        Pack4x8snorm | Pack4x8unorm => (Float, "f4 u"),
        Pack2x16snorm | Pack2x16unorm | Pack2x16float => (Float, "f2 u"),
        Pack4xI8 | Pack4xI8Clamp => (Float, "i4 u"),
        Pack4xU8 | Pack4xU8Clamp => (Float, "u4 u"),
        Unpack4x8snorm | Unpack4x8unorm => (Float, "u f4"),
        Unpack2x16snorm | Unpack2x16unorm | Unpack2x16float => (Float, "u f2"),
        Unpack4xI8 => (Float, "u i4"),
        Unpack4xU8 => (Float, "u u4"),
        StorageBarrier | TextureBarrier | WorkgroupBarrier | SubgroupBarrier => (Float, "-"),
        SubgroupAnd | SubgroupOr | SubgroupXor => (Integer, "Tn Tn"),
        SubgroupAll | SubgroupAny => (Float, "b b"),
        SubgroupBallot => (Float, "b u4"),
        SubgroupElect => (Float, "b"),
        SubgroupBroadcast | SubgroupShuffle | QuadBroadcast => (Number, "Tn k Tn"),
        SubgroupShuffleDown | SubgroupShuffleUp | SubgroupShuffleXor => (Number, "Tn u Tn"),
        _ if builtin.is_subgroup() => (Number, "Tn Tn"),
        _ if builtin == QuantizeToF16 || builtin.takes_derivative() => (Float, "fn fn"),
        _ => (Float, "Tn Tn"),
    }
}

fn fixed_scalar(letter: u8) -> Option<Scalar> {
    let index = b"fiubU".iter().position(|&known| known == letter)?;
    Some([Scalar::F32, Scalar::I32, Scalar::U32, Scalar::Bool, Scalar::U64][index])
}

/// The type of each parameter and of the result, if `given` fits `signature` with `t` for `T`.
fn bind(signature: &str, t: Scalar, given: &[(Scalar, u8)]) -> Option<Vec<TypeId>> {
    let (mut types, mut n) = (Vec::new(), None);
    for part in signature.split(' ').map(str::as_bytes) {
        let argument = given.get(types.len()).copied();
        let scalar = match part[0] {
            b'-' => return argument.is_none().then(|| [&types[..], &[TypeId::VOID]].concat()),
            b'T' => t,
            b'k' => Some(argument?.0.concrete()).filter(|it| matches!(it, Scalar::I32 | Scalar::U32))?,
            b'e' if t.is_abstract() && argument?.0.is_abstract() => Scalar::AbstractInt,
            letter => fixed_scalar(letter).unwrap_or(Scalar::I32),
        };
        let size = match part.get(1) {
            None => 1,
            Some(b'n') => *n.get_or_insert(argument.map_or(1, |(_, size)| size)),
            Some(b'v') => *n.get_or_insert(argument.map_or(2, |(_, size)| size.max(2))),
            Some(digit) => digit - b'0',
        };
        if argument.is_some_and(|argument| !argument.0.converts_to(scalar) || argument.1 != size) {
            return None;
        }
        types.push(scalar.vector(size));
    }
    (types.len() == given.len() + 1).then_some(types)
}

/// A signature's parameters, as WGSL would spell them.
pub fn describe(signature: &str) -> Vec<String> {
    let mut parameters: Vec<_> = signature.split(' ').map(str::as_bytes).collect();
    parameters.pop();
    let describe = |part: &[u8]| {
        let scalar = match part[0] {
            b'T' => "T",
            b'k' => "i32 or u32",
            letter => fixed_scalar(letter).unwrap_or(Scalar::I32).name(),
        };
        match part.get(1) {
            None => scalar.into(),
            Some(b'n') => format!("{scalar} or vecN<{scalar}>"),
            Some(b'v') => format!("vecN<{scalar}>"),
            Some(&digit) => format!("vec{}<{scalar}>", char::from(digit)),
        }
    };
    parameters.into_iter().map(describe).collect()
}

impl Checker<'_> {
    /// The types of the parameters and the result of the first of `signatures` that `arguments` fit. [`Scalar::ALL`] is
    /// in the order in which WGSL prefers conversions.
    pub(super) fn best_fit(
        &self,
        family: Family,
        signatures: &str,
        arguments: &[ExprId],
        is_constant: bool,
    ) -> Option<Vec<TypeId>> {
        let given =
            arguments.iter().map(|&it| self.module.types.lanes(self.type_of(it))).collect::<Option<Vec<_>>>()?;
        let mut candidates = Scalar::ALL.iter().filter(|it| family.has(**it) && (is_constant || !it.is_abstract()));
        candidates.find_map(|&t| signatures.split('|').find_map(|signature| bind(signature, t, &given)))
    }

    /// Converts `arguments` to the parameters of a [`Self::best_fit`], and gives its result.
    pub(super) fn pass(&mut self, arguments: &mut [ExprId], types: &[TypeId]) -> Option<TypeId> {
        for (argument, &ty) in arguments.iter_mut().zip(types) {
            *argument = self.convert(*argument, ty)?;
        }
        types.last().copied()
    }

    pub(super) fn resolve(&mut self, builtin: Builtin, arguments: &mut [ExprId], span: Span) -> Option<TypeId> {
        let (family, signatures) = signatures(builtin);
        if let Some(types) =
            self.best_fit(family, signatures, arguments, builtin.is_const() && self.are_constant(arguments))
        {
            return self.pass(arguments, &types);
        }
        let forms: Vec<_> = signatures.split('|').map(|it| format!("({})", describe(it).join(", "))).collect();
        let (comma, of) =
            if signatures.contains('T') { (", with one T, which is ", family.describe()) } else { ("", "") };
        self.mismatch(builtin, arguments, &format!("{}{comma}{of}", forms.join(" or ")), span)
    }

    /// The error for a call that fits no signature. `takes` says what would.
    pub(super) fn mismatch(
        &mut self,
        builtin: Builtin,
        arguments: &[ExprId],
        takes: &str,
        span: Span,
    ) -> Option<TypeId> {
        let message = format!("{} cannot be called with ({})", builtin.name(), self.type_list(arguments));
        self.fail_with_hint(span, &message, &format!("it takes {takes}"))
    }
}
