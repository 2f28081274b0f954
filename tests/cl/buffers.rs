//! Buffers: creation, transfers, sub-buffers and mapping.

use clscope::backend::simulator::Simulator;
use clscope::device::Profile;

use crate::support::*;

fn counting(size: u8) -> Vec<u8> {
    (0..size).collect()
}

fn rectangle(origin: [u64; 3], row_pitch: u64, slice_pitch: u64) -> Rectangle {
    Rectangle { origin, row_pitch, slice_pitch }
}

fn map(host: &mut Host, buffer: Memory, flags: u64, range: (u64, u64)) -> Result<SharedBytes> {
    let bytes = SharedBytes::zeroed(range.1)?;
    let mut target = |_: &Mapping| Ok((range.0 + 1, Box::new(bytes.clone()) as Box<dyn HostMemory>));
    let event = host.cl.enqueue_map_buffer(host.queue, buffer, flags, range, &mut target, &[])?;
    host.wait(&[event]).map(|()| bytes)
}

#[test]
fn creation_checks_flags_size_and_host_data() {
    let mut host = Host::new();
    let data = &[0_u8; 4][..];
    let mut create = |flags, size, has_data: bool| {
        host.cl.create_buffer(host.context, flags, size, has_data.then(|| HostData::new(&data)))
    };
    refused!(create(0, 0, false), INVALID_BUFFER_SIZE);
    refused!(create(0, u64::MAX, false), INVALID_BUFFER_SIZE, "CL_DEVICE_MAX_MEM_ALLOC_SIZE");
    refused!(create(MEM_READ_ONLY | MEM_WRITE_ONLY, 4, false), INVALID_VALUE);
    refused!(create(MEM_USE_HOST_PTR | MEM_COPY_HOST_PTR, 4, true), INVALID_VALUE);
    refused!(create(1 << 6, 4, false), INVALID_VALUE);
    refused!(create(MEM_COPY_HOST_PTR, 4, false), INVALID_HOST_PTR);
    refused!(create(0, 4, true), INVALID_HOST_PTR);
    refused!(create(MEM_COPY_HOST_PTR, 5, true), INVALID_HOST_PTR, "4 bytes");
    let blank = create(0, 3, false).unwrap();
    assert_eq!(host.read(blank), [0; 3]);
}

#[test]
fn reads_and_writes_stay_within_both_sides() {
    let mut host = Host::new();
    let buffer = host.buffer(&counting(8));
    let part = |offset, size| Extent::Linear { offset, other_offset: 0, size };
    host.transfer(buffer, Direction::Write, part(1, 3), vec![9, 8, 7, 6]).unwrap();
    assert_eq!(host.read(buffer), [0, 9, 8, 7, 4, 5, 6, 7]);
    for extent in [part(6, 3), part(u64::MAX, 2), part(9, 0), part(0, 5)] {
        refused!(host.transfer(buffer, Direction::Read, extent, vec![0; 4]), INVALID_VALUE);
    }
    let sealed = host.cl.create_buffer(host.context, MEM_HOST_READ_ONLY, 4, None).unwrap();
    refused!(host.transfer(sealed, Direction::Write, part(0, 4), vec![0; 4]), INVALID_OPERATION);
    let other = host.other_context();
    let foreign = host.cl.create_buffer(other, 0, 4, None).unwrap();
    refused!(host.transfer(foreign, Direction::Read, part(0, 4), vec![0; 4]), INVALID_CONTEXT);
}

#[test]
fn a_transfer_of_no_bytes_only_waits() {
    let mut host = Host::new();
    let (buffer, gate) = (host.buffer(&counting(8)), host.cl.create_user_event(host.context).unwrap());
    let empty = |other_offset| Extent::Linear { offset: 8, other_offset, size: 0 };
    for direction in [Direction::Read, Direction::Write] {
        assert_eq!(host.transfer(buffer, direction, empty(0), Vec::new()), Ok(Vec::new()));
    }
    refused!(host.cl.enqueue_copy_buffer(host.queue, buffer, buffer, empty(9), &[]), INVALID_VALUE, "offset 9");
    let copy = host.cl.enqueue_copy_buffer(host.queue, buffer, buffer, empty(0), &[gate]).unwrap();
    host.settle();
    assert_eq!(host.cl.event_status(copy), Ok(QUEUED));
    host.cl.set_user_event_status(gate, COMPLETE).unwrap();
    assert_eq!(host.wait(&[copy]), Ok(()));
    assert_eq!(host.read(buffer), counting(8));
}

