//! Retaining and releasing objects. [`Table`](crate::table::Table) has the rules.

use super::Runtime;
use crate::error::Result;
use crate::handle::{Context, Event, Handle, Kind};
use crate::table::Callback;

impl Runtime {
    /// `clRetain*`
    pub fn retain(&mut self, kind: Kind, handle: Handle) -> Result<()> {
        self.objects.retain(kind, handle)
    }

    /// `clRelease*`
    pub fn release(&mut self, kind: Kind, handle: Handle) -> Result<()> {
        self.scheduler.clean_up(self.objects.release(kind, handle)?);
        self.release_variables();
        Ok(())
    }

    /// Drops all of the application's references to an object, as a garbage collector does. A stale handle is ignored.
    pub fn release_all(&mut self, handle: Handle) {
        self.scheduler.clean_up(self.objects.release_all(handle));
        self.release_variables();
    }

    /// Drops all of the application's references to a context and to everything that was made in it. Its user events
    /// that are not set fail. [`Runtime::release`] must leave their waiters waiting, as `clReleaseEvent` is specified to.
    pub fn release_everything_in(&mut self, context: Context) -> Result<()> {
        self.objects.get(context)?;
        let members = self.objects.family_of(context.0);
        self.abandon_user_events(members.iter().copied().map(Event));
        members.into_iter().for_each(|handle| self.release_all(handle));
        Ok(())
    }

    /// `clSetMemObjectDestructorCallback` and `clSetContextDestructorCallback`. The last one set is called first.
    pub fn on_destroy(&mut self, kind: Kind, handle: Handle, callback: Callback) -> Result<()> {
        self.objects.check(kind, handle)?;
        self.objects.add_destructor(handle, callback);
        Ok(())
    }

    /// How many objects are alive, the platform and its devices aside.
    pub fn object_count(&self) -> usize {
        self.objects.len() - self.devices.len() - 1
    }
}
