//! Wait lists, user events, callbacks, failures and profiling.

use crate::support::*;

const ENDLESS: &str = "kernel void k(global volatile int *p) { while (*p == 0) {} }";

fn fill(host: &mut Host, buffer: Memory, byte: u8, wait: &[Event]) -> Result<Event> {
    host.cl.enqueue_fill_buffer(host.queue, buffer, &[byte], 0, 1, wait)
}

fn statuses<const N: usize>(host: &mut Host, events: [Event; N]) -> [i32; N] {
    host.settle();
    events.map(|event| host.cl.event_status(event).unwrap())
}

#[test]
fn a_user_event_holds_back_its_waiter_and_all_behind_it() {
    let mut host = Host::new();
    let (buffer, gate) = (host.buffer(&[0]), host.cl.create_user_event(host.context).unwrap());
    let (first, second) = (fill(&mut host, buffer, 1, &[gate]).unwrap(), fill(&mut host, buffer, 2, &[]).unwrap());
    assert_eq!(statuses(&mut host, [gate, first, second]), [SUBMITTED, QUEUED, QUEUED]);
    refused!(host.cl.set_user_event_status(gate, RUNNING), INVALID_VALUE);
    refused!(host.cl.set_user_event_status(first, COMPLETE), INVALID_EVENT);
    host.cl.set_user_event_status(gate, COMPLETE).unwrap();
    refused!(host.cl.set_user_event_status(gate, COMPLETE), INVALID_OPERATION);
    assert_eq!(host.read(buffer), [2]);
}

#[test]
fn out_of_order_commands_pass_each_other_but_not_a_barrier() {
    let mut host = Host::new();
    host.queue = host.cl.create_queue(host.context, None, QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE).unwrap();
    let (buffer, gate) = (host.buffer(&[0]), host.cl.create_user_event(host.context).unwrap());
    fill(&mut host, buffer, 1, &[gate]).unwrap();
    let marker = host.cl.enqueue_marker(host.queue, &[]).unwrap();
    let passing = fill(&mut host, buffer, 2, &[]).unwrap();
    host.cl.enqueue_barrier(host.queue, &[]).unwrap();
    let last = fill(&mut host, buffer, 3, &[]).unwrap();
    assert_eq!(statuses(&mut host, [marker, passing, last]), [QUEUED, COMPLETE, QUEUED]);
    host.cl.set_user_event_status(gate, COMPLETE).unwrap();
    host.wait(&[marker, last]).unwrap();
    assert_eq!(host.read(buffer), [3]);
}

#[test]
fn a_failure_stops_what_waits_for_it() {
    let mut host = Host::new();
    let (buffer, gate) = (host.buffer(&[0]), host.cl.create_user_event(host.context).unwrap());
    let first = fill(&mut host, buffer, 1, &[gate]).unwrap();
    let second = fill(&mut host, buffer, 2, &[first]).unwrap();
    host.cl.set_user_event_status(gate, -99).unwrap();
    assert_eq!(statuses(&mut host, [gate, first, second]), [-99, -14, -14]);
    refused!(host.wait(&[second]), EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "-99");
    assert_eq!(host.read(buffer), [0]);
}

#[test]
fn wait_lists_are_checked() {
    let mut host = Host::new();
    let (buffer, other) = (host.buffer(&[0]), host.other_context());
    let (own, foreign) = (host.cl.create_user_event(host.context).unwrap(), host.cl.create_user_event(other).unwrap());
    refused!(fill(&mut host, buffer, 1, &[Event(buffer.0)]), INVALID_EVENT_WAIT_LIST);
    refused!(fill(&mut host, buffer, 1, &[foreign]), INVALID_CONTEXT);
    refused!(host.wait(&[own, foreign]), INVALID_CONTEXT);
    refused!(host.wait(&[]), INVALID_VALUE);
}

