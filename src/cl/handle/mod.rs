//! Handles, and the table behind them. All kinds share one table, so no two objects ever have the same handle.

mod lifetime;

use slotmap::{DefaultKey, Key, KeyData, SlotMap};

use super::context::ContextObject;
use super::device::DeviceObject;
use super::kernel::KernelObject;
use super::memory::MemoryObject;
use super::program::ProgramObject;
use super::queue::{EventObject, QueueObject};
use super::sampler::SamplerObject;
use super::{Callback, Code, Error, Result, Runtime, require};

/// With a generation of 31 bits, a handle then fits a JavaScript number.
const INDEX_BITS: u32 = 22;
const MAX_OBJECTS: usize = (1 << INDEX_BITS) - 1;

/// Names an object of any kind. The default names none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Handle(DefaultKey);

impl Handle {
    /// A number below 2⁵³, and never 0 for an object.
    pub fn to_bits(self) -> u64 {
        let key = self.0.data().as_ffi();
        if self.0.is_null() { 0 } else { (key >> 33 << INDEX_BITS) | (key & u64::from(u32::MAX)) }
    }

    /// Any number will do: one that names no object is refused where it is used.
    pub fn from_bits(bits: u64) -> Self {
        if bits >> (INDEX_BITS + 31) != 0 {
            return Self::default();
        }
        Self(KeyData::from_ffi((bits >> INDEX_BITS << 33) | (bits & MAX_OBJECTS as u64)).into())
    }
}

/// A handle that claims to name one kind of object. The claim is checked at each use.
pub(super) trait Typed: Copy + From<Handle> + Into<Handle> {
    type Object;
    const KIND: Kind;

    fn wrap(object: Self::Object) -> Object;
    fn view(object: &Object) -> Option<&Self::Object>;
    fn view_mut(object: &mut Object) -> Option<&mut Self::Object>;
}

