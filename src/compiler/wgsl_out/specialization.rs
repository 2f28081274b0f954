//! What a translation is told: facts about one launch, and about the adapter.

/// The largest buffer or variable. Offsets within one are signed words.
pub const MAX_OBJECT_BYTES: u32 = (1 << 31) - 16;

/// What is known at enqueue. It keys the pipeline cache. The default knows nothing, and suits any launch whose
/// buffers are distinct, not null and bound from their first byte.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Specialization {
    /// Without it, the kernel's required size, else three `override`s.
    pub local_size: Option<[u32; 3]>,
    /// By argument index. Missing entries are [`ArgumentFacts::Unknown`].
    pub arguments: Vec<ArgumentFacts>,
    /// The global offset is known to be zero, which saves an addition.
    pub zero_offset: bool,
    /// The launch may take several dispatches, so group ids and counts come from the uniforms.
    pub split: bool,
    pub integers: Integers,
}

/// What is known of the launch's integers. It is coarse, so that a few shaders serve all the launches of a kernel.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Integers {
    /// The offset plus the global size, in each dimension.
    pub ids: [Magnitude; 3],
    /// By argument index, for scalars, whose bits are read without a sign. Nothing is known of missing entries.
    pub arguments: Vec<IntegerFacts>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IntegerFacts {
    pub magnitude: Magnitude,
    /// As an offset in bytes, it keeps a pointer aligned to a word.
    pub is_multiple_of_4: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Magnitude {
    /// Like the side of an image or a matrix: the product of two still fits an `int`.
    Side,
    Int,
    UInt,
    ULong,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum ArgumentFacts {
    /// Also for by-value arguments and samplers.
    #[default]
    Unknown,
    /// A buffer or an image.
    Memory(MemoryFacts),
    Null,
    /// The bytes of a `local` argument.
    Local(u32),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct MemoryFacts {
    /// The first argument that lives in the same GPU buffer, if that is an earlier one. WebGPU forbids binding a
    /// buffer for both reading and writing, so this holds for sub-buffers that do not overlap too.
    pub shares_with: Option<usize>,
    /// It does not start at the binding's first byte. The offset is a multiple of 16.
    pub has_offset: bool,
    /// Set if bytes that are not its own follow it in the binding: the largest power of two, up to 16, that divides its
    /// size.
    pub part_granule: Option<u32>,
    /// An image's `cl_channel_order`, `cl_channel_type` and bytes per pixel.
    pub format: Option<[u32; 3]>,
}

impl Default for Integers {
    fn default() -> Self {
        Self { ids: [Magnitude::UInt; 3], arguments: Vec::new() }
    }
}

impl Integers {
    /// What is true of both launches.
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
        [Self::Side, Self::Int, Self::UInt].into_iter().find(|it| value <= it.largest()).unwrap_or(Self::ULong)
    }

    pub fn largest(self) -> u64 {
        match self {
            Self::Side => 1 << 14,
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
}

/// What a kernel's sub-groups are made of. The adapter's own must be runs of consecutive invocations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SubGroupSupport {
    /// Local memory and barriers.
    Emulated,
    /// The adapter's, which have the same size.
    Whole,
    /// The adapter's, which may be wider. Each is then cut into several.
    Parts,
}

impl SubGroupSupport {
    /// For sub-groups of `size`, given the smallest and the largest of the adapter's, if they can be used.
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
        Self { sub_group_size: 32, sub_groups: SubGroupSupport::Emulated, storage_buffers: 8, local_memory: 16384 }
    }
}
