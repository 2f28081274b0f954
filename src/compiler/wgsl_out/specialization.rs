//! The inputs of a translation besides the kernel: facts about one launch, and about the adapter.

use crate::builtins::Arithmetic;

/// The size of the largest buffer or variable, since offsets are signed 32-bit numbers.
pub const MAX_OBJECT_BYTES: u32 = (1 << 31) - 16;

/// The facts about a launch that its shader may rely on. They are the key of the pipeline cache. The default suits any
/// launch whose buffers are distinct, not null and bound from their first byte.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Specialization {
    /// If absent, the shader uses the kernel's required size, or else three `override`s.
    pub local_size: Option<[u32; 3]>,
    /// By argument index. Missing entries are [`ArgumentFacts::Unknown`].
    pub arguments: Vec<ArgumentFacts>,
    /// The global offset is known to be zero, which saves an addition.
    pub zero_offset: bool,
    /// The launch may take several dispatches, so group ids and counts come from the uniforms.
    pub split: bool,
    /// The launch has too many groups for one dimension, and only one in the others. It must be `split` too.
    pub is_folded: bool,
    /// The launch is large enough to repay a longer translation and a longer shader.
    pub is_large: bool,
    /// The shader serves launches of any size, and its length counts. Only loops that keep a private array out of
    /// registers are unrolled wholly.
    pub may_be_large: bool,
    pub integers: Integers,
    pub known: KnownValues,
}

/// The numbers that are the same in every launch of the shader.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct KnownValues {
    /// The count of groups in each dimension.
    pub groups: [Option<u32>; 3],
    /// Indexed by argument: the bits of an integer. Nothing is known of a missing entry.
    pub arguments: Vec<Option<u32>>,
}

/// Bounds on a launch's ids and integer arguments. They are coarse, so that a few shaders serve all the launches of a
/// kernel.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Integers {
    /// The magnitude of the offset plus the global size, in each dimension.
    pub ids: [Magnitude; 3],
    /// Indexed by argument. A value's bits are read as unsigned. Nothing is known of a missing entry.
    pub arguments: Vec<IntegerFacts>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IntegerFacts {
    pub magnitude: Magnitude,
    /// If so, adding this many bytes to a pointer keeps it aligned to a word.
    pub is_multiple_of_4: bool,
}

/// A class of unsigned values, each up to its [`Magnitude::largest`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Magnitude {
    /// Small enough that the product of two fits an `int`, like the width and height of an image.
    Small,
    Int,
    UInt,
    ULong,
}

/// What the launch passes for one argument.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum ArgumentFacts {
    /// Also used for by-value arguments.
    #[default]
    Unknown,
    /// A buffer or an image.
    Memory(MemoryFacts),
    Null,
    /// The bytes of a `local` argument.
    Local(u32),
    /// A sampler's `CLK_*` bits.
    Sampler(u32),
}

/// Where a buffer or image argument lies in its GPU buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct MemoryFacts {
    /// The first argument that lives in the same GPU buffer, if that is an earlier one. WebGPU forbids binding a
    /// buffer for both reading and writing, so this holds for sub-buffers that do not overlap too.
    pub shares_with: Option<usize>,
    /// The argument does not start at the binding's first byte. Its offset is a multiple of 16.
    pub has_offset: bool,
    /// Set if the binding holds other data too, as with a sub-buffer. The value is the largest power of two, up to 16,
    /// that divides the argument's size.
    pub part_granule: Option<u32>,
    /// An image's `cl_channel_order`, `cl_channel_type` and bytes per pixel.
    pub format: Option<[u32; 3]>,
    /// The image may be bound as a texture that the GPU filters.
    pub is_filterable: bool,
}

impl Default for Integers {
    fn default() -> Self {
        Self { ids: [Magnitude::UInt; 3], arguments: Vec::new() }
    }
}

impl Integers {
    /// The tightest bounds that hold for both launches.
    pub fn common(&self, other: &Self) -> Self {
        let common = |(a, b): (&IntegerFacts, &IntegerFacts)| IntegerFacts {
            magnitude: a.magnitude.max(b.magnitude),
            is_multiple_of_4: a.is_multiple_of_4 && b.is_multiple_of_4,
        };
        Self {
            ids: std::array::from_fn(|dimension| self.ids[dimension].max(other.ids[dimension])),
            arguments: self.arguments.iter().zip(&other.arguments).map(common).collect(),
        }
    }
}

impl IntegerFacts {
    pub const UNKNOWN: Self = Self { magnitude: Magnitude::ULong, is_multiple_of_4: false };

    pub fn of(value: u64) -> Self {
        Self { magnitude: Magnitude::of(value), is_multiple_of_4: value.is_multiple_of(4) }
    }
}

impl Magnitude {
    pub fn of(value: u64) -> Self {
        [Self::Small, Self::Int, Self::UInt].into_iter().find(|it| value <= it.largest()).unwrap_or(Self::ULong)
    }

    pub fn largest(self) -> u64 {
        match self {
            Self::Small => 1 << 14,
            Self::Int => i32::MAX as u64,
            Self::UInt => u32::MAX.into(),
            Self::ULong => u64::MAX,
        }
    }
}

impl Specialization {
    pub fn argument(&self, index: usize) -> ArgumentFacts {
        self.arguments.get(index).copied().unwrap_or_default()
    }

    /// The arguments that live in the same GPU buffer as this one, itself included, in order.
    pub(super) fn sharers(&self, index: usize) -> Vec<usize> {
        let first_sharer = |argument: usize| self.memory(argument).shares_with.unwrap_or(argument);
        let count = self.arguments.len().max(index + 1);
        (0..count).filter(|&other| first_sharer(other) == first_sharer(index)).collect()
    }

    pub(super) fn memory(&self, index: usize) -> MemoryFacts {
        match self.argument(index) {
            ArgumentFacts::Memory(facts) => facts,
            _ => MemoryFacts::default(),
        }
    }
}

/// What the adapter can do. The default is what every WebGPU adapter can.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Capabilities {
    /// The sub-group size that kernels see.
    pub sub_group_size: u32,
    pub sub_groups: SubGroupSupport,
    /// `maxStorageBuffersPerShaderStage`.
    pub storage_buffers: u32,
    /// `maxComputeWorkgroupStorageSize`.
    pub local_memory: u32,
    pub arithmetic: Arithmetic,
}

/// How a kernel's sub-groups are implemented. The adapter's can be used only if they are runs of consecutive
/// invocations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SubGroupSupport {
    /// With local memory and barriers.
    Emulated,
    /// Each is one of the adapter's sub-groups.
    Whole,
    /// The adapter's sub-groups may be wider, and each is then cut into several.
    Parts,
}

impl SubGroupSupport {
    /// Chooses for sub-groups of `size`. `hardware` has the adapter's smallest and largest size, if its sub-groups can
    /// be used.
    pub fn of(size: u32, hardware: Option<[u32; 2]>) -> Self {
        match hardware {
            Some(sizes) if sizes == [size; 2] => Self::Whole,
            Some([smallest, _]) if size <= smallest => Self::Parts,
            _ => Self::Emulated,
        }
    }
}

impl Default for Capabilities {
    fn default() -> Self {
        Self {
            sub_group_size: 32,
            sub_groups: SubGroupSupport::Emulated,
            storage_buffers: 8,
            local_memory: 16384,
            arithmetic: Arithmetic::default(),
        }
    }
}
