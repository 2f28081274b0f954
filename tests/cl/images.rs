//! Images and samplers.

use crate::support::*;

const BYTES: ImageFormat = ImageFormat { order: R, data_type: UNSIGNED_INT8 };

fn shape(image_type: u32, [width, height, depth, array_size]: [u64; 4]) -> ImageShape {
    ImageShape { image_type, width, height, depth, array_size, ..Default::default() }
}

fn image(host: &mut Host, format: ImageFormat, shape: ImageShape, pixels: &[u8]) -> Memory {
    host.cl.create_image(host.context, MEM_COPY_HOST_PTR, format, &shape, Some(HostData::new(&pixels))).unwrap()
}

fn read(host: &mut Host, image: Memory, origin: [u64; 3], size: [u64; 3]) -> Result<Vec<u8>> {
    let bytes =
        SharedBytes::zeroed(size.iter().product::<u64>() * host.number(Subject::Image(image), "IMAGE_ELEMENT_SIZE"))?;
    let region = ImageRegion { image, origin, size };
    let event = host.cl.enqueue_image_transfer(
        host.queue,
        region,
        Direction::Read,
        Pitches::default(),
        Box::new(bytes.clone()),
        &[],
    )?;
    host.wait(&[event]).map(|()| bytes.take())
}

#[test]
fn creation_checks_format_and_size() {
    let mut host = Host::new();
    let mut create =
        |order, data_type, shape| host.cl.create_image(host.context, 0, ImageFormat { order, data_type }, &shape, None);
    let square = shape(MEM_OBJECT_IMAGE2D, [2, 2, 0, 0]);
    refused!(create(RGB, FLOAT, square), INVALID_IMAGE_FORMAT_DESCRIPTOR, "CL_RGB with CL_FLOAT");
    refused!(create(0, FLOAT, square), INVALID_IMAGE_FORMAT_DESCRIPTOR);
    refused!(create(sRGBA, UNORM_INT8, square), IMAGE_FORMAT_NOT_SUPPORTED);
    refused!(create(R, FLOAT, ImageShape { height: 0, ..square }), INVALID_IMAGE_SIZE, "height");
    refused!(
        create(R, FLOAT, ImageShape { width: 1 << 40, ..square }),
        INVALID_IMAGE_SIZE,
        "CL_DEVICE_IMAGE2D_MAX_WIDTH"
    );
    refused!(create(R, FLOAT, ImageShape { row_pitch: 16, ..square }), INVALID_IMAGE_DESCRIPTOR);
    refused!(create(R, FLOAT, ImageShape { image_type: MEM_OBJECT_BUFFER, ..square }), INVALID_IMAGE_DESCRIPTOR);
}

#[test]
fn the_formats_that_opencl_1_2_requires_are_supported() {
    let host = Host::new();
    let supported = host.cl.supported_image_formats(host.context, MEM_READ_ONLY, MEM_OBJECT_IMAGE3D).unwrap();
    let integers = [SIGNED_INT8, SIGNED_INT16, SIGNED_INT32, UNSIGNED_INT8, UNSIGNED_INT16, UNSIGNED_INT32];
    let types = integers.into_iter().chain([UNORM_INT8, UNORM_INT16, HALF_FLOAT, FLOAT]);
    for (order, data_type) in types.map(|data_type| (RGBA, data_type)).chain([(BGRA, UNORM_INT8)]) {
        assert!(supported.contains(&ImageFormat { order, data_type }), "{order:#x} {data_type:#x}");
    }
}

#[test]
fn regions_count_pixels_rows_and_layers() {
    let mut host = Host::new();
    let pixels: Vec<u8> = (0..24).collect();
    let pitched = ImageShape { row_pitch: 4, slice_pitch: 12, ..shape(MEM_OBJECT_IMAGE3D, [3, 2, 2, 0]) };
    let cube = image(&mut host, BYTES, pitched, &pixels);
    assert_eq!(read(&mut host, cube, [1, 0, 1], [2, 2, 1]), Ok(vec![13, 14, 17, 18]));
    refused!(read(&mut host, cube, [2, 0, 0], [2, 1, 1]), INVALID_VALUE);

    let lines = image(&mut host, BYTES, shape(MEM_OBJECT_IMAGE1D_ARRAY, [4, 0, 0, 3]), &pixels);
    assert_eq!(read(&mut host, lines, [2, 1, 0], [2, 2, 1]), Ok(vec![6, 7, 10, 11]));
    let names = ["IMAGE_WIDTH", "IMAGE_HEIGHT", "IMAGE_DEPTH", "IMAGE_ARRAY_SIZE", "IMAGE_SLICE_PITCH"];
    assert_eq!(names.map(|name| host.number(Subject::Image(lines), name)), [4, 0, 0, 3, 4]);

    let region = ImageRegion { image: lines, origin: [2, 1, 0], size: [2, 2, 1] };
    host.cl.enqueue_copy_image(host.queue, region, cube, [0, 0, 1], &[]).unwrap();
    assert_eq!(read(&mut host, cube, [0, 0, 1], [3, 2, 1]), Ok(vec![6, 7, 14, 10, 11, 18]));
}

#[test]
fn pixels_are_copied_to_and_from_buffers() {
    let mut host = Host::new();
    let (square, buffer) =
        (image(&mut host, BYTES, shape(MEM_OBJECT_IMAGE2D, [2, 2, 0, 0]), &[1, 2, 3, 4]), host.buffer(&[9; 3]));
    let column = |x| ImageRegion { image: square, origin: [x, 0, 0], size: [1, 2, 1] };
    host.cl.enqueue_copy_with_buffer(host.queue, column(1), Direction::Read, buffer, 1, &[]).unwrap();
    host.cl.enqueue_copy_with_buffer(host.queue, column(0), Direction::Write, buffer, 0, &[]).unwrap();
    assert_eq!(read(&mut host, square, [0; 3], [2, 2, 1]), Ok(vec![9, 2, 2, 4]));

    let signed = image(
        &mut host,
        ImageFormat { data_type: SIGNED_INT8, ..BYTES },
        shape(MEM_OBJECT_IMAGE2D, [2, 2, 0, 0]),
        &[0; 4],
    );
    refused!(host.cl.enqueue_copy_image(host.queue, column(0), signed, [0; 3], &[]), IMAGE_FORMAT_MISMATCH);
}