#[test]
fn rectangles_follow_both_sides_pitches() {
    let mut host = Host::new();
    let buffer = host.buffer(&counting(36));
    let extent =
        Extent::Rectangular { this: rectangle([1, 1, 1], 4, 12), other: rectangle([1, 0, 0], 3, 0), region: [2, 2, 2] };
    let read = host.transfer(buffer, Direction::Read, extent, vec![0; 12]);
    assert_eq!(read, Ok(vec![0, 17, 18, 0, 21, 22, 0, 29, 30, 0, 33, 34]));

    let target = host.buffer(&[0; 12]);
    host.cl.enqueue_copy_buffer(host.queue, buffer, target, extent, &[]).unwrap();
    assert_eq!(Ok(host.read(target)), read);

    host.transfer(buffer, Direction::Write, extent, vec![99; 12]).unwrap();
    let changed: Vec<_> =
        (0..).zip(host.read(buffer)).filter(|(_, byte)| *byte == 99).map(|(index, _)| index).collect();
    assert_eq!(changed, [17, 18, 21, 22, 29, 30, 33, 34]);

    for this in
        [rectangle([0; 3], 1, 0), rectangle([0; 3], 4, 6), rectangle([0; 3], 4, 10), rectangle([0, u64::MAX, 0], 4, 0)]
    {
        let extent = Extent::Rectangular { this, other: Rectangle::default(), region: [2, 2, 2] };
        refused!(host.transfer(buffer, Direction::Read, extent, vec![0; 8]), INVALID_VALUE);
    }
}

#[test]
fn a_copy_may_interleave_but_not_overlap() {
    let mut host = Host::new();
    let buffer = host.buffer(&counting(8));
    let columns = |to| Extent::Rectangular {
        this: rectangle([0; 3], 4, 0),
        other: rectangle([to, 0, 0], 4, 0),
        region: [2, 2, 1],
    };
    refused!(host.cl.enqueue_copy_buffer(host.queue, buffer, buffer, columns(1), &[]), MEM_COPY_OVERLAP);
    host.cl.enqueue_copy_buffer(host.queue, buffer, buffer, columns(2), &[]).unwrap();
    assert_eq!(host.read(buffer), [0, 1, 0, 1, 4, 5, 4, 5]);
    let pitched = |row, slice| Extent::Rectangular {
        this: rectangle([0; 3], 2, 4),
        other: rectangle([4, 0, 0], row, slice),
        region: [2, 1, 1],
    };
    refused!(
        host.cl.enqueue_copy_buffer(host.queue, buffer, buffer, pitched(4, 8), &[]),
        INVALID_VALUE,
        "same pitches"
    );
    host.cl.enqueue_copy_buffer(host.queue, buffer, buffer, pitched(2, 8), &[]).unwrap();
    assert_eq!(host.read(buffer), [0, 1, 0, 1, 0, 1, 4, 5]);
    let part = host.cl.create_sub_buffer(buffer, 0, 0, 4).unwrap();
    refused!(host.cl.enqueue_copy_buffer(host.queue, buffer, part, Extent::leading(4), &[]), MEM_COPY_OVERLAP);
}

#[test]
fn a_fill_repeats_its_pattern() {
    let mut host = Host::new();
    let buffer = host.buffer(&[0; 8]);
    let mut fill = |pattern, offset, size| host.cl.enqueue_fill_buffer(host.queue, buffer, pattern, offset, size, &[]);
    refused!(fill(&[1, 2, 3], 0, 6), INVALID_VALUE);
    refused!(fill(&[1, 2], 1, 2), INVALID_VALUE);
    refused!(fill(&[1, 2], 4, 6), INVALID_VALUE);
    fill(&[1, 2], 2, 4).unwrap();
    assert_eq!(host.read(buffer), [0, 0, 1, 2, 1, 2, 0, 0]);
}

