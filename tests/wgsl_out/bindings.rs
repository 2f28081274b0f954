//! The host's side of a shader.

use clscope::compiler::wgsl_out::*;
use naga::proc::Layouter;

use super::{plain_launch, translate};

fn uniform_fields(shader: &Shader) -> &[UniformField] {
    let fields = shader.bindings.entries.iter().find_map(|entry| match &entry.resource {
        Resource::Uniforms { fields, .. } => Some(fields),
        _ => None,
    });
    fields.unwrap()
}

#[test]
fn uniform_offsets_are_those_of_wgsl() {
    let source = "typedef struct { int words[5]; } five;
        kernel void k(char a, long b, float3 c, short2 d, five e, uchar f, int16 g, global float *out) {
            *out = a + b + c.z + d.y + e.words[f] + g.sf + get_work_dim() + get_global_offset(1) + INFINITY;
        }";
    let shader = translate(source, &Specialization::default()).unwrap();
    let module = naga::front::wgsl::parse_str(&shader.wgsl).unwrap();
    let mut layouter = Layouter::default();
    layouter.update(module.to_ctx()).unwrap();
    let members = module.types.iter().find_map(|(_, ty)| match &ty.inner {
        naga::TypeInner::Struct { members, .. } => Some(members),
        _ => None,
    });
    let fields = uniform_fields(&shader);
    assert_eq!(fields.iter().map(|field| field.size).collect::<Vec<_>>(), [1, 8, 16, 4, 20, 1, 64, 4, 4, 4]);
    for (field, member) in fields.iter().zip(members.unwrap()) {
        assert_eq!((Some(&field.name), field.offset), (member.name.as_ref(), member.offset));
        assert!(field.size <= layouter[member.ty].size);
    }
}

#[test]
fn a_split_launch_covers_each_group_once() {
    let source = "kernel void k(global uint *out) { out[get_group_id(0)] = get_group_id(1); }";
    let shader = translate(source, &Specialization { split: true, ..plain_launch() }).unwrap();
    let grid = Grid { dimensions: 2, offset: [0; 3], groups: [7, 4, 1] };
    let mut groups = Vec::new();
    for dispatch in (GroupBox { first: [0; 3], groups: grid.groups }).tiles(3) {
        let uniforms = shader.bindings.uniforms(&grid, dispatch, &[ArgumentValue::None]);
        let [first_x, first_y] = [0, 1].map(|dimension| {
            let field = uniform_fields(&shader).iter().find(|it| it.value == UniformValue::GroupOffset { dimension });
            u32::from(uniforms[field.unwrap().offset as usize])
        });
        let [width, height, depth] = dispatch.groups;
        assert!(width <= 3 && height <= 3 && depth == 1);
        groups.extend((0..width * height).map(|index| (first_y + index / width) * 7 + first_x + index % width));
    }
    groups.sort_unstable();
    assert_eq!(groups, Vec::from_iter(0..28));
}

#[test]
fn slices_of_any_size_cover_each_group_once_and_in_order() {
    let all = [5, 3, 4];
    for sizes in [[1, 1], [2, 7], [5, 16], [14, 3], [15, 31], [100, 1]] {
        let (mut next, mut seen, mut sizes) = (Some([0; 3]), Vec::new(), sizes.into_iter().cycle());
        while let Some((first, most)) = next.zip(sizes.next()) {
            let slice = GroupBox::leading(first, all, most);
            assert!(u64::from(slice.groups.iter().product::<u32>()) <= most);
            seen.extend(slice.tiles(1).map(|GroupBox { first: [x, y, z], .. }| (z * 3 + y) * 5 + x));
            next = slice.following(all);
        }
        assert_eq!(seen, Vec::from_iter(0..60));
    }
}

fn describe(shader: &Shader) -> Vec<(Vec<usize>, BindingAccess)> {
    let buffers = shader.bindings.entries.iter().filter_map(|entry| match &entry.resource {
        Resource::Buffer { arguments } => Some((arguments.clone(), entry.access)),
        Resource::Packed { parts } => Some((parts.iter().map(|part| part.arguments[0]).collect(), entry.access)),
        _ => None,
    });
    buffers.collect()
}

#[test]
fn shared_null_and_unused_arguments_take_no_binding() {
    let source = "kernel void k(constant int *a, global int *b, global int *c, global int *unused, global int *d) {
        *b = *a + (c ? *c : *d); }";
    let shared = ArgumentFacts::Memory(MemoryFacts { shares_with: Some(0), ..MemoryFacts::default() });
    let arguments = vec![ArgumentFacts::Unknown, shared, ArgumentFacts::Null];
    let shader = translate(source, &Specialization { arguments, ..plain_launch() }).unwrap();
    assert_eq!(describe(&shader), [(vec![0, 1], BindingAccess::Storage), (vec![4], BindingAccess::ReadOnlyStorage)]);
}

#[test]
fn inputs_are_packed_before_outputs() {
    let source = "#define P(name) global int *name
        kernel void k(P(a), P(b), P(c), P(d), P(e), P(f), P(g), P(h), P(i), P(j)) {
            *a = *b = *c = *d = *e = *f + *g + *h + *i + *j; }";
    let buffers = describe(&translate(source, &plain_launch()).unwrap());
    assert_eq!(buffers.len(), 8);
    assert_eq!(buffers[7], (vec![7, 8, 9], BindingAccess::ReadOnlyStorage));
}

#[test]
fn arrays_that_fill_local_memory_exactly_fit() {
    let source = "kernel void k(global int *p) {
        local int large[4093]; local short small[3]; local char bytes[6];
        large[p[0]] = small[p[1]] = bytes[p[2]] = 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        p[3] = large[p[4]] + small[p[5]] + bytes[p[6]]; }";
    let bytes = translate(source, &plain_launch()).unwrap().bindings.workgroup_bytes;
    assert_eq!(bytes, Capabilities::default().local_memory);
}

#[test]
fn printf_records_end_at_the_count() {
    let shader = translate("kernel void k(long x) { printf(\"%ld %s;\", x, \"s\"); }", &plain_launch()).unwrap();
    let words = [6u32, 1, 5, 1, 1, u32::MAX, u32::MAX, 1, 7, 0];
    assert_eq!(shader.printf_text(words.map(u32::to_le_bytes).as_flattened()).unwrap(), "4294967301 s;-1 s;");
}
