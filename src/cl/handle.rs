//! Handles: the names by which the application and other objects refer to an object. Handles of all kinds index one
//! table, so no two objects ever have the same handle.

use slotmap::{DefaultKey, Key, KeyData};

use crate::error::Code;

/// The bits of a handle that index the table. With 31 more for its generation, a handle fits a JavaScript number.
const INDEX_BITS: u32 = 22;
pub(crate) const MAX_OBJECTS: usize = (1 << INDEX_BITS) - 1;

/// Names an object of any kind. The default names none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Handle(pub(crate) DefaultKey);

impl Handle {
    /// A number below 2⁵³, and never 0 for an object.
    pub fn to_bits(self) -> u64 {
        let key = self.0.data().as_ffi();
        if self.0.is_null() { 0 } else { (key >> 33 << INDEX_BITS) | (key & u64::from(u32::MAX)) }
    }

    /// The inverse of [`Handle::to_bits`]. A number that names no object gives a handle that is refused where it is used.
    pub fn from_bits(bits: u64) -> Self {
        if bits >> (INDEX_BITS + 31) != 0 {
            return Self::default();
        }
        Self(KeyData::from_ffi((bits >> INDEX_BITS << 33) | (bits & MAX_OBJECTS as u64)).into())
    }
}

/// Declares [`Kind`], and a type of handle for each kind. The table checks a handle's kind at each use.
macro_rules! kinds {
    ($($name:ident, $noun:literal, $invalid:ident;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Kind {
            $($name,)*
        }

        impl Kind {
            pub const ALL: &[Kind] = &[$(Kind::$name),*];

            pub fn noun(self) -> &'static str {
                match self {
                    $(Kind::$name => $noun,)*
                }
            }

            /// The error for a handle that names no object of this kind.
            pub(crate) fn invalid(self) -> Code {
                match self {
                    $(Kind::$name => Code::$invalid,)*
                }
            }
        }

        $(
            #[doc = concat!("The handle of an OpenCL ", $noun, ".")]
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            pub struct $name(pub Handle);

            impl From<Handle> for $name {
                fn from(handle: Handle) -> Self {
                    Self(handle)
                }
            }

            impl From<$name> for Handle {
                fn from(typed: $name) -> Self {
                    typed.0
                }
            }
        )*
    };
}

kinds! {
    Platform, "platform", INVALID_PLATFORM;
    Device, "device", INVALID_DEVICE;
    Context, "context", INVALID_CONTEXT;
    Queue, "command queue", INVALID_COMMAND_QUEUE;
    Memory, "memory object", INVALID_MEM_OBJECT;
    Sampler, "sampler", INVALID_SAMPLER;
    Program, "program", INVALID_PROGRAM;
    Kernel, "kernel", INVALID_KERNEL;
    Event, "event", INVALID_EVENT;
}

impl Kind {
    /// Whether objects of this kind have a reference count. The platform and its devices are never destroyed.
    pub(crate) fn is_counted(self) -> bool {
        !matches!(self, Kind::Platform | Kind::Device)
    }
}