#[test]
fn a_sub_buffer_is_a_view_that_only_narrows_access() {
    let mut host = Host::new();
    let origin = host.number(Subject::Device(host.device), "DEVICE_MEM_BASE_ADDR_ALIGN") / 8;
    let buffer = host.cl.create_buffer(host.context, MEM_WRITE_ONLY, origin + 8, None).unwrap();
    refused!(host.cl.create_sub_buffer(buffer, 0, 4, 4), MISALIGNED_SUB_BUFFER_OFFSET);
    refused!(host.cl.create_sub_buffer(buffer, 0, origin, 9), INVALID_VALUE);
    refused!(host.cl.create_sub_buffer(buffer, MEM_READ_WRITE, origin, 4), INVALID_VALUE);
    let part = host.cl.create_sub_buffer(buffer, 0, origin, 4).unwrap();
    refused!(host.cl.create_sub_buffer(part, 0, 0, 4), INVALID_MEM_OBJECT);
    assert_eq!(
        ["MEM_FLAGS", "MEM_OFFSET"].map(|name| host.number(Subject::Memory(part), name)),
        [MEM_WRITE_ONLY, origin]
    );

    let kernel = host.kernel(FILL, "");
    host.set(kernel, &[ArgumentInput::Memory(part), ArgumentInput::Bytes(&ints(&[7]))]);
    host.cl.enqueue_task(host.queue, kernel, &[]).unwrap();
    assert_eq!(host.read(buffer)[origin as usize - 4..], ints(&[0, 7, 0]));
}

#[test]
fn only_a_mapping_for_writing_is_written_back() {
    for (flags, seen, after) in
        [(MAP_READ, [2, 3], 2), (MAP_READ | MAP_WRITE, [2, 3], 9), (MAP_WRITE_INVALIDATE_REGION, [0, 0], 9)]
    {
        let mut host = Host::new();
        let buffer = host.buffer(&counting(6));
        assert_eq!(map(&mut host, buffer, flags, (2, 2)).unwrap().take(), seen);
        assert_eq!(host.number(Subject::Memory(buffer), "MEM_MAP_COUNT"), 1);
        let mut unmap =
            |address| host.cl.enqueue_unmap(host.queue, buffer, address, Box::new(SharedBytes::from(vec![9, 3])), &[]);
        refused!(unmap(1), INVALID_VALUE);
        unmap(3).unwrap();
        refused!(unmap(3), INVALID_VALUE);
        assert_eq!(host.read(buffer), [0, 1, after, 3, 4, 5]);
    }
}

#[test]
fn mappings_for_writing_cannot_overlap() {
    let mut host = Host::new();
    let buffer = host.buffer(&counting(6));
    map(&mut host, buffer, MAP_WRITE, (0, 4)).unwrap();
    refused!(map(&mut host, buffer, MAP_WRITE, (3, 2)), INVALID_OPERATION);
    refused!(map(&mut host, buffer, MAP_READ | MAP_WRITE_INVALIDATE_REGION, (4, 2)), INVALID_VALUE);
    assert_eq!(map(&mut host, buffer, MAP_WRITE, (4, 2)).unwrap().take(), [4, 5]);
}

#[test]
fn a_write_sees_what_an_earlier_read_put_in_the_same_array() {
    let mut host = Host::new();
    let (source, target, relay) = (host.buffer(&[1, 2]), host.buffer(&[0, 0]), SharedBytes::zeroed(2).unwrap());
    for (buffer, direction) in [(source, Direction::Read), (target, Direction::Write)] {
        host.cl
            .enqueue_buffer_transfer(host.queue, buffer, direction, Extent::leading(2), Box::new(relay.clone()), &[])
            .unwrap();
    }
    assert_eq!(host.read(target), [1, 2]);
}

#[test]
fn memory_follows_its_commands_between_back_ends() {
    let mut host = Host::new();
    let second = host.cl.add_live_device(Profile::model("simulator").unwrap(), Box::new(Simulator::new())).unwrap();
    host.context = host.cl.create_context(&[host.device, second], ContextOptions::default()).unwrap();
    let queues = [host.device, second].map(|device| host.cl.create_queue(host.context, Some(device), 0).unwrap());
    let (kernel, buffer) =
        (host.kernel("kernel void k(global int *p) { *p = *p * 2 + 1; }", ""), host.buffer(&ints(&[1])));
    host.set(kernel, &[ArgumentInput::Memory(buffer)]);
    let mut last = Vec::new();
    for step in 0..4 {
        last = vec![host.cl.enqueue_task(queues[step % 2], kernel, &last).unwrap()];
    }
    host.queue = queues[1];
    assert_eq!(host.read(buffer), ints(&[31]));
}
