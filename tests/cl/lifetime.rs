//! Reference counts, and what keeps an object alive.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::*;

/// One object of each counted kind, with the index of the object that it holds.
fn family(host: &mut Host) -> Vec<(Kind, Handle, Option<usize>)> {
    let (program, buffer) = (host.built(FILL, ""), host.buffer(&[0; 8]));
    let cl = &mut host.cl;
    vec![
        (Kind::Context, host.context.0, None),
        (Kind::Queue, host.queue.0, Some(0)),
        (Kind::Program, program.0, Some(0)),
        (Kind::Kernel, cl.create_kernel(program, "fill").unwrap().0, Some(2)),
        (Kind::Memory, buffer.0, Some(0)),
        (Kind::Memory, cl.create_sub_buffer(buffer, 0, 0, 4).unwrap().0, Some(4)),
        (Kind::Event, cl.enqueue_marker(host.queue, &[]).unwrap().0, Some(1)),
        (Kind::Sampler, cl.create_sampler(host.context, false, ADDRESS_NONE, FILTER_NEAREST).unwrap().0, Some(0)),
    ]
}

fn count(host: &mut Host, kind: Kind, handle: Handle) -> Result<u64> {
    let (subject, prefix) = match kind {
        Kind::Context => (Subject::Context(handle.into()), "CONTEXT"),
        Kind::Queue => (Subject::Queue(handle.into()), "QUEUE"),
        Kind::Program => (Subject::Program(handle.into()), "PROGRAM"),
        Kind::Kernel => (Subject::Kernel(handle.into()), "KERNEL"),
        Kind::Memory => (Subject::Memory(handle.into()), "MEM"),
        Kind::Event => (Subject::Event(handle.into()), "EVENT"),
        Kind::Sampler => (Subject::Sampler(handle.into()), "SAMPLER"),
        Kind::Platform | Kind::Device => unreachable!(),
    };
    let name = format!("{prefix}_REFERENCE_COUNT");
    host.info(subject, &name).map(|_| host.number(subject, &name))
}

fn invalid(kind: Kind) -> Code {
    match kind {
        Kind::Platform => Code::INVALID_PLATFORM,
        Kind::Device => Code::INVALID_DEVICE,
        Kind::Context => Code::INVALID_CONTEXT,
        Kind::Queue => Code::INVALID_COMMAND_QUEUE,
        Kind::Program => Code::INVALID_PROGRAM,
        Kind::Kernel => Code::INVALID_KERNEL,
        Kind::Memory => Code::INVALID_MEM_OBJECT,
        Kind::Event => Code::INVALID_EVENT,
        Kind::Sampler => Code::INVALID_SAMPLER,
    }
}

proptest! {
    #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    /// The model is a count for each object; an object lives while it has a count or a living child.
    #[test]
    fn retains_and_releases_follow_a_model(calls in prop::collection::vec((0..8_usize, prop::bool::weighted(0.3)), 0..60)) {
        let mut host = Host::new();
        let objects = family(&mut host);
        let mut counts = [1_u64; 8];
        for (index, is_retain) in calls {
            let (kind, handle, _) = objects[index];
            let outcome = if is_retain { host.cl.retain(kind, handle) } else { host.cl.release(kind, handle) };
            prop_assert_eq!(outcome.map_err(|error| error.code), if counts[index] == 0 { Err(invalid(kind)) } else { Ok(()) });
            if counts[index] > 0 {
                counts[index] = if is_retain { counts[index] + 1 } else { counts[index] - 1 };
            }
            let mut is_alive = counts.map(|count| count > 0);
            for (child, &(kind, handle, parent)) in objects.iter().enumerate().rev() {
                if let Some(parent) = parent {
                    is_alive[parent] |= is_alive[child];
                }
                prop_assert_eq!(host.cl.kind_of(handle).is_some(), is_alive[child]);
                let expected = if counts[child] == 0 { Err(invalid(kind)) } else { Ok(counts[child]) };
                prop_assert_eq!(count(&mut host, kind, handle).map_err(|error| error.code), expected);
            }
        }
    }
}

fn permutations(count: usize) -> Vec<Vec<usize>> {
    (0..count).fold(vec![Vec::new()], |orders, item| {
        let with_item = |order: &Vec<usize>, at: usize| [&order[..at], &[item], &order[at..]].concat();
        orders.iter().flat_map(|order| (0..=order.len()).map(move |at| with_item(order, at))).collect()
    })
}

