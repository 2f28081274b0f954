//! The operations of the IR. The comment on each gives its form as `[operands] -> results`. [`super::eval`] defines
//! exactly what the arithmetic ones compute.

use std::sync::Arc;

use super::{Consistency, FenceFlags, FunctionId, Label, Remark};
use crate::builtins::Signature;
use crate::transfer::{Decode, Encode};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum Op {
    /// `[x] -> x's type`
    Unary(UnaryOp),
    /// `[a, b] -> their type`. Both have one type, in shifts too.
    Binary(BinaryOp),
    /// `[a, b] -> bool`
    Compare(Comparison),
    /// `[condition, if_true, if_false] -> their type`
    Select,
    /// `[x] -> the result's type`
    Convert(Conversion),
    /// `[a, b, c] -> a * b + c`, on floats, rounded once or twice as the device likes.
    MultiplyAdd,
    /// `[x] -> x's type`, or `[x, y]` for those that take two. As accurate as the device's own instruction.
    Native(NativeOp),

    /// `[pointer, index] -> pointer + index * stride` bytes. The index is a signed `i32` or `i64`.
    Offset { stride: u32 },
    /// `[a, b] -> a - b` in bytes, as a `size_t`. Both point into one object.
    PointerDifference,
    /// `[pointer] -> 1 to 16 values of one type`, from consecutive addresses.
    Load(MemoryAccess),
    /// `[pointer, 1 to 16 values of one type]`
    Store(MemoryAccess),
    /// `[destination, source]`, which are the same or do not overlap.
    Copy { bytes: u32, align: u32 },
    /// `[pointer]`
    Zero { bytes: u32, align: u32 },
    /// `[a variable's address]`: its contents become undefined, and it is used only in the rest of this block.
    Declare,
    /// An annotation for the simulator's checker, with no effect of its own. `passes::simplify` removes it unless
    /// `is_kept`.
    Remark { remark: Remark, is_kept: bool },
    /// `[pointer, operand] -> the old value`, unless the operation says otherwise.
    Atomic(AtomicOp, Consistency),
    /// `[generic pointer] -> bool`: whether it points into this space.
    PointsInto(super::AddressSpace),
    /// `[a kernel's pointer argument] -> i32`, the bytes bound to it, for WGSL's `arrayLength`.
    BufferSize,
    /// `[image] -> i32`
    ImageProperty(ImageProperty),

    /// `[] -> i32 or i64`. The dimension is 0, 1 or 2, and 0 for a query that has none.
    WorkItem(WorkItemQuery, u8),
    /// `[]`: waits for the group, and orders its accesses to the memories named.
    Barrier { scope: Scope, local: bool, global: bool },
    /// `[local pointer] -> i32`: a load between two barriers, which WGSL knows to be the same for the whole work-group.
    UniformLoad,
    /// `[]`: orders this work-item's accesses to the memories named.
    Fence(FenceFlags, Consistency),
    /// Combines the values of the group's work-items that execute it together.
    Collective(Scope, Collective),
    /// `[the lanes of each numeric argument] -> i32`
    Printf(Arc<Printf>),

    /// `[arguments] -> results`
    Call(FunctionId),
    /// A call of a built-in that is no single operation. `builtins::link` turns it into a `Call`.
    Builtin(Arc<Signature>),
    /// Something that can be inspected and never run, such as inline assembly. The text says what it is.
    Opaque(Arc<str>),

    /// `[condition]`, with a block for true and a block for false.
    If(Label),
    /// `[i32 or i64 selector]`, with a block for each entry of `cases`, which are zero-extended bits, and a last one
    /// for all other values.
    Switch { label: Label, cases: Arc<Vec<Vec<u64>>> },
    /// `[the first values of its block's parameters]`, with one block, which repeats only through `Jump::Continue`.
    Loop { label: Label, unroll: UnrollHint },
    /// One block, to break from.
    Scope(Label),
    /// Where `Jump::Goto` goes.
    Target(Label),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum UnaryOp {
    /// Also on `bool`.
    Not,
    /// For 0, the number of bits in the type.
    CountLeadingZeros,
    /// For 0, the number of bits in the type.
    CountTrailingZeros,
    PopCount,
    ReverseBits,
    FNeg,
    FAbs,
    Floor,
    Ceil,
    Trunc,
    RoundEven,
    /// Within OpenCL's bound: 3 ulp for `f32`, correctly rounded for `f64`.
    Sqrt,
}

/// Integers wrap. A shift's count is taken modulo the width. Division by 0, or of the least integer by -1, gives the
/// dividend and a remainder of 0, as in WGSL; OpenCL leaves the value unspecified.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    SMulHigh,
    UMulHigh,
    SDiv,
    UDiv,
    SRem,
    URem,
    SMin,
    SMax,
    UMin,
    UMax,
    /// `And`, `Or` and `Xor` also take `bool`s.
    And,
    Or,
    Xor,
    Shl,
    LShr,
    AShr,
    FAdd,
    FSub,
    FMul,
    /// Within OpenCL's bound: 2.5 ulp for `f32`, correctly rounded for `f64`.
    FDiv,
    /// `FMin` and `FMax` return the other operand of a NaN.
    FMin,
    FMax,
}

