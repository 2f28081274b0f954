//! The sub-group queries agree with each other, with OpenCL's definitions and with what a running kernel sees.

use clscope::cl::{Runtime, system_clock};
use clscope::device::Profile;
use clscope::launch::{Launch, Run, RunOptions};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::{SIMPLE, items, kernel};

const WITNESS: &str = "kernel void k(global uint4 *seen) {
    seen[get_local_linear_id()] =
        (uint4)(get_num_sub_groups(), get_sub_group_id(), get_sub_group_local_id(), get_sub_group_size());
}";

fn figure(report: &Value, query: &str) -> u64 {
    report["info"][format!("CL_KERNEL_{query}")]["value"].as_u64().unwrap()
}

/// A device with one of its sub-group sizes.
fn placements() -> impl Strategy<Value = (String, u64)> {
    let sizes = |profile: &Profile| profile.sub_groups.sizes.iter().map(|&size| (profile.id.clone(), size)).collect();
    prop::sample::select(Profile::models().flat_map::<Vec<_>, _>(|profile| sizes(&profile)).collect::<Vec<_>>())
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn sub_groups_cover_a_work_group_with_none_to_spare(
        (device, size) in placements(),
        local in [1..=16u64, 1..=4u64, 1..=4u64],
    ) {
        let report = kernel(SIMPLE, &device, json!({ "local": local, "subGroupSize": size }));
        let (work_items, count) = (local.iter().product::<u64>(), figure(&report, "SUB_GROUP_COUNT_FOR_NDRANGE"));
        prop_assert!((count - 1) * size < work_items && work_items <= count * size);
        prop_assert_eq!(&report["subGroups"]["idleLanes"], count * size - work_items);
        prop_assert!((work_items.min(size)..=size).contains(&figure(&report, "MAX_SUB_GROUP_SIZE_FOR_NDRANGE")));

        let (largest, most) = (figure(&report, "WORK_GROUP_SIZE"), figure(&report, "MAX_NUM_SUB_GROUPS"));
        prop_assert!((most - 1) * size < largest && largest <= most * size);
        let for_count = &report["info"]["CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT"]["value"];
        let filled: u64 = items(for_count).iter().map(|side| side.as_u64().unwrap()).product();
        prop_assert_eq!(filled, if count * size <= largest { count * size } else { 0 });
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, ..crate::seeded() })]

    #[test]
    fn a_kernel_sees_the_sub_groups_that_were_reported(
        device in prop::sample::select(&["simulator", "webgpu-baseline", "amd-gfx906", "amd-gfx1030"][..]),
        local in [1..=16u64, 1..=4u64, 1..=4u64],
    ) {
        let (options, work_items) = ("-cl-std=CL2.0", local.iter().product::<u64>());
        let report = kernel(WITNESS, device, json!({ "local": local, "options": options }));
        let [size, count] = ["MAX_SUB_GROUP_SIZE_FOR_NDRANGE", "SUB_GROUP_COUNT_FOR_NDRANGE"].map(|name| figure(&report, name));

        let args = json!([{ "buffer": "uint", "length": 4 * work_items }]);
        let launch = json!({ "source": WITNESS, "options": options, "global": local, "local": local, "args": args });
        let launch = Launch::parse(launch.to_string().as_bytes()).unwrap();
        let mut runtime = Runtime::new(system_clock);
        let device = runtime.add_model(Profile::model(device).unwrap()).unwrap();
        let outcome = json!(Run::to_end(&mut runtime, &launch, device, RunOptions::default()).unwrap());

        let seen_by = |id: u64| [count, id / size, id % size, size.min(work_items - id / size * size)];
        prop_assert_eq!(&outcome["args"][0]["data"], &json!((0..work_items).flat_map(seen_by).collect::<Vec<_>>()));
    }
}
