//! Command queues. An enqueue checks its arguments, turns the command into a task and gives back its event.
//!
//! There is no flush: a task goes to its back end as soon as it may.

mod buffer;
mod completion;
mod event;
mod host_rows;
mod image;
mod map;
mod output;
mod rectangle;
mod schedule;

use std::collections::VecDeque;

pub use buffer::{Direction, Extent};
pub(super) use event::EventObject;
pub use event::Wait;
pub use image::{ImageRegion, Pitches};
pub(super) use map::Mapped;
pub use map::{MapTarget, Mapping};
pub(super) use output::Launched;
pub use output::{Finding, KernelOutput, Site};
pub use rectangle::Rectangle;
pub(super) use schedule::{Action, EngineId, Scheduler};

use super::constants::*;
use super::memory::MemoryObject;
use super::{Context, Device, Error, Event, Memory, Queue, Result, Runtime, error, require};
use schedule::Task;

pub(super) struct QueueObject {
    pub context: Context,
    pub device: Device,
    pub properties: u64,
    /// `CL_QUEUE_PROPERTIES_ARRAY`
    pub property_list: Option<Vec<(u64, u64)>>,
    /// Oldest first.
    unfinished: VecDeque<Event>,
    last_barrier: Option<Event>,
    /// The first failure of a back end that no wait has reported yet, and its event's sequence number. It keeps a
    /// kernel that never ran from passing for one that wrote zeros.
    unreported: Option<(u64, Error)>,
}

impl QueueObject {
    pub fn is_profiling(&self) -> bool {
        self.properties & QUEUE_PROFILING_ENABLE != 0
    }

    /// The earlier commands that a new one must not overtake.
    fn predecessors(&self, follows_all: bool) -> Vec<Event> {
        if self.properties & QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0 {
            self.unfinished.back().copied().into_iter().collect()
        } else if follows_all {
            self.unfinished.iter().copied().collect()
        } else {
            self.last_barrier.into_iter().collect()
        }
    }
}

impl Runtime {
    /// `clCreateCommandQueue`. The device may be left out if the context has only one.
    pub fn create_queue(&mut self, context: Context, device: Option<Device>, properties: u64) -> Result<Queue> {
        let device = self.choose_device(device, &self.objects.get(context)?.devices, "context")?;
        let unknown = properties & !((QUEUE_ON_DEVICE_DEFAULT << 1) - 1);
        require!(unknown == 0, INVALID_VALUE, "{unknown:#x} is not among the CL_QUEUE_* properties");
        if properties & (QUEUE_ON_DEVICE | QUEUE_ON_DEVICE_DEFAULT) != 0 {
            let needed = QUEUE_ON_DEVICE | QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
            require!(
                properties & needed == needed,
                INVALID_VALUE,
                "a queue on the device needs CL_QUEUE_ON_DEVICE and CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE"
            );
            return Err(error!(
                INVALID_QUEUE_PROPERTIES,
                "clscope has no queues on the device, even where a device's model reports them; launch from the host"
            ));
        }
        let lacking = properties & !self.objects[device].reported("CL_DEVICE_QUEUE_PROPERTIES");
        require!(
            lacking == 0,
            INVALID_QUEUE_PROPERTIES,
            "{} does not have the queue properties {lacking:#x}; see CL_DEVICE_QUEUE_PROPERTIES",
            self.objects[device].id()
        );
        let queue = QueueObject {
            context,
            device,
            properties,
            property_list: None,
            unfinished: VecDeque::new(),
            last_barrier: None,
            unreported: None,
        };
        self.objects.insert(queue, Some(context.0))
    }

    /// `clCreateCommandQueueWithProperties`
    pub fn create_queue_with_properties(
        &mut self,
        context: Context,
        device: Option<Device>,
        properties: Option<&[(u64, u64)]>,
    ) -> Result<Queue> {
        self.objects.get(context)?;
        let names = ["CL_QUEUE_PROPERTIES", "CL_QUEUE_SIZE"];
        let [bits, size] = super::info::pick_properties(properties.unwrap_or_default(), names)?;
        let bits = bits.unwrap_or(0);
        require!(
            size.is_none() || bits & QUEUE_ON_DEVICE != 0,
            INVALID_VALUE,
            "CL_QUEUE_SIZE needs CL_QUEUE_ON_DEVICE"
        );
        let queue = self.create_queue(context, device, bits)?;
        self.objects[queue].property_list = properties.map(<[_]>::to_vec);
        Ok(queue)
    }

