//! The built-in functions.

use super::words::words;

words! {
    /// In groups, which the methods below name by their first and last.
    Builtin {
        Abs "abs" Acos "acos" Acosh "acosh" Asin "asin" Asinh "asinh" Atan "atan" Atanh "atanh" Atan2 "atan2"
        Ceil "ceil" Clamp "clamp" Cos "cos" Cosh "cosh" CountLeadingZeros "countLeadingZeros"
        CountOneBits "countOneBits" CountTrailingZeros "countTrailingZeros" Cross "cross" Degrees "degrees"
        Determinant "determinant" Distance "distance" Dot "dot" Dot4U8Packed "dot4U8Packed" Dot4I8Packed "dot4I8Packed"
        Exp "exp" Exp2 "exp2" ExtractBits "extractBits" FaceForward "faceForward" FirstLeadingBit "firstLeadingBit"
        FirstTrailingBit "firstTrailingBit" Floor "floor" Fma "fma" Fract "fract" Frexp "frexp" InsertBits "insertBits"
        InverseSqrt "inverseSqrt" Ldexp "ldexp" Length "length" Log "log" Log2 "log2" Max "max" Min "min" Mix "mix"
        Modf "modf" Normalize "normalize" Pow "pow" QuantizeToF16 "quantizeToF16" Radians "radians" Reflect "reflect"
        Refract "refract" ReverseBits "reverseBits" Round "round" Saturate "saturate" Sign "sign" Sin "sin" Sinh "sinh"
        Smoothstep "smoothstep" Sqrt "sqrt" Step "step" Tan "tan" Tanh "tanh" Transpose "transpose" Trunc "trunc"

        All "all" Any "any" Select "select" Bitcast "bitcast"

        Pack4x8snorm "pack4x8snorm" Pack4x8unorm "pack4x8unorm" Pack2x16snorm "pack2x16snorm"
        Pack2x16unorm "pack2x16unorm" Pack2x16float "pack2x16float" Unpack4x8snorm "unpack4x8snorm"
        Unpack4x8unorm "unpack4x8unorm" Unpack2x16snorm "unpack2x16snorm" Unpack2x16unorm "unpack2x16unorm"
        Unpack2x16float "unpack2x16float" Pack4xI8 "pack4xI8" Pack4xU8 "pack4xU8" Pack4xI8Clamp "pack4xI8Clamp"
        Pack4xU8Clamp "pack4xU8Clamp" Unpack4xI8 "unpack4xI8" Unpack4xU8 "unpack4xU8"

        ArrayLength "arrayLength" BufferView "bufferView" BufferArrayView "bufferArrayView" BufferLength "bufferLength"

        Dpdx "dpdx" DpdxCoarse "dpdxCoarse" DpdxFine "dpdxFine" Dpdy "dpdy" DpdyCoarse "dpdyCoarse" DpdyFine "dpdyFine"
        Fwidth "fwidth" FwidthCoarse "fwidthCoarse" FwidthFine "fwidthFine"

        TextureSample "textureSample" TextureSampleBias "textureSampleBias" TextureSampleCompare "textureSampleCompare"
        TextureSampleCompareLevel "textureSampleCompareLevel" TextureSampleGrad "textureSampleGrad"
        TextureSampleLevel "textureSampleLevel" TextureSampleBaseClampToEdge "textureSampleBaseClampToEdge"
        TextureGather "textureGather" TextureGatherCompare "textureGatherCompare" TextureDimensions "textureDimensions"
        TextureNumLayers "textureNumLayers" TextureNumLevels "textureNumLevels" TextureNumSamples "textureNumSamples"
        TextureLoad "textureLoad" TextureStore "textureStore"

        AtomicLoad "atomicLoad" AtomicStore "atomicStore" AtomicAdd "atomicAdd" AtomicSub "atomicSub"
        AtomicMax "atomicMax" AtomicMin "atomicMin" AtomicAnd "atomicAnd" AtomicOr "atomicOr" AtomicXor "atomicXor"
        AtomicExchange "atomicExchange" AtomicCompareExchangeWeak "atomicCompareExchangeWeak"
        AtomicStoreMin "atomicStoreMin" AtomicStoreMax "atomicStoreMax"

        StorageBarrier "storageBarrier" TextureBarrier "textureBarrier" WorkgroupBarrier "workgroupBarrier"
        WorkgroupUniformLoad "workgroupUniformLoad"

        SubgroupAdd "subgroupAdd" SubgroupExclusiveAdd "subgroupExclusiveAdd"
        SubgroupInclusiveAdd "subgroupInclusiveAdd" SubgroupMul "subgroupMul"
        SubgroupExclusiveMul "subgroupExclusiveMul" SubgroupInclusiveMul "subgroupInclusiveMul"
        SubgroupMax "subgroupMax" SubgroupMin "subgroupMin" SubgroupAnd "subgroupAnd" SubgroupOr "subgroupOr"
        SubgroupXor "subgroupXor" SubgroupAll "subgroupAll" SubgroupAny "subgroupAny" SubgroupBallot "subgroupBallot"
        SubgroupElect "subgroupElect" SubgroupBroadcast "subgroupBroadcast"
        SubgroupBroadcastFirst "subgroupBroadcastFirst" SubgroupShuffle "subgroupShuffle"
        SubgroupShuffleDown "subgroupShuffleDown" SubgroupShuffleUp "subgroupShuffleUp"
        SubgroupShuffleXor "subgroupShuffleXor" QuadBroadcast "quadBroadcast" QuadSwapDiagonal "quadSwapDiagonal"
        QuadSwapX "quadSwapX" QuadSwapY "quadSwapY"

        SubgroupBarrier "subgroupBarrier" TextureAtomicAdd "textureAtomicAdd" TextureAtomicMin "textureAtomicMin"
        TextureAtomicMax "textureAtomicMax" TextureAtomicAnd "textureAtomicAnd" TextureAtomicOr "textureAtomicOr"
        TextureAtomicXor "textureAtomicXor"
    }
}

impl Builtin {
    /// Whether a const-expression may call it.
    pub fn is_const(self) -> bool {
        self <= Self::Unpack4xU8
    }

    /// Whether it takes a derivative, and so is for fragment shaders in uniform control flow.
    pub fn takes_derivative(self) -> bool {
        (Self::Dpdx..=Self::TextureSampleCompare).contains(&self)
    }

    /// Whether it takes a sampler.
    pub fn samples(self) -> bool {
        (Self::TextureSample..=Self::TextureGatherCompare).contains(&self)
    }

    pub fn is_texture(self) -> bool {
        (Self::TextureSample..=Self::TextureStore).contains(&self) || self > Self::SubgroupBarrier
    }

    pub fn is_atomic(self) -> bool {
        (Self::AtomicLoad..=Self::AtomicStoreMax).contains(&self)
    }

    /// Whether the whole workgroup must reach it together.
    pub fn is_barrier(self) -> bool {
        (Self::StorageBarrier..=Self::WorkgroupUniformLoad).contains(&self)
    }

    /// Whether it needs `enable subgroups`.
    pub fn is_subgroup(self) -> bool {
        (Self::SubgroupAdd..=Self::QuadSwapY).contains(&self)
    }

    /// Whether only wgpu has it.
    pub fn is_wgpu(self) -> bool {
        self >= Self::SubgroupBarrier
    }
}
