//! The table of all objects, and their lifetimes.
//!
//! An object lives while the application has a reference to it, or another object *holds* it: a child holds its parent,
//! and an unfinished command holds its event, its wait list and its memory objects. After the application's last release
//! the handle is refused even if the object lives on, until a query such as `CL_KERNEL_PROGRAM` hands it out again.

mod lookup;
mod typed;

use slotmap::{DefaultKey, SlotMap};

use self::typed::{Object, Typed};
use crate::error::{Error, Result};
use crate::handle::{Handle, Kind, MAX_OBJECTS, Platform};
use crate::require;
use clscope_backend::MemoryId;

/// The application's code, to be run while nothing of the runtime is borrowed or locked.
pub type Callback = Box<dyn FnOnce() + Send>;

struct Entry {
    object: Object,
    /// The application's references.
    references: u32,
    holds: u32,
    /// Whether the application may use the handle.
    is_handed_out: bool,
    parent: Option<Handle>,
    destructors: Vec<Callback>,
}

/// What destroyed objects leave for the scheduler to do.
#[derive(Default)]
#[must_use]
pub struct Cleanup {
    /// The storage to free. Of an object and its ancestors, at most one owns a storage.
    pub storage: Option<MemoryId>,
    /// In the order in which to call them.
    pub destructors: Vec<Callback>,
}

pub struct Table {
    entries: SlotMap<DefaultKey, Entry>,
    pub platform: Platform,
}

impl Table {
    /// A table that has only the platform.
    pub fn new() -> Self {
        let mut table = Self { entries: SlotMap::new(), platform: Platform(Handle::default()) };
        table.platform = table.insert((), None).expect("an empty table has room");
        table
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Adds an object with one reference. It holds its parent until it is destroyed.
    pub fn insert<H: Typed>(&mut self, object: H::Object, parent: Option<Handle>) -> Result<H> {
        self.add(H::wrap(object), parent).map(H::from)
    }

    fn add(&mut self, object: Object, parent: Option<Handle>) -> Result<Handle> {
        require!(self.len() < MAX_OBJECTS, OUT_OF_HOST_MEMORY, "{MAX_OBJECTS} objects are alive; release some");
        if let Some(parent) = parent {
            self.hold(parent);
        }
        let entry = Entry { object, references: 1, holds: 0, is_handed_out: true, parent, destructors: Vec::new() };
        Ok(Handle(self.entries.insert(entry)))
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
        H::view(&self.entries.get(handle.into().0)?.object)
    }

    pub fn kind_of(&self, handle: Handle) -> Option<Kind> {
        self.entries.get(handle.0).map(|entry| entry.object.kind())
    }

    /// Fails unless the application may use the handle for an object of this kind.
    pub fn check(&self, kind: Kind, handle: Handle) -> Result<()> {
        let noun = kind.noun();
        let message = match self.entries.get(handle.0) {
            Some(entry) if entry.object.kind() != kind => {
                format!("expected a handle of kind '{noun}', but this one is of kind '{}'", entry.object.kind().noun())
            }
            Some(entry) if entry.is_handed_out => return Ok(()),
            None if handle.to_bits() == 0 => format!("no {noun} was given"),
            _ => format!("the {noun} has been released; retain it for as long as it is used"),
        };
        Err(Error::new(kind.invalid(), message))
    }

    /// Lets the application use a handle that a query has answered with.
    pub fn hand_out(&mut self, handle: Handle) {
        if let Some(entry) = self.entries.get_mut(handle.0) {
            entry.is_handed_out = true;
        }
    }

    /// An object, and all that were made in it or from it.
    pub fn family_of(&self, ancestor: Handle) -> Vec<Handle> {
        let ancestry = |handle| std::iter::successors(Some(handle), |handle: &Handle| self.entries[handle.0].parent);
        self.entries.keys().map(Handle).filter(|&handle| ancestry(handle).any(|other| other == ancestor)).collect()
    }

    /// The application's references, or 1 where only other objects keep the object alive.
    pub fn reference_count(&self, handle: Handle) -> u32 {
        self.entries[handle.0].references.max(1)
    }

    pub fn retain(&mut self, kind: Kind, handle: Handle) -> Result<()> {
        self.check(kind, handle)?;
        if kind.is_counted() {
            let references = &mut self.entries[handle.0].references;
            require!(*references < u32::MAX, OUT_OF_HOST_MEMORY, "the {}'s reference count is full", kind.noun());
            *references += 1;
        }
        Ok(())
    }

    pub fn release(&mut self, kind: Kind, handle: Handle) -> Result<Cleanup> {
        self.check(kind, handle)?;
        if !kind.is_counted() {
            return Ok(Cleanup::default());
        }
        match &mut self.entries[handle.0].references {
            0 => {
                let message = format!("this {} came from a query, which does not retain it", kind.noun());
                Err(Error::new(kind.invalid(), message))
            }
            1 => Ok(self.release_all(handle)),
            references => {
                *references -= 1;
                Ok(Cleanup::default())
            }
        }
    }

    /// Drops all of the application's references. A stale handle is ignored.
    pub fn release_all(&mut self, handle: Handle) -> Cleanup {
        let Some(entry) = self.entries.get_mut(handle.0).filter(|entry| entry.object.kind().is_counted()) else {
            return Cleanup::default();
        };
        entry.references = 0;
        entry.is_handed_out = false;
        self.destroy_if_unused(handle)
    }

    pub fn add_destructor(&mut self, handle: Handle, destructor: Callback) {
        self.entries[handle.0].destructors.push(destructor);
    }

    pub fn hold(&mut self, handle: Handle) {
        self.entries[handle.0].holds += 1;
    }

    /// Undoes one [`Table::hold`].
    pub fn drop_hold(&mut self, handle: Handle) -> Cleanup {
        self.entries[handle.0].holds -= 1;
        self.destroy_if_unused(handle)
    }

    /// Destroys an object that has no references and no holds, then its parent if only it held that, and so on.
    fn destroy_if_unused(&mut self, mut handle: Handle) -> Cleanup {
        let mut cleanup = Cleanup::default();
        while let Entry { references: 0, holds: 0, .. } = self.entries[handle.0] {
            let entry = self.entries.remove(handle.0).expect("it was just looked up");
            match entry.object {
                Object::Memory(memory) if memory.parent.is_none() => cleanup.storage = Some(memory.storage),
                Object::Kernel(kernel) => self[kernel.program].kernel_count -= 1,
                _ => {}
            }
            cleanup.destructors.extend(entry.destructors.into_iter().rev());
            let Some(parent) = entry.parent else { break };
            self.entries[parent.0].holds -= 1;
            handle = parent;
        }
        cleanup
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
        H::view_mut(&mut self.entries[handle.into().0].object).expect("a held handle names an object of its kind")
    }
}