#[test]
fn a_fill_converts_its_colour_as_write_image_does() {
    let cases: [(u32, u32, [f64; 4], &[u8]); 5] = [
        (BGRA, UNORM_INT8, [1.5, 0.5, -1.0, 0.2], &[0, 128, 255, 51]),
        (RG, SNORM_INT8, [-2.0, 0.5, 0.0, 0.0], &[0x81, 64]),
        (RA, SIGNED_INT8, [-300.0, 0.0, 0.0, 5.0], &[0x80, 5]),
        (R, HALF_FLOAT, [1.0, 0.0, 0.0, 0.0], &[0, 0x3c]),
        (RGB, UNORM_SHORT_565, [1.0, 0.0, 1.0, 0.0], &[0x1f, 0xf8]),
    ];
    for (order, data_type, color, pixel) in cases {
        let mut host = Host::new();
        let image =
            image(&mut host, ImageFormat { order, data_type }, shape(MEM_OBJECT_IMAGE1D, [1, 0, 0, 0]), &[0; 4]);
        host.cl
            .enqueue_fill_image(host.queue, ImageRegion { image, origin: [0; 3], size: [1; 3] }, color, &[])
            .unwrap();
        assert_eq!(read(&mut host, image, [0; 3], [1; 3]).unwrap(), pixel);
    }
}

#[test]
fn a_kernel_samples_an_image_that_matches_its_argument() {
    let mut host = Host::new();
    let source = "kernel void k(read_only image2d_t image, sampler_t s, global int *out) {
        out[0] = read_imageui(image, s, (float2)(1.75f, -0.25f)).x;
    }";
    let (kernel, out) = (host.kernel(source, ""), host.buffer(&[0; 4]));
    let (flat, line) = (shape(MEM_OBJECT_IMAGE2D, [2, 2, 0, 0]), shape(MEM_OBJECT_IMAGE1D, [2, 0, 0, 0]));
    let other = host.other_context();
    let mut set = |context, flags, shape| {
        let wrong = host.cl.create_image(context, flags, BYTES, &shape, None).unwrap();
        host.cl.set_argument(kernel, 0, ArgumentInput::Memory(wrong))
    };
    refused!(set(host.context, MEM_WRITE_ONLY, flat), INVALID_ARG_VALUE);
    refused!(set(host.context, MEM_READ_ONLY, line), INVALID_MEM_OBJECT);
    refused!(set(other, MEM_READ_ONLY, flat), INVALID_CONTEXT);
    refused!(host.cl.create_sampler(host.context, true, FILTER_NEAREST, FILTER_NEAREST), INVALID_VALUE, "CL_ADDRESS_");
    let sampler = host.cl.create_sampler(host.context, true, ADDRESS_REPEAT, FILTER_NEAREST).unwrap();
    let square = image(&mut host, BYTES, flat, &[1, 2, 3, 4]);
    host.set(kernel, &[ArgumentInput::Memory(square), ArgumentInput::Sampler(sampler), ArgumentInput::Memory(out)]);
    host.cl.enqueue_task(host.queue, kernel, &[]).unwrap();
    assert_eq!(host.read(out), ints(&[4]));
}

#[test]
fn formats_follow_the_features_that_a_device_reports() {
    for (id, has_both) in [("simulator", true), ("nvidia-sm90", false)] {
        let host = Host::on(&[id]);
        let formats = |flags| host.cl.supported_image_formats(host.context, flags, MEM_OBJECT_IMAGE2D).unwrap();
        assert_eq!(formats(MEM_READ_ONLY).iter().any(|format| format.order == DEPTH), has_both, "{id}");
        assert_eq!(formats(MEM_KERNEL_READ_AND_WRITE).is_empty(), !has_both, "{id}");
    }
}

#[test]
fn an_image_must_suit_the_device_of_its_command() {
    let mut host = Host::on(&["intel-gen7", "nvidia-sm90", "simulator"]);
    let kernel = host.kernel("kernel void k(read_only image2d_t image) {}", "");
    let width = host.number(Subject::Device(host.device), "DEVICE_IMAGE2D_MAX_WIDTH") + 1;
    let depth = ImageFormat { order: DEPTH, data_type: FLOAT };
    let nvidia = host.model("nvidia-sm90");
    let other_queue = host.cl.create_queue(host.context, Some(nvidia), 0).unwrap();
    let [wide, deep] = [(BYTES, width), (depth, 1)].map(|(format, width)| {
        host.cl.create_image(host.context, 0, format, &shape(MEM_OBJECT_IMAGE2D, [width, 1, 0, 0]), None).unwrap()
    });
    host.set(kernel, &[ArgumentInput::Memory(wide)]);
    refused!(host.cl.enqueue_task(host.queue, kernel, &[]), INVALID_IMAGE_SIZE, "CL_DEVICE_IMAGE2D_MAX_WIDTH");
    host.cl.enqueue_task(other_queue, kernel, &[]).unwrap();
    let pixel = ImageRegion { image: deep, origin: [0; 3], size: [1; 3] };
    refused!(host.cl.enqueue_fill_image(other_queue, pixel, [0.0; 4], &[]), IMAGE_FORMAT_NOT_SUPPORTED);
}