macro_rules! kinds {
    ($($name:ident($object:ty), $noun:literal, $invalid:ident;)*) => {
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

            fn invalid(self) -> Code {
                match self {
                    $(Kind::$name => Code::$invalid,)*
                }
            }
        }

        pub(super) enum Object {
            $($name(Box<$object>),)*
        }

        impl Object {
            fn kind(&self) -> Kind {
                match self {
                    $(Object::$name(_) => Kind::$name,)*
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

            impl Typed for $name {
                type Object = $object;
                const KIND: Kind = Kind::$name;

                fn wrap(object: $object) -> Object {
                    Object::$name(Box::new(object))
                }

                fn view(object: &Object) -> Option<&$object> {
                    if let Object::$name(object) = object { Some(object) } else { None }
                }

                fn view_mut(object: &mut Object) -> Option<&mut $object> {
                    if let Object::$name(object) = object { Some(object) } else { None }
                }
            }
        )*
    };
}

kinds! {
    Platform(()), "platform", INVALID_PLATFORM;
    Device(DeviceObject), "device", INVALID_DEVICE;
    Context(ContextObject), "context", INVALID_CONTEXT;
    Queue(QueueObject), "command queue", INVALID_COMMAND_QUEUE;
    Memory(MemoryObject), "memory object", INVALID_MEM_OBJECT;
    Sampler(SamplerObject), "sampler", INVALID_SAMPLER;
    Program(ProgramObject), "program", INVALID_PROGRAM;
    Kernel(KernelObject), "kernel", INVALID_KERNEL;
    Event(EventObject), "event", INVALID_EVENT;
}

impl Kind {
    /// The platform and its devices are never destroyed, and have no count.
    fn is_counted(self) -> bool {
        !matches!(self, Kind::Platform | Kind::Device)
    }
}

struct Entry {
    object: Object,
    /// The application's.
    references: u32,
    /// Children and unfinished commands.
    holders: u32,
    /// Whether the application may use the handle.
    is_handed_out: bool,
    parent: Option<Handle>,
    destructors: Vec<Callback>,
}

pub(super) struct Table(SlotMap<DefaultKey, Entry>);

impl Table {
    pub fn with_platform() -> (Self, Platform) {
        let mut table = Self(SlotMap::new());
        let platform = table.insert((), None).expect("an empty table has room");
        (table, platform)
    }

    /// Adds an object with one reference. It holds its parent until it is destroyed.
    pub fn insert<H: Typed>(&mut self, object: H::Object, parent: Option<Handle>) -> Result<H> {
        self.add(H::wrap(object), parent).map(H::from)
    }

    fn add(&mut self, object: Object, parent: Option<Handle>) -> Result<Handle> {
        require!(self.0.len() < MAX_OBJECTS, OUT_OF_HOST_MEMORY, "{MAX_OBJECTS} objects are alive; release some");
        parent.into_iter().for_each(|parent| self.hold(parent));
        let entry = Entry { object, references: 1, holders: 0, is_handed_out: true, parent, destructors: Vec::new() };
        Ok(Handle(self.0.insert(entry)))
    }

    /// The object behind a handle that the application gave.
    pub fn get<H: Typed>(&self, handle: H) -> Result<&H::Object> {
        self.check(H::KIND, handle.into())?;
        Ok(&self[handle])
    }

    pub fn get_mut<H: Typed>(&mut self, handle: H) -> Result<&mut H::Object> {
        self.check(H::KIND, handle.into())?;
        Ok(&mut self[handle])
    }

    /// The object if it still lives, whether or not the application has released it.
    pub fn find<H: Typed>(&self, handle: H) -> Option<&H::Object> {
        H::view(&self.0.get(handle.into().0)?.object)
    }

    pub fn check(&self, kind: Kind, handle: Handle) -> Result<()> {
        let noun = kind.noun();
        let message = match self.0.get(handle.0) {
            Some(entry) if entry.object.kind() != kind => {
                format!("expected a handle of kind '{noun}', but this one is of kind '{}'", entry.object.kind().noun())
            }
            Some(entry) if entry.is_handed_out => return Ok(()),
            None if handle.to_bits() == 0 => format!("no {noun} was given"),
            _ => format!("the {noun} has been released; retain it for as long as it is used"),
        };
        Err(Error::new(kind.invalid(), message))
    }

    pub fn hold(&mut self, handle: Handle) {
        self.0[handle.0].holders += 1;
    }

    /// Lets the application use a handle that a query has answered with.
    pub fn hand_out(&mut self, handle: Handle) {
        if let Some(entry) = self.0.get_mut(handle.0) {
            entry.is_handed_out = true;
        }
    }

    /// The application's references, or 1 where only other objects keep it alive.
    pub fn reference_count(&self, handle: Handle) -> u32 {
        self.0[handle.0].references.max(1)
    }
}

/// For handles that are known to be alive: checked already, or held.
impl<H: Typed> std::ops::Index<H> for Table {
    type Output = H::Object;

    fn index(&self, handle: H) -> &H::Object {
        self.find(handle).expect("a held handle names an object of its kind")
    }
}

impl<H: Typed> std::ops::IndexMut<H> for Table {
    fn index_mut(&mut self, handle: H) -> &mut H::Object {
        H::view_mut(&mut self.0[handle.into().0].object).expect("a held handle names an object of its kind")
    }
}

impl Runtime {
    /// Whether the application may use a handle as one of this kind.
    pub fn check(&self, kind: Kind, handle: Handle) -> Result<()> {
        self.objects.check(kind, handle)
    }

    /// What OpenCL 3.0 specifies for a call on an object that needs an optional feature which no device has.
    pub fn refuse_optional(&self, kind: Kind, handle: Handle) -> Result<()> {
        self.objects.check(kind, handle)?;
        let message = "clscope lacks this optional feature, even where a device's model reports it: there is no shared \
                       virtual memory, pipe, queue on the device, SPIR-V, native kernel, host timer or sharing with OpenGL";
        Err(Error::new(Code::INVALID_OPERATION, message))
    }

    /// The kind of a living object.
    pub fn kind_of(&self, handle: Handle) -> Option<Kind> {
        self.objects.0.get(handle.0).map(|entry| entry.object.kind())
    }
}