    /// `clEnqueueMarkerWithWaitList`. With an empty list it waits for all earlier commands.
    pub fn enqueue_marker(&mut self, queue: Queue, wait: &[Event]) -> Result<Event> {
        self.enqueue(queue, COMMAND_MARKER, &[], Action::Nothing, wait)
    }

    /// `clEnqueueBarrierWithWaitList`: a marker that later commands wait for.
    pub fn enqueue_barrier(&mut self, queue: Queue, wait: &[Event]) -> Result<Event> {
        let barrier = self.enqueue(queue, COMMAND_BARRIER, &[], Action::Nothing, wait)?;
        self.objects[queue].last_barrier = Some(barrier);
        Ok(barrier)
    }

    /// `clEnqueueMigrateMemObjects`. Both flags are hints, and the contents always survive.
    pub fn enqueue_migrate(&mut self, queue: Queue, memories: &[Memory], flags: u64, wait: &[Event]) -> Result<Event> {
        self.objects.get(queue)?;
        require!(!memories.is_empty(), INVALID_VALUE, "name at least one memory object to migrate");
        for memory in memories {
            self.check_operand(queue, self.objects.get(*memory)?)?;
        }
        let unknown = flags & !(MIGRATE_MEM_OBJECT_HOST | MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED);
        require!(unknown == 0, INVALID_VALUE, "{unknown:#x} is not among the CL_MIGRATE_* flags");
        let moved = if flags & MIGRATE_MEM_OBJECT_HOST == 0 { memories } else { &[] };
        self.enqueue(queue, COMMAND_MIGRATE_MEM_OBJECTS, moved, Action::Nothing, wait)
    }

    /// Checks that a queue's commands may use a memory object.
    pub(super) fn check_operand(&self, queue: Queue, memory: &MemoryObject) -> Result<()> {
        let QueueObject { context, device, .. } = self.objects[queue];
        require!(memory.context == context, INVALID_CONTEXT, "the memory object and the queue have different contexts");
        self.check_alignment(memory, device)
    }

    /// Queues a command that is valid but for its wait list. It holds `memories` until it ends.
    pub(super) fn enqueue(
        &mut self,
        queue: Queue,
        command_type: u32,
        memories: &[Memory],
        action: Action,
        wait: &[Event],
    ) -> Result<Event> {
        let object = self.objects.get(queue)?;
        for event in wait {
            let event =
                self.objects.get(*event).map_err(|error| error!(INVALID_EVENT_WAIT_LIST, "{}", error.message))?;
            require!(
                event.context == object.context,
                INVALID_CONTEXT,
                "an event to wait for has another context than the queue"
            );
        }
        let engine = if let Action::Launch(_, _, Some(engine)) = action { engine } else { self.engine(object.device)? };
        let follows_all = wait.is_empty() && matches!(command_type, COMMAND_MARKER | COMMAND_BARRIER);
        let task = Task { engine, after: wait.to_vec(), behind: object.predecessors(follows_all), action };
        let event = EventObject::command(object.context, queue, engine, command_type, memories.to_vec());
        let event: Event = self.objects.insert(event, Some(queue.0))?;
        let held = memories.iter().map(|memory| memory.0).chain(wait.iter().map(|event| event.0));
        held.chain([event.0]).for_each(|handle| self.objects.hold(handle));
        self.objects[queue].unfinished.push_back(event);
        self.schedule(event, task);
        Ok(event)
    }

    pub(super) fn engine(&self, device: Device) -> Result<EngineId> {
        let no_engine = || error!(INVALID_OPERATION, "this build only answers queries; it lacks the 'execute' feature");
        self.objects[device].engine.ok_or_else(no_engine)
    }
}