#[test]
fn a_queued_launch_survives_every_order_of_release() {
    for order in permutations(5) {
        let mut host = Host::new();
        let (program, buffer) = (host.built(FILL, ""), host.buffer(&[0; 8]));
        let kernel = host.cl.create_kernel(program, "fill").unwrap();
        host.set(kernel, &[ArgumentInput::Memory(buffer), ArgumentInput::Bytes(&ints(&[7]))]);
        let (cl, out) = (&mut host.cl, SharedBytes::zeroed(8).unwrap());
        let gate = cl.create_user_event(host.context).unwrap();
        let launch = cl.enqueue_kernel(host.queue, kernel, linear(&[2]), &[gate]).unwrap();
        let read = cl
            .enqueue_buffer_transfer(
                host.queue,
                buffer,
                Direction::Read,
                Extent::leading(8),
                Box::new(out.clone()),
                &[],
            )
            .unwrap();
        let objects = [host.context.0, host.queue.0, program.0, kernel.0, buffer.0];
        for handle in order.iter().map(|index| objects[*index]).chain([launch.0, read.0]) {
            cl.release(cl.kind_of(handle).unwrap(), handle).unwrap();
        }
        cl.set_user_event_status(gate, COMPLETE).unwrap();
        cl.release(Kind::Event, gate.0).unwrap();
        host.settle();
        assert_eq!((out.take(), host.cl.object_count()), (ints(&[7, 7]), 0), "{order:?}");
    }
}

#[test]
fn a_query_gives_back_a_parent_that_was_released() {
    let mut host = Host::new();
    let program = host.built(FILL, "");
    let kernel = host.cl.create_kernel(program, "fill").unwrap();
    host.cl.release(Kind::Program, program.0).unwrap();
    refused!(host.info(Subject::Program(program), "PROGRAM_SOURCE"), INVALID_PROGRAM, "released");
    assert_eq!(host.info(Subject::Kernel(kernel), "KERNEL_PROGRAM"), Ok(Value::Handle(Some(program.0))));
    assert_eq!(host.text(Subject::Program(program), "PROGRAM_SOURCE"), FILL);
    refused!(host.cl.release(Kind::Program, program.0), INVALID_PROGRAM, "does not retain");
    host.cl.retain(Kind::Program, program.0).unwrap();
    host.cl.release(Kind::Kernel, kernel.0).unwrap();
    assert_eq!(count(&mut host, Kind::Program, program.0), Ok(1));
}

#[test]
fn null_and_wrong_typed_handles_get_the_code_of_the_expected_kind() {
    let mut host = Host::new();
    let objects = family(&mut host);
    for &kind in Kind::ALL {
        let others = objects.iter().filter(|(own, ..)| *own != kind).map(|(_, handle, _)| *handle);
        for handle in others.chain([0, 999, u64::MAX].map(Handle::from_bits)) {
            assert_eq!(host.cl.retain(kind, handle).unwrap_err().code, invalid(kind));
        }
    }
}

#[test]
fn a_stale_handle_never_names_a_new_object() {
    let mut host = Host::new();
    let old = host.buffer(&[1]);
    host.cl.release(Kind::Memory, old.0).unwrap();
    let new = host.buffer(&[2]);
    assert_eq!(Handle::from_bits(new.0.to_bits()), new.0);
    refused!(host.info(Subject::Memory(Handle::from_bits(old.0.to_bits()).into()), "MEM_SIZE"), INVALID_MEM_OBJECT);
}

#[test]
fn destructors_run_last_first_once_nothing_uses_the_object() {
    let (mut host, log) = (Host::new(), Log::default());
    let buffer = host.buffer(&[0; 8]);
    let part = host.cl.create_sub_buffer(buffer, 0, 0, 4).unwrap();
    for (kind, handle, name) in [
        (Kind::Memory, buffer.0, "first"),
        (Kind::Memory, buffer.0, "second"),
        (Kind::Context, host.context.0, "context"),
    ] {
        host.cl.on_destroy(kind, handle, log.callback(name)).unwrap();
    }
    host.cl.release(Kind::Memory, buffer.0).unwrap();
    host.settle();
    assert_eq!(log.take(), [""; 0]);
    host.cl.release(Kind::Memory, part.0).unwrap();
    host.cl.release_everything_in(host.context).unwrap();
    host.settle();
    assert_eq!(log.take(), ["second", "first", "context"]);
}

#[test]
fn releasing_everything_spares_other_contexts() {
    let mut host = Host::new();
    family(&mut host);
    let other = host.other_context();
    host.cl.release_everything_in(host.context).unwrap();
    assert_eq!((host.cl.object_count(), count(&mut host, Kind::Context, other.0)), (1, Ok(1)));
}

#[test]
fn releasing_everything_ends_the_wait_for_a_user_event() {
    for is_released_first in [false, true] {
        let mut host = Host::new();
        let other = host.other_context();
        let [gate, foreign] = [host.context, other].map(|context| host.cl.create_user_event(context).unwrap());
        let [held, behind] = [&[gate][..], &[]].map(|wait| host.cl.enqueue_marker(host.queue, wait).unwrap());
        let [held, behind] = [held, behind].map(|event| host.cl.begin_wait(&[event]).unwrap());
        if is_released_first {
            host.cl.release(Kind::Event, gate.0).unwrap();
        }
        host.settle();
        assert!(!host.cl.is_over(&behind), "`clReleaseEvent` leaves waiters waiting");
        host.cl.release_everything_in(host.context).unwrap();
        host.settle();
        assert!(host.cl.is_over(&held) && host.cl.is_over(&behind));
        refused!(host.cl.end_wait(held), EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "released before it was set");
        host.cl.end_wait(behind).unwrap();
        assert_eq!((host.cl.object_count(), host.cl.event_status(foreign)), (2, Ok(SUBMITTED)));
    }
}
