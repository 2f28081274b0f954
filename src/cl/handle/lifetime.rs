//! The lifetime of objects.
//!
//! An object lives while the application has a reference to it or another object holds it. After the application's
//! last release its handle is refused even if the object lives on, until a query such as `CL_KERNEL_PROGRAM` hands the
//! handle out again.

use super::{Context, Entry, Event, Handle, Kind, Object};
use crate::{Callback, Error, Result, Runtime, require};

impl Runtime {
    /// `clRetain*`
    pub fn retain(&mut self, kind: Kind, handle: Handle) -> Result<()> {
        self.objects.check(kind, handle)?;
        if kind.is_counted() {
            let references = &mut self.objects.0[handle.0].references;
            require!(*references < u32::MAX, OUT_OF_HOST_MEMORY, "the {}'s reference count is full", kind.noun());
            *references += 1;
        }
        Ok(())
    }

    /// `clRelease*`
    pub fn release(&mut self, kind: Kind, handle: Handle) -> Result<()> {
        self.objects.check(kind, handle)?;
        match self.objects.0[handle.0].references {
            _ if !kind.is_counted() => {}
            0 => {
                let message = format!("this {} came from a query, which does not retain it", kind.noun());
                return Err(Error::new(kind.invalid(), message));
            }
            1 => self.release_all(handle),
            _ => self.objects.0[handle.0].references -= 1,
        }
        Ok(())
    }

    /// Drops every reference of the application's, as a garbage collector does. A stale handle is ignored.
    pub fn release_all(&mut self, handle: Handle) {
        let Some(entry) = self.objects.0.get_mut(handle.0).filter(|entry| entry.object.kind().is_counted()) else {
            return;
        };
        (entry.references, entry.is_handed_out) = (0, false);
        entry.holders += 1;
        self.let_go(handle);
    }

    /// Drops every reference of the application's to a context and to all that was made in it. Its user events that are
    /// not set fail. [`Runtime::release`] must leave their waiters waiting, as `clReleaseEvent` is specified to.
    pub fn release_everything_in(&mut self, context: Context) -> Result<()> {
        self.objects.get(context)?;
        let table = &self.objects.0;
        let ancestry = |key| std::iter::successors(Some(Handle(key)), |handle| table[handle.0].parent);
        let members: Vec<_> = table.keys().filter(|key| ancestry(*key).any(|ancestor| ancestor == context.0)).collect();
        self.abandon_user_events(members.iter().map(|key| Event(Handle(*key))));
        members.into_iter().for_each(|key| self.release_all(Handle(key)));
        Ok(())
    }

    /// `clSetMemObjectDestructorCallback` and `clSetContextDestructorCallback`. The last one set is called first.
    pub fn on_destroy(&mut self, kind: Kind, handle: Handle, callback: Callback) -> Result<()> {
        self.objects.check(kind, handle)?;
        self.objects.0[handle.0].destructors.push(callback);
        Ok(())
    }

    /// How many objects are alive, the platform and its devices aside.
    pub fn object_count(&self) -> usize {
        self.objects.0.len() - self.devices.len() - 1
    }

    /// Ends one [`Table::hold`], and destroys whatever nothing else keeps.
    pub(crate) fn let_go(&mut self, handle: Handle) {
        let mut unheld = Some(handle);
        while let Some(Handle(key)) = unheld.take() {
            let entry = &mut self.objects.0[key];
            entry.holders -= 1;
            if entry.holders > 0 || entry.references > 0 {
                continue;
            }
            let Some(Entry { object, parent, destructors, .. }) = self.objects.0.remove(key) else { continue };
            match object {
                Object::Memory(memory) if memory.parent.is_none() => self.free_storage(memory.storage),
                Object::Kernel(kernel) => self.objects[kernel.program].kernel_count -= 1,
                _ => {}
            }
            destructors.into_iter().rev().for_each(|callback| self.defer(callback));
            unheld = parent;
        }
    }
}
