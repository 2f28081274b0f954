//! Which type of state each type of handle stands for.

use crate::handle::{Context, Device, Event, Handle, Kernel, Kind, Memory, Platform, Program, Queue, Sampler};
use crate::object::context::ContextObject;
use crate::object::device::DeviceObject;
use crate::object::event::EventObject;
use crate::object::kernel::KernelObject;
use crate::object::memory::MemoryObject;
use crate::object::program::ProgramObject;
use crate::object::queue::QueueObject;
use crate::object::sampler::SamplerObject;

/// A handle for one kind of object.
pub trait Typed: Copy + From<Handle> + Into<Handle> {
    type Object;
    const KIND: Kind;

    fn wrap(object: Self::Object) -> Object;
    fn view(object: &Object) -> Option<&Self::Object>;
    fn view_mut(object: &mut Object) -> Option<&mut Self::Object>;
}

macro_rules! objects {
    ($($name:ident($object:ty),)*) => {
        /// An object of any kind.
        pub enum Object {
            $($name(Box<$object>),)*
        }

        impl Object {
            pub fn kind(&self) -> Kind {
                match self {
                    $(Object::$name(_) => Kind::$name,)*
                }
            }
        }

        $(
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

objects! {
    Platform(()),
    Device(DeviceObject),
    Context(ContextObject),
    Queue(QueueObject),
    Memory(MemoryObject),
    Sampler(SamplerObject),
    Program(ProgramObject),
    Kernel(KernelObject),
    Event(EventObject),
}
