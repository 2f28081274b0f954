//! Issues identifiers. All text from the user's source reaches the shader through here.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::wgsl_out::helpers;

const MAX_NAME_LENGTH: usize = 64;

/// WGSL's keywords and reserved words, and every predeclared name that the writer can use. A declaration with such a
/// name would hide the predeclared one.
const RESERVED: &str = "
    alias break case const const_assert continue continuing default diagnostic discard else enable false fn for if let
    loop override requires return struct switch true var while

    NULL Self abstract active alignas alignof as asm asm_fragment async attribute auto await become binding_array cast
    catch class co_await co_return co_yield coherent column_major common compile compile_fragment concept const_cast
    consteval constexpr constinit crate debugger decltype delete demote demote_to_helper do dynamic_cast enum explicit
    export extends extern external fallthrough filter final finally friend from fxgroup get goto groupshared highp impl
    implements import inline instanceof interface layout lowp macro macro_rules match mediump meta mod module move mut
    mutable namespace new nil noexcept noinline nointerpolation non_coherent noncoherent noperspective null nullptr of
    operator package packoffset partition pass patch pixelfragment precise precision premerge priv protected pub public
    readonly ref regardless register reinterpret_cast require resource restrict self set shared sizeof smooth snorm
    static static_assert static_cast std subroutine super target template this thread_local throw trait try type typedef
    typeid typename typeof union unless unorm unsafe unsized use using varying virtual volatile wgsl where with
    writeonly yield

    array atomic bool f16 f32 i32 u32 ptr vec2 vec3 vec4 vec2f vec3f vec4f vec2i vec3i vec4i vec2u vec3u vec4u function
    private workgroup uniform storage read write read_write

    abs acos acosh arrayLength asin asinh atan atan2 atanh bitcast ceil cos cosh countLeadingZeros countOneBits
    countTrailingZeros exp exp2 floor fma inverseSqrt log log2 max min pow reverseBits round select sin sinh sqrt tan
    tanh trunc atomicAdd atomicAnd atomicCompareExchangeWeak atomicExchange atomicLoad atomicMax atomicMin atomicOr
    atomicStore atomicSub atomicXor storageBarrier workgroupBarrier workgroupUniformLoad subgroupAdd subgroupAnd
    subgroupBallot subgroupExclusiveAdd subgroupExclusiveMul subgroupInclusiveAdd subgroupInclusiveMul subgroupMax
    subgroupMin subgroupMul subgroupOr subgroupShuffle subgroupXor clamp pack2x16float unpack2x16float
    sampler texture_2d texture_3d textureSampleLevel";

#[derive(Clone)]
pub struct Namer {
    taken: FxHashSet<String>,
    /// The last suffix given to each stem.
    suffixes: FxHashMap<String, u32>,
}

impl Namer {
    pub fn new() -> Self {
        let taken =
            RESERVED.split_whitespace().chain(helpers::all().map(|(name, _)| name)).map(str::to_owned).collect();
        Self { taken, suffixes: FxHashMap::default() }
    }

    /// A new identifier that resembles `wanted`.
    pub fn name(&mut self, wanted: &str) -> String {
        let legal = wanted.chars().map(|character| if character.is_ascii_alphanumeric() { character } else { '_' });
        let mut stem: String = legal.skip_while(|&character| character == '_').take(MAX_NAME_LENGTH).collect();
        if !stem.starts_with(|first: char| first.is_ascii_alphabetic()) {
            stem.insert(0, 'v');
        }
        let mut name = stem.clone();
        while !self.taken.insert(name.clone()) {
            let suffix = self.suffixes.entry(stem.clone()).or_default();
            *suffix += 1;
            name = format!("{stem}_{suffix}");
        }
        name
    }
}