#[test]
fn callbacks_run_once_in_order_of_status_even_after_release() {
    let (mut host, log) = (Host::new(), Log::default());
    let (buffer, gate) = (host.buffer(&[0]), host.cl.create_user_event(host.context).unwrap());
    let event = fill(&mut host, buffer, 1, &[gate]).unwrap();
    let recorder = || {
        let log = log.clone();
        Box::new(move |status: i32| log.push(status))
    };
    for status in [COMPLETE, SUBMITTED, RUNNING] {
        host.cl.on_event_status(event, status, recorder()).unwrap();
    }
    refused!(host.cl.on_event_status(event, QUEUED, recorder()), INVALID_VALUE);
    host.cl.release(Kind::Event, event.0).unwrap();
    host.cl.set_user_event_status(gate, COMPLETE).unwrap();
    host.settle();
    assert_eq!(log.take(), ["2", "1", "0"]);
    host.cl.on_event_status(gate, COMPLETE, recorder()).unwrap();
    host.settle();
    assert_eq!(log.take(), ["0"]);
}

#[test]
fn a_long_chain_of_events_ends_without_recursion() {
    let mut host = Host::new();
    let gate = host.cl.create_user_event(host.context).unwrap();
    let mut last = host.cl.enqueue_marker(host.queue, &[gate]).unwrap();
    for _ in 0..50_000 {
        let next = host.cl.enqueue_marker(host.queue, &[last]).unwrap();
        host.cl.release(Kind::Event, std::mem::replace(&mut last, next).0).unwrap();
    }
    host.cl.set_user_event_status(gate, COMPLETE).unwrap();
    assert_eq!((host.wait(&[last]), host.cl.object_count()), (Ok(()), 4));
}

#[test]
fn the_next_wait_reports_a_kernel_that_did_not_finish() {
    let mut host = Host::new();
    let (kernel, buffer) = (host.kernel(ENDLESS, ""), host.buffer(&[0; 4]));
    host.set(kernel, &[ArgumentInput::Memory(buffer)]);
    let event = host.cl.enqueue_task(host.queue, kernel, &[]).unwrap();
    host.cl.poll();
    assert_eq!(host.cl.event_status(event), Ok(RUNNING));
    host.cl.cancel(event).unwrap();
    refused!(
        host.transfer(buffer, Direction::Read, Extent::leading(4), vec![0; 4]),
        OUT_OF_RESOURCES,
        "kernel 'k'",
        "cancelled"
    );
    assert_eq!(host.cl.event_status(event), Ok(Code::OUT_OF_RESOURCES.value()));
    assert_eq!(host.read(buffer), [0; 4]);
}

#[test]
fn times_need_a_profiling_queue_and_a_completed_command() {
    let mut host = Host::new();
    let (buffer, gate) = (host.buffer(&[0]), host.cl.create_user_event(host.context).unwrap());
    let untimed = fill(&mut host, buffer, 1, &[]).unwrap();
    host.queue = host.cl.create_queue(host.context, None, QUEUE_PROFILING_ENABLE).unwrap();
    let timed = [fill(&mut host, buffer, 2, &[gate]).unwrap(), fill(&mut host, buffer, 3, &[]).unwrap()];
    host.settle();
    for event in [untimed, gate, timed[0]] {
        refused!(host.info(Subject::Profiling(event), "PROFILING_COMMAND_QUEUED"), PROFILING_INFO_NOT_AVAILABLE);
    }
    host.cl.set_user_event_status(gate, COMPLETE).unwrap();
    host.wait(&timed).unwrap();
    let moments = ["QUEUED", "SUBMIT", "START", "END", "COMPLETE"];
    let [first, second] = timed.map(|event| {
        moments.map(|moment| host.number(Subject::Profiling(event), &format!("PROFILING_COMMAND_{moment}")))
    });
    assert!(first.is_sorted() && second.is_sorted() && first[3] <= second[2], "{first:?} {second:?}");
}
