//! Command queues. An enqueue checks its arguments, turns the command into a task and gives back its event.
//!
//! There is no flush: a task goes to its back end as soon as it may.

use std::collections::VecDeque;

use super::Runtime;
use super::properties::pick_properties;
use crate::enumerants::*;
use crate::error::Result;
use crate::handle::{Context, Device, Event, Memory, Queue};
use crate::object::event::{Action, EventObject, Task};
use crate::object::queue::QueueObject;
use crate::{error, require};

impl Runtime {
    /// `clCreateCommandQueue`. The device may be left out if the context has only one.
    pub fn create_queue(&mut self, context: Context, device: Option<Device>, properties: u64) -> Result<Queue> {
        let device = self.objects.choose_device(device, &self.objects.get(context)?.devices, "context")?;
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
        let [bits, size] = pick_properties(properties.unwrap_or_default(), names)?;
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
            self.objects.check_operand(queue, self.objects.get(*memory)?)?;
        }
        let unknown = flags & !(MIGRATE_MEM_OBJECT_HOST | MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED);
        require!(unknown == 0, INVALID_VALUE, "{unknown:#x} is not among the CL_MIGRATE_* flags");
        let moved = if flags & MIGRATE_MEM_OBJECT_HOST == 0 { memories } else { &[] };
        self.enqueue(queue, COMMAND_MIGRATE_MEM_OBJECTS, moved, Action::Nothing, wait)
    }

    /// Checks the wait list of a command that is otherwise valid, and queues it. The command holds `memories` until it ends.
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
        let engine = match action {
            Action::Launch { fallback: Some(engine), .. } => engine,
            _ => self.objects[object.device].engine,
        };
        let follows_all = wait.is_empty() && matches!(command_type, COMMAND_MARKER | COMMAND_BARRIER);
        let task = Task { engine, wait_list: wait.to_vec(), predecessors: object.predecessors(follows_all), action };
        let event = EventObject::command(object.context, queue, engine, command_type, memories.to_vec());
        let event: Event = self.objects.insert(event, Some(queue.0))?;
        let held = memories.iter().map(|memory| memory.0).chain(wait.iter().map(|event| event.0));
        held.chain([event.0]).for_each(|handle| self.objects.hold(handle));
        self.objects[queue].unfinished.push_back(event);
        self.scheduler.schedule(&mut self.objects, event, task);
        Ok(event)
    }
}