/// `Eq` and `Ne` also take `bool`s; they, `ULt` and `ULe` also take pointers. Only `FNe` is true of a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum Comparison {
    Eq,
    Ne,
    SLt,
    SLe,
    ULt,
    ULe,
    FEq,
    FNe,
    FLt,
    FLe,
}

/// Conversions to floats round to nearest even.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum Conversion {
    Truncate,
    /// Both extensions also take a `bool`.
    ZeroExtend,
    SignExtend,
    SignedToFloat,
    UnsignedToFloat,
    /// Rounds toward zero. Out of range the value is unspecified; [`super::eval`] saturates, and gives 0 for NaN.
    FloatToSigned,
    FloatToUnsigned,
    FloatResize,
    /// Between an integer and a float of one width.
    Bitcast,
    /// To a `size_t`.
    PointerToInteger,
    /// From a `size_t`.
    IntegerToPointer,
    /// To or from the generic space.
    AddressSpace,
}

/// Functions that a GPU computes with its own instructions, and less accurately than OpenCL's full-precision ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum NativeOp {
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
    Exp,
    Exp2,
    Log,
    Log2,
    Sqrt,
    InverseSqrt,
    /// `Divide`, `Pow` and `Atan2` take two operands.
    Divide,
    Pow,
    Atan2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub struct MemoryAccess {
    /// What the address is known to be a multiple of. Less than the element's size in a packed struct.
    pub align: u32,
    pub volatile: bool,
}

impl MemoryAccess {
    pub fn aligned(align: u32) -> Self {
        Self { align, volatile: false }
    }
}

/// On integers of 16 bits or more; `Load`, `Store`, `Exchange` and `Update(FAdd)` also on floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum AtomicOp {
    /// `[pointer] -> value`
    Load,
    /// `[pointer, value]`
    Store,
    Exchange,
    /// `[pointer, expected, new] -> the old value`. It never fails spuriously.
    CompareExchange,
    /// `Add`, `Sub`, `And`, `Or`, `Xor`, or an integer minimum or maximum.
    Update(BinaryOp),
}

/// Sizes that an image does not have are 1. Pitches and `PixelBytes` are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum ImageProperty {
    Width,
    Height,
    Depth,
    ArraySize,
    /// Mip levels, which only a WGSL texture has more than one of.
    Levels,
    RowPitch,
    SlicePitch,
    PixelBytes,
    /// The host's `cl_channel_order`.
    ChannelOrder,
    /// The host's `cl_channel_type`.
    ChannelType,
}

