//! The words that WGSL predeclares or gives a meaning in one place, each set as an enum.

/// Declares an enum whose variants are spelt as given in WGSL.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident $text:literal)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum $name { $($(#[$variant_doc])* $variant),* }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),*];
            pub const NAMES: &[&str] = &[$($text),*];

            pub fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }

            pub fn named(name: &str) -> Option<Self> {
                $crate::wgsl::words::position(Self::NAMES, name).map(|index| Self::ALL[index])
            }
        }
    };
}
pub(super) use words;

pub(super) fn position(names: &[&str], name: &str) -> Option<usize> {
    names.iter().position(|known| *known == name)
}

words! {
    AddressSpace {
        Function "function" Private "private" Workgroup "workgroup" Uniform "uniform" Storage "storage"
        Immediate "immediate"
        /// That of textures and samplers. The source never spells it.
        Handle "handle"
    }
}

words! {
    Access {
        Read "read" Write "write" ReadWrite "read_write"
        /// wgpu's, for a storage texture.
        Atomic "atomic"
    }
}

words! {
    Stage { Compute "compute" Vertex "vertex" Fragment "fragment" }
}

words! {
    /// What `enable` turns on.
    Extension {
        F16 "f16" ClipDistances "clip_distances" DualSourceBlending "dual_source_blending" Subgroups "subgroups"
        PrimitiveIndex "primitive_index" SubgroupSizeControl "subgroup_size_control"
        AtomicVec2uMinMax "atomic_vec2u_min_max"
    }
}

words! {
    /// The language extensions, which `requires` and `navigator.gpu.wgslLanguageFeatures` name.
    Feature {
        ReadWriteStorageTextures "readonly_and_readwrite_storage_textures"
        PackedDotProduct "packed_4x8_integer_dot_product"
        UnrestrictedPointerParameters "unrestricted_pointer_parameters"
        PointerCompositeAccess "pointer_composite_access"
        UniformBufferStandardLayout "uniform_buffer_standard_layout"
        SubgroupId "subgroup_id" SubgroupUniformity "subgroup_uniformity"
        TextureAndSamplerLet "texture_and_sampler_let" TextureFormatsTier1 "texture_formats_tier1"
        LinearIndexing "linear_indexing" ImmediateAddressSpace "immediate_address_space"
        FragmentDepth "fragment_depth" BufferView "buffer_view" SwizzleAssignment "swizzle_assignment"
    }
}

words! {
    /// What `@builtin` names.
    BuiltinValue {
        LocalInvocationId "local_invocation_id" LocalInvocationIndex "local_invocation_index"
        GlobalInvocationId "global_invocation_id" GlobalInvocationIndex "global_invocation_index"
        WorkgroupId "workgroup_id" WorkgroupIndex "workgroup_index" NumWorkgroups "num_workgroups"
        SubgroupInvocationId "subgroup_invocation_id" SubgroupSize "subgroup_size" SubgroupId "subgroup_id"
        NumSubgroups "num_subgroups"
        VertexIndex "vertex_index" InstanceIndex "instance_index" ClipDistances "clip_distances" Position "position"
        FrontFacing "front_facing" FragDepth "frag_depth" SampleIndex "sample_index" SampleMask "sample_mask"
        PrimitiveIndex "primitive_index"
    }
}

words! {
    TexelFormat {
        Rgba8Unorm "rgba8unorm" Rgba8Snorm "rgba8snorm" Rgba8Uint "rgba8uint" Rgba8Sint "rgba8sint"
        Rgba16Uint "rgba16uint" Rgba16Sint "rgba16sint" Rgba16Float "rgba16float"
        R32Uint "r32uint" R32Sint "r32sint" R32Float "r32float"
        Rg32Uint "rg32uint" Rg32Sint "rg32sint" Rg32Float "rg32float"
        Rgba32Uint "rgba32uint" Rgba32Sint "rgba32sint" Rgba32Float "rgba32float" Bgra8Unorm "bgra8unorm"
        /// wgpu's. Those after it are of `texture_formats_tier1`.
        R64Uint "r64uint"
        Rgba16Unorm "rgba16unorm" Rgba16Snorm "rgba16snorm"
        Rg8Unorm "rg8unorm" Rg8Snorm "rg8snorm" Rg8Uint "rg8uint" Rg8Sint "rg8sint"
        Rg16Unorm "rg16unorm" Rg16Snorm "rg16snorm" Rg16Uint "rg16uint" Rg16Sint "rg16sint" Rg16Float "rg16float"
        R8Unorm "r8unorm" R8Snorm "r8snorm" R8Uint "r8uint" R8Sint "r8sint"
        R16Unorm "r16unorm" R16Snorm "r16snorm" R16Uint "r16uint" R16Sint "r16sint" R16Float "r16float"
        Rgb10a2Unorm "rgb10a2unorm" Rgb10a2Uint "rgb10a2uint" Rg11b10Ufloat "rg11b10ufloat"
    }
}

words! {
    Dimension { D1 "1d" D2 "2d" D2Array "2d_array" D3 "3d" Cube "cube" CubeArray "cube_array" }
}

impl Dimension {
    pub fn is_arrayed(self) -> bool {
        matches!(self, Self::D2Array | Self::CubeArray)
    }

    /// How many coordinates pick a texel, without the array's index.
    pub fn coordinates(self) -> u8 {
        match self {
            Self::D1 => 1,
            Self::D2 | Self::D2Array => 2,
            Self::D3 | Self::Cube | Self::CubeArray => 3,
        }
    }
}