/// OpenCL's work-item functions. `GlobalId` includes the offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum WorkItemQuery {
    GlobalId,
    LocalId,
    GroupId,
    GlobalSize,
    LocalSize,
    GroupCount,
    GlobalOffset,
    WorkDimensions,
    LocalLinearId,
    SubGroupId,
    SubGroupLocalId,
    /// Smaller than `MaxSubGroupSize` in a group's last sub-group.
    SubGroupSize,
    MaxSubGroupSize,
    SubGroupCount,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum Scope {
    SubGroup,
    WorkGroup,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum Collective {
    /// `[x] -> x's type`, with an associative operation.
    Reduce(BinaryOp),
    InclusiveScan(BinaryOp),
    /// The first work-item gets [`super::eval::identity`].
    ExclusiveScan(BinaryOp),
    /// `[x, i32 index] -> x` of the work-item with that sub-group local id, or local linear id.
    Shuffle,
    /// `[bool] -> four i32`, a bit for each work-item of the sub-group.
    Ballot,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub struct Printf {
    pub format: Vec<u8>,
    pub arguments: Vec<PrintfArgument>,
    /// Whether it fails the launch, with its text as the reason, as a false `assert` does.
    pub is_fatal: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum PrintfArgument {
    /// A string literal, which takes no operand.
    Text(Vec<u8>),
    /// A scalar after the default promotions (a `float` stays one), a vector, or a pointer as a `size_t`.
    Lanes { ty: super::Type, count: u8 },
}

/// `#pragma unroll` and `opencl_unroll_hint`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Encode, Decode)]
pub enum UnrollHint {
    #[default]
    None,
    Full,
    /// 1 forbids unrolling.
    By(u16),
}

impl Op {
    /// The label of a region.
    pub fn label(&self) -> Option<Label> {
        match *self {
            Op::If(label) | Op::Scope(label) | Op::Switch { label, .. } | Op::Loop { label, .. } => Some(label),
            _ => None,
        }
    }

    pub fn label_mut(&mut self) -> Option<&mut Label> {
        match self {
            Op::If(label) | Op::Scope(label) | Op::Switch { label, .. } | Op::Loop { label, .. } => Some(label),
            _ => None,
        }
    }

    /// The block that an `if` or a `switch` runs when its operand has these bits.
    #[inline]
    pub fn arm_for(&self, bits: u64) -> Option<usize> {
        match self {
            Op::If(_) => Some(usize::from(bits == 0)),
            Op::Switch { cases, .. } => {
                Some(cases.iter().position(|values| values.contains(&bits)).unwrap_or(cases.len()))
            }
            _ => None,
        }
    }

    pub fn is_loop(&self) -> bool {
        matches!(self, Op::Loop { .. })
    }

    /// Whether the operation waits for other work-items.
    pub fn synchronizes(&self) -> bool {
        matches!(self, Op::Barrier { .. } | Op::UniformLoad | Op::Collective(..))
    }

    /// Whether the results depend only on the operands and the work-item, so that it can be moved, merged or dropped.
    pub fn is_pure(&self) -> bool {
        match self {
            Op::Unary(_) | Op::Binary(_) | Op::Compare(_) | Op::Select | Op::Convert(_) | Op::MultiplyAdd => true,
            Op::Native(_) | Op::Offset { .. } | Op::PointerDifference | Op::PointsInto(_) => true,
            Op::BufferSize | Op::ImageProperty(_) | Op::WorkItem(..) => true,
            Op::Builtin(signature) => signature.effects() == crate::builtins::Effects::None,
            _ => false,
        }
    }

    /// Whether the operation can be dropped when nothing uses its results.
    pub fn is_removable(&self) -> bool {
        match self {
            Op::Remark { is_kept, .. } => !is_kept,
            Op::Load(access) => !access.volatile,
            Op::Builtin(signature) => signature.effects() != crate::builtins::Effects::Writes,
            _ => self.is_pure(),
        }
    }
}

impl BinaryOp {
    pub fn is_float(self) -> bool {
        use BinaryOp::*;
        matches!(self, FAdd | FSub | FMul | FDiv | FMin | FMax)
    }

    pub fn divides_integers(self) -> bool {
        use BinaryOp::*;
        matches!(self, SDiv | UDiv | SRem | URem)
    }

    pub fn is_commutative(self) -> bool {
        use BinaryOp::*;
        matches!(self, Add | Mul | SMulHigh | UMulHigh | SMin | SMax | UMin | UMax | And | Or | Xor | FAdd | FMul)
    }
}

impl UnaryOp {
    pub fn is_float(self) -> bool {
        use UnaryOp::*;
        matches!(self, FNeg | FAbs | Floor | Ceil | Trunc | RoundEven | Sqrt)
    }
}

impl Comparison {
    pub fn is_float(self) -> bool {
        matches!(self, Comparison::FEq | Comparison::FNe | Comparison::FLt | Comparison::FLe)
    }
}

impl NativeOp {
    pub fn operand_count(self) -> usize {
        if matches!(self, NativeOp::Divide | NativeOp::Pow | NativeOp::Atan2) { 2 } else { 1 }
    }
}
